// How the methods of a DataFrame become steps of a query.

import type { Expression, JoinType as JoinKind, SetOperation } from "../../sql/index.js";
import { unsupported } from "../../sql/types/index.js";
import { randomSeed } from "../../values/random.js";
import { checkCount, checkFraction } from "../rdd/checks.js";
import { splitRanges } from "../rdd/transformations/sampling.js";
import { Column, columnOf, conditionOf, sortKeyOf } from "./column.js";
import type { Frame } from "./frame.js";
import { literalOf } from "./literals.js";
import type { ColumnOrName } from "./types.js";

export type Combination = Pick<SetOperation, "operator" | "all" | "byName">;

/** By their names in lower case, without underscores. */
const JOIN_KINDS: ReadonlyMap<string, JoinKind> = new Map([
  ["inner", "inner"],
  ["cross", "cross"],
  ["left", "left"],
  ["leftouter", "left"],
  ["right", "right"],
  ["rightouter", "right"],
  ["outer", "full"],
  ["full", "full"],
  ["fullouter", "full"],
  ["semi", "semi"],
  ["leftsemi", "semi"],
  ["anti", "anti"],
  ["leftanti", "anti"],
]);

export function select(frame: Frame, columns: readonly ColumnOrName[], operator = "select"): Frame {
  const items = columns.map(columnOf);
  if (items.length === 0) throw unsupported("A DataFrame without columns");
  return frame.deriveInPlace(operator, (input, settings) => {
    return { kind: "select", input, items: items.map((item) => item.build(settings)) };
  });
}

export function selectExpr(frame: Frame, expressions: readonly string[]): Frame {
  return select(frame, expressions.map(conditionOf), "selectExpr");
}

export function filter(frame: Frame, condition: Column | string): Frame {
  const test = conditionOf(condition);
  return frame.deriveInPlace("filter", (input, settings) => ({
    kind: "filter",
    input,
    condition: test.build(settings),
  }));
}

export function withColumns(frame: Frame, operator: string, named: readonly (readonly [string, Column])[]): Frame {
  const values = named.map(([name, value]) => [String(name), conditionOf(value)] as const);
  return frame.deriveInPlace(operator, (input, settings) => {
    return { kind: "withColumns", input, columns: values.map(([name, value]) => [name, value.build(settings)]) };
  });
}

export function rename(frame: Frame, names: readonly (readonly [string, string])[]): Frame {
  return frame.deriveInPlace("withColumnRenamed", (input) => ({ kind: "rename", input, names }));
}

export function toDF(frame: Frame, columns: readonly string[]): Frame {
  return frame.deriveInPlace("toDF", (input) => (columns.length === 0 ? input : { kind: "alias", input, columns }));
}

export function alias(frame: Frame, name: string): Frame {
  return frame.deriveInPlace("alias", (input) => ({ kind: "alias", input, name }));
}

export function drop(frame: Frame, dropped: readonly ColumnOrName[]): Frame {
  return frame.deriveInPlace("drop", (input, settings) => {
    const columns = dropped.map((column) => (typeof column === "string" ? column : columnOf(column).build(settings)));
    return { kind: "drop", input, columns };
  });
}

export function sort(frame: Frame, columns: readonly ColumnOrName[]): Frame {
  const keys = columns.map(columnOf);
  return frame.derive("orderBy", (input, settings) =>
    keys.length === 0 ? input : { kind: "sort", input, keys: keys.map((key) => sortKeyOf(key, settings)) },
  );
}

export function cut(frame: Frame, kind: "limit" | "offset", rows: number): Frame {
  const count = literalOf(checkCount("The number of rows", rows));
  return frame.derive(kind, (input) => ({ kind, input, count }));
}

export function distinct(frame: Frame, operator: string, columns: readonly string[]): Frame {
  return frame.derive(operator, (input) => ({
    kind: "distinct",
    input,
    columns: columns.length > 0 ? columns : undefined,
  }));
}

export function sample(frame: Frame, withReplacement: boolean, fraction: number, seed = randomSeed()): Frame {
  checkFraction(fraction, withReplacement);
  if (withReplacement) throw unsupported("Sampling a DataFrame with replacement", "Use df.rdd.sample(true, fraction).");
  return frame.deriveInPlace("sample", (input) => ({ kind: "sample", input, from: 0, to: fraction, seed }));
}

export function randomSplit(frame: Frame, weights: readonly number[], seed = randomSeed()): Frame[] {
  return splitRanges(weights).map((range) =>
    frame.deriveInPlace("randomSplit", (input) => ({ kind: "sample", input, ...range, seed })),
  );
}

export function repartition(frame: Frame, first: number | ColumnOrName, rest: readonly ColumnOrName[]): Frame {
  const count = typeof first === "number" ? checkCount("The number of partitions", first, 1) : undefined;
  const keys = (typeof first === "number" ? rest : [first, ...rest]).map(columnOf);
  const columns = keys.map((key) => nameOf(key.build(frame.session.conf)));
  const checked: Parameters<Frame["deriveInPlace"]>[1] = (input) => {
    for (const name of columns) frame.column(`\`${name.replaceAll("`", "``")}\``);
    return input;
  };
  return frame.deriveInPlace("repartition", checked, { count, columns });
}

function nameOf(key: Expression): string {
  if (key.kind === "column" && key.parts.length === 1) return key.parts[0];
  if (key.kind === "bound") return key.attribute.name;
  throw unsupported("repartition by an expression", "Give it a name with withColumn first.");
}

export function coalesce(frame: Frame, most: number): Frame {
  checkCount("The number of partitions", most, 1);
  const count = Math.min(most, frame.partitioning?.count ?? frame.session.driver.defaultParallelism);
  return frame.deriveInPlace("coalesce", (input) => input, { count, columns: frame.partitioning?.columns ?? [] });
}

export function unpivot(
  frame: Frame,
  ids: readonly ColumnOrName[],
  values: readonly ColumnOrName[] | undefined,
  labelColumn: string,
  valueColumn: string,
): Frame {
  return frame.derive("unpivot", (input, settings) => ({
    kind: "unpivot",
    input,
    ids: ids.map((id) => columnOf(id).build(settings)),
    groups: values?.map((value) => ({ columns: [columnOf(value).build(settings)] })),
    labelColumn,
    valueColumns: [valueColumn],
    keepNulls: true,
  }));
}

export function join(frame: Frame, other: Frame, on: readonly ColumnOrName[], how: string): Frame {
  const type = JOIN_KINDS.get(String(how).toLowerCase().replaceAll("_", ""));
  if (!type) throw new RangeError(`A join is inner, cross, left, right, full, semi or anti, not "${how}"`);
  const names = on.filter((key) => typeof key === "string");
  const conditions = on.filter((key) => key instanceof Column);
  if (names.length !== on.length && conditions.length !== on.length) {
    throw new TypeError("A join is on the names of columns or on conditions, and not on both");
  }
  const condition = conditions.length > 0 ? conditions.reduce((all, next) => all.and(next)) : undefined;
  const using = names.length > 0 ? names : undefined;
  return frame.derive(
    "join",
    (left, settings) => ({ kind: "join", type, left, right: other.query, using, on: condition?.build(settings) }),
    other,
  );
}

export function combine(frame: Frame, operator: string, other: Frame, how: Combination): Frame {
  return frame.derive(operator, (input) => ({ kind: "setOperation", inputs: [input, other.query], ...how }), other);
}
