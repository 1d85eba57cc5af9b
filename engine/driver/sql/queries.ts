// Runs plans as the driver's jobs, on whichever SQL backend the settings name.

import { DuckDbBackend } from "../../backends/duckdb/backend.js";
import { type Chunk, rowCountOf } from "../../backends/rows/chunk.js";
import type { Scan, SqlBackend, SqlJob } from "../../backends/sql-backend.js";
import type { CallSite } from "../../closure/closure.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Lineage } from "../../lineage/lineage.js";
import { childrenOf, type Plan, type UdfPlan } from "../../sql/index.js";
import { formatBytes } from "../../util/format.js";
import { ResultGuard } from "../../util/heap.js";
import type { Driver } from "../driver.js";
import { DurableFrames } from "../durable-frames.js";
import type { RunningJob } from "../jobs.js";
import { LARGEST_RESULT_BYTES } from "../reuse/kept-results.js";
import { reviewVersions } from "../versions.js";
import { AutomaticPlans } from "./automatic-plans.js";
import { CacheChoice, type CacheRead } from "./cache-choice.js";
import { CacheFills } from "./cache-fills.js";
import { type Cacheable, type CachedPlan, CachedPlans, planIfKnown } from "./cached-plans.js";
import { hasOrder, limitedPlan, onlyPassesOn } from "./plan-facts.js";
import { PlanFingerprints } from "./plan-fingerprints.js";
import { asOneStage, type Filling } from "./query-stage.js";
import { retrying } from "./retrying.js";
import { ReusingQuery } from "./reusing-query.js";
import { plansIn, sourceOf } from "./source.js";
import { SharedStaging } from "./staging.js";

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

export type QueryBody<T> = (backend: SqlBackend, job: SqlJob, running: RunningJob) => Promise<T>;

/** For a query whose rows may be kept, and be given to an equal one. */
interface Reusable<T> {
  /** Set by the query's body, if they are few. */
  chunks: Chunk[] | undefined;
  replay(chunks: readonly Chunk[]): T;
}

export class Queries {
  readonly cached: CachedPlans;
  readonly durable: DurableFrames;
  readonly automatic = new AutomaticPlans();
  readonly staged = new SharedStaging();
  /** The DataFrame that each node of a query's lineage stands for. */
  readonly frames = new WeakMap<Lineage, Cacheable>();
  readonly #fills: CacheFills;
  #backend: SqlBackend | undefined;

