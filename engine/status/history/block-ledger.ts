import type { CallSite } from "../../closure/closure.js";
import type { EventOf, EvictionCause } from "../../plan/events.js";
import { sum } from "../collections.js";
import type { Eviction, StorageStatus } from "../snapshot.js";
import { type Absence, CacheRecord, type Copy } from "./cache-record.js";
import type { CellLog } from "./cells.js";
import { Executors } from "./executors.js";
import type { Lineage } from "./lineage.js";
import type { LossLog } from "./loss-log.js";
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

/** Which executor holds which block, and how that has changed. */
export class BlockLedger {
  readonly executors = new Executors();
  /** The caches that snapshots show, persisted or lately unpersisted, each with its RDD. */
  readonly caches = new Map<CacheRecord, RddRecord>();
  private readonly ended: CacheRecord[] = [];
  private readonly evictions: EvictionRecord[] = [];
  private readonly usage = new UsageLog(() => this.measure());

  constructor(
    private readonly lineage: Lineage,
    private readonly cells: CellLog,
    private readonly losses: LossLog,
  ) {}

  persist(event: EventOf<"rddPersisted">): void {
    const record = this.lineage.get(event.rdd);
    const previous = record.cache;
    if (previous && !previous.ended) {
      // A local checkpoint adds disk to the level of a cache that may hold blocks already.
      previous.level = event.level;
      previous.levelName = event.levelName;
      return;
    }
    if (previous) this.unlist(previous);
    if (previous && previous.levelName !== event.levelName) record.phase = "relevelled";
    record.cache = new CacheRecord(event, this.cells.current);
    this.caches.set(record.cache, record);
  }

  unpersist(rdd: number, site: CallSite | null, time: number): void {
    const cache = this.cacheOf(rdd);
    if (!cache) return;
    cache.ended = { time, cell: this.cells.current, site };
    this.empty(cache, time);
    if (site) this.lineage.get(rdd).unpersist(site);
    if (this.ended.push(cache) > MAX_ENDED_CACHES) this.unlist(this.ended[0]);
  }

  store(event: EventOf<"blockStored">, time: number): void {
    const { memoryBytes, diskBytes } = event;
    const cache = this.cacheOf(event.rdd);
    if (!cache) return;
    const inMemory = memoryBytes > 0 || (diskBytes === 0 && cache.level.useMemory);
    this.usage.changing(time);
    this.put(cache, event.partition, event.executor, { memoryBytes, diskBytes, inMemory });
  }

  refuse({ rdd, partition, executor }: EventOf<"blockRefused">): void {
    const cache = this.cacheOf(rdd);
    if (cache && !cache.copy(partition, executor)) this.put(cache, partition, executor, "refused");
  }

  loseBlock({ rdd, partition, executor, reason }: EventOf<"blockLost">, time: number): void {
    const cache = this.cacheOf(rdd);
    if (!cache?.copy(partition, executor)) return;
    this.usage.changing(time);
    this.losses.because(reason);
    this.lose(cache, partition, executor);
  }

  /** `job` is the latest job. */
  evict(event: EventOf<"blockEvicted">, job: number, time: number): void {
    const { rdd, partition, executor, diskBytes } = event;
    const cache = this.cacheOf(rdd);
    if (!cache) return;
    const toDisk = diskBytes > 0;
    const eviction = this.evictionFor(event, job, time);
    this.usage.changing(time, eviction.blocks === 0);
    const left = toDisk ? { memoryBytes: 0, diskBytes, inMemory: false } : "evicted";
    eviction.blocks++;
    eviction.bytes += cache.copy(partition, executor)?.memoryBytes ?? 0;
    this.put(cache, partition, executor, left);
    cache.evictions++;
    if (toDisk) return;
    if (cache.dropped.lastJob !== job) cache.dropped.rounds++;
    cache.dropped.lastJob = job;
    cache.dropped.forRdd = event.cause?.kind === "block" ? event.cause.rdd : null;
  }

  addExecutor(event: EventOf<"executorAdded">, time: number): void {
    this.usage.changing(time);
    this.executors.add(event);
  }

  loseExecutor({ executor: id, reason, mapOutputs }: EventOf<"executorLost">, time: number): void {
    this.losses.executor(id, reason, mapOutputs);
    this.usage.changing(time, true);
    for (const cache of this.caches.keys()) {
      for (const { partition, executor } of cache.copies()) {
        if (executor === id) this.lose(cache, partition, executor);
      }
    }
    this.executors.lose(id, reason, time);
  }

  loseAll(time: number): void {
    for (const cache of this.caches.keys()) this.empty(cache, time);
    this.usage.changing(time);
    this.executors.clear();
  }

  view(): Pick<StorageStatus, "caches" | "evictions" | "usage"> {
    const labels = new Map<RddRecord, string>();
    const label = (record: RddRecord): string => {
      const text = labels.get(record) ?? this.lineage.label(record);
      labels.set(record, text);
      return text;
    };
    return {
      caches: Array.from(this.caches, ([cache, record]) => ({
        ...cache.view(record.numPartitions),
        label: label(record),
        site: { ...record.created.site },
        localCheckpoint: record.checkpoint?.local === true,
      })),
      evictions: this.evictions.map((eviction) => viewEviction(eviction, label)),
      usage: this.usage.view(label),
    };
  }

  private cacheOf(rdd: number): CacheRecord | null {
    return this.lineage.records.get(rdd)?.persisted ?? null;
  }

  private put(cache: CacheRecord, partition: number, executor: string, next: Copy | Absence): void {
    this.executors.charge(executor, cache.put(partition, executor, next), cache.level.useOffHeap);
  }

  private lose(cache: CacheRecord, partition: number, executor: string): void {
    this.put(cache, partition, executor, "lost");
    this.losses.block(cache, partition);
  }

  private empty(cache: CacheRecord, time: number): void {
    if (cache.heldPartitions > 0) this.usage.changing(time, true);
    for (const { partition, executor } of cache.copies()) this.put(cache, partition, executor, "lost");
    cache.clear();
  }

  private unlist(cache: CacheRecord): void {
    cache.listed = false;
    this.caches.delete(cache);
    if (this.ended.includes(cache)) this.ended.splice(this.ended.indexOf(cache), 1);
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
    const eviction = { time, cell: this.cells.current, job, victim, toDisk, kind, cause, blocks: 0, bytes: 0 };
    if (this.evictions.push(eviction) > MAX_EVICTIONS) this.evictions.shift();
    return eviction;
  }

  private measure(): Usage {
    return {
      capacityBytes: sum(this.executors.live, ({ poolBytes, offHeapBytes }) => poolBytes + offHeapBytes),
      rdds: [...this.caches]
        .filter(([cache]) => cache.heldPartitions > 0)
        .map(([{ memoryBytes, diskBytes }, record]) => ({ record, memoryBytes, diskBytes })),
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
