/** Text that Spark 3.5 and Spark 4 both read. */
import { sparkLiteral } from "../types/index.js";
import { columnNames } from "./block.js";
import { frameText, windowText } from "./clauses.js";
import type { Dialect } from "./dialect.js";

export const SPARK: Dialect = {
  name: "spark",
  literal: sparkLiteral,
  sortKey: (text) => text,
  groupedValue: (text) => text,
  frame: (frame) => frameText(frame, sparkLiteral),
  semiJoinPrefix: "LEFT ",
  afterGroupingSets: "",

  values(rows, types, blocks) {
    // Spark would take a lone struct as a whole row, so each row gets one more value.
    const text = rows.map((row) => `(${[...row, "0"].join(", ")})`).join(", ");
    const block = blocks.readSource(`VALUES ${text}`, types.length + 1);
    return { ...block, columns: block.columns.slice(0, -1) };
  },

  generate(input, generator, plan, blocks) {
    // Only in this form may a generator use the columns of an enclosing query.
    const [below] = plan.inputs;
    const isAlone =
      below.kind === "values" &&
      below.output.length === 0 &&
      plan.outer === Boolean(plan.generator.resolved.definition.outer);
    if (isAlone) return blocks.readSource(generator, plan.output.length);
    const view = blocks.newName();
    const names = columnNames(plan.output.length - input.columns.length);
    const from = `${input.from} LATERAL VIEW ${plan.outer ? "OUTER " : ""}${generator} ${view} AS ${names.join(", ")}`;
    return blocks.wrap({ ...input, from, columns: [...input.columns, ...names.map((name) => `${view}.${name}`)] });
  },

  firstOfEach(input, keys, blocks) {
    const order = input.order.length > 0 ? input.order : [{ expression: keys[0], descending: false, nullsFirst: true }];
    const rank = `row_number() OVER ${windowText(keys, order)}`;
    const block = blocks.wrap({ ...input, columns: [...input.columns, rank], order: [] });
    return { ...block, columns: block.columns.slice(0, -1), where: [`(${block.columns.at(-1)} = 1)`] };
  },

  withDraws(input, seeds, _plan, blocks) {
    return blocks.wrap({ ...input, columns: [...input.columns, ...seeds.map((seed) => `rand(${seed}L)`)] });
  },
};
