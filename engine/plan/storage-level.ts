import { inspect } from "node:util";
import { checkOptions } from "../io/check-options.js";
import type { Level } from "./plan.js";

const MOST_REPLICAS = 39;
const LONGEST_KEY = 200;

/** The name of a level, such as `"MEMORY_AND_DISK"`. */
export type StorageLevelName = {
  [Name in keyof typeof StorageLevel]: (typeof StorageLevel)[Name] extends StorageLevel
    ? Exclude<Name, "prototype">
    : never;
}[keyof typeof StorageLevel];

export interface PersistOptions {
  /**
   * For DURABLE: the name to keep the data under, in place of its lineage. Any later kernel that gives this key reads
   * the data, whatever its code says, so change the key to compute it again.
   */
  readonly key?: string;
}

/** Where and in what form a persisted RDD keeps its partitions. */
export class StorageLevel implements Level {
  /** Not persisted. */
  static readonly NONE = new StorageLevel(false, false, false, false, 1);
  /** Compressed, on disk. For data that is costly to compute and too large for memory. */
  static readonly DISK_ONLY = new StorageLevel(true, false, false, false, 1);
  /** DISK_ONLY, on two executors. */
  static readonly DISK_ONLY_2 = new StorageLevel(true, false, false, false, 2);
  /** DISK_ONLY, on three executors. */
  static readonly DISK_ONLY_3 = new StorageLevel(true, false, false, false, 3);
  /** The fastest to scan, and what `cache()` means. A partition that does not fit is computed again when needed. */
  static readonly MEMORY_ONLY = new StorageLevel(false, true, false, true, 1);
  /** MEMORY_ONLY, on two executors. */
  static readonly MEMORY_ONLY_2 = new StorageLevel(false, true, false, true, 2);
  /** Compressed, in memory: smaller than MEMORY_ONLY, and slower to scan. */
  static readonly MEMORY_ONLY_SER = new StorageLevel(false, true, false, false, 1);
  /** MEMORY_ONLY_SER, on two executors. */
  static readonly MEMORY_ONLY_SER_2 = new StorageLevel(false, true, false, false, 2);
  /** Like MEMORY_ONLY, but a partition that does not fit, or is evicted, goes to disk. */
  static readonly MEMORY_AND_DISK = new StorageLevel(true, true, false, true, 1);
  /** MEMORY_AND_DISK, on two executors. */
  static readonly MEMORY_AND_DISK_2 = new StorageLevel(true, true, false, true, 2);
  /** Like MEMORY_ONLY_SER, but a partition that does not fit, or is evicted, goes to disk. */
  static readonly MEMORY_AND_DISK_SER = new StorageLevel(true, true, false, false, 1);
  /** MEMORY_AND_DISK_SER, on two executors. */
  static readonly MEMORY_AND_DISK_SER_2 = new StorageLevel(true, true, false, false, 2);
  /** Compressed, under the separate budget `spark.memory.offHeap.size`, and on disk beyond it. */
  static readonly OFF_HEAP = new StorageLevel(true, true, true, false, 1);
  /** MEMORY_AND_DISK, with a copy under `kindling.cache.dir` that any later kernel reads in place of computing it. */
  static readonly DURABLE = new StorageLevel(true, true, false, true, 1);

  private constructor(
    readonly useDisk: boolean,
    readonly useMemory: boolean,
    readonly useOffHeap: boolean,
    readonly deserialized: boolean,
    readonly replication: number,
  ) {}

  /** A level from its five fields, which is the named one if there is such. */
  static apply(
    useDisk: boolean,
    useMemory: boolean,
    useOffHeap: boolean,
    deserialized: boolean,
    replication = 1,
  ): StorageLevel {
    if (!Number.isInteger(replication) || replication < 1 || replication > MOST_REPLICAS) {
      throw new RangeError(`Replication must be a whole number from 1 to ${MOST_REPLICAS}, not ${replication}`);
    }
    const level = new StorageLevel(useDisk, useMemory, useOffHeap, deserialized, replication);
    return named().find(([, other]) => other.equals(level))?.[1] ?? level;
  }

  /** The level with this name, in capitals as in `"MEMORY_AND_DISK"`. */
  static fromString(name: string): StorageLevel {
    const found = named().find(([other]) => other === name);
    if (!found)
      throw new RangeError(
        `There is no storage level ${name}. The levels are ${named()
          .map(([other]) => other)
          .join(", ")}.`,
      );
    return found[1];
  }

  /** Spark's words for it, such as "Memory Deserialized 1x Replicated". */
  get description(): string {
    const memory = this.useOffHeap ? "Memory (off heap) " : "Memory ";
    const form = this.deserialized ? "Deserialized" : "Serialized";
    return `${this.useDisk ? "Disk " : ""}${this.useMemory ? memory : ""}${form} ${this.replication}x Replicated`;
  }

  /** Whether it stores anything. */
  get isValid(): boolean {
    return this.useDisk || this.useMemory;
  }

  /** Whether the five fields are the same. DURABLE equals only itself. */
  equals(other: Level): boolean {
    if (this === StorageLevel.DURABLE || other === StorageLevel.DURABLE) return this === other;
    return Object.entries(this).every(([field, value]) => other[field as keyof Level] === value);
  }

  /** The level's name, or for a custom level its description. */
  toString(): string {
    return named().find(([, level]) => level.equals(this))?.[0] ?? this.description;
  }

  /** @internal */
  [inspect.custom](): string {
    return this.toString();
  }
}

function named(): [string, StorageLevel][] {
  return Object.entries(StorageLevel);
}

/** @internal */
export function storageLevelOf({ useDisk, useMemory, useOffHeap, deserialized, replication }: Level): StorageLevel {
  return StorageLevel.apply(useDisk, useMemory, useOffHeap, deserialized, replication);
}

/**
 * Checks the arguments of `persist`, and gives the level.
 * @internal
 */
export function requestedLevel(given: StorageLevel | StorageLevelName, options: PersistOptions = {}): StorageLevel {
  const level = typeof given === "string" ? StorageLevel.fromString(given.toUpperCase()) : given;
  if (!(level instanceof StorageLevel)) {
    throw new TypeError(`persist needs a StorageLevel or the name of one, and was given ${inspect(level)}`);
  }
  const isKey = (key: unknown): boolean => typeof key === "string" && key.length > 0 && key.length <= LONGEST_KEY;
  checkOptions("persist", options, { key: [isKey, `a string of 1 to ${LONGEST_KEY} characters`] });
  if (options.key !== undefined && level !== StorageLevel.DURABLE) {
    throw new TypeError(`persist takes a key only with StorageLevel.DURABLE, and was given ${level}`);
  }
  return level;
}
