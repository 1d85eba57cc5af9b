import { TRIVIAL_MS } from "../../cache/costs/decisions.js";
import { repeatedWork } from "../../cache/costs/repeated-work.js";
import { formatSite } from "../../closure/call-site.js";
import { describeRepeats, describeTime, type Finding, type HistoryView, nameOf, wasteIn } from "./rule.js";

/** An RDD was persisted only after an action had computed it. */
export function latePersist(history: HistoryView): Finding[] {
  return repeatedWork(history.costs, ({ cause, phase }) => cause === "reuse" && phase === "initial").flatMap((work) => {
    const { rdd, rdds, repeats, wallMs, cells } = work;
    const cache = rdd.usersCache;
    const { created } = history.lineage.get(rdd.id);
    if (!cache || wallMs < TRIVIAL_MS) return [];
    return {
      rdd: rdd.id,
      site: cache.site,
      evidence:
        `${nameOf(history, rdd)} was persisted only after an action had computed it, so it was computed ` +
        `${describeRepeats(repeats)}, which took ${describeTime(work)}.`,
      change:
        `Move the call at ${formatSite(cache.site)} before the first action, ` +
        `to follow \`${created.operator}(…)\` at ${formatSite(created.site)}.`,
      savingMs: wallMs,
      cells: [...cells, cache.cell],
      wasted: wasteIn(work),
      only: {
        rdds,
        line: created.site,
        atCaller: (variable) =>
          `Move the call at ${formatSite(cache.site)} before the first action on \`${variable}\`.`,
      },
    };
  });
}
