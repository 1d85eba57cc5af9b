import { whatNeedsDisk, whatToDeserialize } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatBytes, formatCount, formatDuration } from "../../util/format.js";
import { type Finding, type HistoryView, nameOf, persistCall } from "./rule.js";

/** A level without disk, for an RDD that memory could not keep. */
function tooSmall(history: HistoryView): Finding[] {
  return whatNeedsDisk(history.costs, history.findCosts)
    .filter(({ cause }) => cause === "tooSmall")
    .map(({ work: { rdd, wallMs, cells }, cache, level }) => {
      const { evicted, refused } = cache.use.recomputed;
      return {
        rdd: rdd.id,
        site: cache.site,
        evidence:
          `${nameOf(history, rdd)} needs about ${formatBytes(rdd.bytes)} of the executors' ` +
          `${formatBytes(history.model.poolBytes)}, and ${cache.level} drops what memory cannot keep. Computing ` +
          `${formatCount(evicted.count + refused.count, "partition")} again took ${formatDuration(wallMs)}.`,
        change: `Use \`${persistCall(level)}\` at ${formatSite(cache.site)}.`,
        level,
        cells,
      };
    });
}

/** A disk or serialized level, for an RDD that is read often and would fit in memory as it is. */
function tooSlow(history: HistoryView): Finding[] {
  const byOrigin = groups(whatToDeserialize(history.model, history.costs), ({ rdd }) => rdd.origin);
  return byOrigin.map(last).map(({ rdd, cache, level, savingMs }) => ({
    rdd: rdd.id,
    site: cache.site,
    evidence:
      `Reading ${formatCount(cache.use.hits, "partition")} of ${nameOf(history, rdd)} from ${cache.level} took ` +
      `${formatDuration(cache.use.read.wallMs)}. Its ${formatBytes(rdd.bytes)} would fit in memory, deserialized.`,
    change: `Use \`${persistCall(level)}\` at ${formatSite(cache.site)}.`,
    level,
    savingMs,
    cells: [history.lineage.get(rdd.id).lastCell],
  }));
}

/** The level of a cache does not suit its size. */
export function wrongLevel(history: HistoryView): Finding[] {
  return [...tooSmall(history), ...tooSlow(history)];
}
