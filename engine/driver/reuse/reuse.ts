// Under `kindling.cache=auto`, keeps anyone from waiting twice for the same work. This file connects the parts.

import type { Cache } from "../../cache/cache.js";
import { TRIVIAL_MS } from "../../cache/costs/decisions.js";
import { MapOutputs } from "../../cache/reuse/map-outputs.js";
import type { ActionCall } from "../../lineage/context.js";
import { type Fingerprint, fingerprintOf } from "../../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import type { EventBus } from "../../plan/event-bus.js";
import { takeOut } from "../../util/collections.js";
import type { Driver } from "../driver.js";
import { reviewVersions } from "../versions.js";
import { AutomaticCaches } from "./automatic-caches.js";
import { CacheTransfers } from "./cache-transfers.js";
import { FileFacts } from "./file-facts.js";
import { KeptResults } from "./kept-results.js";
import { Leftovers } from "./leftovers.js";
import { OUT_OF_DATE, Provenance } from "./provenance.js";
import { NOTABLE_MS, QuickLoops } from "./quick-loops.js";
import { type JobToReuse, ReusingJob } from "./reusing-job.js";

/** A loop that builds on its last step would otherwise keep every step. */
const MOST_AUTOMATIC_CACHES = 24;

/** A loop unpersists an RDD in each round, and must not walk its whole lineage each time. */
const MOST_STEPS_FORGOTTEN = 32;

/** The ids of the RDDs or DataFrames that a running job uses. */
type Used = { has(id: number): boolean };

export class Reuse {
  readonly mapOutputs: MapOutputs;
  readonly provenance: Provenance;
  readonly transfers: CacheTransfers;
  readonly leftovers: Leftovers;
  readonly automatic: AutomaticCaches;
  readonly results = new KeptResults();
  readonly layouts = new FileFacts();
  /** Kept apart, or the layouts of a large folder would push out its schema, which took a read of every row. */
  readonly schemas = new FileFacts();
  /** All that remembers earlier work. SQL adds its own. */
  readonly memories: { clear(): void }[];
  readonly #announced = new WeakSet<Lineage>();
  readonly #quickLoops = new QuickLoops();
  readonly #running: Used[] = [];

