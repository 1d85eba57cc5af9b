// The DataFrames that are persisted. The catalog has their levels and blocks, as for RDDs, and this has their plans.

import type { CacheTarget, SqlCaches } from "../../backends/sql-backend.js";
import { callSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import type { Fingerprint } from "../../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import { changedBetween, type Versions, type WatchedFiles } from "../../lineage/versions.js";
import { type PersistOptions, StorageLevel } from "../../plan/storage-level.js";
import { type Plan, planKey } from "../../sql/index.js";
import type { Driver } from "../driver.js";
import type { DurableFrames } from "../durable-frames.js";
import { coreOf, hasOrder } from "./plan-facts.js";
import { plansIn, sourceOf } from "./source.js";

/** A DataFrame, as far as the cache needs to know it. */
export interface Cacheable {
  readonly lineage: Lineage;
  /** It throws while the columns are not known. */
  readonly plan: Plan;
}

export interface CachedPlan {
  readonly lineage: Lineage;
  plan(): Plan;
  /** The files that the backend's rows were made from. Undefined until it has been filled. */
  versions?: Versions;
  /** Resolves when the job that is filling it has ended, however it did. */
  filling?: Promise<void>;
  /** What stands for its rows, if the user has given them a key. */
  pinned?: Fingerprint;
  /** For an automatic cache: how long its one fill may take. */
  timeLimitMs?: number;
}

export class CachedPlans {
  /** Only its lineage keeps an entry, so that a DataFrame which nothing can reach is released. */
  readonly #entries = new WeakMap<Lineage, CachedPlan>();
  /** Where the blocks are, once there may be any. */
  #holder: SqlCaches | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly durable: DurableFrames,
  ) {
    driver.reuse.transfers.keepers.dataframe = {
      move: (from, to, level) => this.#holder?.move(from, to, level),
      drop: (id) => this.#blockDropper(id)(),
    };
  }

  get(lineage: Lineage): CachedPlan | undefined {
    return this.#entries.get(lineage);
  }

  /** The entry of a DataFrame that has an automatic cache. Only `get` finds it. */
  automaticEntry(frame: Cacheable): CachedPlan {
    const { lineage } = frame;
    const entry = this.get(lineage) ?? { lineage, plan: () => frame.plan };
    this.#entries.set(lineage, entry);
    return entry;
  }

  /** The user's, by their plans. */
  byPlan(): Map<Plan, CachedPlan> {
    return new Map(
      this.list().flatMap((entry) => {
        const plan = planIfKnown(entry);
        return plan ? [[coreOf(plan), entry] as const] : [];
      }),
    );
  }

  /** The user's, in the order in which they were persisted. */
  list(): CachedPlan[] {
    const { catalog, cleaner } = this.driver;
    return catalog.list().flatMap(({ id, kind, owner }) => {
      const lineage = kind === "dataframe" && owner === "user" ? cleaner.lineage(id) : undefined;
      return (lineage && this.get(lineage)) ?? [];
    });
  }

  /** As in Spark, one that is persisted already keeps its level. */
  persist(frame: Cacheable, level: StorageLevel, options?: PersistOptions, owner: Lineage = ownerOf(frame)): void {
    const { driver } = this;
    const old = driver.catalog.persisted(owner.id)?.level;
    if (old && !old.equals(level)) {
      driver.nameVariables();
      driver.notice(`${driver.store.label(owner.id)} stays persisted as ${old}. Unpersist it to change to ${level}.`);
    }
    if (!old && level.isValid) this.#begin({ lineage: owner, plan: () => frame.plan }, level, callSite());
    if (level === StorageLevel.DURABLE && (old ?? level) === level) this.durable.request(owner, options?.key);
  }

  /** Ends its own cache or, if it has none, those of equal queries. */
  unpersist(frame: Cacheable): Promise<void> {
    const automatic = this.get(frame.lineage) ?? [];
    return this.#end([...new Set(this.#cachesOf(frame).concat(automatic))]);
  }

  unpersistAll(): Promise<void> {
    return this.#end(this.list());
  }

  levelOf(frame: Cacheable): StorageLevel | undefined {
    const [entry] = this.#cachesOf(frame);
    return entry && this.driver.catalog.persisted(entry.lineage.id)?.level;
  }

  /** The name and level of a cache of this plan. */
  describe(plan: Plan): string | undefined {
    const { catalog, store } = this.driver;
    const id = this.#equalTo(plan).at(-1)?.lineage.id;
    if (id === undefined) return undefined;
    this.driver.nameVariables();
    return `${store.label(id)}, ${catalog.get(id)?.level}`;
  }

  /** What a part of a query is made from: the persisted DataFrames in it, and its other sources. */
  parentsOf(root: Plan): Lineage[] {
    const owners = this.byPlan();
    const plans = plansIn(root, (plan) => owners.has(plan));
    return [...new Set(plans.flatMap((plan) => owners.get(plan)?.lineage ?? sourceOf(plan)?.parents ?? []))];
  }

  /** Readies an entry, whose versions have been reviewed, to be opened or filled. Undefined if it has ended. */
  prepare(entry: CachedPlan, holder: SqlCaches): CacheTarget | undefined {
    const { id, versions } = entry.lineage;
    const cache = this.driver.catalog.get(id);
    if (!cache || this.get(entry.lineage) !== entry) return undefined;
    this.#holder = holder;
    if (entry.versions && changedBetween(entry.versions, versions)) {
      // It holds no block, or it would have kept its versions. But Spark would compute them again from the old files.
      holder.drop(id).catch(() => {});
      entry.versions = undefined;
    }
    return { id, level: cache.plannedLevel, isOrdered: hasOrder(entry.plan()) };
  }

  /** `versions` are the files that the fill began with. */
  filled(entry: CachedPlan, versions: Versions): void {
    if (this.get(entry.lineage) === entry) {
      entry.versions = versions;
      // Another job may have seen newer files meanwhile.
      entry.lineage.versions = versions;
    }
  }

  /** Drops its rows, and leaves it persisted. */
  empty(entry: CachedPlan): void {
    const { lineage, plan, pinned } = entry;
    const cache = this.driver.catalog.get(lineage.id);
    if (!cache || this.get(lineage) !== entry) return;
    this.driver.catalog.unpersist(lineage.id, null).catch(() => {});
    if (cache.owner === "user") this.#begin({ lineage, plan, pinned }, cache.level, cache.site);
  }

  /** Empties the caches that were made from any of the files that `lineage` reads. */
  refresh(lineage: Lineage): void {
    const names = new Set(ancestry([lineage]).flatMap(({ recipe }) => recipe.files?.description ?? []));
    for (const entry of this.list()) {
      const readsThem = filesOf(entry).some(({ description }) => names.has(description));
      if (readsThem || entry.lineage === lineage) this.empty(entry);
    }
  }

  /** Runs a write of the session's own. As in Spark, the caches of the files that it changes are filled anew. */
  async refreshingAfter(write: () => Promise<void>): Promise<void> {
    const files = new Set(this.list().flatMap(filesOf));
    const before = new Map([...files].map((watched) => [watched, watched.currentVersion()]));
    await write();
    const changed = new Set([...files].filter((watched) => watched.currentVersion() !== before.get(watched)));
    for (const entry of this.list()) if (filesOf(entry).some((watched) => changed.has(watched))) this.empty(entry);
  }

  #begin(entry: CachedPlan, level: StorageLevel, site: CallSite): void {
    const { id } = entry.lineage;
    // First, since it ends any automatic cache, and that entry with it.
    this.driver.catalog.persist({ id, kind: "dataframe", level, site, dropBlocks: this.#blockDropper(id) });
    this.#entries.set(entry.lineage, entry);
    this.driver.cleaner.pin(entry.lineage);
  }

  /** Knows the DataFrame by its id alone, since the catalog must not keep it reachable. */
  #blockDropper(id: number): () => Promise<void> {
    return async () => {
      const lineage = this.driver.cleaner.lineage(id);
      if (lineage) this.driver.cleaner.unpin(lineage);
      if (lineage) this.#entries.delete(lineage);
      await this.#holder?.drop(id);
    };
  }

  async #end(entries: readonly CachedPlan[]): Promise<void> {
    const site = callSite();
    await Promise.all(entries.map(({ lineage }) => this.driver.catalog.unpersist(lineage.id, site)));
  }

  #cachesOf(frame: Cacheable): CachedPlan[] {
    const persisted = [frame.lineage, ownerOf(frame)].find(({ id }) => this.driver.catalog.persisted(id));
    const own = persisted && this.get(persisted);
    if (own) return [own];
    const plan = planIfKnown({ plan: () => frame.plan });
    return plan ? this.#equalTo(plan) : [];
  }

  #equalTo(plan: Plan): CachedPlan[] {
    return this.list().filter((entry) => keyOf(entry) === planKey(plan));
  }
}

/** Undefined while its columns are not known. No query can contain it until then. */
export function keyOf(entry: CachedPlan): string | undefined {
  const plan = planIfKnown(entry);
  return plan && planKey(plan);
}

export function planIfKnown(entry: Pick<CachedPlan, "plan">): Plan | undefined {
  try {
    return entry.plan();
  } catch {
    return undefined;
  }
}

/** `spark.table(name)` only stands for a table or a view, so its cache is that one's, and lasts as the name does. */
function ownerOf({ lineage }: Cacheable): Lineage {
  return lineage.operator === "table" ? (lineage.recipe.edges[0]?.parent ?? lineage) : lineage;
}

function filesOf({ lineage }: CachedPlan): WatchedFiles[] {
  return ancestry([lineage]).flatMap(({ recipe }) => recipe.files ?? []);
}
