import type { EventOf } from "../../plan/events.js";
import { sum } from "../../util/collections.js";
import type { BlockCopy } from "../block-locations.js";
import type { Cache } from "../cache.js";
import { BlockCost } from "./block-cost.js";
import type { Pace, Run } from "./pace.js";
import { BlockSavings, QuerySavings } from "./savings.js";

/** Why a partition that was computed has no block. */
export type Absence = "evicted" | "refused" | "lost";

/** Why a partition had to be computed. It "raced" if another task was computing it too. */
export type MissReason = Absence | "first" | "raced";

/** A task's computation of one of the cache's partitions. */
export interface Miss {
  readonly cache: Cache;
  readonly partition: number;
  readonly job: number;
  readonly executor: string;
  readonly run: Run;
  readonly pace: Pace;
  readonly inputs: readonly BlockCost[];
  /** As estimated from a sample of its records. */
  readonly bytes: number;
  readonly writeMs: number;
}

class PartitionUse {
  /** Why its block last went missing. */
  absence: Absence | null = null;
  /** The same, as it stood when a task last set out to store it. */
  missedFor: Absence | null = null;
  wasInMemory = false;
  /** What its block took when it was last stored. */
  storedBytes: number | null = null;
  /** Null until a task has reported computing it. */
  cost: BlockCost | null = null;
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
  /** Partitions computed and stored again, and the task time of that, by why they were missing. */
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
  /** What its hits saved. An RDD's cache fills the first, and a DataFrame's the second. */
  readonly blockSavings = new BlockSavings();
  readonly querySavings = new QuerySavings();
  readonly #partitions = new Map<number, PartitionUse>();
  /** How many of its partitions each executor has computed. */
  readonly #runsBy = new Map<string, number>();

  /** The partitions whose cost is known, adopted ones too. */
  get costs(): BlockCost[] {
    return [...this.#partitions.values()].flatMap(({ cost }) => cost ?? []);
  }

  /** The task time to compute each of those once, with the ancestors that are not cached now. */
  get fillMs(): number {
    this.blockSavings.reprice();
    return sum(this.costs, ({ ms, missingInputsMs }) => ms + missingInputsMs);
  }

  costOf(partition: number): BlockCost | null {
    return this.#partitions.get(partition)?.cost ?? null;
  }

  absenceOf(partition: number): Absence | null {
    return this.#partitions.get(partition)?.absence ?? null;
  }

  /** `wasHeld` says that the partition had a block already, and `cacheBytes` is the cache's size with this copy. */
  stored(partition: number, copy: BlockCopy, wasHeld: boolean, cacheBytes: number): void {
    const use = this.#partition(partition);
    if (!wasHeld) use.missedFor = use.absence;
    use.storedBytes = copy.inMemory ? copy.memoryBytes : (use.storedBytes ?? copy.diskBytes);
    if (use.cost) use.cost.bytes = use.storedBytes;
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
    this.hits++;
    this.lastUsedBy = job;
    this.blockSavings.hit(this.costOf(partition), readMs);
  }

  /** Notes a computed partition. */
  miss({ cache, partition, job, executor, run, pace, inputs, bytes, writeMs }: Miss): MissReason {
    const use = this.#partition(partition);
    const reason = use.cost ? (use.missedFor ?? use.absence ?? "raced") : "first";
    const earlierRuns = this.#runsBy.get(executor) ?? 0;
    this.#runsBy.set(executor, earlierRuns + 1);
    this.misses++;
    this.lastUsedBy = job;
    this.firstFilledBy = Math.min(this.firstFilledBy, job);
    use.cost ??= new BlockCost(cache, partition, run, earlierRuns, pace, inputs, use.storedBytes ?? bytes);
    use.cost.lastWriteMs = writeMs;
    this.blockSavings.include(use.cost);
    if (reason !== "first" && reason !== "raced") {
      this.recomputed[reason].count++;
      this.recomputed[reason].ms += run.ms + writeMs;
    }
    return reason;
  }

  /** Takes over what is known of the partitions of an equal cache, whose blocks this one has been given. */
  adopt(from: CacheUse): void {
    this.querySavings.fill ??= from.querySavings.fill;
    for (const [partition, { cost, absence }] of from.#partitions) {
      const use = this.#partition(partition);
      use.cost ??= cost;
      use.absence ??= absence;
      if (use.cost) this.blockSavings.include(use.cost);
    }
  }

  /** Keeps the totals. A cache that has not ended will be filled, and so measured, again. */
  forgetPartitions(ended: boolean): void {
    this.blockSavings.reprice();
    this.#partitions.clear();
    this.#runsBy.clear();
    if (!ended) this.measured = { partitions: 0, bytes: 0 };
  }

  #partition(partition: number): PartitionUse {
    const use = this.#partitions.get(partition) ?? new PartitionUse();
    this.#partitions.set(partition, use);
    return use;
  }
}
