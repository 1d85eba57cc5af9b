import { hasEffects, type JobListener, TaskAborted } from "../backends/backend.js";
import type { ActionCall, JobRequest, RunJob } from "../lineage/context.js";
import { closureSize, type Lineage } from "../lineage/lineage.js";
import type { ClosureSize, Outcome } from "../plan/events.js";
import { columnsRead } from "../status/columns-read.js";
import { range } from "../util/collections.js";
import { writeCheckpoints } from "./checkpoints.js";
import type { Driver } from "./driver.js";
import { JobCancelled, TaskError } from "./errors.js";
import { passedHorizon } from "./horizon.js";
import { JobResults } from "./job-results.js";
import { planJob, prepareLineage } from "./planner.js";

export interface StoppedAction extends ActionCall {
  readonly rdd: number;
}

export interface RunningJob {
  readonly id: number;
  readonly signal: AbortSignal;
  /** What it has brought to the driver. */
  resultBytes: number;
  /** Held while it runs, so that nothing it needs is taken for unreachable. */
  retained: unknown;
}

const LONGEST_TIMER_MS = 2 ** 31;

/** Runs jobs, and can cancel them. */
export class Jobs {
  /** What the jobs that start from now on are called, in place of their action. */
  description: string | undefined;
  readonly #running = new Map<number, { controller: AbortController; job: RunningJob }>();
  /** The last call of `cancelAll`, which also stops the jobs that were still being prepared. */
  #cancellation: { reason: unknown } | undefined;
  #dryRun: { stopped: StoppedAction | null } | undefined;

  constructor(private readonly driver: Driver) {}

  readonly run: RunJob = async (lineage, call, request) => {
    const results = await this.runOnly(lineage, call, request);
    if (request.timeoutMs !== undefined) return results;
    if (this.driver.durable.isInUse) await this.driver.durable.rdds.keep(lineage, call);
    await writeCheckpoints(this.driver, lineage, call.site);
    return results;
  };

  /** Like `run`, but it sets off no checkpoint. */
  runOnly(lineage: Lineage, call: ActionCall, request: JobRequest): Promise<unknown[][]> {
    const { description = this.description } = call;
    // A job with a partial plan may have to start again, which would repeat its effects.
    return this.#attempt(lineage, call, request, { description, whole: hasEffects(request.action) });
  }

  async #attempt(
    lineage: Lineage,
    call: ActionCall,
    request: JobRequest,
    { description, whole }: { readonly description: string | undefined; readonly whole: boolean },
  ): Promise<unknown[][]> {
    const { driver } = this;
    const partitions = request.partitions ?? range(0, lineage.numPartitions);
    this.stopIfDryRun(lineage, call);
    if (partitions.length === 0) return [];
    const throwIfCancelled = this.watchCancellation();
    if (driver.durable.isInUse) await driver.durable.rdds.restore(lineage, call);
    const scope = await prepareLineage(driver, lineage, { whole });
    request.pin?.check(lineage.versions, call.action);
    throwIfCancelled();
    const reusing = driver.reuse.begin({ root: lineage, call, request, partitions, isCut: scope.isCut });
    const { retained, ...planned } = planJob(driver, lineage, scope, request.shipped ?? []);
    for (const event of columnsRead(planned.plan, lineage.id, request.action)) driver.post(event);

    const results = new JobResults(driver.conf.maxResultSize, call.action);
    const details = { numPartitions: partitions.length, description, ...closureSize(request.shipped ?? []) };
    const timeUp = Symbol("time up");
    const { action, timeoutMs = Infinity } = request;
    const start = performance.now();
    const letGo = driver.reuse.hold(planned.plan);
    let mustRunAgain = false;
    try {
      await this.runAsJob(lineage, call, details, async (job) => {
        const { id, signal } = job;
        const timer = timeoutMs < LONGEST_TIMER_MS ? setTimeout(() => this.cancel(id, timeUp), timeoutMs) : undefined;
        const compute = (listener: JobListener): Promise<void> =>
          driver.backend.runJob({ ...planned, id, rdd: lineage.id, partitions, action, description, signal }, listener);
        job.retained = retained;
        try {
          await (reusing ? reusing.run(results, compute) : compute(results));
        } finally {
          clearTimeout(timer);
          job.resultBytes = results.bytes;
        }
      });
    } catch (error) {
      mustRunAgain = passedHorizon(error) || driver.durable.rdds.recover(lineage, call, error);
      if (mustRunAgain) results.discardResults(lineage.id);
      else if (error instanceof TaskAborted) throw new TaskError(error, call, driver.store);
      else if (error !== timeUp) throw error;
    } finally {
      reusing?.end();
      letGo();
      driver.reuse.jobEnded(lineage, call, performance.now() - start);
      results.mergeAccumulators();
    }
    return mustRunAgain
      ? this.#attempt(lineage, call, request, { description, whole: true })
      : results.decode(partitions);
  }

  /** Runs `body` as a job on `lineage`: it is listed, timed and cancelled as one, and a dry run stops before it. */
  async runAsJob<T>(
    lineage: Lineage,
    call: ActionCall,
    details: { readonly numPartitions: number; readonly description?: string } & Partial<ClosureSize>,
    body: (job: RunningJob) => Promise<T>,
  ): Promise<T> {
    const { driver } = this;
    this.stopIfDryRun(lineage, call);
    const controller = new AbortController();
    const job: RunningJob = { id: driver.nextId("job"), signal: controller.signal, resultBytes: 0, retained: lineage };
    let outcome: Outcome = "succeeded";
    this.#running.set(job.id, { controller, job });
    driver.nameVariables();
    const { action, site, description = this.description } = call;
    const started = { job: job.id, action, site, description, rdd: lineage.id, ...details };
    driver.stale.review(lineage, call);
    driver.post({ type: "jobStarted", ...started });
    try {
      return await body(job);
    } catch (error) {
      outcome = job.signal.aborted ? "cancelled" : "failed";
      throw error;
    } finally {
      this.#running.delete(job.id);
      driver.post({ type: "jobEnded", job: job.id, outcome, resultBytes: job.resultBytes });
    }
  }

  cancel(id: number, reason: unknown = new JobCancelled(`Job ${id} was cancelled`)): void {
    this.#running.get(id)?.controller.abort(reason);
  }

  cancelAll(reason: unknown = new JobCancelled("The job was cancelled")): void {
    this.#cancellation = { reason };
    for (const id of [...this.#running.keys()]) this.cancel(id, reason);
  }

  /** For the time before a job starts. Gives a function that throws if `cancelAll` has been called since. */
  watchCancellation(): () => void {
    const before = this.#cancellation;
    return () => {
      if (this.#cancellation !== before) throw this.#cancellation?.reason;
    };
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
    this.#dryRun.stopped ??= { action: call.action, site: call.site, rdd: lineage.id };
    throw new JobCancelled(`A dry run does not run ${call.action}`);
  }
}
