// A loop's lineage grows with each job, and so would the time to plan one. So a plan leaves out what lies far behind the
// stored data that its job starts from. If losses take a task that far back, the job runs again with its whole lineage.

import type { Lineage } from "../lineage/lineage.js";
import type { NodeBody } from "../plan/plan.js";
import type { Driver } from "./driver.js";

/** How many RDDs a plan keeps behind those that its job needs. */
const MARGIN = 128;

export const BEYOND_HORIZON = {
  kind: "held",
  whenLost: "This partition's lineage was left out of the plan, and the job starts again with all of it",
} as const satisfies NodeBody;

export function passedHorizon(error: unknown): boolean {
  return error instanceof Error && error.message === BEYOND_HORIZON.whenLost;
}

/** The RDDs at which the plan of a job on `root` ends. */
export function findHorizon(driver: Driver, root: Lineage, isCut: (node: Lineage) => boolean): Set<Lineage> {
  const horizon = new Set<Lineage>();
  if (root.depth <= MARGIN || !driver.backend.takesPartialPlans) return horizon;
  const planned = new Set(reachedBy(driver, root, isCut));
  const most = planned.size + MARGIN;
  for (const node of planned) {
    for (const { parent } of isCut(node) ? [] : node.recipe.edges) {
      if (!planned.has(parent)) (planned.size < most ? planned : horizon).add(parent);
    }
  }
  return horizon;
}

/** What a job on `root` would compute, and the whole caches that it would read. `visit` may fill a node's cache. */
export function reachedBy(
  driver: Driver,
  root: Lineage,
  isCut: (node: Lineage) => boolean,
  visit?: (node: Lineage) => void,
): Lineage[] {
  const reached = new Set([root]);
  for (const node of reached) {
    visit?.(node);
    if (isWhole(driver, node) || isCut(node)) continue;
    for (const { parent, shuffle } of node.recipe.edges) {
      if (!shuffle || !driver.reuse.mapOutputs.of(shuffle.id).isWritten) reached.add(parent);
    }
  }
  return [...reached];
}

/** Those of the `reached` nodes that the job must compute, parents first. */
export function computedAmong(driver: Driver, reached: readonly Lineage[]): Lineage[] {
  return reached.filter((node) => !isWhole(driver, node)).sort((a, b) => a.id - b.id);
}

export function isWhole({ catalog }: Driver, node: Lineage): boolean {
  return catalog.get(node.id)?.blocks.heldPartitions === node.numPartitions;
}
