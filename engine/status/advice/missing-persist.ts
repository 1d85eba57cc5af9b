import { whatToPersist } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { formatBytes } from "../../util/format.js";
import type { RddRecord } from "../history/rdd-record.js";
import { describeRepeats, describeTime, type Finding, type HistoryView, nameOf, persistCall, wasteIn } from "./rule.js";

/** An RDD that has a name wins over one that would save up to this much more. */
const NAMED_PREFERENCE = 1.1;

/** An RDD was computed more than once and never persisted. */
export function missingPersist(history: HistoryView): Finding[] {
  const { lineage, model } = history;
  const preference = ({ id }: { id: number }): number => {
    const record = lineage.get(id);
    // The user has no line at which to persist these.
    if (record.created.internal || record.madeByLibrary) return 0;
    return lineage.name(record) === null ? 1 : NAMED_PREFERENCE;
  };
  return whatToPersist(model, history.costs, preference).map(({ work, level, savingMs }) => {
    const { rdd, rdds, repeats, cells } = work;
    const record = lineage.get(rdd.id);
    const { operator, site } = record.created;
    const variable = lineage.identifier(record);
    const call = variable === null ? `\`${operator}(…)\`` : `the \`${operator}(…)\` that defines \`${variable}\``;
    const inLoop = rdds.length > 1 ? " In a loop, unpersist each one after its last use." : "";
    return {
      rdd: rdd.id,
      site,
      evidence:
        `${nameOf(history, rdd)} was computed ${describeRepeats(repeats)}, which took ${describeTime(work)}. ` +
        `It would take about ${formatBytes(rdd.bytes)} of the executors' ${formatBytes(model.poolBytes)}.${whyNotAutomatic(history, record)}`,
      change: `Add \`${persistCall(level)}\` after ${call} at ${formatSite(site)}.${inLoop}`,
      level,
      savingMs,
      cells,
      wasted: wasteIn(work, savingMs),
      only: { rdds, atCaller: (held) => `Call \`${held}${persistCall(level)}\` before its first action.` },
    };
  });
}

/** A sentence, if Kindling was prevented from caching the RDD itself. */
function whyNotAutomatic({ lineage }: HistoryView, record: RddRecord): string {
  const obstacle = [...lineage.ancestry(record)].find((step) => step.obstacle)?.obstacle;
  if (obstacle) return ` Kindling does not cache it unasked, since ${formatSite(obstacle.site)} ${obstacle.reason}.`;
  return record.costs.cache ? " Kindling had no spare memory to keep it in." : "";
}
