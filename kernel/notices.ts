// One line in a cell for each kind of thing that happened to the cache, which Spark would leave to a log, and for
// the advice that should not wait for `%%explain`.

import {
  type CacheStatus,
  type Driver,
  type Eviction,
  formatBytes,
  formatCount,
  formatDuration,
  groups,
  type Losses,
  maxBy,
  SQL_PROCESS,
  sum,
} from "../engine/host.js";
import { adviceLines } from "./advice-lines.js";
import { listOf } from "./charts/list.js";
import type { CellOutput } from "./protocol/language.js";

const MAX_ITEMS = 3;
const MAX_ENGINE_NOTICES = 20;
const FOLLOWED = ["blockStored", "blockRefused", "blockEvicted", "jobStarted", "notice"] as const;

/** Watches a cell. The returned function, called at the cell's end, prints what there is to say. */
export function showNotices(driver: Pick<Driver, "store" | "subscribe">, output: CellOutput): () => void {
  const say = (line: string | null): void => {
    if (line) output.stream("stderr", `${line}\n`);
  };
  const started = performance.now();
  const said = new Set<string>();
  const stored = new Set<number>();
  /** Each with the cache that it would have had to evict, if it was refused for that one's sake. */
  const refused = new Map<number, number | undefined>();
  let evicted = false;
  let ranJobs = false;
  const unsubscribe = driver.subscribe((event) => {
    if (event.type === "blockStored") stored.add(event.rdd);
    else if (event.type === "blockRefused") refused.set(event.rdd, event.spared ?? refused.get(event.rdd));
    else if (event.type === "blockEvicted") evicted = true;
    else if (event.type === "jobStarted") ranJobs = true;
    else if (said.size < MAX_ENGINE_NOTICES && !said.has(event.text)) {
      said.add(event.text);
      say(event.text);
    }
  }, FOLLOWED);

  const storageLines = (): (string | null)[] => {
    const { caches, cells, evictions, executors } = driver.store.storage();
    const cell = cells.at(-1)?.cell ?? null;
    // What Kindling caches unasked comes and goes without a word.
    const own = caches.filter(({ automatic }) => !automatic);
    const labelOf = (rdd: number | undefined): string | null => (rdd === undefined ? null : driver.store.label(rdd));
    return [
      evictionLine(evicted ? evictions.filter((eviction) => eviction.cell === cell && !eviction.automatic) : []),
      refusalLine(
        own.flatMap((cache) => (refused.has(cache.rdd) ? { ...cache, spared: labelOf(refused.get(cache.rdd)) } : [])),
      ),
      replicaLine(
        own.filter(({ rdd }) => stored.has(rdd)),
        executors.filter(({ lost }) => !lost).length,
      ),
    ];
  };
  return () => {
    unsubscribe();
    say(lossLine(driver.store.takeLosses()));
    if (evicted || stored.size + refused.size > 0) storageLines().forEach(say);
    if (ranJobs) adviceLines(driver.store, output, performance.now() - started).forEach(say);
  };
}

function listed(items: readonly string[], separator: string, noun = "RDD"): string {
  return listOf(items, MAX_ITEMS, separator, noun).replace(/\s+/g, " ");
}

function evictionLine(evictions: readonly Eviction[]): string | null {
  const parts = groups(evictions, ({ rdd, cause, toDisk }) => `${rdd} ${toDisk} ${cause}`).map((group) => {
    const [{ label, cause, toDisk }] = group;
    const { reason } = maxBy(group, ({ bytes }) => bytes);
    const blocks = formatCount(
      sum(group, (eviction) => eviction.blocks),
      "block",
    );
    const size = formatBytes(sum(group, ({ bytes }) => bytes));
    const why = `${cause ? ` ${cause}` : ""}${reason ? `, since ${reason}` : ""}`;
    return `${blocks} of ${label} (${size}, ${toDisk ? "moved to disk" : "dropped"})${why}`;
  });
  return parts.length > 0 ? `Evicted ${listed(parts, "; ", "eviction")}. See %storage.` : null;
}

function refusalLine(caches: readonly (CacheStatus & { spared: string | null })[]): string | null {
  const parts = caches.flatMap(({ label, kind, partitions }) => {
    const count = partitions.filter(({ state }) => state === "refused").length;
    if (kind === "dataframe" && count === partitions.length) return label;
    return count > 0 ? `${formatCount(count)} of ${formatCount(partitions.length, "partition")} of ${label}` : [];
  });
  if (parts.length === 0) return null;
  const spared = [...new Set(caches.flatMap((cache) => cache.spared ?? []))];
  const rival = spared.length > 0 ? ` beside ${listed(spared, ", ")}, which takes longer to get back for its size` : "";
  const remedy = caches.every(({ level }) => level.useDisk)
    ? "Free some disk space, or set spark.local.dir."
    : "Persist with StorageLevel.MEMORY_AND_DISK, or raise spark.executor.memory.";
  return `${listed(parts, ", ")} did not fit in the cache${rival}, and will be computed again when needed. ${remedy}`;
}

function replicaLine(caches: readonly CacheStatus[], executors: number): string | null {
  const parts = caches
    .filter(({ byExecutor }) => byExecutor.every(({ executor }) => executor !== SQL_PROCESS))
    .filter(({ level, copies }) => copies > 0 && copies < level.replication && executors < level.replication)
    .map(({ label, level, copies }) => `${label} has ${copies} of its ${level.replication} copies`);
  if (parts.length === 0) return null;
  const there = `there ${executors === 1 ? "is" : "are"} only ${formatCount(executors, "executor")}`;
  return `${listed(parts, ", ")}, since ${there}. Raise spark.executor.instances for more.`;
}

function lossLine({ executors, reasons, mapOutputs, blocks, redone }: Losses): string | null {
  const held = blocks.map(({ label, blocks }) => `${formatCount(blocks, "block")} of ${label}`);
  const lost = held.length > 0 ? [listed(held, ", ")] : [];
  if (mapOutputs !== 0) lost.push(mapOutputs === null ? "any map output there" : formatCount(mapOutputs, "map output"));
  const again = [
    ...(redone.partitions > 0 ? [formatCount(redone.partitions, "cached partition")] : []),
    ...(redone.mapTasks > 0 ? [formatCount(redone.mapTasks, "map task")] : []),
  ].join(" and ");
  const cost = again && `Recomputing ${again} took ${formatDuration(redone.ms)} of task time.`;
  if (reasons.length === 0) return cost ? `Earlier results were lost. ${cost}` : null;
  const why = `(${listed(reasons, "; ", "cause")})`;
  const subject = executors === 1 ? "an executor" : formatCount(executors, "executor");
  const what = executors === 0 ? lost.join(", ") : `${subject}${lost.length > 0 ? ` with ${lost.join(", ")}` : ""}`;
  const missing = sum(blocks, (entry) => entry.missing);
  const rest = missing > 0 ? `${formatCount(missing, "partition")} will be recomputed when needed.` : "";
  const unharmed = blocks.length > 0 ? "Replicas remain, so no block needs recomputing." : "Nothing cached was lost.";
  return `Lost ${what} ${why}. ${[cost, rest].filter(Boolean).join(" ") || unharmed}`;
}
