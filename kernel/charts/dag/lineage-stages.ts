import { plannedStages, type StageStatus, type Status } from "../../../engine/host.js";

const NOT_STARTED = {
  succeededTasks: 0,
  runningTasks: 0,
  failedTasks: 0,
  fraction: null,
  start: null,
  end: null,
  retries: 0,
  taskMs: 0,
  metrics: null,
  durations: null,
  timeline: [],
  operators: null,
};

/** The stages that computing the RDD from its sources takes, as those of a job that has not started. */
export function lineageStages(status: Status, rdd: number): StageStatus[] {
  const now = new Map(plannedStages(status, rdd).map((stage) => [stage.shuffle, stage]));
  const uncached = status.rdds.map((entry) => ({
    ...entry,
    cachedPartitions: -1,
    checkpoint: null,
    parents: entry.parents.map((parent) => ({ ...parent, written: false })),
  }));
  const planned = plannedStages({ rdds: uncached }, rdd);
  const writers = new Map(planned.map((stage, id) => [stage.shuffle, id]));
  const written = new Set(
    status.rdds.flatMap(({ parents }) => parents.filter((one) => one.written).map((one) => one.shuffle)),
  );
  return planned.map(({ rdds, shuffle }, id) => {
    const skipped = now.get(shuffle)?.skipped === false ? null : written.has(shuffle) ? "shuffle" : "cache";
    const read = rdds.flatMap(({ parents }) => parents.filter((parent) => parent.shuffle !== null));
    return {
      ...NOT_STARTED,
      id,
      label: rdds[0].label,
      state: skipped ? "skipped" : "pending",
      skipped,
      numTasks: rdds[0].numPartitions ?? 0,
      rdds: rdds.map((one) => ({
        rdd: one.id,
        levelName: one.levelName,
        computed: 0,
        recomputed: 0,
        hits: 0,
        ms: 0,
        records: 0,
      })),
      shuffle,
      parents: read.flatMap((parent) => writers.get(parent.shuffle) ?? []),
    };
  });
}