  constructor(
    private readonly driver: Driver,
    bus: EventBus,
  ) {
    this.mapOutputs = new MapOutputs(bus);
    this.provenance = new Provenance(driver, this.mapOutputs);
    this.transfers = new CacheTransfers(driver, (id) => this.isBusy(id));
    this.leftovers = new Leftovers(driver, this.mapOutputs);
    this.automatic = new AutomaticCaches(driver, this.transfers, this.provenance);
    this.memories = [this.results, this.layouts, this.schemas, this.automatic, this.provenance];
    driver.catalog.setAside = (cache) => this.transfers.setAside(cache);
    bus.subscribe(({ rdd }) => this.transfers.followOwner(driver.catalog.get(rdd) as Cache), ["rddPersisted"]);
    bus.subscribe(({ rdd, site }) => site && this.#forgetWork(rdd), ["rddUnpersisted"]);
  }

  /** Undefined under `manual`, and for a job in a quick loop that stores nothing. */
  begin(job: JobToReuse): ReusingJob | undefined {
    const { catalog, conf } = this.driver;
    if (!conf.reusesWork) return undefined;
    const stores = (node: Lineage): boolean =>
      catalog.get(node.id) !== undefined ||
      this.automatic.otherwiseCopied.has(node) ||
      node.recipe.edges.some(({ shuffle }) => shuffle);
    if (this.#quickLoops.includes(job.call.site) && !ancestry([job.root], stores).some(stores)) return undefined;
    return new ReusingJob(this.driver, this, job);
  }

  /** The fingerprint of an RDD whose files have been reviewed, with an obstacle if stored data casts doubt on it. */
  fingerprintOf(root: Lineage): Fingerprint {
    const now = fingerprintOf(root);
    if (now.obstacle || !this.driver.conf.reusesWork) return now;
    this.provenance.review([root], (id) => this.isBusy(id));
    return this.provenance.of(root) ? now : { ...now, obstacle: { reason: OUT_OF_DATE, site: root.site } };
  }

  /**
   * Tells which of a job's RDDs are equal to others, under `manual` too: for advice after a slow job, and to price a
   * cache by equal work after one that filled a cache or repeated work.
   */
  jobEnded(root: Lineage, { site }: ActionCall, jobMs: number): void {
    this.#quickLoops.jobEnded(site, jobMs);
    if (jobMs < NOTABLE_MS) return;
    this.driver.store.catchUp();
    if (!this.driver.ledger.takeTimedRuns() && jobMs < TRIVIAL_MS) return;
    for (const node of ancestry([root], (other) => this.#announced.has(other))) {
      if (this.#announced.has(node)) continue;
      this.#announced.add(node);
      const { digest, obstacle } = fingerprintOf(node);
      this.driver.post({ type: "rddFingerprinted", rdd: node.id, fingerprint: digest, hasObstacle: Boolean(obstacle) });
    }
  }

  /** Keeps what a job uses from being taken over, until the function that this gives is called. */
  hold(used: Used): () => void {
    this.#running.push(used);
    return () => {
      takeOut(this.#running, (other) => other === used);
      if (this.driver.catalog.size > 0) this.#tidy();
    };
  }

  isBusy(id: number): boolean {
    return this.#running.some((used) => used.has(id));
  }

  /** Whether to keep a cache that nothing can reach. */
  keepsCache(cache: Cache): boolean {
    return this.driver.conf.reusesWork && this.leftovers.keepCache(cache);
  }

  keepsShuffle(shuffle: number): boolean {
    return this.driver.conf.reusesWork && this.leftovers.keepShuffle(shuffle);
  }

  /** Whether it need not be found out yet if anything can reach these shuffles, which takes a full collection. */
  canWaitToJudge(shuffles: readonly number[]): boolean {
    return shuffles.length === 0 || (this.driver.conf.reusesWork && this.leftovers.wouldKeep(shuffles));
  }

  /** Spark would evict the user's blocks before automatic ones, so those go before a job fills a cache of the user's. */
  makeRoomOnSpark(computed: readonly Lineage[], used: readonly Lineage[]): void {
    const { catalog, conf } = this.driver;
    if (conf.isEmbedded || !computed.some(({ id }) => catalog.persisted(id))) return;
    const ids = new Set(used.map(({ id }) => id));
    for (const cache of this.#idleAutomaticCaches()) if (!ids.has(cache.id)) catalog.discard(cache);
  }

  /** Drops all that was kept unasked. */
  async dropAll(): Promise<void> {
    const { catalog } = this.driver;
    for (const memory of this.memories) memory.clear();
    for (const cache of catalog.list()) cache.fingerprint = undefined;
    this.mapOutputs.disownAll();
    const automatic = catalog.list().filter(({ owner }) => owner === "kindling");
    await Promise.all([...automatic.map(({ id }) => catalog.unpersist(id, null)), this.leftovers.dropAll()]);
  }

  #idleAutomaticCaches(): Cache[] {
    return this.driver.catalog.list().filter(({ id, owner }) => owner === "kindling" && !this.isBusy(id));
  }

  #tidy(): void {
    const { catalog, store } = this.driver;
    this.transfers.returnLoans();
    const idle = this.#idleAutomaticCaches();
    const filled = idle.filter(({ blocks }) => blocks.heldPartitions > 0);
    for (const cache of idle) if (cache.blocks.heldPartitions === 0) catalog.discard(cache);
    if (filled.length <= MOST_AUTOMATIC_CACHES) return;
    store.catchUp();
    filled.sort((a, b) => b.use.lastUsedBy - a.use.lastUsedBy);
    for (const cache of filled.slice(MOST_AUTOMATIC_CACHES)) catalog.discard(cache);
  }

  /** After `unpersist`, the next job computes the RDD, and does not cache it again at once. */
  #forgetWork(rdd: number): void {
    const { catalog, cleaner, conf, names } = this.driver;
    const lineage = cleaner.lineage(rdd);
    if (!lineage || !conf.reusesWork) return;
    try {
      if (!lineage.wasUsed) reviewVersions(this.driver, lineage);
    } catch {
      // Its next job reports that it would mix two versions of a file.
      return;
    }
    const near = ancestry([lineage], ({ depth }) => depth <= lineage.depth - MOST_STEPS_FORGOTTEN);
    this.automatic.forget(near.map((node) => fingerprintOf(node).digest));
    const { digest } = fingerprintOf(lineage);
    this.driver.nameVariables();
    for (const cache of catalog.holding(digest)) {
      if (cache.owner === "kindling") catalog.discard(cache);
      else if (this.driver.inCell && names.variableOf(cache.id) === undefined) cache.fingerprint = undefined;
    }
  }
}
