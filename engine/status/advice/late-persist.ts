import { formatSite } from "../../closure/call-site.js";
import { formatDuration } from "../../util/format.js";
import { describeRepeats, type Finding, type HistoryView, nameOf, repeatedWork, TRIVIAL_MS } from "./rule.js";

/** An RDD was persisted only after an action had computed it. */
export function latePersist(history: HistoryView): Finding[] {
  return repeatedWork(history.rdds, ({ cause, phase }) => cause === "reuse" && phase === "initial").flatMap(
    ({ record, repeats, wallMs, cells }) => {
      const { cache, created } = record;
      if (!cache || wallMs < TRIVIAL_MS) return [];
      return {
        record,
        site: cache.site,
        evidence:
          `${nameOf(history, record)} was persisted only after an action had computed it, so it was computed ` +
          `${describeRepeats(repeats)}, which took ${formatDuration(wallMs)}.`,
        change:
          `Move the call at ${formatSite(cache.site)} before the first action, ` +
          `to follow \`${created.operator}(…)\` at ${formatSite(created.site)}.`,
        savingMs: wallMs,
        cells: [...cells, cache.cell],
      };
    },
  );
}
