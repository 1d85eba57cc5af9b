// Jobs with their loops folded: what one call in the code did, however often it ran.

import {
  formatCount,
  formatDuration,
  formatSite,
  type JobStatus,
  plannedStages,
  type RddStatus,
  type StageStatus,
  type Status,
} from "../../../engine/host.js";
import { groupBy, sum } from "../collections.js";
import { type Color, seriesColor } from "../figure.js";

/** A stage, with its repeats in a loop. */
export interface FoldedStage {
  readonly name: string;
  readonly label: string;
  readonly color: Color;
  readonly instances: readonly StageStatus[];
  /** The instances that were not skipped. */
  readonly runs: readonly StageStatus[];
}

/** The jobs of one call in the code or, with no jobs, the lineage of an RDD. */
export interface Flow {
  readonly title: string;
  readonly note: string;
  readonly jobs: readonly JobStatus[];
  /** Parents come before their children, but for the way back in a loop. */
  readonly stages: readonly FoldedStage[];
}

/** What `%dag` is about. */
export interface DagView {
  readonly title: string;
  readonly notes: readonly string[];
  readonly time: number;
  readonly rdds: ReadonlyMap<number, RddStatus>;
  /** Equal for the RDDs that are one node of a graph. */
  readonly foldKey: (rdd: number) => string;
  readonly flows: readonly Flow[];
}

const MAX_FLOWS = 12;

export function durationOf({ start, end }: { start: number | null; end: number | null }, now: number): number {
  return start === null ? 0 : (end ?? now) - start;
}

/** `scope` names the jobs, as "Cell 3" does, and `unlisted` is how many more it had than the status still lists. */
export function jobsView(status: Status, scope: string, jobs: readonly JobStatus[], unlisted = 0): DagView {
  const view = emptyView(status);
  const loops = [...groupBy(jobs, (job) => `${job.cell} ${job.origin}`).values()];
  const stages = jobs.flatMap((job) => job.stages);
  const skipped = stages.filter((stage) => stage.state === "skipped").length;
  const facts = [
    `${formatCount(stages.length - skipped, "stage")}${skipped > 0 ? ` and ${formatCount(skipped)} skipped` : ""}`,
    formatCount(
      sum(stages, (stage) => stage.succeededTasks),
      "task",
    ),
    `${formatCount(
      sum(stages, (stage) => sum(stage.rdds, (rdd) => rdd.hits)),
      "partition",
    )} read from the cache`,
  ];
  const again = sum(stages, (stage) =>
    Math.min(
      stage.succeededTasks,
      stage.rdds.reduce((most, rdd) => Math.max(most, rdd.recomputed), 0),
    ),
  );
  if (again > 0) facts.push(`${formatCount(again, "task")} repeated earlier work`);
  const notes = [facts.join(" · ")];
  if (unlisted > 0) notes.push(`${formatCount(unlisted, "earlier job")} left the history.`);
  if (loops.length > MAX_FLOWS) {
    notes.push(
      `The last ${MAX_FLOWS} of ${formatCount(loops.length)} actions are drawn. %dag --job N draws any other.`,
    );
  }
  let colors = 0;
  const flows = loops.slice(-MAX_FLOWS).map((loop) => {
    const flow = jobFlow(view, loop, colors);
    colors += flow.stages.length;
    return flow;
  });
  const time = formatDuration(sum(jobs, (job) => durationOf(job, status.time)));
  return {
    ...view,
    title: `${scope}: ${jobs.length > 1 ? `${formatCount(jobs.length, "job")} in ` : ""}${time}`,
    notes,
    flows,
  };
}

