import { formatSite } from "../../closure/call-site.js";
import { groups, last, sum } from "../../util/collections.js";
import { formatBytes, formatCount } from "../../util/format.js";
import { reductionFor } from "./reduction.js";
import { type Finding, type HistoryView, TRIVIAL_BYTES } from "./rule.js";

const GROUPING = new Set(["groupByKey", "groupBy"]);
/** Combining first saves nothing unless keys repeat. */
const MIN_VALUES_PER_KEY = 4;
/** Small records shuffle in few bytes, but each still has to be written, read and grouped. */
const MANY_RECORDS = 100_000;

/** Every value of a key crossed a shuffle, only to be folded into one. */
export function groupThenReduce({ rdds, jobs, writerOf, timeIn }: HistoryView): Finding[] {
  const edges = rdds.flatMap((child) => child.created.parents.map(({ rdd }) => ({ rdd, child })));
  const consumers = new Map(groups(edges, ({ rdd }) => rdd).map((group) => [group[0].rdd, group]));
  const collected = new Set(jobs.map(({ target }) => target));
  const cases = rdds.flatMap((record) => {
    const { operator, parents } = record.created;
    const children = consumers.get(record.id)?.map(({ child }) => child) ?? [];
    if (!GROUPING.has(operator) || children.length === 0 || collected.has(record) || record.costs.usersCache) return [];
    const written = writerOf(parents[0].shuffle);
    const keys = record.costs.totalRecords;
    if (!written || keys === 0 || written.totals.shuffleWriteRecords < MIN_VALUES_PER_KEY * keys) return [];
    const [moved, spent] = [written.totals, [written.spent, ...timeIn(record.id)]];
    const calls = children.map(({ created }) => created.code && reductionFor(created.operator, created.code));
    return calls.every(Boolean) ? { record, moved, spent, child: last(children), call: last(calls) } : [];
  });
  return groups(cases, ({ record }) => record.origin.key).flatMap((group) => {
    const bytes = sum(group, ({ moved }) => moved.shuffleWriteBytes);
    const records = sum(group, ({ moved }) => moved.shuffleWriteRecords);
    if (bytes < TRIVIAL_BYTES && records < MANY_RECORDS) return [];
    const { record, child, call } = last(group);
    const { operator, site } = record.created;
    const results = sum(group, (entry) => entry.record.costs.totalRecords);
    return {
      rdd: record.id,
      site,
      evidence:
        `${operator} shuffled ${formatCount(records, "record")} (${formatBytes(bytes)}), ` +
        `and ${child.created.operator} then folded them into ${formatCount(results)}.`,
      change:
        `Replace \`${operator}(…)\` at ${formatSite(site)}, and the fold in the \`${child.created.operator}\` after it, ` +
        `with \`${operator === "groupBy" ? "keyBy(…)." : ""}${call}\`, which combines before the shuffle.`,
      cells: [child.lastCell],
      wasted: group.flatMap(({ spent }) => spent),
      only: { rdds: group.map((entry) => entry.record) },
    };
  });
}
