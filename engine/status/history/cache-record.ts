import type { CallSite } from "../../closure/closure.js";
import type { EventOf } from "../../plan/events.js";
import type { Level } from "../../plan/plan.js";
import { formatCount } from "../../util/format.js";
import { sum } from "../collections.js";
import type { CacheStatus, PartitionStatus } from "../snapshot.js";

export interface Size {
  readonly memoryBytes: number;
  readonly diskBytes: number;
}

/** One executor's copy of a block. An empty partition is in memory with no bytes. */
export interface Copy extends Size {
  readonly inMemory: boolean;
}

/** Why a partition that was computed has no block. */
export type Absence = "evicted" | "refused" | "lost";

/** What computing a partition took, its ancestors included. */
export interface Cost {
  readonly ms: number;
  /** The most records that one of the steps handled, since a filter's output says little about its work. */
  readonly records: number;
}

interface Slot {
  readonly copies: Map<string, Copy>;
  absence: Absence | null;
  measured: boolean;
  /** The quickest of its computations. */
  cost: Cost | null;
  hits: number;
  /** Whether a task has reported computing it, and why its block was missing when it was next stored. */
  computed: boolean;
  missedFor: Absence | null;
}

const ABSENT: PartitionStatus = { state: "absent", memoryBytes: 0, diskBytes: 0, executors: [] };

function total(sizes: readonly Size[]): Size {
  return {
    memoryBytes: sum(sizes, ({ memoryBytes }) => memoryBytes),
    diskBytes: sum(sizes, ({ diskBytes }) => diskBytes),
  };
}

/** One spell of an RDD being persisted: where its blocks are, and what they have saved and cost. */
export class CacheRecord {
  readonly rdd: number;
  level: Level;
  levelName: string;
  readonly site: CallSite;
  /** `site` is null when it was released because nothing could reach it. */
  ended: { readonly time: number; readonly cell: number | null; readonly site: CallSite | null } | null = null;
  /** Whether snapshots still show it. */
  listed = true;
  heldPartitions = 0;
  memoryBytes = 0;
  diskBytes = 0;
  /** The most that it has held, in memory and on disk. */
  peakBytes = 0;
  /** The partitions that have been in memory, and what they took there. */
  measured = { partitions: 0, bytes: 0 };
  hits = 0;
  misses = 0;
  evictions = 0;
  /** The latest job that read or computed one of its partitions, and the first that computed one. */
  lastUsedBy = -1;
  firstFilledBy = Number.POSITIVE_INFINITY;
  /** Partitions computed again and the task time of that, by why they were missing. */
  readonly recomputed: Record<Absence, { count: number; ms: number }> = {
    evicted: { count: 0, ms: 0 },
    refused: { count: 0, ms: 0 },
    lost: { count: 0, ms: 0 },
  };
  /** Time and bytes of encoding and of decoding, in task time, and the wall time of decoding. */
  readonly written = { ms: 0, bytes: 0 };
  readonly read = { ms: 0, bytes: 0, wallMs: 0 };
  /** In how many jobs it lost blocks for good, the latest of them, and what needed the room then. */
  readonly dropped = { rounds: 0, lastJob: -1, forRdd: null as number | null };
  /** What the hits on forgotten partitions saved, less the time of all reads. Null if a hit has no figures. */
  private balanceMs: number | null = 0;
  private readonly slots = new Map<number, Slot>();

  /** `cell` is the one that was running. */
  constructor(
    event: EventOf<"rddPersisted">,
    readonly cell: number | null,
  ) {
    this.rdd = event.rdd;
    this.level = event.level;
    this.levelName = event.levelName;
    this.site = event.site;
  }

  copy(partition: number, executor: string): Copy | undefined {
    return this.slots.get(partition)?.copies.get(executor);
  }

  holds(partition: number): boolean {
    return (this.slots.get(partition)?.copies.size ?? 0) > 0;
  }

  /** Every copy that it holds. */
  *copies(): Iterable<{ partition: number; executor: string; copy: Copy }> {
    for (const [partition, { copies }] of this.slots) {
      for (const [executor, copy] of copies) yield { partition, executor, copy };
    }
  }

  /** Replaces an executor's copy with another, or with the reason that it has none. Gives the change in size. */
  put(partition: number, executor: string, next: Copy | Absence): Size {
    const slot = this.slot(partition);
    const before = slot.copies.get(executor);
    const after = typeof next === "string" ? undefined : next;
    const wasHeld = slot.copies.size > 0;
    if (!wasHeld) slot.missedFor = slot.absence;
    if (typeof next === "string") {
      slot.copies.delete(executor);
      slot.absence = next;
    } else {
      slot.copies.set(executor, next);
    }
    if (after?.inMemory && !slot.measured) {
      slot.measured = true;
      this.measured.partitions++;
      this.measured.bytes += after.memoryBytes;
    }
    const memoryBytes = (after?.memoryBytes ?? 0) - (before?.memoryBytes ?? 0);
    const diskBytes = (after?.diskBytes ?? 0) - (before?.diskBytes ?? 0);
    this.heldPartitions += Number(slot.copies.size > 0) - Number(wasHeld);
    this.memoryBytes += memoryBytes;
    this.diskBytes += diskBytes;
    this.peakBytes = Math.max(this.peakBytes, this.memoryBytes + this.diskBytes);
    return { memoryBytes, diskBytes };
  }

