// A cache as snapshots show it.

import type { Cache } from "../cache/cache.js";
import { levelNameOf } from "../cache/costs/rdd-costs.js";
import { range, sum, sumKnown } from "../util/collections.js";
import { formatCount } from "../util/format.js";
import type { RddRecord } from "./history/rdd-record.js";
import type { CacheStatus, CacheTotals, PartitionStatus } from "./snapshot.js";

export function totalsOf({ kind, use }: Cache): CacheTotals {
  const again = Object.values(use.recomputed);
  const saving = kind === "rdd" ? use.blockSavings.total : use.querySavings.total;
  return {
    hits: use.hits,
    misses: use.misses,
    recomputed: sum(again, ({ count }) => count),
    evictions: use.evictions,
    savedMs: saving?.ms ?? null,
    roughlySavedMs: saving?.isRough ? saving.ms : 0,
    lostMs: sum(again, ({ ms }) => ms),
  };
}

/** The time saved is unknown only if it is unknown for every part that had a hit. */
export function addTotals(parts: readonly CacheTotals[]): CacheTotals {
  const total = (figure: keyof CacheTotals): number => sum(parts, (part) => part[figure] ?? 0);
  const read = parts.filter(({ hits }) => hits > 0);
  return {
    hits: total("hits"),
    misses: total("misses"),
    recomputed: total("recomputed"),
    evictions: total("evictions"),
    savedMs: read.length === 0 ? 0 : sumKnown(read, ({ savedMs }) => savedMs),
    roughlySavedMs: total("roughlySavedMs"),
    lostMs: total("lostMs"),
  };
}

/** `earlier` are the totals of the RDD's caches before this one. */
export function cacheView(
  cache: Cache,
  record: RddRecord,
  label: string,
  earlier: CacheTotals,
): Omit<CacheStatus, "passedTo"> {
  const { blocks, level, ended } = cache;
  const { numPartitions } = record.costs;
  const partitions = range(0, ended ? 0 : (numPartitions ?? 0)).map((partition) => partitionView(cache, partition));
  const copyCounts = partitions.map(({ executors }) => executors.length).filter((count) => count > 0);
  const copies = copyCounts.reduce((fewest, count) => Math.min(fewest, count), copyCounts[0] ?? 0);
  const holders = new Set(partitions.flatMap(({ executors }) => executors));
  return {
    rdd: cache.id,
    kind: cache.kind,
    label,
    site: { ...record.created.site },
    automatic: cache.owner !== "user",
    level: { ...level },
    levelName: levelNameOf(cache),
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
    ...addTotals([earlier, totalsOf(cache)]),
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
