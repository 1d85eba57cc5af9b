// Estimates what reading a cached DataFrame saved a query, from the profile of the query that filled the cache.

import type { QueryOperator } from "../../../plan/events.js";
import { childrenOf, type Plan, planKey } from "../../../sql/index.js";
import { sum } from "../../../util/collections.js";
import { TOLERANCE } from "../block-cost.js";
import type { FillTime, Saving } from "../savings.js";
import { neededShares } from "./needed-work.js";

/** `ms` is the wall time of the statement that these operators are of. Their own times add up over threads. */
export function fillTimeOf(operators: readonly QueryOperator[], ms: number): FillTime {
  const timeOf = (pattern: RegExp): number => sum(operators, ({ name, ms }) => (pattern.test(name) ? (ms ?? 0) : 0));
  const [all, scan, project, store] = [/./, /^Scan/, /^Project/, /^(Store|Write)/].map(timeOf);
  if (store === 0) return { scanMs: 0, projectMs: 0, otherMs: ms, isRough: true };
  const wall = (part: number): number => (ms * part) / all;
  return { scanMs: wall(scan), projectMs: wall(project), otherMs: wall(all - scan - project - store), isRough: false };
}

/** `query` took `ms`, and read the cache of `cached`, or of an equal plan, in place of computing that. */
export function estimateSaving(query: Plan, ms: number, cached: Plan, fill: FillTime): Saving {
  const part = partLike(cached, query);
  const { columns, calls } = part ? neededShares(query, part) : { columns: 1, calls: 1 };
  const scanMs = columns * fill.scanMs;
  const avoidedMs = scanMs + calls * fill.projectMs + fill.otherMs;
  // The query was not profiled, so reading the cache took somewhere between no time and all of this.
  const mostReadMs = Math.min(ms, scanMs);
  // Columns and calls differ in cost, so a share of them is surest when it is none or all.
  const doubtMs = Math.min(columns, 1 - columns) * fill.scanMs + Math.min(calls, 1 - calls) * fill.projectMs;
  const savedMs = avoidedMs - mostReadMs / 2;
  return {
    ms: savedMs,
    isRough: fill.isRough || hasLimit(query, part) || doubtMs + mostReadMs / 2 > TOLERANCE * savedMs,
  };
}

function partLike(cached: Plan, query: Plan): Plan | undefined {
  const plans = new Set([query]);
  for (const plan of plans) {
    if (planKey(plan) === planKey(cached)) return plan;
    for (const child of childrenOf(plan)) plans.add(child);
  }
  return undefined;
}

/** Whether the query might have stopped before it had computed all of `part`. */
function hasLimit(query: Plan, part: Plan | undefined): boolean {
  let step = query;
  while (step !== part && (step.kind === "project" || step.kind === "filter")) step = step.inputs[0];
  return step !== part && step.kind === "limit";
}
