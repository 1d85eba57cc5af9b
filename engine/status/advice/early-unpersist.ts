import { TRIVIAL_MS } from "../../cache/costs/decisions.js";
import { repeatedWork } from "../../cache/costs/repeated-work.js";
import { formatSite } from "../../closure/call-site.js";
import { last } from "../../util/collections.js";
import { describeRepeats, describeTime, type Finding, type HistoryView, nameOf, wasteIn } from "./rule.js";

/** An RDD was unpersisted, and then needed again. */
export function earlyUnpersist(history: HistoryView): Finding[] {
  return repeatedWork(history.costs, ({ cause, phase }) => cause === "reuse" && phase === "unpersisted").flatMap(
    (work) => {
      const { rdd, repeats, wallMs, cells } = work;
      const site = rdd.unpersistedAt;
      if (!site || wallMs < TRIVIAL_MS) return [];
      const lastUse = last(last(repeats).actions);
      return {
        rdd: rdd.id,
        site,
        evidence:
          `After ${nameOf(history, rdd)} was unpersisted, it was computed ${describeRepeats(repeats)}, ` +
          `which took ${describeTime(work)}.`,
        change: `Move \`unpersist()\` from ${formatSite(site)} to after \`${lastUse.action}\` at ${formatSite(lastUse.site)}.`,
        savingMs: wallMs,
        cells,
        wasted: wasteIn(work),
      };
    },
  );
}
