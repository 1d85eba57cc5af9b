import { formatSite } from "../../closure/call-site.js";
import { formatBytes, formatDuration } from "../../util/format.js";
import { last, sum } from "../collections.js";
import type { CacheRecord } from "../history/cache-record.js";
import { byCall, type Finding, type HistoryView, nameOf, TRIVIAL_BYTES } from "./rule.js";

/** A cache that is released in a later cell belongs to a cell that was run again, and might have been read. */
function endedByDesign({ ended, cell }: CacheRecord): boolean {
  return ended !== null && (ended.site !== null || ended.cell === cell);
}

/** A cache was filled and then dropped without ever being read. While it lasts, a later cell may still read it. */
export function unnecessaryPersist(history: HistoryView): Finding[] {
  return byCall(history.rdds.filter(({ cache }) => cache)).flatMap((records) => {
    const group = records.flatMap((record) => (record.cache ? { record, cache: record.cache } : []));
    const unread = group.every(({ record, cache }) => {
      return endedByDesign(cache) && cache.hits === 0 && !record.repeats && !record.checkpoint;
    });
    const bytes = sum(group, ({ cache }) => cache.peakBytes);
    if (!unread || bytes < TRIVIAL_BYTES) return [];
    const { record, cache } = last(group);
    const writeMs = sum(group, (spell) => spell.cache.written.ms);
    return {
      record,
      site: cache.site,
      evidence:
        `${nameOf(history, record)} filled ${formatBytes(bytes)} of cache, in ${formatDuration(writeMs)} of task time, ` +
        `and was ${cache.ended?.site ? "unpersisted" : "out of reach"} before any job read it.`,
      change: `Remove the \`cache()\` or \`persist()\` at ${formatSite(cache.site)}.`,
      cells: [record.lastCell, cache.ended?.cell ?? null],
    };
  });
}
