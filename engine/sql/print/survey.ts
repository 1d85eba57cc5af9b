/** What is found out about a whole plan before any of it is printed. */
import { childrenOf, expressionsOf, outerAttributes, type Plan, variesByRow } from "../tree/index.js";

export interface Survey {
  /** The text that the backend gave in the place of a plan. */
  readonly sources: ReadonlyMap<Plan, string>;
  /** The plans that are read several times and are better computed once. */
  readonly shared: ReadonlySet<Plan>;
}

export function survey(root: Plan, source: (plan: Plan) => string | undefined): Survey {
  const sources = new Map<Plan, string>();
  const reads = new Map<Plan, number>();

  /** A filtered scan is better repeated: each use then reads only the rows and columns that it needs. */
  const isScan = (plan: Plan): boolean => {
    if (sources.has(plan) || plan.kind === "range") return true;
    const isSimple = (plan.kind === "project" || plan.kind === "filter") && childrenOf(plan).length === 1;
    return isSimple && !expressionsOf(plan).some(variesByRow) && isScan(plan.inputs[0]);
  };

  const waiting = [root];
  for (let plan = waiting.pop(); plan !== undefined; plan = waiting.pop()) {
    reads.set(plan, (reads.get(plan) ?? 0) + 1);
    if (reads.get(plan) !== 1) continue;
    const text = source(plan);
    if (text !== undefined) sources.set(plan, text);
    else for (const child of childrenOf(plan)) waiting.push(child);
  }
  const isWorthSharing = (plan: Plan): boolean =>
    plan.output.length > 0 && !isScan(plan) && outerAttributes(plan).length === 0;
  const shared = [...reads].filter(([plan, count]) => count > 1 && isWorthSharing(plan)).map(([plan]) => plan);
  return { sources, shared: new Set(shared) };
}
