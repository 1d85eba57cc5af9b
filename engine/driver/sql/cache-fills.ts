// Opens the cache of a DataFrame for a query, after a job of its own that fills it if need be.

import type { CacheLease, CacheTarget } from "../../backends/sql-backend.js";
import type { ActionCall } from "../../lineage/context.js";
import { ancestry } from "../../lineage/lineage.js";
import type { Driver } from "../driver.js";
import { JobCancelled } from "../errors.js";
import type { CacheRead } from "./cache-choice.js";
import type { CachedPlan } from "./cached-plans.js";
import type { Queries, QueryBody, QueryRequest } from "./queries.js";
import type { Filling } from "./query-stage.js";
import { retrying } from "./retrying.js";

/** Runs the query that computes a cache, once. */
type RunFill = <T>(request: QueryRequest, body: QueryBody<T>, filling: Filling) => Promise<T>;

export class CacheFills {
  constructor(
    private readonly driver: Driver,
    private readonly queries: Queries,
    private readonly runFill: RunFill,
  ) {}

  /** Undefined if the query must do without. */
  async open(entry: CachedPlan, call: ActionCall): Promise<CacheRead | undefined> {
    const throwIfCancelled = this.driver.jobs.watchCancellation();
    // Another query may be filling it. If that fails, this one tries.
    while (entry.filling) await entry.filling;
    throwIfCancelled();
    const { caches } = this.queries.backend;
    const target = this.queries.cached.prepare(entry, caches);
    if (!target) return undefined;
    this.queries.durable.search(entry);
    const held = caches.open(target.id);
    if (held) return { entry, lease: held, wasFilled: false };
    if (!caches.isWorthFilling(target)) return undefined;
    const filling = { action: "cache", site: call.site };
    const isUsers = this.driver.catalog.persisted(target.id) !== undefined;
    if (isUsers) this.driver.reuse.makeRoomOnSpark([entry.lineage], ancestry([entry.lineage]));
    const filled = isUsers ? this.#fill(entry, target, filling) : this.#fillUnasked(entry, target, filling);
    const forget = (): void => {
      entry.filling = undefined;
    };
    entry.filling = filled.then(forget, forget);
    const lease = await filled;
    return lease && { entry, lease, wasFilled: true };
  }

  /** The query does without if it takes too long, or if it fails on rows that the query would not have computed. */
  async #fillUnasked(entry: CachedPlan, target: CacheTarget, call: ActionCall): Promise<CacheLease | undefined> {
    const { timeLimitMs } = entry;
    entry.timeLimitMs = undefined;
    if (timeLimitMs === undefined) return undefined;
    try {
      return await this.#fill(entry, target, call, timeLimitMs);
    } catch (error) {
      if (error instanceof JobCancelled) throw error;
      return undefined;
    }
  }

  #fill(entry: CachedPlan, target: CacheTarget, call: ActionCall, limitMs?: number): Promise<CacheLease | undefined> {
    const { lineage } = entry;
    return retrying(this.driver, call, async () => {
      const filling: Filling = { entry, rows: 0 };
      let lease: CacheLease | undefined;
      const store: QueryBody<CacheLease | undefined> = async ({ caches }, job) => {
        const { versions } = lineage;
        const { digest, obstacle } = this.queries.fingerprints(lineage.site).computed(job.plan);
        const cache = this.driver.catalog.get(lineage.id);
        if (cache) cache.fingerprint = obstacle ? undefined : digest;
        const giveUp = (): void => this.driver.jobs.cancel(job.id, new Error("The fill was given up"));
        const timer = limitMs === undefined ? undefined : setTimeout(giveUp, limitMs);
        ({ lease, rows: filling.rows } = await caches.fill(job, target).finally(() => clearTimeout(timer)));
        this.queries.cached.filled(entry, versions);
        return lease;
      };
      try {
        return await this.runFill({ lineage, plan: entry.plan(), call }, store, filling);
      } catch (error) {
        // Spark may have stored some partitions, or a file changed while the rows were read.
        if (lease || this.driver.catalog.heldPartitions(lineage.id) > 0) this.queries.cached.empty(entry);
        lease?.close();
        throw error;
      }
    });
  }
}
