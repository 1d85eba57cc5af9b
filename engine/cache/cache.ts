import type { CallSite } from "../closure/closure.js";
import type { Level } from "../plan/plan.js";
import type { StorageLevel } from "../plan/storage-level.js";
import { type BlockCopy, BlockLocations } from "./block-locations.js";
import { type Absence, CacheUse } from "./costs/cache-use.js";

export type CacheKind = "rdd" | "dataframe";

/** Kindling's own caches are called automatic. They take only spare memory, and no answer depends on them. */
export type CacheOwner = "user" | "kindling";

export interface CacheRequest {
  /** The id of what is cached, which block events call `rdd`. RDDs and DataFrames are numbered together. */
  readonly id: number;
  readonly kind: CacheKind;
  /** The user, if not given. */
  readonly owner?: CacheOwner;
  readonly level: StorageLevel;
  /** Where it was persisted. */
  readonly site: CallSite;
  /** Frees the blocks in the backend that holds them. It must not keep what is cached reachable. */
  readonly dropBlocks: () => Promise<void>;
}

export interface CacheEnd {
  readonly time: number;
  readonly cell: number | null;
  /** Null when it was released because nothing could reach it. */
  readonly site: CallSite | null;
}

/** Whether the blocks of one level can serve the other, but for those on disk. */
export function storesAlike(a: Level, b: Level): boolean {
  const fields = ["useMemory", "useOffHeap", "deserialized", "replication"] as const;
  return fields.every((field) => a[field] === b[field]);
}

/** An RDD or DataFrame from when it is persisted until it is unpersisted. Only the catalog changes it. */
export class Cache {
  readonly id: number;
  readonly kind: CacheKind;
  readonly site: CallSite;
  readonly dropBlocks: () => Promise<void>;
  readonly blocks = new BlockLocations();
  readonly use = new CacheUse();
  owner: CacheOwner;
  level: StorageLevel;
  /** What its blocks were made from, if that is repeatable and known. */
  fingerprint: string | undefined;
  /** The user's cache whose blocks it has for the time of a job. */
  lender: Cache | undefined;
  ended: CacheEnd | null = null;

  /** `cell` is the one that was running. */
  constructor(
    request: CacheRequest,
    readonly cell: number | null,
  ) {
    this.id = request.id;
    this.kind = request.kind;
    this.owner = request.owner ?? "user";
    this.level = request.level;
    this.site = request.site;
    this.dropBlocks = request.dropBlocks;
  }

  /** Its level as a backend is told it. Blocks on loan keep the user's claim to memory. */
  get plannedLevel(): Level {
    return this.owner === "kindling" && !this.lender ? { ...this.level, automatic: true } : { ...this.level };
  }

  /** Takes the blocks of an equal cache, with what is known of their cost. */
  takeBlocksOf(other: Cache): void {
    this.use.adopt(other.use);
    for (const partition of other.blocks.partitions()) {
      for (const [executor, copy] of other.blocks.copies(partition)) this.store(partition, executor, copy);
    }
    other.blocks.clear();
  }

  store(partition: number, executor: string, copy: BlockCopy): void {
    const { blocks } = this;
    const wasHeld = blocks.holds(partition);
    blocks.put(partition, executor, copy);
    this.use.stored(partition, copy, wasHeld, blocks.memoryBytes + blocks.diskBytes);
  }

  /** Notes that an executor has no copy of a block, and why. */
  drop(partition: number, executor: string, absence: Absence): void {
    this.use.dropped(partition, absence, this.blocks.holds(partition));
    this.blocks.remove(partition, executor);
  }

  /** For when it has ended, or the executors have been replaced. */
  clear(): void {
    this.blocks.clear();
    this.use.forgetPartitions(this.ended !== null);
  }
}
