import { formatSite } from "../../closure/call-site.js";
import { formatDuration } from "../../util/format.js";
import { cachingMs, levelFor } from "./cache-costs.js";
import { type Finding, type HistoryView, nameOf, persistCall, repeatedWork, TRIVIAL_MS } from "./rule.js";

/** A checkpoint is written by a job of its own, which computed the RDD again because no cache held it. */
export function checkpointWithoutCache(history: HistoryView): Finding[] {
  return repeatedWork(history.rdds, ({ cause }) => cause === "checkpoint").flatMap((work) => {
    const { record, records, repeats, wallMs, cells } = work;
    const savingMs = wallMs - cachingMs(history, records, repeats);
    if (!record.checkpoint || record.checkpoint.local || savingMs < TRIVIAL_MS) return [];
    const { site } = record.checkpoint;
    const levelName = levelFor(history, record);
    return {
      record,
      site,
      evidence: `${nameOf(history, record)} was computed a second time to write its checkpoint, which took ${formatDuration(wallMs)}.`,
      change: `Call \`${persistCall(levelName)}\` before \`checkpoint()\` at ${formatSite(site)}.`,
      levelName,
      savingMs,
      cells,
    };
  });
}
