// The storage chart in words, and the table that goes with it.

import { type CacheStatus, formatBytes, formatCount, formatDuration, groupBy, maxBy } from "../../../engine/host.js";
import type { MimeBundle } from "../../protocol/language.js";
import { andMore, listOf } from "../list.js";
import { type Column, tableBundle } from "../table.js";
import { storageSummary } from "./chart.js";
import { describePartitions, rangeOf, runsOf, STATES } from "./partitions.js";
import { memoryIn } from "./usage.js";
import {
  describeExecutor,
  describeSavedTime,
  describeSize,
  explainEviction,
  holderName,
  holdersOf,
  nounFor,
  type StorageView,
} from "./view.js";

const MAX_RANGES = 12;
const MAX_LINES = 30;

export function storageText(view: StorageView): string {
  const sections: [string, string[]][] = [
    ["Partitions", view.drawn.flatMap(cacheLines)],
    [
      "Executors",
      holdersOf(view.status).map((executor) => `${holderName(executor.id)}: ${describeExecutor(executor)}`),
    ],
    ["Memory over time", latest(usageLines(view))],
    [
      "Evictions",
      latest(view.evictions.map((one) => `${one.cell === null ? "" : `cell ${one.cell}: `}${explainEviction(one)}`)),
    ],
  ];
  const filled = sections.filter(([, lines]) => lines.length > 0);
  return [storageSummary(view).join("\n"), ...filled.map(([name, lines]) => [name, ...lines].join("\n  "))].join(
    "\n\n",
  );
}

function latest(lines: string[]): string[] {
  return lines.length > MAX_LINES
    ? [...lines.slice(-MAX_LINES), `${andMore(lines.length - MAX_LINES)} before these`]
    : lines;
}

function cacheLines(cache: CacheStatus): string[] {
  const head = `${cache.label} (${cache.levelName}, ${describeSize(cache)}): ${describePartitions(cache)}`;
  const states = [...groupBy(runsOf(cache.partitions), (run) => run.state)];
  if (states.length < 2) return [head];
  const ranges = states.map(([state, runs]) => {
    return `  ${STATES[state].text}: ${listOf(runs.map(rangeOf), MAX_RANGES)}`;
  });
  return [head, ...ranges];
}

function usageLines({ status }: StorageView): string[] {
  const since = status.usage.find((sample) => sample.rdds.length > 0)?.time ?? Number.POSITIVE_INFINITY;
  return status.cells.flatMap(({ cell, start, end }) => {
    const samples = status.usage.filter(({ time }) => time >= since && time > start && time <= (end ?? status.time));
    const last = samples.at(-1);
    if (!last) return [];
    return `cell ${cell}: peak ${formatBytes(memoryIn(maxBy(samples, memoryIn)))}, then ${formatBytes(memoryIn(last))}`;
  });
}

function fractionCached({ cachedPartitions, numPartitions }: CacheStatus): string {
  if (!numPartitions) return "0%";
  // Rounded down, so that 100% means all of it.
  return `${Math.floor((100 * cachedPartitions) / numPartitions)}% (${cachedPartitions}/${numPartitions})`;
}

const COLUMNS: readonly Column<CacheStatus>[] = [
  { name: "Level asked", value: (cache) => cache.levelName },
  { name: "Level held", value: (cache) => (cache.unpersisted ? "unpersisted" : (cache.held ?? "nothing")) },
  { name: "Cached", help: "Partitions in memory or on disk", numeric: true, value: fractionCached },
  { name: "Memory", numeric: true, value: (cache) => formatBytes(cache.memoryBytes) },
  { name: "Disk", numeric: true, value: (cache) => formatBytes(cache.diskBytes) },
  { name: "Hits", help: "Partitions read from the cache", numeric: true, value: (cache) => formatCount(cache.hits) },
  {
    name: "Misses",
    help: "Partitions computed, the first time included",
    numeric: true,
    value: (cache) => formatCount(cache.misses),
  },
  {
    name: "Evictions",
    help: "Blocks that left memory",
    numeric: true,
    value: (cache) => formatCount(cache.evictions),
    warn: (cache) => cache.evictions > 0,
  },
  {
    name: "Task time saved",
    help: "Task time that the hits would have taken to compute. With ≤ only cold runs were timed, and with ~ it is an estimate",
    numeric: true,
    value: (cache) => describeSavedTime(cache, [cache], "sign"),
  },
  {
    name: "Task time lost",
    help: "Task time spent on computing and storing again what was evicted, lost or did not fit",
    numeric: true,
    value: (cache) => formatDuration(cache.lostMs),
    warn: (cache) => cache.recomputed > 0,
  },
];

export function storageTable(view: StorageView): MimeBundle {
  const noun = nounFor(view.drawn);
  const name: Column<CacheStatus> = { name: noun[0].toUpperCase() + noun.slice(1), value: (cache) => cache.label };
  return tableBundle([name, ...COLUMNS], view.drawn, view.caches.length - view.drawn.length);
}
