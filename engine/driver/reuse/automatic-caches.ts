// Remembers what each lineage cost, by its fingerprint, and caches the work that a job is about to do again.

import { LRUCache } from "lru-cache";
import type { Cache } from "../../cache/cache.js";
import { DEFAULT_RATES, memoryRatesOf } from "../../cache/costs/model.js";
import { placeCaches, type RepeatedStep } from "../../cache/reuse/placement.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Lineage } from "../../lineage/lineage.js";
import { sum } from "../../util/collections.js";
import type { Driver } from "../driver.js";
import type { CacheTransfers } from "./cache-transfers.js";
import type { Provenance } from "./provenance.js";

const MOST_REMEMBERED = 10_000;
const MOST_NAMES = 1000;
/** After each cache that could not be kept, the work must be repeated this many times more often before another. */
const BACKOFF = 4;

/** What is known of computing all of one lineage. */
interface Work {
  /** Task time in its own operator. It is the mean of the passes, since each builds only the fields that it needs. */
  ms: number;
  timings: number;
  bytes: number;
  passes: number;
  failedCaches: number;
  /** The jobs of one action are one pass. A call holds its lineage, which must stay free to be collected. */
  lastCall: WeakRef<ActionCall>;
}

interface Step extends RepeatedStep {
  readonly node: Lineage;
}

export class AutomaticCaches {
  readonly #work = new LRUCache<string, Work>({ max: MOST_REMEMBERED });
  /** The latest automatic cache of what each variable held. */
  readonly #byVariable = new LRUCache<string, Cache>({ max: MOST_NAMES });
  /** What each RDD had taken in all when it was last measured. */
  readonly #spentMs = new WeakMap<Lineage, number>();
  /** They outlast the caches that showed them, whose measurements end when a cell is run again. */
  #rates = DEFAULT_RATES;
  /** RDDs that a library makes for one call, such as a learner's passes. They count as new work, and get no cache. */
  readonly exempt = new WeakSet<Lineage>();
  /** RDDs that a learner copies unless they are cached. */
  readonly otherwiseCopied = new WeakSet<Lineage>();

  constructor(
    private readonly driver: Driver,
    private readonly transfers: CacheTransfers,
    private readonly provenance: Provenance,
  ) {}

