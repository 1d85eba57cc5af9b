import { TaskAborted } from "../backends/backend.js";
import { mergeAccumulatorUpdates } from "../closure/accumulator.js";
import type { CallSite } from "../closure/closure.js";
import type { Outcome } from "../plan/events.js";
import type { Action } from "../plan/operators.js";
import { formatBytes } from "../util/format.js";
import type { Batch } from "../values/batch.js";
import { decodeBatch } from "../values/codec.js";
import { writeCheckpoints } from "./checkpoints.js";
import type { Driver } from "./driver.js";
import { JobCancelled, TaskError } from "./errors.js";
import { closureSize, type Lineage, type Shipped } from "./lineage.js";
import { planJob, prepareLineage } from "./planner.js";

/** The method that the user called, and where. It is taken before the first `await`, while the stack shows it. */
export interface ActionCall {
  readonly action: string;
  readonly site: CallSite;
}

export interface JobRequest {
  readonly action: Action;
  readonly shipped?: readonly Shipped[];
  /** All of them, if not given. */
  readonly partitions?: readonly number[];
  /** After this long the job is stopped, and the partitions that had not finished are left as holes. */
  readonly timeoutMs?: number;
}

export interface StoppedAction extends ActionCall {
  readonly rdd: number;
}

const LONGEST_TIMER_MS = 2 ** 31;

/** Runs jobs, and can cancel them. */
export class Jobs {
  readonly #running = new Map<number, { controller: AbortController; retained: unknown }>();
  /** The last call of `cancelAll`, which also stops the jobs that were still being prepared. */
  #cancellation: { reason: unknown } | undefined;
  #dryRun: { stopped: StoppedAction | null } | undefined;

  constructor(private readonly driver: Driver) {}

  /** Gives the records that the action made of each partition, in the order of `partitions`. */
  async run(lineage: Lineage, call: ActionCall, request: JobRequest): Promise<unknown[][]> {
    const results = await this.runOnly(lineage, call, request);
    if (request.timeoutMs === undefined) await writeCheckpoints(lineage, call.site);
    return results;
  }

  /** Like `run`, but it sets off no checkpoint. */
  async runOnly(lineage: Lineage, call: ActionCall, request: JobRequest): Promise<unknown[][]> {
    const { driver } = this;
    const partitions = request.partitions ?? Array.from({ length: lineage.numPartitions }, (_, i) => i);
    this.stopIfDryRun(lineage, call);
    if (partitions.length === 0) return [];
    const cancellation = this.#cancellation;
    const stale = await prepareLineage(lineage);
    if (this.#cancellation !== cancellation) throw this.#cancellation?.reason;
    const { retained, ...planned } = planJob(lineage, stale, request.shipped ?? []);

    const id = driver.nextId("job");
    const controller = new AbortController();
    const { signal } = controller;
    const timeUp = Symbol("time up");
    const { timeoutMs = Infinity } = request;
    const timer = timeoutMs < LONGEST_TIMER_MS ? setTimeout(() => controller.abort(timeUp), timeoutMs) : undefined;
    const results = new JobResults(driver.conf.maxResultSize, call.action);
    let outcome: Outcome = "succeeded";
    this.#running.set(id, { controller, retained });
    driver.nameVariables();
    driver.post({
      type: "jobStarted",
      job: id,
      ...call,
      rdd: lineage.id,
      numPartitions: partitions.length,
      ...closureSize(request.shipped ?? []),
    });
    try {
      await driver.backend.runJob(
        { ...planned, id, rdd: lineage.id, partitions, action: request.action, signal },
        results,
      );
    } catch (error) {
      outcome = signal.aborted ? "cancelled" : "failed";
      if (error instanceof TaskAborted) throw new TaskError(error, call, driver.store);
      if (error !== timeUp) throw error;
    } finally {
      clearTimeout(timer);
      this.#running.delete(id);
      driver.post({ type: "jobEnded", job: id, outcome, resultBytes: results.bytes });
      results.mergeAccumulators();
    }
    return results.decode(partitions);
  }

  cancel(id: number, reason: unknown = new JobCancelled(`Job ${id} was cancelled`)): void {
    this.#running.get(id)?.controller.abort(reason);
  }

  cancelAll(reason: unknown = new JobCancelled("The job was cancelled")): void {
    this.#cancellation = { reason };
    for (const id of [...this.#running.keys()]) this.cancel(id, reason);
  }

  /** Runs `body` with every action refused, and gives the first that it tried. */
  async dryRun(body: () => Promise<void>): Promise<StoppedAction | null> {
    const dryRun = { stopped: null };
    this.#dryRun = dryRun;
    try {
      await body();
    } catch (error) {
      if (!dryRun.stopped) throw error;
    } finally {
      this.endDryRun();
    }
    return dryRun.stopped;
  }

  endDryRun(): void {
    this.#dryRun = undefined;
  }

  stopIfDryRun(lineage: Lineage, call: ActionCall): void {
    if (!this.#dryRun) return;
    // Counts the partitions, so that the plan can show them.
    void lineage.numPartitions;
    this.driver.nameVariables();
    this.#dryRun.stopped ??= { ...call, rdd: lineage.id };
    throw new JobCancelled(`A dry run does not run ${call.action}`);
  }
}

/** Gathers what a job's tasks send back, so that the order in which they finish does not show. */
class JobResults {
  bytes = 0;
  readonly #batches = new Map<number, Batch[]>();
  readonly #updates: { rdd: number; partition: number; updates: Uint8Array }[] = [];

  constructor(
    private readonly limit: number,
    private readonly action: string,
  ) {}

  result(partition: number, batches: Batch[]): void {
    for (const batch of batches) this.bytes += batch.length;
    if (this.bytes > this.limit) {
      throw new RangeError(
        `The results of ${this.action} passed spark.driver.maxResultSize (${formatBytes(this.limit)}). ` +
          "Aggregate or save the data instead, read it with toLocalIterator, or raise that setting.",
      );
    }
    this.#batches.set(partition, batches);
  }

  accumulated(rdd: number, partition: number, updates: Uint8Array): void {
    this.#updates.push({ rdd, partition, updates });
  }

  mergeAccumulators(): void {
    this.#updates.sort((a, b) => a.rdd - b.rdd || a.partition - b.partition);
    for (const { updates } of this.#updates) mergeAccumulatorUpdates(updates);
  }

  decode(partitions: readonly number[]): unknown[][] {
    const results = new Array<unknown[]>(partitions.length);
    for (const [i, partition] of partitions.entries()) {
      const batches = this.#batches.get(partition);
      if (batches) results[i] = concatenate(batches.map(decodeBatch));
      this.#batches.delete(partition);
    }
    return results;
  }
}

/** `Array.prototype.flat` is many times slower on long arrays. */
export function concatenate<T>(arrays: readonly (readonly T[])[]): T[] {
  if (arrays.length === 1) return arrays[0] as T[];
  const all: T[] = [];
  for (const array of arrays) for (let i = 0; i < array.length; i++) all.push(array[i]);
  return all;
}
