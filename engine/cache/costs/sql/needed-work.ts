// How much of a cached DataFrame's work a query would have had done without the cache. A SQL engine reads only the
// columns that a query needs, and computes only the expressions that lead to those.

import { attributesOf, childrenOf, expressionsOf, operandsOf, type Plan, type Typed } from "../../../sql/index.js";
import { sum } from "../../../util/collections.js";

/** From 0 to 1. */
export interface Shares {
  /** Of the columns that a fill reads from its sources. */
  readonly columns: number;
  /** Of the calls in its projections. */
  readonly calls: number;
}

/** For each plan, the ids of the columns that are needed of it. */
type Needs = ReadonlyMap<Plan, ReadonlySet<number>>;

/** `cached` is a part of `query`. */
export function neededShares(query: Plan, cached: Plan): Shares {
  const [ofQuery, ofFill] = [needsOf(query), needsOf(cached)];
  const share = (weigh: (plan: Plan, needed: ReadonlySet<number>) => number): number => {
    const total = (needs: Needs): number =>
      sum([...ofFill.keys()], (plan) => weigh(plan, needs.get(plan) ?? new Set()));
    return total(ofFill) === 0 ? 1 : Math.min(1, total(ofQuery) / total(ofFill));
  };
  return {
    columns: share(({ inputs, output }, needed) =>
      inputs.length > 0 ? 0 : output.filter(({ id }) => needed.has(id)).length,
    ),
    calls: share((plan, needed) => (plan.kind === "project" ? sum(neededExpressions(plan, needed), callsIn) : 0)),
  };
}

function callsIn(node: Typed): number {
  return Number(node.kind === "call") + sum(operandsOf(node), callsIn);
}

export function needsOf(root: Plan): Needs {
  const needs = new Map<Plan, Set<number>>([[root, new Set(root.output.map(({ id }) => id))]]);
  for (const plan of needs.keys()) for (const child of childrenOf(plan)) needs.set(child, new Set());
  // A plan is deeper than all that it reads, so each has heard from all its readers when its turn comes.
  for (const [plan, needed] of [...needs].sort(([a], [b]) => b.depth - a.depth)) {
    const used = new Set(attributesOf(neededExpressions(plan, needed)).map(({ id }) => id));
    for (const child of childrenOf(plan)) {
      const isWhole = !plan.inputs.includes(child) || needsWholeRows(plan);
      for (const [position, { id }] of child.output.entries()) {
        const passedOnAs = plan.kind === "setOperation" ? plan.output[position].id : id;
        if (isWhole || used.has(id) || needed.has(passedOnAs)) needs.get(child)?.add(id);
      }
    }
  }
  return needs;
}

export function neededExpressions(plan: Plan, needed: ReadonlySet<number>): readonly Typed[] {
  const expressions = expressionsOf(plan);
  if (plan.kind === "window") {
    return expressions.filter((_, position) => needed.has(plan.output[plan.inputs[0].output.length + position].id));
  }
  if (plan.kind !== "project" && plan.kind !== "aggregate") return expressions;
  const keys = plan.kind === "aggregate" ? plan.keys.length : 0;
  return expressions.filter((_, position) => position < keys || needed.has(plan.output[position]?.id));
}

function needsWholeRows(plan: Plan): boolean {
  if (plan.kind === "setOperation") return plan.operator !== "union" || !plan.all;
  return plan.kind === "udf" || (plan.kind === "distinct" && plan.keys === undefined);
}
