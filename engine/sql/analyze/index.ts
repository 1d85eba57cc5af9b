/** Resolves names and types by Spark's rules. A plan that was analyzed before is taken as it is, at no cost. */
import { parseColumnName } from "../parse/index.js";
import { call, type Expression, literal, type Plan, type Query, withinStack } from "../tree/index.js";
import { STRING } from "../types/index.js";
import { matchName } from "./columns.js";
import { analyzeQuery } from "./queries.js";
import { hiddenColumns } from "./reach.js";
import { type Catalog, unresolvedColumn } from "./scope.js";

export type { Catalog } from "./scope.js";

export function analyze(query: Query, catalog: Catalog): Plan {
  return withinStack(() => analyzeQuery(query, { catalog, tables: new Map(), work: { count: 0, depth: 0 } }));
}

/** `df.col(name)`: the column of this plan, wherever it is used later. */
export function bindColumn(plan: Plan, name: string): Expression {
  const written = parseColumnName(name);
  if (written.kind !== "column") return name === "*" ? { kind: "star", plan } : written;
  const match =
    matchName(written.parts, { attributes: plan.output }) ??
    matchName(written.parts, { attributes: hiddenColumns(plan), role: "hidden" });
  if (match === undefined) throw unresolvedColumn(written.parts, plan.output);
  const column: Expression = { kind: "bound", plan, attribute: match.attribute };
  if (match.fields.length === 0) return column;
  const field = (value: Expression, part: string): Expression =>
    call(".", value, literal({ type: STRING, value: part }));
  return { kind: "alias", child: match.fields.reduce(field, column), names: match.fields.slice(-1) };
}
