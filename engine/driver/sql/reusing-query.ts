// What reuse does before, during and after one query.

import type { Chunk } from "../../backends/rows/chunk.js";
import { LEAST_GAIN_MS } from "../../cache/reuse/placement.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import type { Plan } from "../../sql/index.js";
import type { Driver } from "../driver.js";
import { NOTABLE_MS } from "../reuse/quick-loops.js";
import { NO_TIME_LIMIT } from "./automatic-plans.js";
import type { CacheChoice } from "./cache-choice.js";
import { type Cacheable, type CachedPlan, planIfKnown } from "./cached-plans.js";
import { coreOf, isWorthCaching, limitedPlan, onlyPassesOn } from "./plan-facts.js";
import type { PlanFingerprints } from "./plan-fingerprints.js";
import type { Queries, QueryRequest } from "./queries.js";
import { plansIn } from "./source.js";
import { doesWholeWork } from "./whole-work.js";

export class ReusingQuery {
  readonly #fingerprints: PlanFingerprints;
  readonly #fingerprint: string | undefined;
  /** The DataFrames that the query is made of, by their plans. Of those with one plan, a named one is preferred. */
  readonly #frames = new Map<Plan, Cacheable>();
  readonly #automatic = new Map<Plan, CachedPlan>();
  /** The ids of the caches that it reads or fills. */
  readonly #used = new Set<number>();
  readonly #persisted: CachedPlan[];
  readonly #letGo: () => void;

  /** `filling` is the cache that the query computes, if any. Call `end` however it ends. */
  constructor(
    private readonly driver: Driver,
    private readonly queries: Queries,
    private readonly request: QueryRequest,
    private readonly choice: CacheChoice,
    private readonly filling: CachedPlan | undefined,
  ) {
    const { lineage, plan: root } = request;
    this.#fingerprints = queries.fingerprints(lineage.site);
    this.#fingerprint = this.#fingerprints.trusted(root);
    this.#findFrames(lineage);
    // Those behind a cache would be filled for it, so they are taken over too.
    this.#persisted = [...new Set(plansIn(root).flatMap((plan) => choice.entryFor(plan) ?? []))];
    for (const entry of this.#persisted) {
      if (!entry.filling && !entry.pinned) this.#takeOver(entry.lineage, entry.plan());
      this.#used.add(entry.lineage.id);
    }
    this.#reach((plan) => this.#findAutomatic(plan));
    this.#letGo = driver.reuse.hold(this.#used);
  }

