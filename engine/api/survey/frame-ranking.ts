// The queries that rank a DataFrame's values, and how their rows are read.

import type { Value } from "../../sql/types/index.js";
import { sum } from "../../util/collections.js";
import { binFrom, datumOf, positionOf, type SqlColumn } from "./frame-sql.js";
import type { Bins, Measure, Ranking } from "./survey.js";

/** What groups are ranked by. `measured` is the measure's number. */
export function weightOf(measure: Measure | undefined, measured: string): string {
  return measure ? `coalesce(abs(${measure.aggregate}(${measured})), 0D)` : "count(*)";
}

/**
 * Two queries over the groups of a column's values, which Spark then makes only once: one for the leading values, and
 * one for each bin. So that they can run as one, they have the same columns:
 *   leaders  text        number  rows  place         NULL
 *   bins     least text  bin     rows  value count   greatest text
 */
export function rankingQueries(own: SqlColumn, bins: Bins | undefined, weight: string, limit: number): string[] {
  const column = own.groupable;
  const value = column.as("value");
  const groups = `SELECT ${column.sql} AS value, count(*) AS size, ${weight} AS weight FROM data GROUP BY 1`;
  const order = "ORDER BY weight DESC, value NULLS LAST";
  const bin = bins ? binFrom(positionOf(value, bins), bins) : "double(NULL)";
  const [first, last] = own.kind === "text" ? ["min(value)", "max(value)"] : ["string(NULL)", "string(NULL)"];
  return [
    `SELECT ${value.text}, ${value.number}, size, bigint(row_number() OVER (${order})), string(NULL)
      FROM (SELECT * FROM (${groups}) ${order} LIMIT ${limit})`,
    `SELECT ${first}, ${bin}, sum(size), count(*), ${last} FROM (${groups}) ${bins ? "GROUP BY 2" : ""}`,
  ];
}

export function rankingOf(leaders: Value[][], bins: Value[][]): Ranking {
  const inOrder = leaders.sort(([, , , a], [, , , b]) => Number(a) - Number(b));
  const [first = null, , , , last] = bins[0] ?? [];
  return {
    distinct: sum(bins, ([, , , count]) => Number(count)),
    top: inOrder.map(([text, number, rows]) => ({ ...datumOf(text, number), rows: Number(rows) })),
    rowsByBin: new Map(bins.flatMap(([, bin, rows]) => (bin === null ? [] : [[Number(bin), Number(rows)]]))),
    textRange: first === null ? null : [String(first), String(last)],
  };
}
