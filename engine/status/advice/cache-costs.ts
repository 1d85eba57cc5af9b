// What caching an RDD would cost, and the level that it should have.

import { last, sum } from "../collections.js";
import type { CacheRecord } from "../history/cache-record.js";
import type { RddRecord, Repeats } from "../history/rdd-record.js";
import { type HistoryView, MB } from "./rule.js";

/** Milliseconds for each byte, until the session's own caches have handled enough to measure. */
const DEFAULT_RATES = { written: 3 / MB, read: 0.5 / MB };
const ENOUGH_TO_MEASURE = 16 * MB;
const DISK_RATE = 1 / MB;
/** The share of the free memory that a cache is told to take, since partitions are not spread evenly. */
const HEADROOM = 0.8;

/** The time for each byte to write or read a deserialized cache in memory. */
export function memoryRate({ blocks }: HistoryView, use: "written" | "read"): number {
  const caches = [...blocks.caches.keys()].filter(({ level, evictions, diskBytes }) => {
    return level.deserialized && evictions === 0 && diskBytes === 0;
  });
  const bytes = sum(caches, (cache) => cache[use].bytes);
  return bytes < ENOUGH_TO_MEASURE ? DEFAULT_RATES[use] : sum(caches, (cache) => cache[use].ms) / bytes;
}

export function poolBytes({ blocks }: HistoryView): number {
  return sum(blocks.executors.live, (executor) => executor.poolBytes);
}

/** The memory that a cache could count on, if `own` were dropped first. */
function roomFor(history: HistoryView, own: CacheRecord | null): number {
  const used = sum(history.blocks.executors.live, ({ memoryUsed }) => memoryUsed);
  return HEADROOM * (poolBytes(history) - used + (own && !own.level.useOffHeap ? own.memoryBytes : 0));
}

export function fitsInMemory(history: HistoryView, record: RddRecord): boolean {
  const largestPool = Math.max(0, ...history.blocks.executors.live.map((executor) => executor.poolBytes));
  const partitionBytes = record.bytes / (record.numPartitions ?? 1);
  return record.bytes <= roomFor(history, record.persisted) && partitionBytes <= HEADROOM * largestPool;
}

export function levelFor(history: HistoryView, record: RddRecord): string {
  return fitsInMemory(history, record) ? "MEMORY_ONLY" : "MEMORY_AND_DISK";
}

/**
 * The task time to write and to read as many records as `record` has, in the nearest cache that it is made from.
 * Small records cost by their number more than by their bytes, so one cache seldom beats the one before it.
 */
function likeUpstream({ lineage }: HistoryView, record: RddRecord): { writeMs: number; readMs: number } {
  const source = [...lineage.ancestry(record)].find((other) => other !== record && other.persisted?.hits);
  const cache = source?.persisted;
  if (!source?.totalRecords || !cache?.level.deserialized || cache.diskBytes > 0) return { writeMs: 0, readMs: 0 };
  const partitions = (source.numPartitions ?? 1) * Math.min(1, record.totalRecords / source.totalRecords);
  return {
    writeMs: (partitions * cache.written.ms) / Math.max(1, cache.misses),
    readMs: (partitions * cache.read.ms) / cache.hits,
  };
}

/** The wall time to write `records` to a cache once, and to read them in place of `repeats`. */
export function cachingMs(history: HistoryView, records: readonly RddRecord[], repeats: readonly Repeats[]): number {
  const serialPasses = sum(repeats, (entry) => entry.serialPasses);
  const serial = serialPasses / sum(repeats, ({ passes }) => passes);
  const disk = records.every((record) => fitsInMemory(history, record)) ? 0 : DISK_RATE;
  const writeMs = sum(records, ({ bytes }) => bytes) * serial * (memoryRate(history, "written") + disk);
  const readMs = sum(repeats, ({ serialBytes }) => serialBytes) * (memoryRate(history, "read") + disk);
  const upstream = likeUpstream(history, last(records));
  return Math.max(writeMs + readMs, upstream.writeMs * records.length * serial + upstream.readMs * serialPasses);
}

/** The level that is like this one, but keeps on disk what does not fit. */
export function withDisk({ level }: CacheRecord): string {
  return `MEMORY_AND_DISK${level.deserialized ? "" : "_SER"}${level.replication > 1 ? "_2" : ""}`;
}
