import { whatToPersistForCheckpoints } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { formatDuration } from "../../util/format.js";
import { type Finding, type HistoryView, nameOf, persistCall } from "./rule.js";

/** An RDD was computed again for its checkpoint, because no cache held it. */
export function checkpointWithoutCache(history: HistoryView): Finding[] {
  return whatToPersistForCheckpoints(history.model, history.costs).flatMap(({ work, level, savingMs }) => {
    const { rdd, wallMs, cells } = work;
    const { checkpoint } = history.lineage.get(rdd.id);
    if (!checkpoint || checkpoint.local) return [];
    return {
      rdd: rdd.id,
      site: checkpoint.site,
      evidence: `${nameOf(history, rdd)} was computed a second time to write its checkpoint, which took ${formatDuration(wallMs)}.`,
      change: `Call \`${persistCall(level)}\` before \`checkpoint()\` at ${formatSite(checkpoint.site)}.`,
      level,
      savingMs,
      cells,
    };
  });
}
