// Which caches one query reads. A cache of files that have changed is a snapshot, as an RDD's is: only the DataFrames
// that were made from it go on reading it, and never together with the new version.

import type { CacheLease } from "../../backends/sql-backend.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import { type Plan, planKey } from "../../sql/index.js";
import { groupBy } from "../../util/collections.js";
import type { Driver } from "../driver.js";
import { reviewVersions, type StaleCaches } from "../versions.js";
import { type CachedPlan, type CachedPlans, keyOf } from "./cached-plans.js";
import { coreOf, readsClock } from "./plan-facts.js";
import { sourceOf } from "./source.js";

export interface CacheRead {
  readonly entry: CachedPlan;
  readonly lease: CacheLease;
  /** Whether this query had to fill it, which is no hit. */
  readonly wasFilled: boolean;
}

export class CacheChoice {
  readonly #stale: StaleCaches;
  /** By the keys of their plans, the newest first. */
  readonly #candidates: ReadonlyMap<string | undefined, readonly CachedPlan[]>;
  readonly #ancestors: ReadonlySet<Lineage>;

  /** Looks at the source files of the query. `filling` is the cache that it computes, if any. */
  constructor(
    private readonly driver: Driver,
    private readonly cached: CachedPlans,
    lineage: Lineage,
    filling: CachedPlan | undefined,
  ) {
    this.#stale = reviewVersions(driver, lineage);
    // Two caches of one plan would each wait for the other to be filled.
    const isUsable = (entry: CachedPlan): boolean =>
      !filling || keyOf(entry) !== keyOf(filling) || (entry !== filling && !entry.filling && this.#holdsRows(entry));
    const entries = cached.list().filter(isUsable).reverse();
    this.#candidates = groupBy(entries, keyOf);
    this.#ancestors = new Set(entries.length > 0 ? ancestry([lineage]) : []);
  }

  entryFor(plan: Plan): CachedPlan | undefined {
    const equal = this.#candidates.size > 0 ? this.#candidates.get(planKey(plan)) : undefined;
    if (!equal) return undefined;
    const own = equal.find((entry) => this.#ancestors.has(entry.lineage) && coreOf(entry.plan()) === coreOf(plan));
    if (own || this.#stale.size > 0 || readsClock(plan)) return own;
    // Under a key, the rows need not be what the plan would give.
    const current = equal.filter((entry) => !entry.pinned && this.#isCurrent(entry));
    return current.find((entry) => this.#holdsRows(entry)) ?? current[0];
  }

  /** Tells the user of the stale caches behind the query's rows, and throws if it would mix two versions. */
  checkSnapshots(reads: readonly CacheRead[], scanned: Iterable<Plan>): void {
    if (this.#stale.size === 0) return;
    const { driver } = this;
    const caches = new Set(reads.map(({ entry }) => coreOf(entry.plan())));
    const sources = [...scanned].flatMap((plan) => (caches.has(coreOf(plan)) ? [] : (sourceOf(plan)?.parents ?? [])));
    const behindReads = new Set(ancestry(reads.map(({ entry }) => entry.lineage)));
    for (const [lineage, files] of this.#stale) {
      if (!behindReads.has(lineage) || !this.cached.get(lineage)) continue;
      const name = driver.store.label(lineage.id);
      const cause = `${files.description} has changed since ${name} was cached`;
      const remedy = `Unpersist ${name} to read the new version.`;
      const { numPartitions } = driver.store.storage().caches.findLast(({ rdd }) => rdd === lineage.id) ?? {};
      const isWhole = driver.catalog.heldPartitions(lineage.id) === numPartitions;
      const isRead = reads.some(({ entry }) => entry.lineage === lineage);
      if ((isRead && !isWhole) || sources.some(({ versions }) => versions.has(files))) {
        throw new Error(`${cause}, and this query would mix the two versions. ${remedy}`);
      }
      driver.notice(`${cause}, so the cache is stale. ${remedy}`);
    }
  }

  #holdsRows({ lineage }: CachedPlan): boolean {
    return this.driver.catalog.heldPartitions(lineage.id) > 0;
  }

  /** Whether it has, or would be filled with, what its files hold now. */
  #isCurrent({ lineage }: CachedPlan): boolean {
    try {
      return reviewVersions(this.driver, lineage).size === 0;
    } catch {
      // It would mix two versions.
      return false;
    }
  }
}
