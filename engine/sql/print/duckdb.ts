import { createHash } from "node:crypto";
import { contains, expressionsOf, type Frame, type FrameBound, memoize, type Plan } from "../tree/index.js";
import {
  type ArrayType,
  bind,
  duckField,
  duckLiteral,
  duckSortKey,
  isFloating,
  type Literal,
  type StructType,
  toDuckInterval,
} from "../types/index.js";
import { frameText } from "./clauses.js";
import type { Dialect } from "./dialect.js";

/** Whether DuckDB gives the plan's rows in the same order each time, however many threads it has. */
const keepsOrder: (plan: Plan) => boolean = memoize(
  (plan) =>
    ["relation", "values", "range", "project", "filter", "generate", "limit"].includes(plan.kind) &&
    !expressionsOf(plan).some((node) => contains(node, ({ kind }) => kind === "subquery")) &&
    plan.inputs.every(keepsOrder),
);

/** DuckDB takes no negative offset, and no frame that runs from after the current row to it, or from it to before. */
function standardFrame({ unit, ...bounds }: Frame<Literal>): Frame<Literal> {
  const [start, end] = [bounds.start, bounds.end].map((bound): FrameBound<Literal> => {
    if (bound.side === "current row" || bound.offset === "unbounded") return bound;
    const value = bound.offset.value as number | bigint;
    if (value > 0) return bound;
    if (Number(value) === 0) return { side: "current row" };
    return { side: bound.side === "preceding" ? "following" : "preceding", offset: { ...bound.offset, value: -value } };
  });
  const zeroOn = (other: FrameBound<Literal> & { offset: unknown }): FrameBound<Literal> => {
    const { type, value } = other.offset as Literal;
    return { side: other.side, offset: { type, value: typeof value === "bigint" ? 0n : 0 } };
  };
  if (start.side === "following" && end.side === "current row") return { unit, start, end: zeroOn(start) };
  if (start.side === "current row" && end.side === "preceding") return { unit, start: zeroOn(end), end };
  return { unit, start, end };
}

export const DUCKDB: Dialect = {
  name: "duckdb",
  literal: duckLiteral,
  sortKey: duckSortKey,
  groupedValue: (text, type) => (isFloating(type) ? `(${text} + ${duckLiteral({ type, value: 0 })})` : text),
  frame: (frame) => frameText(standardFrame(frame), (offset) => toDuckInterval(duckLiteral(offset), offset.type)),
  semiJoinPrefix: "",
  afterGroupingSets: " HAVING count(*) > 0",

  values(rows, types, blocks) {
    return blocks.readSource(`(VALUES ${rows.map((row) => `(${row.join(", ")})`).join(", ")})`, types.length);
  },

  generate(input, generator, plan, blocks) {
    const list = plan.outer
      ? bind([generator], ([all]) => `CASE WHEN len(${all}) > 0 THEN ${all} ELSE [NULL] END`)
      : generator;
    const block = blocks.wrap({ ...input, columns: [...input.columns, `unnest(${list})`] });
    const row = block.columns[input.columns.length];
    const struct = (plan.generator.type as ArrayType).element as StructType;
    const fields = struct.fields.map((_, index) => duckField(row, struct, index));
    return { ...block, columns: [...block.columns.slice(0, -1), ...fields] };
  },

  firstOfEach(input, keys, blocks) {
    return blocks.wrap(input, { modifier: `DISTINCT ON (${keys.join(", ")})`, sorted: true });
  },

  withDraws(input, seeds, plan, blocks) {
    // Where a row's position may change between runs, the row is known by its values and its rank among its equals.
    const values = `hash(${["1", ...input.columns].join(", ")})`;
    const row = keepsOrder(plan)
      ? "hash(row_number() OVER ())"
      : `hash(xor(hash(${values}), CAST(row_number() OVER (PARTITION BY ${values}) AS UBIGINT)))`;
    const draws = seeds.map((seed) => {
      // Hashed as the rows are, a seed would cancel out the row of its own number, which would then always draw 0.
      const salt = createHash("sha256").update(String(seed)).digest().readBigUInt64LE();
      return `(CAST(hash(xor(${row}, CAST(${salt} AS UBIGINT))) >> 11 AS DOUBLE) / ${2 ** 53})`;
    });
    return blocks.wrap({ ...input, columns: [...input.columns, ...draws] });
  },
};
