// `describe` and `summary`: a row of text for each statistic.

import { type Attribute, alias, call, column as columnNamed, type Expression, type Query } from "../../sql/index.js";
import { type DataType, DOUBLE, isNumeric, STRING } from "../../sql/types/index.js";
import type { Frame } from "./frame.js";
import { literalOf } from "./literals.js";

export function summarize(
  frame: Frame,
  operator: string,
  statistics: readonly string[],
  names: readonly string[],
): Frame {
  return frame.derive(operator, (all) => {
    const chosen = names.length > 0 ? names.map((name) => frame.column(name)) : frame.columns;
    const plan = frame.planOf(() => ({ kind: "select", input: all, items: chosen }));
    const columns = plan.output.filter(({ type }) => isNumeric(type) || type.kind === "string");
    const textOf = (statistic: string, attribute: Attribute): Expression => {
      const child = statisticOf(statistic, { kind: "bound", plan, attribute }, attribute.type);
      return { kind: "cast", child, type: STRING };
    };

    // One pass gives an array with a struct for each statistic, which then becomes the rows.
    const structs = statistics.map((statistic) => {
      const cells = [literalOf(statistic), ...columns.map((attribute) => textOf(statistic, attribute))];
      return call("struct", ...cells.map((cell, i) => alias(cell, `c${i}`)));
    });
    const items = [alias(call("array", ...structs), "rows")];
    const oneRow: Query = { kind: "select", input: { kind: "analyzed", plan }, items, groupBy: [] };
    const rows: Query = { kind: "select", input: oneRow, items: [call("inline", columnNamed("rows"))] };
    return { kind: "alias", input: rows, columns: ["summary", ...columns.map(({ name }) => name)] };
  });
}

function statisticOf(statistic: string, column: Expression, type: DataType): Expression {
  // Text counts as a number where it reads as one.
  const number: Expression =
    type.kind === "string" ? { kind: "cast", child: column, type: DOUBLE, orNull: true } : column;
  const percent = /^(\d+(?:\.\d+)?)%$/.exec(statistic)?.[1];
  if (percent !== undefined && Number(percent) <= 100) {
    return call("percentile_approx", number, { kind: "literal", type: DOUBLE, value: Number(percent) / 100 });
  }
  switch (statistic.toLowerCase()) {
    case "count":
    case "min":
    case "max":
      return call(statistic.toLowerCase(), column);
    case "count_distinct":
      return { ...call("count", column), distinct: true };
    case "mean":
      return call("avg", number);
    case "stddev":
      return call("stddev", number);
    default:
      throw new RangeError(
        `A statistic is count, count_distinct, mean, stddev, min, max or a percentile such as 25%, not "${statistic}"`,
      );
  }
}