  constructor(
    readonly driver: Driver,
    private readonly host: QueryHost,
  ) {
    this.durable = new DurableFrames(driver, this);
    this.cached = new CachedPlans(driver, this.durable);
    this.#fills = new CacheFills(driver, this, (request, body, filling) => this.#runOnce(request, body, { filling }));
    driver.reuse.memories.push(this.automatic, this.staged);
    driver.subscribe(({ rdd, site }) => site && this.#forgetWork(rdd), ["rddUnpersisted"]);
  }

  /** For plans whose files have been reviewed. `site` stands for the line of a step that is not repeatable. */
  fingerprints(site: CallSite): PlanFingerprints {
    return new PlanFingerprints(this.driver, this.cached.byPlan(), this.host.settings(), site);
  }

  /** It is replaced when the executors are, and the files that it held are gone then. */
  get backend(): SqlBackend {
    if (this.#backend) return this.#backend;
    const { driver } = this;
    if (driver.backend.sql) return driver.backend.sql;
    const { conf, catalog } = driver;
    const evictsByCost = (): boolean => driver.conf.reusesWork;
    const backend = new DuckDbBackend({ conf, catalog, post: (event, time) => driver.post(event, time) }, evictsByCost);
    const unsubscribe = driver.subscribe(
      (event) => {
        if (event.type === "blockStored") backend.caches.giveWayTo(event.rdd);
        else if (event.peakExecutionBytes) backend.caches.giveWayToTasks(event.peakExecutionBytes * conf.executors);
      },
      ["blockStored", "taskEnded"],
    );
    driver.stopWithBackend(() => {
      unsubscribe();
      this.#backend = undefined;
      return backend.stop();
    });
    this.#backend = backend;
    return backend;
  }

  /** Runs `body` as one job. If the engine's process is lost it runs again, so it must start from nothing. */
  run<T>(request: QueryRequest, body: QueryBody<T>): Promise<T> {
    return retrying(this.driver, request.call, () => this.#runOnce(request, body));
  }

  /** What `read` makes of each chunk, within the limits on what a job may bring to the driver. */
  collect<T>(request: QueryRequest, read: (chunk: Chunk) => T): Promise<T[]> {
    const { action } = request.call;
    const limit = this.driver.conf.maxResultSize;
    const reusable: Reusable<T[]> = { chunks: undefined, replay: (chunks) => chunks.map(read) };
    const body: QueryBody<T[]> = async (backend, job, running) => {
      const guard = new ResultGuard(action);
      const results: T[] = [];
      reusable.chunks = [];
      for await (const chunk of backend.rows(job)) {
        running.resultBytes += chunk.length;
        if (running.resultBytes > limit) {
          throw new RangeError(
            `The results of ${action} passed spark.driver.maxResultSize (${formatBytes(limit)}). ` +
              "Aggregate or save the data instead, read it with toLocalIterator, or raise that setting.",
          );
        }
        guard.admit(rowCountOf(chunk), chunk.length);
        if (running.resultBytes > LARGEST_RESULT_BYTES) reusable.chunks = undefined;
        reusable.chunks?.push(chunk);
        results.push(read(chunk));
      }
      return results;
    };
    return retrying(this.driver, request.call, () => this.#runOnce(request, body, { reusable }));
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

  /** Fills the cache of a DataFrame, unless it is full or has been unpersisted. */
  async fill(lineage: Lineage, call: ActionCall): Promise<void> {
    const entry = this.cached.get(lineage);
    if (!entry) return;
    reviewVersions(this.driver, lineage);
    (await this.#fills.open(entry, call))?.lease.close();
    await this.durable.keep(entry, call);
  }

  /** With `filling`, the job computes that cache. */
  async #runOnce<T>(
    request: QueryRequest,
    body: QueryBody<T>,
    { filling, reusable }: { filling?: Filling; reusable?: Reusable<T> } = {},
  ): Promise<T> {
    const { driver } = this;
    const { lineage, plan, call } = request;
    driver.jobs.stopIfDryRun(lineage, call);
    const throwIfCancelled = driver.jobs.watchCancellation();
    const choice = new CacheChoice(driver, this.cached, lineage, filling?.entry);
    const reusing = driver.conf.reusesWork
      ? new ReusingQuery(driver, this, request, choice, filling?.entry)
      : undefined;
    const reads: CacheRead[] = [];
    try {
      const kept = reusable && !this.durable.awaitsWriting(lineage) && reusing?.keptResult();
      if (kept)
        return await driver.jobs.runAsJob(lineage, call, { numPartitions: 1 }, async () => reusable.replay(kept));
      reusing?.placeCache();
      const entryFor = (inner: Plan): CachedPlan | undefined => choice.entryFor(inner) ?? reusing?.entryFor(inner);
      const stored = filling && (await this.durable.storedRows(filling.entry));
      const scans = stored ? new Map([[plan, stored]]) : await this.#scans(request, entryFor, reads, throwIfCancelled);
      choice.checkSnapshots(reads, scans.keys());
      return await driver.jobs.runAsJob(lineage, call, { numPartitions: 1 }, (running) =>
        asOneStage(driver, running, { lineage, plan, reads, filling }, async (profiled) => {
          const { id, signal } = running;
          const { description = driver.jobs.description } = call;
          const job = { id, signal, description, plan, scans, settings: this.host.settings(), profiled };
          const start = performance.now();
          const result = await body(this.backend, job, running);
          for (const [scanned, scan] of scans) if (scan.kind !== "cache" && !stored) sourceOf(scanned)?.verify?.(scan);
          reusing?.succeeded(performance.now() - start, reusable?.chunks);
          return result;
        }),
      );
    } finally {
      for (const { lease } of reads) lease.close();
      reusing?.end();
    }
  }

  /** Says where the rows come from for each plan that the engine does not compute. Adds the caches to `reads`. */
  async #scans(
    { plan: root, call }: QueryRequest,
    entryFor: (plan: Plan) => CachedPlan | undefined,
    reads: CacheRead[],
    throwIfCancelled: () => void,
  ): Promise<Map<Plan, Scan>> {
    const scans = new Map<Plan, Scan>();
    const limited = limitedPlan(root);
    const readCache = async (plan: Plan): Promise<Scan | undefined> => {
      const entry = entryFor(plan);
      if (!entry) return undefined;
      const read = reads.find((other) => other.entry === entry) ?? (await this.#fills.open(entry, call));
      if (read && !reads.includes(read)) reads.push(read);
      if (read) await this.durable.keep(entry, call);
      return read && { kind: "cache", lease: read.lease, numbered: hasOrder(plan) && !onlyPassesOn(root, plan) };
    };
    const readSource = (plan: Plan): Promise<Scan> | Scan | undefined => {
      if (plan.kind !== "udf") return sourceOf(plan)?.scan(call);
      return this.host.callFunctions(plan, call, plan === limited?.plan ? limited.rows : undefined);
    };

    // The loop also visits what it adds.
    const plans = new Set([root]);
    for (const plan of plans) {
      const scan = (await readCache(plan)) ?? (await readSource(plan));
      throwIfCancelled();
      if (scan) scans.set(plan, scan);
      else for (const child of childrenOf(plan)) plans.add(child);
    }
    return scans;
  }

  /** After `unpersist`, the next query computes the DataFrame, and does not cache it again at once. */
  #forgetWork(id: number): void {
    const { catalog, cleaner, reuse } = this.driver;
    const lineage = cleaner.lineage(id);
    const frame = lineage && this.frames.get(lineage);
    const plan = frame && planIfKnown({ plan: () => frame.plan });
    if (!plan || !this.driver.conf.reusesWork) return;
    const fingerprints = this.fingerprints(lineage.site);
    for (const inner of plansIn(plan)) this.automatic.forget(fingerprints.computed(inner).digest);
    for (const cache of catalog.holding(fingerprints.computed(plan).digest)) {
      if (cache.owner === "kindling") catalog.discard(cache);
    }
    reuse.results.clear();
    this.staged.clear();
  }
}
