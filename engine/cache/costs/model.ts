import { StorageLevel } from "../../plan/storage-level.js";
import { last, sum } from "../../util/collections.js";
import type { Cache } from "../cache.js";
import type { CacheCatalog } from "../catalog.js";
import type { RddCosts } from "./rdd-costs.js";
import type { RepeatedWork } from "./repeated-work.js";

const MB = 1024 * 1024;

/** The milliseconds for each byte to write and to read a deserialized cache in memory. */
export interface MemoryRates {
  readonly written: number;
  readonly read: number;
}

/** They stand until the context's own caches have handled enough to measure. */
export const DEFAULT_RATES: MemoryRates = { written: 3 / MB, read: 0.5 / MB };
const ENOUGH_TO_MEASURE = 16 * MB;
const DISK_RATE = 1 / MB;
/** The share of the free memory that a cache may count on, since partitions are not spread evenly. */
const HEADROOM = 0.8;

/** Predicts what caching would cost, for the executors as they are now. */
export class CostModel {
  /** The memory that execution and storage share, over all the executors. */
  readonly poolBytes: number;
  readonly memoryRates: MemoryRates;
  readonly executors: number;
  readonly #largestPool: number;
  readonly #freeBytes: number;

  /** `measured` are the caches to learn rates from, which may have ended. */
  constructor(catalog: CacheCatalog, measured: readonly Cache[]) {
    const pools = [...catalog.executors.values()].map(({ poolBytes }) => poolBytes);
    this.poolBytes = sum(pools, (bytes) => bytes);
    this.executors = Math.max(1, pools.length);
    this.#largestPool = Math.max(0, ...pools);
    this.#freeBytes = this.poolBytes - sum([...catalog.executors.keys()], (id) => catalog.useOf(id).memoryUsed);
    this.memoryRates = memoryRatesOf(measured, DEFAULT_RATES);
  }

  /** Whether it would fit, deserialized, once the cache that it has now were dropped. */
  fitsInMemory({ bytes, numPartitions, persisted }: RddCosts): boolean {
    const ownBytes = persisted && !persisted.level.useOffHeap ? persisted.blocks.memoryBytes : 0;
    const partitionBytes = bytes / (numPartitions ?? 1);
    return bytes <= HEADROOM * (this.#freeBytes + ownBytes) && partitionBytes <= HEADROOM * this.#largestPool;
  }

  levelFor(rdd: RddCosts): StorageLevel {
    return this.fitsInMemory(rdd) ? StorageLevel.MEMORY_ONLY : StorageLevel.MEMORY_AND_DISK;
  }

  /** The wall time to write the RDDs to a cache once, and to read them in place of the repeats. */
  cachingMs({ rdds, repeats }: RepeatedWork): number {
    const serialPasses = sum(repeats, (entry) => entry.serialPasses);
    const serial = serialPasses / sum(repeats, ({ passes }) => passes);
    const disk = rdds.every((rdd) => this.fitsInMemory(rdd)) ? 0 : DISK_RATE;
    const writeMs = sum(rdds, ({ bytes }) => bytes) * serial * (this.memoryRates.written + disk);
    const readMs = sum(repeats, ({ serialBytes }) => serialBytes) * (this.memoryRates.read + disk);
    const upstream = likeUpstream(last(rdds));
    return Math.max(writeMs + readMs, upstream.writeMs * rdds.length * serial + upstream.readMs * serialPasses);
  }
}

/** `earlier` gives any rate that these caches have handled too little to show. */
export function memoryRatesOf(caches: readonly Cache[], earlier: MemoryRates): MemoryRates {
  const inMemory = caches.filter(({ level, use, blocks }) => {
    return level.deserialized && use.evictions === 0 && blocks.diskBytes === 0;
  });
  const rate = (way: keyof MemoryRates): number => {
    const bytes = sum(inMemory, ({ use }) => use[way].bytes);
    return bytes < ENOUGH_TO_MEASURE ? earlier[way] : sum(inMemory, ({ use }) => use[way].ms) / bytes;
  };
  return { written: rate("written"), read: rate("read") };
}

/**
 * The task time to write and to read as many records as `rdd` has, in the nearest cache that it is made from.
 * Small records cost by their number more than by their bytes, so one cache seldom beats the one before it.
 */
function likeUpstream(rdd: RddCosts): { writeMs: number; readMs: number } {
  const source = [...rdd.ancestry()].find((other) => other !== rdd && other.persisted?.use.hits);
  const cache = source?.persisted;
  if (!source?.totalRecords || !cache?.level.deserialized || cache.blocks.diskBytes > 0)
    return { writeMs: 0, readMs: 0 };
  const { written, read, hits, misses } = cache.use;
  const partitions = (source.numPartitions ?? 1) * Math.min(1, rdd.totalRecords / source.totalRecords);
  return { writeMs: (partitions * written.ms) / Math.max(1, misses), readMs: (partitions * read.ms) / hits };
}
