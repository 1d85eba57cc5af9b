// What the driver needs to know of a plan's shape.

import { childrenOf, contains, expressionsOf, memoize, type Plan, planKey, type Typed } from "../../sql/index.js";
import { plansIn, sourceOf } from "./source.js";

const KEEP_ORDER: ReadonlySet<Plan["kind"]> = new Set([
  "project",
  "filter",
  "limit",
  "window",
  "generate",
  "sample",
  "distinct",
]);

/** Steps that an engine runs about as fast as it would read their rows from a cache. */
const QUICK_STEPS: ReadonlySet<Plan["kind"]> = new Set(["relation", "range", "values", "project", "filter", "limit"]);

/** The plan without the steps on top that only rename its columns. */
export function coreOf(plan: Plan): Plan {
  let core = plan;
  while (core.kind === "project" && planKey(core) === planKey(core.inputs[0])) core = core.inputs[0];
  return core;
}

/** Whether a sort decides the order of its rows. */
export function hasOrder(plan: Plan): boolean {
  let step = plan;
  while (KEEP_ORDER.has(step.kind)) step = step.inputs[0];
  return step.kind === "sort";
}

/** Whether the rows of `inner` reach the result only through steps that any engine runs in the order of arrival. */
export function onlyPassesOn(root: Plan, inner: Plan): boolean {
  let step = root;
  const passesOn = (): boolean => ["project", "filter", "limit"].includes(step.kind) && childrenOf(step).length === 1;
  while (step !== inner && passesOn()) step = step.inputs[0];
  return step === inner;
}

/** Whether it does more than scan and pick columns, apart from the plans below it that `isCached` accepts. */
export function isWorthCaching(root: Plan, isCached: (plan: Plan) => boolean): boolean {
  const worksOnText = (node: Typed): boolean =>
    node.kind === "call" && node.args.some((arg) => arg.type.kind === "string") && node.type.kind !== "boolean";
  const isCostly = (plan: Plan): boolean =>
    !QUICK_STEPS.has(plan.kind) ||
    sourceOf(plan)?.isStaged === true ||
    expressionsOf(plan).some((node) => contains(node, worksOnText));
  return plansIn(root, isCached).some((plan) => !isCached(plan) && isCostly(plan));
}

/** Whether its rows depend on when it is run. */
export const readsClock: (plan: Plan) => boolean = memoize((plan) => {
  const isClock = (node: Typed): boolean => node.kind === "call" && node.resolved.definition.varies === "by query";
  return expressionsOf(plan).some((node) => contains(node, isClock)) || childrenOf(plan).some(readsClock);
});

/** The plan of which a query needs only the first rows, so that `show` calls a function on a few rows and not all. */
export function limitedPlan(root: Plan): { plan: Plan; rows: number } | undefined {
  let rows = Infinity;
  let plan = root;
  while (plan.kind === "limit" || (plan.kind === "project" && childrenOf(plan).length === 1)) {
    if (plan.kind === "limit") rows = Math.min(rows, plan.count ?? Infinity) + plan.offset;
    plan = plan.inputs[0];
  }
  return rows < Infinity ? { plan, rows } : undefined;
}
