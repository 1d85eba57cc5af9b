/** Where DuckDB's SQL and Spark's differ. */
import type { Frame, Plan, PlanOf, SortKey } from "../tree/index.js";
import type { DataType, Literal } from "../types/index.js";
import type { Block, Blocks } from "./block.js";

export interface Dialect {
  readonly name: "duckdb" | "spark";
  literal(literal: Literal): string;
  /** What to sort by, so that values come in Spark's order. */
  sortKey(text: string, type: DataType): string;
  /** A value that rows were grouped by, as Spark gives it: -0.0 becomes 0.0. */
  groupedValue(text: string, type: DataType): string;
  frame(frame: Frame<Literal>): string;
  /** What stands before `SEMI JOIN` and `ANTI JOIN`. */
  readonly semiJoinPrefix: string;
  /** What follows GROUPING SETS, so that no rows give no groups. */
  readonly afterGroupingSets: string;
  values(rows: readonly (readonly string[])[], types: readonly DataType[], blocks: Blocks): Block;
  /** Adds the columns of a generator, whose text is given. */
  generate(input: Block, generator: string, plan: PlanOf<"generate">, blocks: Blocks): Block;
  /** Keeps one row for each value of the keys, which are plain columns: the first, if the block has an order. */
  firstOfEach(input: Block, keys: readonly string[], blocks: Blocks): Block;
  /** Adds a column for each seed, with a number from [0, 1) that is the same for a row each time that the seed is. */
  withDraws(input: Block, seeds: readonly number[], plan: Plan, blocks: Blocks): Block;
}

export type Order = readonly SortKey<string>[];
