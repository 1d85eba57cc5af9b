import { formatSite } from "../../closure/call-site.js";
import { formatBytes, formatCount, formatDuration } from "../../util/format.js";
import { groups, last } from "../collections.js";
import { fitsInMemory, memoryRate, poolBytes, withDisk } from "./cache-costs.js";
import { isThrashing } from "./cache-thrash.js";
import { type Finding, type HistoryView, nameOf, persistCall, repeatedWork, TRIVIAL_MS } from "./rule.js";

/** A level is too slow when reading it takes this many times as long as reading memory would. */
const SLOWDOWN = 2;

/** A level without disk, for an RDD that memory could not keep. */
function tooSmall(history: HistoryView): Finding[] {
  return repeatedWork(history.rdds, ({ cause }) => cause === "not-held").flatMap(({ record, wallMs, cells }) => {
    const { cache } = record;
    if (!cache || cache.level.useDisk || wallMs < TRIVIAL_MS || isThrashing(history, cache)) return [];
    const { evicted, refused } = cache.recomputed;
    if (evicted.count + refused.count === 0) return [];
    const levelName = withDisk(cache);
    return {
      record,
      site: cache.site,
      evidence:
        `${nameOf(history, record)} needs about ${formatBytes(record.bytes)} of the executors' ` +
        `${formatBytes(poolBytes(history))}, and ${cache.levelName} drops what memory cannot keep. Computing ` +
        `${formatCount(evicted.count + refused.count, "partition")} again took ${formatDuration(wallMs)}.`,
      change: `Use \`${persistCall(levelName)}\` at ${formatSite(cache.site)}.`,
      levelName,
      cells,
    };
  });
}

/** A disk or serialized level, for an RDD that is read often and would fit in memory as it is. */
function tooSlow(history: HistoryView): Finding[] {
  const rate = memoryRate(history, "read");
  const findings = history.rdds.flatMap((record) => {
    const { cache } = record;
    if (!cache || cache.level.deserialized || cache.read.ms === 0 || !fitsInMemory(history, record)) return [];
    const share = (cache.read.bytes * rate) / cache.read.ms;
    const savingMs = cache.read.wallMs * (1 - share);
    if (share > 1 / SLOWDOWN || savingMs < TRIVIAL_MS) return [];
    const levelName = `MEMORY_${cache.level.useDisk ? "AND_DISK" : "ONLY"}${cache.level.replication > 1 ? "_2" : ""}`;
    return {
      record,
      site: cache.site,
      evidence:
        `Reading ${formatCount(cache.hits, "partition")} of ${nameOf(history, record)} from ${cache.levelName} took ` +
        `${formatDuration(cache.read.wallMs)}. Its ${formatBytes(record.bytes)} would fit in memory, deserialized.`,
      change: `Use \`${persistCall(levelName)}\` at ${formatSite(cache.site)}.`,
      levelName,
      savingMs,
      cells: [record.lastCell],
    };
  });
  return groups(findings, ({ record }) => record.origin.key).map(last);
}

/** The level of a cache does not suit its size. */
export function wrongLevel(history: HistoryView): Finding[] {
  return [...tooSmall(history), ...tooSlow(history)];
}