  hit(partition: number, readMs: number | null, job: number): void {
    const slot = this.slots.get(partition);
    this.hits++;
    this.lastUsedBy = job;
    if (slot) slot.hits++;
    this.balanceMs = this.balanceMs === null || !slot?.cost || readMs === null ? null : this.balanceMs - readMs;
  }

  /** Notes a computed partition. Gives why it was missing: "raced" if another task was computing it too. */
  miss(partition: number, cost: Cost, job: number): Absence | "first" | "raced" {
    const slot = this.slot(partition);
    const reason = slot.computed ? (slot.missedFor ?? slot.absence ?? "raced") : "first";
    this.misses++;
    this.lastUsedBy = job;
    this.firstFilledBy = Math.min(this.firstFilledBy, job);
    slot.computed = true;
    if (!slot.cost || cost.ms < slot.cost.ms) slot.cost = cost;
    if (reason !== "first" && reason !== "raced") {
      this.recomputed[reason].count++;
      this.recomputed[reason].ms += cost.ms;
    }
    return reason;
  }

  /** Forgets the partitions, once it has ended or the executors have been replaced. */
  clear(): void {
    if (this.balanceMs !== null) this.balanceMs += this.avoidedMs();
    this.slots.clear();
    if (!this.ended) this.measured = { partitions: 0, bytes: 0 };
  }

  view(numPartitions: number | null): Omit<CacheStatus, "label" | "site" | "localCheckpoint"> {
    const byExecutor = new Map<string, Size>();
    for (const { executor, copy } of this.copies()) {
      byExecutor.set(executor, total([byExecutor.get(executor) ?? ABSENT, copy]));
    }
    const partitions = Array.from({ length: this.ended ? 0 : (numPartitions ?? 0) }, (_, i) => this.partition(i));
    const counts = partitions.map(({ executors }) => executors.length).filter((count) => count > 0);
    const copies = counts.reduce((fewest, count) => Math.min(fewest, count), counts[0] ?? 0);
    const again = Object.values(this.recomputed);
    return {
      rdd: this.rdd,
      level: { ...this.level },
      levelName: this.levelName,
      held: this.held(partitions, copies),
      copies,
      unpersisted: this.ended && { time: this.ended.time, cell: this.ended.cell, automatic: !this.ended.site },
      numPartitions,
      cachedPartitions: this.heldPartitions,
      partitions,
      memoryBytes: this.memoryBytes,
      diskBytes: this.diskBytes,
      byExecutor: Array.from(byExecutor, ([executor, size]) => ({ executor, ...size })),
      hits: this.hits,
      misses: this.misses,
      recomputed: sum(again, ({ count }) => count),
      evictions: this.evictions,
      savedMs: this.balanceMs === null ? null : Math.max(0, this.balanceMs + this.avoidedMs()),
      lostMs: sum(again, ({ ms }) => ms),
    };
  }

  private held(partitions: readonly PartitionStatus[], copies: number): string | null {
    const places = [];
    if (partitions.some(({ state }) => state === "memory")) places.push(this.level.useOffHeap ? "off-heap" : "memory");
    if (partitions.some(({ state, diskBytes }) => state === "disk" || diskBytes > 0)) places.push("disk");
    if (places.length === 0) return null;
    return places.join(" and ") + (this.level.replication > 1 ? `, ${formatCount(copies, "copy", "copies")}` : "");
  }

  private partition(index: number): PartitionStatus {
    const slot = this.slots.get(index);
    if (!slot) return { ...ABSENT, executors: [] };
    const copies = [...slot.copies.values()];
    const where = copies.some(({ inMemory }) => inMemory) ? "memory" : "disk";
    return {
      state: copies.length > 0 ? where : (slot.absence ?? "absent"),
      ...total(copies),
      executors: [...slot.copies.keys()],
    };
  }

  /**
   * The task time that the hits would have taken to compute. An executor's first partitions also pay for loading and
   * compiling the code, so none is priced above the time for each record that the quickest quarter reached.
   */
  private avoidedMs(): number {
    const priced = [...this.slots.values()].flatMap(({ cost, hits }) => (cost ? { ...cost, hits } : []));
    const rates = priced.flatMap(({ ms, records }) => (records > 0 ? ms / records : [])).sort((a, b) => a - b);
    const warm = rates[Math.floor((rates.length - 1) / 4)];
    return sum(priced, ({ ms, records, hits }) => hits * (records > 0 ? Math.min(ms, records * warm) : ms));
  }

  private slot(partition: number): Slot {
    let slot = this.slots.get(partition);
    if (!slot) {
      slot = {
        copies: new Map(),
        absence: null,
        measured: false,
        cost: null,
        hits: 0,
        computed: false,
        missedFor: null,
      };
      this.slots.set(partition, slot);
    }
    return slot;
  }
}
