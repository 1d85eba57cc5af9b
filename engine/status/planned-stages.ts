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
  const outputs = new Map<number | null, { rdd: number; written: boolean }>([[null, { rdd, written: false }]]);
  const stages: PlannedStage[] = [];
  for (const [shuffle, output] of outputs) {
    const ids = new Set([output.rdd]);
    const rdds: RddStatus[] = [];
    for (const id of ids) {
      const entry = known.get(id);
      if (!entry) continue;
      rdds.push(entry);
      if (isMaterialized(entry)) continue;
      for (const parent of entry.parents) {
        if (parent.shuffle === null) ids.add(parent.rdd);
        else if (!output.written) outputs.set(parent.shuffle, parent);
      }
    }
    if (rdds.length > 0) stages.push({ rdds, shuffle, skipped: output.written });
  }
  // An RDD is always younger than its parents.
  return stages.sort((a, b) => a.rdds[0].id - b.rdds[0].id);
}