/** All of an RDD's lineage, with what an action would now skip, and then the last jobs that used the RDD. */
export function lineageView(status: Status, rdd: RddStatus): DagView {
  const view = emptyView(status);
  const stages = lineageStages(status, rdd.id);
  const toRun = stages.filter((stage) => stage.state !== "skipped").length;
  const flows: Flow[] = [{ title: "Lineage", note: "", jobs: [], stages: foldStages(view, stages, 0, false) }];
  const users = status.jobs.filter((job) => job.stages.some((stage) => stage.rdds.some((used) => used.rdd === rdd.id)));
  const last = users.at(-1);
  if (last)
    flows.push(
      jobFlow(
        view,
        users.filter((job) => job.cell === last.cell && job.origin === last.origin),
        0,
      ),
    );
  const skipped = toRun < stages.length ? ` and skip ${formatCount(stages.length - toRun)}` : "";
  const note = `An action would now run ${formatCount(toRun, "stage")}${skipped}.${last ? "" : " No recent job has used it."}`;
  return { ...view, title: `${rdd.label}: defined in ${formatSite(rdd.site)}`, notes: [note], flows };
}

function emptyView(status: Status): DagView {
  const keys = new Map<number, string>();
  for (const [origin, made] of groupBy(status.rdds, (rdd) => rdd.origin)) {
    // What a helper function made for two variables is not a loop.
    const apart = new Set(made.flatMap((rdd) => rdd.variable ?? [])).size > 1;
    for (const rdd of made) keys.set(rdd.id, `${origin} ${rdd.operator} ${apart ? rdd.variable : ""}`);
  }
  const rdds = new Map(status.rdds.map((rdd) => [rdd.id, rdd]));
  return { title: "", notes: [], time: status.time, rdds, foldKey: (rdd) => keys.get(rdd) ?? `${rdd}`, flows: [] };
}

function jobFlow(view: DagView, jobs: readonly JobStatus[], firstColor: number): Flow {
  const [first, last] = [jobs[0], jobs[jobs.length - 1]];
  const troubled = groupBy(
    jobs.filter((job) => job.state !== "succeeded"),
    (job) => job.state,
  );
  const facts = [
    jobs.length > 1 ? `${formatCount(jobs.length)} jobs, ${first.id} to ${last.id}` : `job ${first.id}`,
    formatSite(first.site),
    formatDuration(sum(jobs, (job) => durationOf(job, view.time))),
    ...[...troubled].map(([state, some]) => (jobs.length > 1 ? `${some.length} ${state}` : state)),
  ];
  return {
    title: `${last.label} → ${last.action}${jobs.length > 1 ? ` ×${formatCount(jobs.length)}` : ""}`,
    note: facts.join(" · "),
    jobs,
    stages: foldStages(
      view,
      jobs.flatMap((job) => job.stages),
      firstColor,
      true,
    ),
  };
}

function foldStages(view: DagView, stages: readonly StageStatus[], firstColor: number, real: boolean): FoldedStage[] {
  const readers = new Map<number | null, string>();
  for (const rdd of view.rdds.values()) {
    for (const { shuffle } of rdd.parents) if (shuffle !== null) readers.set(shuffle, view.foldKey(rdd.id));
  }
  const keyOf = ({ rdds, shuffle }: StageStatus): string =>
    `${view.foldKey(rdds[0]?.rdd)}>${shuffle === null ? "" : (readers.get(shuffle) ?? "?")}`;
  const groups = [...groupBy(stages, keyOf).values()];
  return groups.map((instances, index) => ({
    name: `${real ? `Stage ${instances[0].id}` : `Step ${index + 1}`}${instances.length > 1 ? ` ×${formatCount(instances.length)}` : ""}`,
    label: instances[instances.length - 1].label,
    color: real ? seriesColor(firstColor + index) : "line",
    instances,
    runs: instances.filter((stage) => stage.state !== "skipped"),
  }));
}

/** The stages that computing the RDD from its sources takes, as those of a job that has not started. */
function lineageStages(status: Status, rdd: number): StageStatus[] {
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

const NOT_STARTED = {
  succeededTasks: 0,
  runningTasks: 0,
  failedTasks: 0,
  start: null,
  end: null,
  retries: 0,
  taskMs: 0,
  metrics: null,
  durations: null,
  timeline: [],
};
