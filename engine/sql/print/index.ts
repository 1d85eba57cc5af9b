/** Prints an analyzed plan as one query, whose columns are named c0, c1... */
import { type Plan, withinStack } from "../tree/index.js";
import { DUCKDB } from "./duckdb.js";
import { Printer } from "./printer.js";
import { SPARK } from "./spark.js";
import { survey } from "./survey.js";

export interface PrintOptions {
  readonly dialect: "duckdb" | "spark";
  /**
   * Is asked once about each plan, from the top down. It gives text that may follow FROM, with the plan's columns in
   * their order, or undefined to have the plan printed. It must answer for relations and UDFs, and may answer for any
   * other plan, such as one that is cached.
   */
  source(plan: Plan): string | undefined;
  /** The plans whose source has one more column after their own, which gives the order of their rows. */
  readonly numbered?: ReadonlySet<Plan>;
}

export function printPlan(plan: Plan, { dialect, source, numbered }: PrintOptions): string {
  return withinStack(() =>
    new Printer(dialect === "spark" ? SPARK : DUCKDB, survey(plan, source), numbered).print(plan),
  );
}
