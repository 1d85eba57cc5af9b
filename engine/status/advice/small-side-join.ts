import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatBytes, formatCount } from "../../util/format.js";
import type { RddRecord } from "../history/rdd-record.js";
import { describeTime, type Finding, type HistoryView, MB, nameOf, type Spent, totalTime } from "./rule.js";

/** The sides that may be the small one. An outer join must also give the unmatched records of its outer side. */
const SMALL_SIDES = new Map([
  ["join", [1, 0]],
  ["leftOuterJoin", [1]],
  ["rightOuterJoin", [0]],
]);
/** The bytes are Spark SQL's own limit for a broadcast join. */
const SMALL = { records: 100_000, bytes: 10 * MB };
const LARGE_RECORDS = 100_000;
const LEAST_RATIO = 20;

interface Lopsided {
  readonly join: RddRecord;
  readonly small: RddRecord;
  readonly large: RddRecord;
  readonly smallSide: number;
  readonly shuffledBytes: number;
  readonly spent: readonly Spent[];
}

/** A join shuffled many records, to meet so few that every executor could hold them. */
export function smallSideJoin(history: HistoryView): Finding[] {
  const cases = history.rdds.flatMap((join) => {
    const sides = SMALL_SIDES.get(join.created.operator) ?? [];
    return join.kind === "rdd" ? sides.flatMap((side) => lopsided(history, join, side) ?? []) : [];
  });
  return groups(cases, ({ join }) => join.origin.key).map((group) => {
    const { join, small, large, shuffledBytes } = last(group);
    const { operator, site } = join.created;
    const spent = group.flatMap((each) => each.spent);
    return {
      rdd: join.id,
      site,
      evidence:
        `${operator} shuffled ${formatCount(large.costs.totalRecords, "record")} of ${nameOf(history, large)} ` +
        `(${formatBytes(shuffledBytes)}) to meet ${formatCount(small.costs.totalRecords)} of ${nameOf(history, small)}. ` +
        `The shuffle and the join took ${describeTime(totalTime(spent))}.`,
      change: changeFor(history, last(group)),
      cells: spent.map(({ cell }) => cell),
      wasted: spent,
      only: { rdds: group.map((each) => each.join) },
    };
  });
}

function lopsided(history: HistoryView, join: RddRecord, smallSide: number): Lopsided | undefined {
  const { parents } = join.created;
  const written = history.writerOf(parents[1 - smallSide].shuffle);
  if (!written) return undefined;
  const [small, large] = [smallSide, 1 - smallSide].map((side) => history.lineage.get(parents[side].rdd));
  const { totalRecords, bytes } = small.costs;
  const { shuffleWriteRecords, shuffleWriteBytes } = written.totals;
  const isSmall =
    totalRecords > 0 && totalRecords <= SMALL.records && bytes <= Math.min(SMALL.bytes, shuffleWriteBytes);
  if (!isSmall || shuffleWriteRecords < Math.max(LARGE_RECORDS, LEAST_RATIO * totalRecords)) return undefined;
  const spent = [written.spent, ...history.timeIn(join.id)];
  return { join, small, large, smallSide, shuffledBytes: shuffleWriteBytes, spent };
}

/** The code gives the same pairs as the join, also where a key of the small side repeats. */
function changeFor({ lineage }: HistoryView, { join, small, smallSide }: Lopsided): string {
  const { operator, site } = join.created;
  const table = `${small.variable ?? lineage.identifier(small) ?? "smallSide"}.groupByKey().collectAsMap()`;
  const matches = `(table.value.get(k) ?? [${operator === "join" ? "" : "null"}])`;
  const pair = smallSide === 1 ? "[v, w]" : "[w, v]";
  return (
    `If the keys are strings or numbers, write \`const table = sc.broadcast(await ${table})\`, and in place of ` +
    `\`${operator}(…)\` at ${formatSite(site)} call \`.flatMap(([k, v]) => ${matches}.map((w) => [k, ${pair}]))\` on the large side.`
  );
}
