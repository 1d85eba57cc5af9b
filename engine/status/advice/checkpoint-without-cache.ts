import { whatToPersistForCheckpoints } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { describeTime, type Finding, type HistoryView, nameOf, persistCall, wasteIn } from "./rule.js";

/** An RDD was computed again for its checkpoint, because no cache held it. */
export function checkpointWithoutCache(history: HistoryView): Finding[] {
  return whatToPersistForCheckpoints(history.model, history.costs).flatMap(({ work, level, savingMs }) => {
    const { rdd, cells } = work;
    const { checkpoint } = history.lineage.get(rdd.id);
    if (!checkpoint || checkpoint.local) return [];
    return {
      rdd: rdd.id,
      site: checkpoint.site,
      evidence: `${nameOf(history, rdd)} was computed a second time to write its checkpoint, which took ${describeTime(work)}.`,
      change: `Call \`${persistCall(level)}\` before \`checkpoint()\` at ${formatSite(checkpoint.site)}.`,
      level,
      savingMs,
      cells,
      wasted: wasteIn(work, savingMs),
    };
  });
}
