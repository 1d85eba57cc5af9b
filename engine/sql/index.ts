/** Spark SQL without an engine: text to tree, tree to typed plan, and plan to the text of a dialect. */
import type { Expression, Plan, Query, Statement, Udf } from "./tree/index.js";
import { type SqlSettings, unsupported } from "./types/index.js";

export * from "./tree/index.js";

export type Parameters = readonly Expression[] | Readonly<Record<string, Expression>>;

export interface Catalog extends SqlSettings {
  table(name: readonly string[]): Plan | undefined;
  tableNames(): readonly string[];
  udf?(name: string): Udf | undefined;
}

export interface PrintOptions {
  readonly dialect: "duckdb" | "spark";
  source(plan: Plan): string | undefined;
}

const pending = (): never => {
  throw unsupported("SQL");
};

export const parseStatement: (text: string, settings: SqlSettings, parameters?: Parameters) => Statement = pending;
export const parseExpression: (text: string, settings: SqlSettings) => Expression = pending;
export const parseColumnName: (text: string) => Expression = pending;
export const parseTableName: (text: string) => string[] = pending;
export const analyze: (query: Query, catalog: Catalog) => Plan = pending;
export const bindColumn: (plan: Plan, name: string, catalog: Catalog) => Expression = pending;
export const planKey: (plan: Plan) => string = pending;
export const printPlan: (plan: Plan, options: PrintOptions) => string = pending;