  /** The task time that these took when they were last computed, as far as it is known. */
  msOf(nodes: readonly Lineage[]): number {
    return sum(nodes, (node) => this.#workOf(node)?.ms ?? 0);
  }

  /** Begins the caches that a job should fill. `computed` is what it would compute, parents first. */
  place(computed: readonly Lineage[], call: ActionCall): Cache[] {
    return this.candidates(computed, call).flatMap((node) => {
      const fingerprint = this.provenance.of(node);
      if (fingerprint === undefined) return [];
      const cache = this.transfers.cacheUnasked(node, "rdd", fingerprint);
      const variable = this.driver.names.variableOf(node.id);
      if (variable !== undefined) this.#byVariable.set(variable, cache);
      return cache;
    });
  }

  /** What `place` would cache. Without `call`, that is for an action that has yet to begin. */
  candidates(computed: readonly Lineage[], call?: ActionCall): Lineage[] {
    if (this.#work.size === 0) return [];
    const isRepeated = (node: Lineage): boolean => {
      const work = this.#workOf(node);
      return work !== undefined && (!call || work.lastCall.deref() !== call) && !this.exempt.has(node);
    };
    const repeated = new Set(computed.filter(isRepeated));
    if (repeated.size === 0 && this.#byVariable.size === 0) return [];
    this.driver.nameVariables();
    const chosen = repeated.size > 0 ? this.#choose(computed, repeated) : [];
    const edited = computed.filter((node) => !repeated.has(node) && this.#replacesUsefulCache(node));
    return [...chosen, ...edited];
  }

  /** Takes in a job that computed all of each of these. */
  measure(computed: readonly Lineage[], call: ActionCall): void {
    const { catalog, ledger, store } = this.driver;
    const lastCall = new WeakRef(call);
    store.catchUp();
    this.#rates = memoryRatesOf(catalog.list(), this.#rates);
    for (const node of computed) {
      const fingerprint = this.provenance.of(node);
      if (fingerprint === undefined) continue;
      const { ownMs, spentMs, bytes } = ledger.rdd(node.id);
      const spentBefore = this.#spentMs.get(node);
      const ms = spentBefore === undefined ? ownMs : spentMs - spentBefore;
      this.#spentMs.set(node, spentMs);
      const work = this.#work.get(fingerprint);
      if (!work) {
        this.#work.set(fingerprint, { ms, timings: 1, bytes, passes: 1, failedCaches: 0, lastCall });
        continue;
      }
      if (work.lastCall.deref() !== call) work.passes++;
      work.timings++;
      Object.assign(work, { ms: work.ms + (ms - work.ms) / work.timings, bytes, lastCall });
    }
  }

  /** For a cache that ended with nothing in it: there was no room, or its records cannot be stored. */
  failed({ fingerprint }: Cache): void {
    const work = fingerprint === undefined ? undefined : this.#work.get(fingerprint);
    if (work) Object.assign(work, { passes: 0, failedCaches: work.failedCaches + 1 });
  }

  /** What is computed next of these lineages is no repeat. */
  forget(fingerprints: Iterable<string>): void {
    for (const fingerprint of fingerprints) this.#work.delete(fingerprint);
  }

  clear(): void {
    this.#work.clear();
    this.#byVariable.clear();
  }

  #workOf(node: Lineage): Work | undefined {
    const fingerprint = this.provenance.of(node);
    return fingerprint === undefined ? undefined : this.#work.get(fingerprint);
  }

  /** The operating system caches a local file, and its lines are no quicker to read from a copy. */
  #mayCache({ id, checkpoint, recipe }: Lineage): boolean {
    const { catalog, conf } = this.driver;
    return !catalog.get(id) && !checkpoint && !(conf.isEmbedded && recipe.files?.isPlainText);
  }

  #choose(computed: readonly Lineage[], repeated: ReadonlySet<Lineage>): Lineage[] {
    const { catalog, names, store } = this.driver;
    store.catchUp();
    const rates = this.#rates;
    const readByRepeated = new Set([...repeated].flatMap(narrowParents));
    const readByNew = new Set(computed.filter((node) => !repeated.has(node)).flatMap(narrowParents));
    const steps = new Map<Lineage, Step>();
    for (const node of repeated) {
      const { ms, bytes, passes, failedCaches } = this.#workOf(node) as Work;
      const parents = narrowParents(node);
      const cachedBytes = sum(parents, ({ id }) => catalog.get(id)?.blocks.memoryBytes ?? 0);
      steps.set(node, {
        node,
        ms: ms + cachedBytes * rates.read,
        bytes,
        passes,
        isNamed: names.variableOf(node.id) !== undefined,
        canBeCached: this.#mayCache(node) && passes >= BACKOFF ** failedCaches,
        sparesCopy: this.otherwiseCopied.has(node),
        isLast: readByNew.has(node) || !readByRepeated.has(node),
        // What a cache is about to hold will not be computed again.
        inputs: parents.flatMap((parent) => (catalog.get(parent.id) ? [] : (steps.get(parent) ?? []))),
      });
    }
    return placeCaches([...steps.values()], rates, this.#roomBytes()).map(({ node }) => node);
  }

  /** A new RDD in a variable whose last one was worth a cache, as after an edit, is cached when it is first computed. */
  #replacesUsefulCache(node: Lineage): boolean {
    const { names, store } = this.driver;
    const variable = names.variableOf(node.id);
    const earlier = variable === undefined ? undefined : this.#byVariable.get(variable);
    if (!earlier || earlier.id === node.id || !this.#mayCache(node)) return false;
    store.catchUp();
    return earlier.use.hits > 0 && earlier.use.peakBytes <= this.#roomBytes();
  }

  /** An embedded executor takes the memory of a cheaper automatic cache for a better one. Spark would take the user's. */
  #roomBytes(): number {
    const { catalog, conf } = this.driver;
    return catalog.freeBytes((cache) => cache.owner === "user" || !conf.isEmbedded);
  }
}

function narrowParents({ recipe }: Lineage): Lineage[] {
  return recipe.edges.flatMap(({ parent, shuffle }) => (shuffle ? [] : parent));
}
