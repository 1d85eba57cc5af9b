import {
  addTotals,
  type CacheStatus,
  type CacheTotals,
  type Eviction,
  type ExecutorStatus,
  formatBytes,
  formatCount,
  formatDuration,
  SQL_PROCESS,
  type StorageStatus,
  sum,
} from "../../../engine/host.js";
import { type Color, SERIES_COUNT, seriesColor } from "../figure.js";

const MAX_CACHES = 40;
const ROUGH_SHARE = 0.25;

/** What `%storage` is about: all caches, or one among the others. */
export interface StorageView {
  readonly status: StorageStatus;
  /** The caches in question, persisted ones first. */
  readonly caches: readonly CacheStatus[];
  /** Those that get a row of the chart. */
  readonly drawn: readonly CacheStatus[];
  /** Over all of them and, unless the view is of one, over those that are no longer listed. */
  readonly totals: CacheTotals;
  /** The evictions that these caches suffered or caused. */
  readonly evictions: readonly Eviction[];
  /** The RDDs that have a colour of their own: those that held most. The rest share `OTHERS`. */
  readonly colors: ReadonlyMap<number, Color>;
  readonly capacityBytes: number;
}

export const OTHERS = { label: "other RDDs", color: "line" } as const;

export function storageView(status: StorageStatus, rdd: number | null = null): StorageView {
  const caches = status.caches
    .filter((cache) => (rdd === null ? !cache.passedTo?.isSuperseded : cache.rdd === rdd))
    .toSorted((a, b) => Number(a.unpersisted !== null) - Number(b.unpersisted !== null));
  const peaks = new Map(status.caches.map((cache) => [cache.rdd, cache.memoryBytes + cache.diskBytes]));
  for (const held of status.usage.flatMap((sample) => sample.rdds)) {
    peaks.set(held.rdd, Math.max(peaks.get(held.rdd) ?? 0, held.memoryBytes + held.diskBytes));
  }
  const peak = (id: number): number => peaks.get(id) ?? 0;
  const colored = [...peaks.keys()]
    .filter((id) => peak(id) > 0 && (rdd === null || id === rdd))
    .sort((a, b) => peak(b) - peak(a))
    .slice(0, SERIES_COUNT)
    .sort((a, b) => a - b);
  const rank = (cache: CacheStatus): number => (cache.unpersisted ? -1 : peak(cache.rdd));
  const largest = new Set(caches.toSorted((a, b) => rank(b) - rank(a)).slice(0, MAX_CACHES));
  return {
    status,
    caches,
    drawn: caches.filter((cache) => largest.has(cache)),
    totals: addTotals(rdd === null ? [status.unlisted, ...status.caches] : caches),
    evictions: status.evictions.filter((eviction) => rdd === null || eviction.rdd === rdd || eviction.causeRdd === rdd),
    colors: new Map(colored.map((id, index) => [id, seriesColor(index)])),
    capacityBytes: sum(status.executors, (executor) => (executor.lost ? 0 : capacityOf(executor))),
  };
}

/** The executors and, if it holds a block, the SQL process, whose capacity is what cached RDDs leave of theirs. */
export function holdersOf({ executors, caches }: StorageStatus): ExecutorStatus[] {
  const shares = caches.flatMap(({ byExecutor }) => byExecutor.filter(({ executor }) => executor === SQL_PROCESS));
  if (shares.length === 0) return [...executors];
  const live = executors.filter(({ lost }) => !lost);
  const process = {
    id: SQL_PROCESS,
    poolBytes: sum(live, (executor) => capacityOf(executor) - memoryOf(executor)),
    protectedBytes: sum(live, ({ protectedBytes }) => protectedBytes),
    memoryUsed: sum(shares, ({ memoryBytes }) => memoryBytes),
    diskUsed: sum(shares, ({ diskBytes }) => diskBytes),
  };
  return [
    ...executors,
    { ...process, offHeapBytes: 0, offHeapUsed: 0, peakExecutionBytes: null, runningTasks: 0, lost: null },
  ];
}

export function holderName(id: string): string {
  return id === SQL_PROCESS ? "SQL engine" : `executor ${id}`;
}

/** "RDD" or "DataFrame", or "cache" if there are both. */
export function nounFor(caches: readonly CacheStatus[]): string {
  if (caches.every(({ kind }) => kind === "rdd")) return "RDD";
  return caches.every(({ kind }) => kind === "dataframe") ? "DataFrame" : "cache";
}

export function capacityOf(executor: ExecutorStatus): number {
  return executor.poolBytes + executor.offHeapBytes;
}

export function memoryOf(executor: ExecutorStatus): number {
  return executor.memoryUsed + executor.offHeapUsed;
}

/** Such as "12 MB of 45 MB, 3.0 MB on disk". */
export function describeExecutor(executor: ExecutorStatus): string {
  if (executor.lost) return `lost: ${executor.lost.reason}`;
  const disk = executor.diskUsed > 0 ? `, ${formatBytes(executor.diskUsed)} on disk` : "";
  const shared = executor.id === SQL_PROCESS ? " shared" : "";
  return `${formatBytes(memoryOf(executor))} of ${formatBytes(capacityOf(executor))}${shared}${disk}`;
}

/** A cold run is slower than later ones would have been, and a DataFrame's estimate may err either way. */
const DOUBTS = { rdd: { word: "at most ", sign: "≤" }, dataframe: { word: "roughly ", sign: "~" } };

/** Such as "3.1 s" or, if much of that is in doubt, "at most 3.1 s". `caches` are those that the totals cover. */
export function describeSavedTime(totals: CacheTotals, caches: readonly CacheStatus[], form: "word" | "sign"): string {
  const { savedMs, roughlySavedMs } = totals;
  if (roughlySavedMs <= ROUGH_SHARE * (savedMs ?? 0)) return formatDuration(savedMs);
  const areRdds = caches.length > 0 && caches.every(({ kind }) => kind === "rdd");
  return DOUBTS[areRdds ? "rdd" : "dataframe"][form] + formatDuration(savedMs);
}

/** Such as "12 hits saved 3.1 s of task time", of one cache or of all in a view. */
export function describeSaving(subject: CacheStatus | Pick<StorageView, "totals" | "caches">): string {
  const { totals, caches } = "totals" in subject ? subject : { totals: subject, caches: [subject] };
  const saved = totals.savedMs === null ? "" : ` saved ${describeSavedTime(totals, caches, "word")} of task time`;
  return formatCount(totals.hits, "hit") + saved;
}

/** Such as "12 MB + 3.0 MB on disk". */
export function describeSize({ memoryBytes, diskBytes }: { memoryBytes: number; diskBytes: number }): string {
  if (diskBytes === 0) return formatBytes(memoryBytes);
  return `${memoryBytes > 0 ? `${formatBytes(memoryBytes)} + ` : ""}${formatBytes(diskBytes)} on disk`;
}

/** Such as "cheap: 4 blocks (12 MB) dropped to make room for edges, since it had gone unused the longest". */
export function explainEviction(eviction: Eviction): string {
  return `${eviction.label}: ${describeEviction(eviction)}${eviction.reason ? `, since ${eviction.reason}` : ""}`;
}

/** What follows the victim's name, such as "4 blocks (12 MB) moved to disk to make room for edges". */
export function describeEviction({ blocks, bytes, toDisk, cause }: Eviction): string {
  const fate = toDisk ? "moved to disk" : "dropped";
  return `${formatCount(blocks, "block")} (${formatBytes(bytes)}) ${fate}${cause ? ` ${cause}` : ", cause unknown"}`;
}
