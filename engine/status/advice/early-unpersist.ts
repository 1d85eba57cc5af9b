import { formatSite } from "../../closure/call-site.js";
import { formatDuration } from "../../util/format.js";
import { last } from "../collections.js";
import { describeRepeats, type Finding, type HistoryView, nameOf, repeatedWork, TRIVIAL_MS } from "./rule.js";

/** An RDD was unpersisted, and then needed again. */
export function earlyUnpersist(history: HistoryView): Finding[] {
  return repeatedWork(history.rdds, ({ cause, phase }) => cause === "reuse" && phase === "unpersisted").flatMap(
    ({ record, repeats, wallMs, cells }) => {
      const site = record.unpersistedAt;
      if (!site || wallMs < TRIVIAL_MS) return [];
      const lastUse = last(last(repeats).actions);
      return {
        record,
        site,
        evidence:
          `After ${nameOf(history, record)} was unpersisted, it was computed ${describeRepeats(repeats)}, ` +
          `which took ${formatDuration(wallMs)}.`,
        change: `Move \`unpersist()\` from ${formatSite(site)} to after \`${lastUse.action}\` at ${formatSite(lastUse.site)}.`,
        savingMs: wallMs,
        cells,
      };
    },
  );
}
