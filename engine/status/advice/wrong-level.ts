import { whatNeedsDisk, whatToDeserialize } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatBytes, formatCount } from "../../util/format.js";
import { describeTime, type Finding, type HistoryView, levelOnlyFor, nameOf, persistCall, wasteIn } from "./rule.js";

/** A level without disk, for an RDD that memory could not keep. */
function tooSmall(history: HistoryView): Finding[] {
  return whatNeedsDisk(history.costs, history.findCosts)
    .filter(({ cause }) => cause === "tooSmall")
    .map(({ work, cache, level }) => {
      const { rdd, rdds, cells } = work;
      const { evicted, refused } = cache.use.recomputed;
      return {
        rdd: rdd.id,
        site: cache.site,
        evidence:
          `${nameOf(history, rdd)} needs about ${formatBytes(rdd.bytes)} of the executors' ` +
          `${formatBytes(history.model.poolBytes)}, and ${cache.level} drops what memory cannot keep. Computing ` +
          `${formatCount(evicted.count + refused.count, "partition")} again took ${describeTime(work)}.`,
        change: `Use \`${persistCall(level)}\` at ${formatSite(cache.site)}.`,
        level,
        cells,
        wasted: wasteIn(work),
        only: levelOnlyFor(rdds, level),
      };
    });
}

/** A disk or serialized level, for an RDD that is read often and would fit in memory as it is. */
function tooSlow(history: HistoryView): Finding[] {
  const byOrigin = groups(whatToDeserialize(history.model, history.costs), ({ rdd }) => rdd.origin);
  const calls = byOrigin.map((group) => ({ ...last(group), rdds: group.map(({ rdd }) => rdd) }));
  return calls.map(({ rdd, rdds, cache, level, savingMs }) => ({
    rdd: rdd.id,
    site: cache.site,
    evidence:
      `Reading ${formatCount(cache.use.hits, "partition")} of ${nameOf(history, rdd)} from ${cache.level} took ` +
      `${describeTime({ wallMs: cache.use.read.wallMs, taskMs: cache.use.read.ms })}. Its ${formatBytes(rdd.bytes)} would fit in memory, deserialized.`,
    change: `Use \`${persistCall(level)}\` at ${formatSite(cache.site)}.`,
    level,
    savingMs,
    cells: [history.lineage.get(rdd.id).lastCell],
    only: levelOnlyFor(rdds, level),
  }));
}

/** The level of a cache does not suit its size. */
export function wrongLevel(history: HistoryView): Finding[] {
  return [...tooSmall(history), ...tooSlow(history)];
}
