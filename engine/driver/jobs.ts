import { TaskAborted } from "../backends/backend.js";
import type { CallSite } from "../closure/closure.js";
import type { Outcome } from "../plan/events.js";
import type { Action } from "../plan/operators.js";
import { writeCheckpoints } from "./checkpoints.js";
import type { Driver } from "./driver.js";
import { JobCancelled, TaskError } from "./errors.js";
import { JobResults } from "./job-results.js";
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
