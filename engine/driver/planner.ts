// Turns lineage into the plain data that a backend runs.

import type { Job } from "../backends/backend.js";
import type { Closure } from "../closure/closure.js";
import { worldClosures } from "../closure/world/world.js";
import type { RunJob } from "../lineage/context.js";
import { ancestry, type Lineage, type Shipped } from "../lineage/lineage.js";
import type { WatchedFiles } from "../lineage/versions.js";
import type { NodeBody, PlanNode } from "../plan/plan.js";
import { StorageLevel } from "../plan/storage-level.js";
import type { Driver } from "./driver.js";
import { BEYOND_HORIZON, findHorizon } from "./horizon.js";
import { reviewVersions, type StaleCaches } from "./versions.js";

export type PlannedJob = Omit<Job, "id" | "rdd" | "partitions" | "action" | "signal"> & {
  /** Held while the job runs, so that nothing it needs is taken for unreachable. */
  readonly retained: readonly unknown[];
};

/** Where the plan of one job ends. */
export interface PlanScope {
  readonly stale: StaleCaches;
  readonly horizon: ReadonlySet<Lineage>;
  /** Whether the plan leaves out a node's parents: it is a stale cache, has a durable copy, or is on the horizon. */
  isCut(node: Lineage): boolean;
}

/** Looks at the source files, and runs the jobs that must come first. */
export async function prepareLineage(driver: Driver, root: Lineage, { whole = true } = {}): Promise<PlanScope> {
  const stale = reviewVersions(driver, root);
  const isStored = (node: Lineage): boolean => stale.has(node) || driver.durable.rdds.bodyOf(node) !== undefined;
  // A stale cache is reported by the plan that holds it.
  const horizon = whole || stale.size > 0 ? new Set<Lineage>() : findHorizon(driver, root, isStored);
  const isCut = (node: Lineage): boolean => isStored(node) || horizon.has(node);
  const runJob: RunJob = (lineage, call, request) =>
    driver.jobs.run(lineage, call, { ...request, isPreparation: true });
  for (const node of ancestry([root], isCut)) {
    if (node.recipe.prepare && !isCut(node)) await node.recipe.prepare(node, runJob);
  }
  return { stale, horizon, isCut };
}

/** The plan must reach the backend in this same turn, or an `unpersist` could overtake it. */
export function planJob(driver: Driver, root: Lineage, scope: PlanScope, forAction: readonly Shipped[]): PlannedJob {
  const closures = new Map<number, Closure>();
  const broadcasts = new Set<number>();
  const classes = new Set<number>();
  const add = (closure: Closure): number => {
    closures.set(closure.id, closure);
    return closure.id;
  };
  const idsOf = (list: readonly Shipped[] = []): number[] => {
    const ids: number[] = [];
    for (const shipped of list) {
      if (shipped.closure) ids.push(add(shipped.closure));
      for (const broadcast of shipped.broadcasts()) {
        broadcasts.add(broadcast.id);
        ids.push(add(broadcast));
      }
    }
    return ids;
  };

  const nodes = ancestry([root], scope.isCut);
  const plan = new Map<number, PlanNode>();
  for (const node of nodes) {
    const { edges, shipped } = scope.isCut(node) ? { edges: [], shipped: [] } : node.recipe;
    const body = bodyOf(driver, node, scope);
    // A task reports a held node as lost when it finds no block of it.
    const fallback = body === BEYOND_HORIZON ? { ...StorageLevel.MEMORY_ONLY } : null;
    const level = driver.catalog.get(node.id)?.plannedLevel ?? fallback;
    if (body.kind === "held" && !level) throw new Error(body.whenLost);
    const common = {
      id: node.id,
      seed: node.seed,
      numPartitions: node.numPartitions,
      level,
      closures: idsOf(shipped),
      dependencies: edges.map(({ parent, shuffle }) => {
        if (!shuffle) return { rdd: parent.id };
        const { id, numPartitions, mapSide } = shuffle;
        const placement = shuffle.placement();
        return {
          rdd: parent.id,
          shuffle: { id, numPartitions, placement, mapSide, owner: node.id, closures: idsOf(shuffle.shipped) },
        };
      }),
    };
    // Adding fields after a spread is many times slower, which a long lineage pays in every job.
    plan.set(node.id, Object.assign(common, body));
  }

  const actionClosures = idsOf(forAction);
  for (const closure of root.classes) classes.add(add(closure));
  for (const shipped of forAction) for (const closure of shipped.classes) classes.add(add(closure));
  for (const closure of worldClosures(driver.conf.isEmbedded, closures.values())) classes.add(add(closure));
  return {
    plan,
    closures,
    broadcasts,
    classes: [...classes],
    actionClosures,
    evictsByCost: driver.conf.reusesWork,
    retained: [forAction, nodes, nodes.map(({ recipe }) => recipe)],
  };
}

function bodyOf(driver: Driver, node: Lineage, { stale, horizon }: PlanScope): NodeBody {
  const changed = stale.get(node);
  if (changed) return snapshotBody(driver, node, changed);
  return horizon.has(node) ? BEYOND_HORIZON : (driver.durable.rdds.bodyOf(node) ?? node.recipe.body());
}

function snapshotBody(driver: Driver, cache: Lineage, changed: WatchedFiles): NodeBody {
  const name = driver.store.label(cache.id);
  const cause = `${changed.description} has changed since ${name} was cached`;
  const remedy = `Unpersist ${name} to read the new version.`;
  if (driver.catalog.heldPartitions(cache.id) === cache.numPartitions)
    driver.notice(`${cause}, so the cache is stale. ${remedy}`);
  return {
    kind: "held",
    whenLost: `${cause}, and computing its missing partitions would mix the two versions. ${remedy}`,
  };
}