  /** The rows that an equal query gave, if they are worth reusing in place of running this one. */
  keptResult(): readonly Chunk[] | undefined {
    const { driver, request } = this;
    const kept = this.#fingerprint === undefined ? undefined : driver.reuse.results.get(this.#fingerprint);
    if (!kept) return undefined;
    const isRepeat = kept.rdd === request.lineage.id;
    // The user's caches are there to be filled and read.
    if (this.#persisted.some(({ lineage }) => isRepeat || !driver.catalog.heldPartitions(lineage.id))) return undefined;
    driver.post({ type: "workReused", rdd: request.lineage.id, from: kept.rdd, what: "result", savedMs: kept.taskMs });
    return kept.parts[0];
  }

  /** Begins an automatic cache of the latest DataFrame in the query that earlier ones have spent enough on. */
  placeCache(): void {
    const { driver, queries } = this;
    const { plan: root } = this.request;
    if (this.filling || !this.#hasRoom()) return;
    const { automatic } = queries;
    const options = this.#computedFrames().filter(({ frame, plan, fingerprint }) => {
      const needsFewRows = limitedPlan(root) !== undefined && onlyPassesOn(root, plan);
      const isFit = automatic.isWorthStoring(fingerprint) && !needsFewRows && !driver.catalog.get(frame.lineage.id);
      return isFit && isWorthCaching(plan, (inner) => this.#isCached(inner));
    });
    const named = options.filter(({ frame }) => this.#isNamed(frame));
    const isWhole = named.length > 0 && doesWholeWork(root, named[0].plan);
    const chosen = [...named, ...options].find(({ fingerprint }) => isWhole || automatic.timeLimitMs(fingerprint));
    if (!chosen) return;
    const { frame, plan, fingerprint } = chosen;
    const limitMs = isWhole ? NO_TIME_LIMIT : automatic.timeLimitMs(fingerprint);
    automatic.attempt(fingerprint);
    driver.reuse.transfers.cacheUnasked(frame.lineage, "dataframe", fingerprint);
    this.#use(plan, frame).timeLimitMs = limitMs;
  }

  /** The automatic cache that holds a plan's rows, or is to. */
  entryFor(plan: Plan): CachedPlan | undefined {
    return this.#automatic.get(plan);
  }

  /** `ms` is the engine's time, and `chunks` are the query's rows if they are few. */
  succeeded(ms: number, chunks: readonly Chunk[] | undefined): void {
    const { driver, queries } = this;
    const { lineage, plan } = this.request;
    if (this.filling || (ms < NOTABLE_MS && !driver.store.wantsOperators)) return;
    // Tasks may have shown that a function is not repeatable, and a file may have changed.
    const { digest, obstacle } = queries.fingerprints(lineage.site).of(plan);
    if (obstacle) driver.post({ type: "reusePrevented", rdd: lineage.id, ...obstacle });
    const computed = this.#computedFrames();
    for (const { fingerprint } of computed) queries.automatic.spend(fingerprint, ms);
    const quick = ms < LEAST_GAIN_MS ? computed.find(({ frame }) => this.#isNamed(frame)) : undefined;
    if (quick && doesWholeWork(plan, quick.plan)) queries.automatic.provedQuick(quick.fingerprint);
    if (chunks && ms >= LEAST_GAIN_MS && !obstacle && digest === this.#fingerprint) {
      driver.reuse.results.keep(digest, { rdd: lineage.id, taskMs: ms, parts: [chunks] });
    }
  }

  end(): void {
    this.#letGo();
  }

  #findFrames(root: Lineage): void {
    this.driver.nameVariables();
    for (const node of ancestry([root])) {
      const frame = this.queries.frames.get(node);
      const plan = frame && planIfKnown({ plan: () => frame.plan });
      if (!plan) continue;
      const other = this.#frames.get(coreOf(plan));
      if (!other || (this.#isNamed(frame) && !this.#isNamed(other))) this.#frames.set(coreOf(plan), frame);
    }
  }

  /** The plans that the query computes, and those that it reads from a cache. `visit` may give one a cache. */
  #reach(visit?: (plan: Plan) => void): Plan[] {
    return plansIn(this.request.plan, (plan) => {
      visit?.(plan);
      return this.#isCached(plan);
    });
  }

  /** The repeatable DataFrames that it computes, the latest first. */
  #computedFrames(): { frame: Cacheable; plan: Plan; fingerprint: string }[] {
    return this.#reach().flatMap((plan) => {
      const frame = this.#isCached(plan) ? undefined : this.#frames.get(plan);
      const fingerprint = frame && this.#fingerprints.trusted(plan);
      return frame && fingerprint ? { frame, plan, fingerprint } : [];
    });
  }

  #isCached(plan: Plan): boolean {
    return this.#automatic.has(plan) || this.choice.entryFor(plan) !== undefined;
  }

  #isNamed({ lineage }: Cacheable): boolean {
    return this.driver.names.variableOf(lineage.id) !== undefined || lineage.name !== undefined;
  }

  #findAutomatic(plan: Plan): void {
    const { catalog } = this.driver;
    const frame = this.#frames.get(plan);
    if (!frame || catalog.size === 0 || frame.lineage === this.filling?.lineage || this.choice.entryFor(plan)) return;
    const own = catalog.get(frame.lineage.id);
    if (own?.owner === "user") return;
    const isCurrent =
      own !== undefined && own.fingerprint !== undefined && own.fingerprint === this.#fingerprints.trusted(plan);
    if (own && !isCurrent) catalog.discard(own);
    if (isCurrent || this.#takeOver(frame.lineage, plan)) this.#use(plan, frame);
  }

  #use(plan: Plan, frame: Cacheable): CachedPlan {
    const entry = this.queries.cached.automaticEntry(frame);
    this.#automatic.set(plan, entry);
    this.#used.add(frame.lineage.id);
    return entry;
  }

  #takeOver(lineage: Lineage, plan: Plan): boolean {
    const { driver } = this;
    const fingerprint = this.#fingerprints.trusted(plan);
    const giver = fingerprint && driver.reuse.transfers.takeOver(lineage, "dataframe", fingerprint);
    if (!giver) return false;
    const entry = this.queries.cached.get(lineage);
    if (entry) entry.versions = lineage.versions;
    const partitions = driver.catalog.get(lineage.id)?.blocks.partitions() ?? [];
    const numPartitions = driver.ledger.find(giver.id)?.numPartitions ?? Math.max(...partitions) + 1;
    driver.post({ type: "rddPartitioned", rdd: lineage.id, numPartitions });
    driver.post({ type: "workReused", rdd: lineage.id, from: giver.id, what: "blocks", savedMs: giver.use.fillMs });
    return true;
  }

  /** Spark would evict the user's blocks for a cache whose size is not known. */
  #hasRoom(): boolean {
    const { catalog, conf } = this.driver;
    return conf.isEmbedded || !catalog.list().some(({ owner, blocks }) => owner === "user" && blocks.memoryBytes > 0);
  }
}
