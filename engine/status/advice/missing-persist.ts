import { whatToPersist } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { formatBytes, formatDuration } from "../../util/format.js";
import { describeRepeats, type Finding, type HistoryView, nameOf, persistCall } from "./rule.js";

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
    const { rdd, rdds, repeats, wallMs, cells } = work;
    const record = lineage.get(rdd.id);
    const { operator, site } = record.created;
    const variable = lineage.identifier(record);
    const call = variable === null ? `\`${operator}(…)\`` : `the \`${operator}(…)\` that defines \`${variable}\``;
    const inLoop = rdds.length > 1 ? " In a loop, unpersist each one after its last use." : "";
    return {
      rdd: rdd.id,
      site,
      evidence:
        `${nameOf(history, rdd)} was computed ${describeRepeats(repeats)}, which took ${formatDuration(wallMs)}. ` +
        `It would take about ${formatBytes(rdd.bytes)} of the executors' ${formatBytes(model.poolBytes)}.`,
      change: `Add \`${persistCall(level)}\` after ${call} at ${formatSite(site)}.${inLoop}`,
      level,
      savingMs,
      cells,
    };
  });
}
