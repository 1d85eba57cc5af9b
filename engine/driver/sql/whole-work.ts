// Tells when filling a DataFrame's cache would cost little more than the query that is about to compute it anyway.

import { neededExpressions, neededShares, needsOf } from "../../cache/costs/sql/needed-work.js";
import { contains, type Plan, type Typed } from "../../sql/index.js";
import { hasOrder } from "./plan-facts.js";

/** Of the source columns that a fill reads, the share that the query must read too. */
const LEAST_COLUMNS = 0.5;
/** Steps that an engine cannot turn into a reason to skip rows of their input. */
const READ_EVERY_ROW: ReadonlySet<Plan["kind"]> = new Set(["project", "aggregate", "window", "sort", "distinct"]);
const VARIABLE_SIZE: ReadonlySet<string> = new Set(["string", "binary", "array", "map", "struct"]);

/** Whether `query` computes every row of its `part`, and all that could be costly in each row. */
export function doesWholeWork(query: Plan, part: Plan): boolean {
  // A query that does not need the order leaves the sort out.
  if (hasOrder(part) || !readsEveryRow(query, part)) return false;
  if (neededShares(query, part).columns < LEAST_COLUMNS) return false;
  const ofQuery = needsOf(query);
  return [...needsOf(part)].every(([plan, columns]) => {
    const computed = new Set(neededExpressions(plan, ofQuery.get(plan) ?? new Set()));
    const isQuick = (node: Typed): boolean => plan.kind === "project" && !contains(node, mayBeCostly);
    return neededExpressions(plan, columns).every((node) => computed.has(node) || isQuick(node));
  });
}

function readsEveryRow(query: Plan, part: Plan): boolean {
  let mayStopEarly = false;
  for (let step = query; step !== part; step = step.inputs[0]) {
    if (step.kind === "limit") mayStopEarly = true;
    else if (!READ_EVERY_ROW.has(step.kind)) return false;
    else if (step.kind === "sort" || step.kind === "aggregate") mayStopEarly = false;
  }
  return !mayStopEarly;
}

function mayBeCostly(node: Typed): boolean {
  if (node.kind !== "call") return node.kind === "subquery";
  return [node, ...node.args].some(({ type }) => VARIABLE_SIZE.has(type.kind));
}
