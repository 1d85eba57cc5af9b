// Runs plans as the driver's jobs, on whichever SQL backend the settings name.

import { DuckDbBackend } from "../../backends/duckdb/backend.js";
import { type Chunk, rowCountOf } from "../../backends/rows/chunk.js";
import { type Scan, type SqlBackend, SqlEngineLost, type SqlJob } from "../../backends/sql-backend.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Lineage } from "../../lineage/lineage.js";
import type { Outcome } from "../../plan/events.js";
import { childrenOf, type Plan, type UdfPlan } from "../../sql/index.js";
import { formatBytes } from "../../util/format.js";
import { ResultGuard } from "../../util/heap.js";
import type { Driver } from "../driver.js";
import type { RunningJob } from "../jobs.js";
import { reviewVersions } from "../versions.js";
import { plansIn, sourceOf } from "./source.js";

export interface QueryRequest {
  /** The node that the job is listed under. The sources of the plan are among its ancestors. */
  readonly lineage: Lineage;
  readonly plan: Plan;
  readonly call: ActionCall;
}

/** What queries need from their session. */
export interface QueryHost {
  settings(): SqlJob["settings"];
  /** Has executors call the user's functions. With `limit`, no more rows than that are needed. */
  callFunctions(plan: UdfPlan, call: ActionCall, limit: number | undefined): Promise<Scan>;
}

type QueryBody<T> = (backend: SqlBackend, job: SqlJob, running: RunningJob) => Promise<T>;

export class Queries {
  #backend: SqlBackend | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly host: QueryHost,
  ) {}

  /** It is replaced when the executors are, and the files that it held are gone then. */
  get backend(): SqlBackend {
    if (this.#backend) return this.#backend;
    const { driver } = this;
    if (driver.backend.sql) return driver.backend.sql;
    const backend = new DuckDbBackend(driver.conf, (event, time) => driver.post(event, time));
    driver.stopWithBackend(() => {
      this.#backend = undefined;
      return backend.stop();
    });
    this.#backend = backend;
    return backend;
  }

  /** Runs `body` as one job. If the engine's process is lost it runs again, so it must start from nothing. */
  async run<T>(request: QueryRequest, body: QueryBody<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#runOnce(request, body);
      } catch (error) {
        if (!(error instanceof SqlEngineLost) || attempt >= this.driver.conf.maxFailures) throw error;
        this.driver.notice(`${error.message.split("\n")[0]}, so ${request.call.action} is starting again.`);
      }
    }
  }

  /** What `read` makes of each chunk, within the limits on what a job may bring to the driver. */
  collect<T>(request: QueryRequest, read: (chunk: Chunk) => T): Promise<T[]> {
    const { action } = request.call;
    const limit = this.driver.conf.maxResultSize;
    return this.run(request, async (backend, job, running) => {
      const guard = new ResultGuard(action);
      const results: T[] = [];
      for await (const chunk of backend.rows(job)) {
        running.resultBytes += chunk.length;
        if (running.resultBytes > limit) {
          throw new RangeError(
            `The results of ${action} passed spark.driver.maxResultSize (${formatBytes(limit)}). ` +
              "Aggregate or save the data instead, read it with toLocalIterator, or raise that setting.",
          );
        }
        guard.admit(rowCountOf(chunk), chunk.length);
        results.push(read(chunk));
      }
      return results;
    });
  }

  /** The chunks as they are asked for. The job lasts until the reader ends or stops, and is never run again. */
  async *stream(request: QueryRequest): AsyncGenerator<Chunk> {
    let endJob = (_failure?: { error: unknown }): void => {};
    let ended!: Promise<void>;
    const chunks = await new Promise<AsyncIterable<Chunk>>((start, fail) => {
      ended = this.#runOnce(request, (backend, job) => {
        start(backend.rows(job));
        return new Promise<void>((resolve, reject) => {
          endJob = (failure) => (failure ? reject(failure.error) : resolve());
          // A reader that was abandoned must not leave a job that cannot be cancelled.
          job.signal.addEventListener("abort", () => reject(job.signal.reason));
        });
      });
      ended.catch(fail);
    });
    try {
      yield* chunks;
    } catch (error) {
      endJob({ error });
      throw error;
    } finally {
      endJob();
      await ended;
    }
  }

  async #runOnce<T>({ lineage, plan, call }: QueryRequest, body: QueryBody<T>): Promise<T> {
    const { driver } = this;
    driver.jobs.stopIfDryRun(lineage, call);
    const throwIfCancelled = driver.jobs.watchCancellation();
    reviewVersions(driver, lineage);
    const scans = await this.#scans(plan, call);
    throwIfCancelled();
    return driver.jobs.runAsJob(lineage, call, { numPartitions: 1 }, async (running) => {
      const job = { id: running.id, signal: running.signal, plan, scans, settings: this.host.settings() };
      const { backend } = this;
      const run = async (): Promise<T> => {
        const result = await body(backend, job, running);
        for (const [scanned, scan] of scans) sourceOf(scanned)?.verify?.(scan);
        return result;
      };
      return driver.conf.isEmbedded ? this.#asOneStage(running, lineage, run) : run();
    });
  }

  /** DuckDB has no stages, so its query is shown as one, which its progress fills. */
  async #asOneStage<T>({ id: job, signal }: RunningJob, { id }: Lineage, run: () => Promise<T>): Promise<T> {
    const stage = { id: 0, rdds: [id], shuffle: null, parents: [], numTasks: 1, skipped: null };
    let outcome: Outcome = "succeeded";
    this.driver.post({ type: "stageStarted", job, stage });
    try {
      const result = await run();
      this.driver.post({ type: "queryProgressed", job, fraction: 1 });
      return result;
    } catch (error) {
      outcome = signal.aborted ? "cancelled" : "failed";
      throw error;
    } finally {
      this.driver.post({ type: "stageEnded", job, stage: stage.id, outcome });
    }
  }

  /** Says where the rows come from for each plan that the engine does not compute. */
  async #scans(root: Plan, call: ActionCall): Promise<Map<Plan, Scan>> {
    const scans = new Map<Plan, Scan>();
    const limited = limitedPlan(root);
    for (const plan of plansIn(root, ({ kind }) => kind === "udf")) {
      const limit = plan === limited?.plan ? limited.rows : undefined;
      const scan = plan.kind === "udf" ? this.host.callFunctions(plan, call, limit) : sourceOf(plan)?.scan(call);
      if (scan) scans.set(plan, await scan);
    }
    return scans;
  }
}

/** The plan of which a query needs only the first rows, so that `show` calls a function on a few rows and not all. */
function limitedPlan(root: Plan): { plan: Plan; rows: number } | undefined {
  let rows = Infinity;
  let plan = root;
  while (plan.kind === "limit" || (plan.kind === "project" && childrenOf(plan).length === 1)) {
    if (plan.kind === "limit") rows = Math.min(rows, plan.count ?? Infinity) + plan.offset;
    plan = plan.inputs[0];
  }
  return rows < Infinity ? { plan, rows } : undefined;
}
