import { originKey } from "../../cache/costs/rdd-costs.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatBytes } from "../../util/format.js";
import { type Finding, type HistoryView, MB, nameOf } from "./rule.js";

const LARGE_BYTES = 16 * MB;

/** An action brought a lot of data to the driver at once. */
export function largeCollect(history: HistoryView): Finding[] {
  // An iterator is the cure: it holds one partition at a time.
  const large = history.jobs.filter(({ started, resultBytes }) => {
    return started.action !== "toLocalIterator" && (resultBytes ?? 0) >= LARGE_BYTES;
  });
  return groups(large, ({ started }) => originKey(started.action, started.site)).map((jobs) => {
    const { started, target, resultBytes } = last(jobs);
    const save = target.kind === "rdd" ? "saveAsTextFile(path)" : "write.parquet(path)";
    return {
      rdd: target.id,
      site: started.site,
      evidence: `${started.action} brought ${formatBytes(resultBytes)} of ${nameOf(history, target)} into the driver's memory.`,
      change:
        `In place of \`${started.action}\` at ${formatSite(started.site)}, use \`take(20)\` to look at the records, ` +
        `\`toLocalIterator()\` to go through them, or \`${save}\` to keep them.`,
      cells: jobs.map(({ cell }) => cell),
    };
  });
}
