import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatCount } from "../../util/format.js";
import type { Finding, HistoryView } from "./rule.js";

const WORDS = {
  set: {
    effect: "none sees what another adds, and nor does the driver",
    remedy:
      "To drop repeats, use `distinct()` or `reduceByKey((a) => a)`. To gather values, use `sc.collectionAccumulator()`",
  },
  counter: {
    effect: "all start from the same state, and so repeat one another's numbers",
    remedy:
      "To number records, use `zipWithIndex()`. For random numbers, use `Math.random()`, or seed a generator with the index in `mapPartitionsWithIndex`",
  },
};

/** A function changed a Set, a counter or a generator that it captured, as if its tasks shared that. */
export function unsharedState({ rdds }: HistoryView): Finding[] {
  const cases = rdds.flatMap((record) => {
    const { changedCapture, numPartitions } = record.costs;
    return changedCapture && (numPartitions ?? 0) > 1 && !record.created.internal ? { record, ...changedCapture } : [];
  });
  return groups(cases, ({ record }) => record.origin.key).map((group) => {
    const { record, variable, kind } = last(group);
    const { operator, site } = record.created;
    return {
      rdd: record.id,
      site,
      evidence:
        `The function given to ${operator} at ${formatSite(site)} changes \`${variable}\`, but each of its ` +
        `${formatCount(record.costs.numPartitions, "task")} has its own copy: ${WORDS[kind].effect}.`,
      change: `${WORDS[kind].remedy}. If one for each partition is what you meant, make it inside \`mapPartitions\`.`,
      cells: [record.lastCell],
    };
  });
}
