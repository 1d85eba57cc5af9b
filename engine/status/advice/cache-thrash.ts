import { whatNeedsDisk } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { formatBytes, formatCount } from "../../util/format.js";
import { describeTime, type Finding, type HistoryView, levelOnlyFor, nameOf, persistCall, wasteIn } from "./rule.js";

/** Caches that do not fit together keep pushing one another out. */
export function cacheThrash(history: HistoryView): Finding[] {
  return whatNeedsDisk(history.costs, history.findCosts)
    .filter(({ cause }) => cause === "thrashing")
    .map(({ work, cache, rival, level }) => {
      const { rdd, rdds, cells } = work;
      const competitor = rival ? `${nameOf(history, rival)} (${formatBytes(rival.bytes)})` : "other work";
      return {
        rdd: rdd.id,
        site: cache.site,
        evidence:
          `${nameOf(history, rdd)} (${formatBytes(rdd.bytes)}) competes with ${competitor} for ` +
          `${formatBytes(history.model.poolBytes)}. It had ${formatCount(cache.use.evictions, "block")} evicted in ` +
          `${formatCount(cache.use.pushedOut.jobs, "job")}, and computing them again took ${describeTime(work)}.`,
        change:
          `Use \`${persistCall(level)}\` at ${formatSite(cache.site)}, so that evicted blocks go to disk, ` +
          "or raise `spark.executor.memory`.",
        level,
        cells,
        wasted: wasteIn(work),
        only: levelOnlyFor(rdds, level),
      };
    });
}
