import type { Cache } from "../../cache/cache.js";
import type { CacheCatalog } from "../../cache/catalog.js";
import type { EventOf, EvictionCause } from "../../plan/events.js";
import { sum } from "../../util/collections.js";
import { cacheView } from "../cache-view.js";
import type { Eviction, StorageStatus } from "../snapshot.js";
import type { LossLog } from "./loss-log.js";
import type { RddLog } from "./rdd-log.js";
import type { RddRecord } from "./rdd-record.js";
import { type Usage, UsageLog } from "./usage-log.js";

const MAX_ENDED_CACHES = 20;
const MAX_EVICTIONS = 200;

interface EvictionRecord {
  readonly time: number;
  readonly cell: number | null;
  readonly job: number;
  readonly victim: RddRecord;
  readonly toDisk: boolean;
  readonly kind: EvictionCause["kind"] | null;
  readonly cause: RddRecord | null;
  blocks: number;
  bytes: number;
}

/**
 * How storage has changed: use over time, evictions, losses and the caches that have ended. It gets each event just
 * before the catalog acts on it.
 */
export class StorageLog {
  /** The caches that snapshots show, persisted or lately unpersisted, each with its RDD. */
  readonly caches = new Map<Cache, RddRecord>();
  private readonly ended = new Set<Cache>();
  private readonly evictions: EvictionRecord[] = [];
  private readonly usage = new UsageLog(() => this.measure());

  constructor(
    private readonly catalog: CacheCatalog,
    private readonly lineage: RddLog,
    private readonly losses: LossLog,
  ) {}

  persist(rdd: number): void {
    const cache = this.catalog.get(rdd);
    if (!cache) return;
    for (const previous of this.ended) if (previous.id === rdd) this.unlist(previous);
    const record = this.lineage.get(rdd);
    record.isCacheListed = true;
    this.caches.set(cache, record);
  }

  unpersist(rdd: number, time: number): void {
    const cache = this.catalog.get(rdd);
    if (!cache) return;
    if (cache.blocks.heldPartitions > 0) this.usage.changing(time, true);
    this.ended.add(cache);
    const [oldest] = this.ended;
    if (this.ended.size > MAX_ENDED_CACHES) this.unlist(oldest);
  }

  store(rdd: number, time: number): void {
    if (this.catalog.get(rdd)) this.usage.changing(time);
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
    if (!this.catalog.get(event.rdd)) return;
    const eviction = this.evictionFor(event, job, time);
    this.usage.changing(time, eviction.blocks === 0);
    eviction.blocks++;
    eviction.bytes += this.catalog.copies(event).get(event.executor)?.memoryBytes ?? 0;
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

  view(): Pick<StorageStatus, "caches" | "evictions" | "usage"> {
    const labels = new Map<RddRecord, string>();
    const label = (record: RddRecord): string => {
      const text = labels.get(record) ?? this.lineage.label(record);
      labels.set(record, text);
      return text;
    };
    return {
      caches: Array.from(this.caches, ([cache, record]) => cacheView(cache, record, label(record))),
      evictions: this.evictions.map((eviction) => viewEviction(eviction, label)),
      usage: this.usage.view(label),
    };
  }

  private unlist(cache: Cache): void {
    const record = this.caches.get(cache);
    if (record) record.isCacheListed = false;
    this.caches.delete(cache);
    this.ended.delete(cache);
  }

  private evictionFor(event: EventOf<"blockEvicted">, job: number, time: number): EvictionRecord {
    const victim = this.lineage.get(event.rdd);
    const toDisk = event.diskBytes > 0;
    const kind = event.cause?.kind ?? null;
    const cause = this.lineage.records.get(event.cause?.rdd ?? -1) ?? null;
    const known = this.evictions.findLast(
      (e) => e.job === job && e.victim === victim && e.toDisk === toDisk && e.kind === kind && e.cause === cause,
    );
    if (known) return known;
    const eviction = { time, cell: this.catalog.cell, job, victim, toDisk, kind, cause, blocks: 0, bytes: 0 };
    this.evictions.push(eviction);
    if (this.evictions.length > MAX_EVICTIONS) this.evictions.shift();
    return eviction;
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

function viewEviction(eviction: EvictionRecord, label: (record: RddRecord) => string): Eviction {
  const { time, cell, victim, blocks, bytes, toDisk, kind, cause } = eviction;
  return {
    time,
    cell,
    rdd: victim.id,
    label: label(victim),
    blocks,
    bytes,
    toDisk,
    causeRdd: cause?.id ?? null,
    cause: kind && describeCause(kind, cause && label(cause)),
  };
}

/** Words that follow "evicted". `label` names the RDD that needed the room. */
function describeCause(kind: EvictionCause["kind"], label: string | null): string {
  if (kind === "block") return `to make room for ${label ?? "another block"}`;
  return `to give working memory to ${label ?? "an aggregation or sort"}`;
}
