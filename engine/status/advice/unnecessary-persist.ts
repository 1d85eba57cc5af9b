import type { Cache } from "../../cache/cache.js";
import { byCall } from "../../cache/costs/repeated-work.js";
import { formatSite } from "../../closure/call-site.js";
import { last, sum } from "../../util/collections.js";
import { formatBytes, formatDuration } from "../../util/format.js";
import { type Finding, type HistoryView, nameOf, TRIVIAL_BYTES } from "./rule.js";

/** A cache that is released in a later cell belongs to a cell that was run again, and might have been read. */
function endedByDesign({ ended, cell }: Cache): boolean {
  return ended !== null && (ended.site !== null || ended.cell === cell);
}

/** A cache was filled and then dropped without ever being read. While it lasts, a later cell may still read it. */
export function unnecessaryPersist(history: HistoryView): Finding[] {
  return byCall(history.costs.filter(({ usersCache }) => usersCache)).flatMap((rdds) => {
    const group = rdds.flatMap((rdd) => (rdd.usersCache ? { rdd, cache: rdd.usersCache } : []));
    const unread = group.every(({ rdd, cache }) => {
      return endedByDesign(cache) && cache.use.hits === 0 && !rdd.repeats && !rdd.isMarkedForCheckpoint;
    });
    const bytes = sum(group, ({ cache }) => cache.use.peakBytes);
    if (!unread || bytes < TRIVIAL_BYTES) return [];
    const { rdd, cache } = last(group);
    const writeMs = sum(group, (each) => each.cache.use.written.ms);
    // A query's time cannot be told from that of storing its rows.
    const cost = cache.kind === "rdd" ? `, in ${formatDuration(writeMs)} of task time,` : "";
    return {
      rdd: rdd.id,
      site: cache.site,
      evidence:
        `${nameOf(history, rdd)} filled ${formatBytes(bytes)} of cache${cost} ` +
        `and was ${cache.ended?.site ? "unpersisted" : "out of reach"} before any job read it.`,
      change: `Remove the \`cache()\` or \`persist()\` at ${formatSite(cache.site)}.`,
      cells: [history.lineage.get(rdd.id).lastCell, cache.ended?.cell ?? null],
      only: { rdds, atCaller: (variable) => `Call \`${variable}.unpersist()\` before its first action.` },
    };
  });
}
