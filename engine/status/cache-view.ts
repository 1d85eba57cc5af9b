// A cache as snapshots show it.

import type { Cache } from "../cache/cache.js";
import { range, sum } from "../util/collections.js";
import { formatCount } from "../util/format.js";
import type { RddRecord } from "./history/rdd-record.js";
import type { CacheStatus, PartitionStatus } from "./snapshot.js";

export function cacheView(cache: Cache, record: RddRecord, label: string): CacheStatus {
  const { blocks, use, level, ended } = cache;
  const { numPartitions } = record.costs;
  const partitions = range(0, ended ? 0 : (numPartitions ?? 0)).map((partition) => partitionView(cache, partition));
  const copyCounts = partitions.map(({ executors }) => executors.length).filter((count) => count > 0);
  const copies = copyCounts.reduce((fewest, count) => Math.min(fewest, count), copyCounts[0] ?? 0);
  const holders = new Set(partitions.flatMap(({ executors }) => executors));
  const again = Object.values(use.recomputed);
  return {
    rdd: cache.id,
    kind: cache.kind,
    label,
    site: { ...record.created.site },
    level: { ...level },
    levelName: String(level),
    held: describeHeld(cache, partitions, copies),
    copies,
    unpersisted: ended && { time: ended.time, cell: ended.cell, automatic: !ended.site },
    localCheckpoint: record.checkpoint?.local === true,
    numPartitions,
    cachedPartitions: blocks.heldPartitions,
    partitions,
    memoryBytes: blocks.memoryBytes,
    diskBytes: blocks.diskBytes,
    byExecutor: Array.from(holders, (executor) => ({ executor, ...blocks.sizeOn(executor) })),
    hits: use.hits,
    misses: use.misses,
    recomputed: sum(again, ({ count }) => count),
    evictions: use.evictions,
    // Without the cache a query computes only the rows and columns that it needs, at a cost that nothing measures.
    savedMs: cache.kind === "rdd" ? use.savedMs : null,
    lostMs: sum(again, ({ ms }) => ms),
  };
}

function partitionView({ blocks, use }: Cache, partition: number): PartitionStatus {
  const byExecutor = blocks.copies(partition);
  const copies = [...byExecutor.values()];
  const place = copies.some(({ inMemory }) => inMemory) ? "memory" : "disk";
  return {
    state: copies.length > 0 ? place : (use.absenceOf(partition) ?? "absent"),
    memoryBytes: sum(copies, ({ memoryBytes }) => memoryBytes),
    diskBytes: sum(copies, ({ diskBytes }) => diskBytes),
    executors: [...byExecutor.keys()],
  };
}

function describeHeld({ level }: Cache, partitions: readonly PartitionStatus[], copies: number): string | null {
  const places = [];
  if (partitions.some(({ state }) => state === "memory")) places.push(level.useOffHeap ? "off-heap" : "memory");
  if (partitions.some(({ state, diskBytes }) => state === "disk" || diskBytes > 0)) places.push("disk");
  if (places.length === 0) return null;
  return places.join(" and ") + (level.replication > 1 ? `, ${formatCount(copies, "copy", "copies")}` : "");
}
