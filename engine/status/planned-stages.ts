import { type StageNode, StagePlanner } from "../plan/stages.js";
import type { RddStatus, Status } from "./snapshot.js";

/** A stage that a job would have if it started now. */
export interface PlannedStage {
  /** Its last RDD first. It goes no further back than a whole cache or a checkpoint. */
  readonly rdds: readonly RddStatus[];
  /** The shuffle that it writes, or null for the result stage. */
  readonly shuffle: number | null;
  /** Its map output exists, so it would not run. Its ancestors are left out. */
  readonly skipped: boolean;
}

/** Whether a job can take all of an RDD from its cache or checkpoint. */
export function isMaterialized(rdd: RddStatus): boolean {
  return rdd.checkpoint?.done === true || (rdd.levelName !== null && rdd.cachedPartitions === rdd.numPartitions);
}

/** The stages that an action on `rdd` would have, parents before their children. */
export function plannedStages(status: Pick<Status, "rdds">, rdd: number): PlannedStage[] {
  const known = new Map(status.rdds.map((entry) => [entry.id, entry]));
  if (!known.has(rdd)) return [];
  const graph = new Map(status.rdds.map((entry) => [entry.id, stageNode(entry, known)]));
  const planner = new StagePlanner(graph, {
    isCached: ({ entry }) => isMaterialized(entry),
    hasMapOutput: ({ shuffle }) => shuffle.written,
  });
  return planner
    .plan(rdd)
    .filter(({ skipped }) => skipped !== "cache")
    .map(({ rdds, shuffle, skipped }) => ({
      rdds: rdds.flatMap((id) => known.get(id) ?? []),
      shuffle,
      skipped: skipped === "shuffle",
    }));
}

interface StatusNode extends StageNode {
  readonly entry: RddStatus;
  readonly dependencies: readonly { rdd: number; shuffle?: { id: number; written: boolean } }[];
}

/** Leaves out the parents that history has forgotten, and those that a checkpoint has cut off. */
function stageNode(entry: RddStatus, known: ReadonlyMap<number, RddStatus>): StatusNode {
  const parents = entry.checkpoint?.done ? [] : entry.parents.filter(({ rdd }) => known.has(rdd));
  const dependencies = parents.map(({ rdd, shuffle, written }) =>
    shuffle === null ? { rdd } : { rdd, shuffle: { id: shuffle, written } },
  );
  return { id: entry.id, entry, dependencies };
}
