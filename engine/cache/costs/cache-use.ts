import type { EventOf } from "../../plan/events.js";
import { sum } from "../../util/collections.js";
import type { BlockCopy } from "../block-locations.js";

/** Why a partition that was computed has no block. */
export type Absence = "evicted" | "refused" | "lost";

/** Why a partition had to be computed. It "raced" if another task was computing it too. */
export type MissReason = Absence | "first" | "raced";

/** What computing a partition took, its ancestors included. */
export interface PartitionCost {
  readonly ms: number;
  /** The most records that one of the steps handled, since a filter's output says little about its work. */
  readonly records: number;
}

class PartitionUse {
  /** Why its block last went missing. */
  absence: Absence | null = null;
  /** The same, as it stood when a task last set out to store it. */
  missedFor: Absence | null = null;
  wasInMemory = false;
  /** The quickest of its computations. Null until a task has reported one. */
  cost: PartitionCost | null = null;
  hits = 0;
}

/** What has been measured of one cache: how it was used, and what that saved and cost. */
export class CacheUse {
  hits = 0;
  misses = 0;
  evictions = 0;
  /** The most that it has held, in memory and on disk. */
  peakBytes = 0;
  /** The partitions that have been in memory, and what they took there. */
  measured = { partitions: 0, bytes: 0 };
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
  /** In how many jobs evictions took blocks for good, the latest of those jobs, and the cache that needed the room. */
  readonly pushedOut = { jobs: 0, lastJob: -1, forRdd: null as number | null };
  /** What the hits on forgotten partitions saved, less the time of all reads. Null if a hit has no figures. */
  #balanceMs: number | null = 0;
  readonly #partitions = new Map<number, PartitionUse>();

  /** Task time that the hits would have taken to compute, less the time to read them. */
  get savedMs(): number | null {
    return this.#balanceMs === null ? null : Math.max(0, this.#balanceMs + this.#avoidedMs());
  }

  absenceOf(partition: number): Absence | null {
    return this.#partitions.get(partition)?.absence ?? null;
  }

  /** `wasHeld` says that the partition had a block already, and `cacheBytes` is the cache's size with this copy. */
  stored(partition: number, copy: BlockCopy, wasHeld: boolean, cacheBytes: number): void {
    const use = this.#partition(partition);
    if (!wasHeld) use.missedFor = use.absence;
    this.peakBytes = Math.max(this.peakBytes, cacheBytes);
    if (!copy.inMemory || use.wasInMemory) return;
    use.wasInMemory = true;
    this.measured.partitions++;
    this.measured.bytes += copy.memoryBytes;
  }

  dropped(partition: number, absence: Absence, wasHeld: boolean): void {
    const use = this.#partition(partition);
    if (!wasHeld) use.missedFor = use.absence;
    use.absence = absence;
  }

  evicted({ diskBytes, cause }: EventOf<"blockEvicted">, job: number): void {
    this.evictions++;
    if (diskBytes > 0) return;
    const { pushedOut } = this;
    if (pushedOut.lastJob !== job) pushedOut.jobs++;
    pushedOut.lastJob = job;
    pushedOut.forRdd = cause?.kind === "block" ? cause.rdd : null;
  }

  hit(partition: number, readMs: number | null, job: number): void {
    const use = this.#partitions.get(partition);
    this.hits++;
    this.lastUsedBy = job;
    if (use) use.hits++;
    this.#balanceMs = this.#balanceMs === null || !use?.cost || readMs === null ? null : this.#balanceMs - readMs;
  }

  /** Notes a computed partition. */
  miss(partition: number, cost: PartitionCost, job: number): MissReason {
    const use = this.#partition(partition);
    const reason = use.cost ? (use.missedFor ?? use.absence ?? "raced") : "first";
    this.misses++;
    this.lastUsedBy = job;
    this.firstFilledBy = Math.min(this.firstFilledBy, job);
    if (!use.cost || cost.ms < use.cost.ms) use.cost = cost;
    if (reason !== "first" && reason !== "raced") {
      this.recomputed[reason].count++;
      this.recomputed[reason].ms += cost.ms;
    }
    return reason;
  }

  /** Takes over what is known of the partitions of an equal cache, whose blocks this one has been given. */
  adopt(from: CacheUse): void {
    for (const [partition, { cost, absence }] of from.#partitions) {
      const use = this.#partition(partition);
      use.cost ??= cost;
      use.absence ??= absence;
    }
  }

  /** Keeps the totals. A cache that has not ended will be filled, and so measured, again. */
  forgetPartitions(ended: boolean): void {
    if (this.#balanceMs !== null) this.#balanceMs += this.#avoidedMs();
    this.#partitions.clear();
    if (!ended) this.measured = { partitions: 0, bytes: 0 };
  }

  /**
   * The task time that the hits would have taken to compute. An executor's first partitions also pay for loading and
   * compiling the code, so none is priced above the time for each record that the quickest quarter reached.
   */
  #avoidedMs(): number {
    const priced = [...this.#partitions.values()].flatMap(({ cost, hits }) => (cost ? { ...cost, hits } : []));
    const rates = priced.flatMap(({ ms, records }) => (records > 0 ? ms / records : [])).sort((a, b) => a - b);
    const warm = rates[Math.floor((rates.length - 1) / 4)];
    return sum(priced, ({ ms, records, hits }) => hits * (records > 0 ? Math.min(ms, records * warm) : ms));
  }

  #partition(partition: number): PartitionUse {
    const use = this.#partitions.get(partition) ?? new PartitionUse();
    this.#partitions.set(partition, use);
    return use;
  }
}
