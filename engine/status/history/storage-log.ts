import type { Cache } from "../../cache/cache.js";
import type { CacheCatalog } from "../../cache/catalog.js";
import type { EventOf } from "../../plan/events.js";
import { sum } from "../../util/collections.js";
import { addTotals, cacheView, totalsOf } from "../cache-view.js";
import type { CacheTotals, StorageStatus } from "../snapshot.js";
import { EvictionLog } from "./eviction-log.js";
import type { LossLog } from "./loss-log.js";
import type { RddLog } from "./rdd-log.js";
import type { RddRecord } from "./rdd-record.js";
import { type Usage, UsageLog } from "./usage-log.js";

const MAX_ENDED_CACHES = 20;
const NO_TOTALS = addTotals([]);

/**
 * How storage has changed: use over time, evictions, losses and the caches that have ended. It gets each event just
 * before the catalog acts on it.
 */
export class StorageLog {
  /** The caches that snapshots show, persisted or lately unpersisted, each with its RDD. */
  readonly caches = new Map<Cache, RddRecord>();
  private readonly ended = new Set<Cache>();
  /** For a listed cache, the totals of its RDD's earlier ones. */
  private readonly earlier = new Map<Cache, CacheTotals>();
  /** For a cache that gave its blocks away, and has stored none since, the RDD that took them. */
  private readonly takers = new WeakMap<Cache, RddRecord>();
  private unlisted = NO_TOTALS;
  private readonly evictions: EvictionLog;
  private readonly usage = new UsageLog(() => this.measure());

  constructor(
    private readonly catalog: CacheCatalog,
    private readonly lineage: RddLog,
    private readonly losses: LossLog,
  ) {
    this.evictions = new EvictionLog(catalog, lineage);
  }

  persist(rdd: number): void {
    const cache = this.catalog.get(rdd);
    if (!cache) return;
    for (const previous of this.ended) if (previous.id === rdd) this.earlier.set(cache, this.unlist(previous));
    const record = this.lineage.get(rdd);
    record.isCacheListed = true;
    this.caches.set(cache, record);
  }

  unpersist(rdd: number, time: number): void {
    const cache = this.catalog.get(rdd);
    if (!cache) return;
    if (cache.blocks.heldPartitions > 0) this.usage.changing(time, true);
    this.ended.add(cache);
    // Kindling's own caches, and a learner's, come and go, and would crowd out the user's.
    const isUsers = cache.owner === "user" && !this.caches.get(cache)?.madeByLibrary;
    const isPassing = !isUsers && !this.earlier.has(cache);
    const [oldest] = this.ended;
    if (!isPassing && this.ended.size <= MAX_ENDED_CACHES) return;
    this.unlisted = addTotals([this.unlisted, this.unlist(isPassing ? cache : oldest)]);
  }

  store(rdd: number, time: number): void {
    const cache = this.catalog.get(rdd);
    if (!cache) return;
    this.takers.delete(cache);
    this.usage.changing(time);
  }

  move({ from, to }: EventOf<"blocksMoved">, time: number): void {
    const giver = this.catalog.get(from);
    if (giver) this.takers.set(giver, this.lineage.get(to));
    this.store(to, time);
  }

  loseBlock({ rdd, partition, executor, reason }: EventOf<"blockLost">, time: number): void {
    const cache = this.catalog.get(rdd);
    if (!cache?.blocks.copies(partition).has(executor)) return;
    this.usage.changing(time);
    this.losses.because(reason);
    this.losses.block(cache, partition);
  }

  /** `job` is the latest job. */
  evict(event: EventOf<"blockEvicted">, job: number, time: number): void {
    if (this.catalog.get(event.rdd)) this.usage.changing(time, this.evictions.add(event, job, time));
  }

  addExecutor(time: number): void {
    this.usage.changing(time);
  }

  loseExecutor({ executor, reason, mapOutputs, released }: EventOf<"executorLost">, time: number): void {
    if (!released) this.losses.executor(executor, reason, mapOutputs);
    else if (this.catalog.blocksOn(executor).length > 0) this.losses.because(`executor ${executor} ${reason}`);
    this.usage.changing(time, true);
    for (const cache of this.catalog.list()) {
      for (const partition of cache.blocks.partitionsOn(executor)) this.losses.block(cache, partition);
    }
  }

  loseAll(time: number): void {
    const heldAny = this.catalog.list().some(({ blocks }) => blocks.heldPartitions > 0);
    this.usage.changing(time, heldAny);
  }

  view(): Pick<StorageStatus, "caches" | "unlisted" | "evictions" | "usage"> {
    const labels = new Map<RddRecord, string>();
    const label = (record: RddRecord): string => {
      const text = labels.get(record) ?? this.lineage.label(record);
      labels.set(record, text);
      return text;
    };
    return {
      caches: Array.from(this.caches, ([cache, record]) => {
        const taker = this.takers.get(cache);
        const passedTo = taker ? { label: label(taker), isSuperseded: record.variable === null } : null;
        return { ...cacheView(cache, record, label(record), this.earlier.get(cache) ?? NO_TOTALS), passedTo };
      }),
      unlisted: { ...this.unlisted },
      evictions: this.evictions.view(label),
      usage: this.usage.view(label),
    };
  }

  /** Gives the totals that it showed. */
  private unlist(cache: Cache): CacheTotals {
    const record = this.caches.get(cache);
    const totals = addTotals([this.earlier.get(cache) ?? NO_TOTALS, totalsOf(cache)]);
    if (record) record.isCacheListed = false;
    this.caches.delete(cache);
    this.ended.delete(cache);
    this.earlier.delete(cache);
    return totals;
  }

  private measure(): Usage {
    return {
      capacityBytes: sum(
        [...this.catalog.executors.values()],
        ({ poolBytes, offHeapBytes }) => poolBytes + offHeapBytes,
      ),
      rdds: [...this.caches]
        .filter(([{ blocks }]) => blocks.heldPartitions > 0)
        .map(([{ blocks }, record]) => ({ record, memoryBytes: blocks.memoryBytes, diskBytes: blocks.diskBytes })),
    };
  }
}
