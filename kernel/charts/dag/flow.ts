// Jobs with their loops folded: what one call in the code did, however often it ran.

import {
  formatCount,
  formatDuration,
  formatSite,
  groupBy,
  groups,
  type JobStatus,
  type RddStatus,
  type StageStatus,
  type Status,
  sum,
} from "../../../engine/host.js";
import { type Color, seriesColor } from "../figure.js";
import { busyClock } from "../time-axis.js";
import { lineageStages } from "./lineage-stages.js";
import { UserSteps } from "./user-steps.js";

/** A stage, with its repeats in a loop. */
export interface FoldedStage {
  readonly name: string;
  /** A SQL engine ran it, and so it has no figures of tasks. */
  readonly isQuery: boolean;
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
  /** The RDD that reads each shuffle. */
  readonly readers: ReadonlyMap<number | null, RddStatus>;
  /** Equal for the RDDs that are one node of a graph. */
  readonly foldKey: (rdd: number) => string;
  readonly flows: readonly Flow[];
}

const MAX_FLOWS = 8;

/** How long any of these stages or jobs ran. Time in which several ran side by side counts once. */
export function timeOf(runs: readonly { start: number | null; end: number | null }[], now: number): number {
  const started = runs.flatMap(({ start, end }) => (start === null ? [] : { start, end: end ?? now }));
  return busyClock(started)(Number.POSITIVE_INFINITY);
}

/** `scope` names the jobs, as "Cell 3" does, and `unlisted` is how many more it had than the status still lists. */
export function jobsView(status: Status, scope: string, given: readonly JobStatus[], unlisted = 0): DagView {
  const steps = new UserSteps(status);
  const view = emptyView(steps.rdds, status.time);
  const jobs = given.map((job) => steps.job(job));
  // One action may fill the caches of several DataFrames, and those jobs are no loop.
  const queryOf = ({ rdd }: JobStatus): string => (view.rdds.get(rdd)?.kind === "dataframe" ? view.foldKey(rdd) : "");
  const loops = groups(jobs, (job) => `${job.cell} ${job.origin} ${queryOf(job)}`);
  const stages = jobs.flatMap((job) => job.stages);
  const skipped = stages.filter((stage) => stage.state === "skipped").length;
  const facts = [
    `${formatCount(stages.length - skipped, "stage")}${skipped > 0 ? ` and ${formatCount(skipped)} skipped` : ""}`,
    formatCount(
      sum(stages, (stage) => stage.succeededTasks),
      "task",
    ),
  ];
  const hits = sum(stages, (stage) => sum(stage.rdds, (rdd) => rdd.hits));
  if (hits > 0) facts.push(`${formatCount(hits, "partition")} read from the cache`);
  const again = sum(stages, (stage) =>
    Math.min(
      stage.succeededTasks,
      stage.rdds.reduce((most, rdd) => Math.max(most, rdd.recomputed), 0),
    ),
  );
  if (again > 0) facts.push(`${formatCount(again, "task")} repeated earlier work`);
  const notes = [facts.join(" · ")];
  if (unlisted > 0) notes.push(`${formatCount(unlisted, "earlier job")} left the history.`);
  const byCost = loops.map((loop) => ({ loop, ms: timeOf(loop, status.time) })).sort((a, b) => b.ms - a.ms);
  const leftOut = new Set(byCost.slice(MAX_FLOWS).map(({ loop }) => loop));
  if (leftOut.size > 0) {
    const rest = `${formatCount(leftOut.size)} more took ${formatDuration(timeOf([...leftOut].flat(), status.time))}`;
    notes.push(`The ${MAX_FLOWS} costliest actions are shown, and ${rest}. %dag --job N draws any job.`);
  }
  let colors = 0;
  const shown = loops.filter((loop) => !leftOut.has(loop));
  const flows = shown.map((loop) => {
    const flow = jobFlow(view, loop, colors);
    colors += flow.stages.length;
    return flow;
  });
  const time = formatDuration(timeOf(jobs, status.time));
  return {
    ...view,
    title: `${scope}: ${formatCount(jobs.length, "job")} in ${time}`,
    notes,
    flows,
  };
}

/** All of an RDD's lineage, with what an action would now skip. */
export function lineageView(status: Status, rdd: RddStatus): DagView {
  const { rdds } = new UserSteps(status);
  const view = emptyView(rdds, status.time);
  const stages = lineageStages({ ...status, rdds }, rdd.id);
  const toRun = stages.filter((stage) => stage.state !== "skipped").length;
  const flows: Flow[] = [{ title: "Lineage", note: "", jobs: [], stages: foldStages(view, stages, null, 0) }];
  const last = status.jobs.findLast((job) => job.stages.some((stage) => stage.rdds.some((use) => use.rdd === rdd.id)));
  const skipped = toRun < stages.length ? ` and skip ${formatCount(stages.length - toRun)}` : "";
  const used = last ? `%dag --job ${last.id} shows the last job that used it.` : "No recent job has used it.";
  const note = `An action would now run ${formatCount(toRun, "stage")}${skipped}. ${used}`;
  return { ...view, title: `${rdd.label}: defined in ${formatSite(rdd.site)}`, notes: [note], flows };
}

function emptyView(all: readonly RddStatus[], time: number): DagView {
  const keys = new Map<number, string>();
  for (const [origin, made] of groupBy(all, (rdd) => rdd.origin)) {
    // What a helper function made for two variables is not a loop.
    const apart = new Set(made.flatMap((rdd) => rdd.variable ?? [])).size > 1;
    for (const rdd of made) keys.set(rdd.id, `${origin} ${apart ? rdd.variable : ""}`);
  }
  const rdds = new Map(all.map((rdd) => [rdd.id, rdd]));
  const readers = new Map<number | null, RddStatus>();
  for (const rdd of all) {
    for (const { shuffle } of rdd.parents) if (shuffle !== null) readers.set(shuffle, rdd);
  }
  const foldKey = (rdd: number): string => keys.get(rdd) ?? `${rdd}`;
  return { title: "", notes: [], time, rdds, readers, foldKey, flows: [] };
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
    formatDuration(timeOf(jobs, view.time)),
    ...(jobs.some(({ reused }) => reused.length > 0) ? [describeReused(jobs)] : []),
    ...[...troubled].map(([state, some]) => (jobs.length > 1 ? `${some.length} ${state}` : state)),
  ];
  const stages = jobs.flatMap((job) => job.stages);
  const subject = shortName(
    view,
    jobs.map((job) => job.rdd),
  );
  const work = `${subject === last.action ? last.label : subject} → ${last.action}`;
  return {
    title: `${last.description ?? work}${times(jobs)}`,
    note: facts.join(" · "),
    jobs,
    stages: foldStages(view, stages, last.action, firstColor),
  };
}

/** Such as "reused an earlier result". */
function describeReused(jobs: readonly JobStatus[]): string {
  const kinds = new Set(jobs.flatMap(({ reused }) => reused.map(({ what }) => what)));
  return kinds.has("result") ? "reused an earlier result" : "reused earlier work";
}

/** `action` is null for a lineage, whose stages have no ids yet. */
function foldStages(
  view: DagView,
  stages: readonly StageStatus[],
  action: string | null,
  firstColor: number,
): FoldedStage[] {
  const keyOf = ({ rdds, shuffle }: StageStatus): string => {
    const reader = view.readers.get(shuffle);
    return `${view.foldKey(rdds[0]?.rdd)}>${reader ? view.foldKey(reader.id) : shuffle === null}`;
  };
  return groups(stages, keyOf).map((instances, index) => {
    const [{ id, shuffle, label }] = instances;
    const source = shortName(
      view,
      instances.map(({ rdds }) => rdds[0]?.rdd),
    );
    const sink = shuffle === null ? action : (view.readers.get(shuffle)?.operator ?? "shuffle");
    const isQuery = action !== null && view.rdds.get(instances[0].rdds[0]?.rdd)?.kind === "dataframe";
    const name = action === null ? `Step ${index + 1}` : `Stage ${id}`;
    // A later job lists the stage again to skip it, and a self-join has it twice. Neither is another iteration.
    const repeats = new Set(instances.map((stage) => view.readers.get(stage.shuffle) ?? stage));
    return {
      name: (isQuery ? "Query" : name) + times([...repeats]),
      isQuery,
      // An operator such as sortBy runs stages on RDDs of its own, and the store knows which RDD they came from.
      label: source === sink ? label : `${source} → ${sink}`,
      color: action === null ? "line" : seriesColor(firstColor + index),
      instances,
      runs: instances.filter((stage) => stage.state !== "skipped"),
    };
  });
}

/** Such as " ×12", or nothing for one. */
export function times(repeats: readonly unknown[]): string {
  return repeats.length > 1 ? ` ×${formatCount(repeats.length)}` : "";
}

/** The user's name for the RDDs of a loop, unless they have none or several. */
export function commonName(rdds: readonly RddStatus[]): string | null {
  const [name = null, other] = new Set(rdds.flatMap((rdd) => rdd.name ?? []));
  return other === undefined ? name : null;
}

function shortName(view: DagView, ids: readonly number[]): string {
  const rdds = ids.flatMap((id) => view.rdds.get(id) ?? []);
  return commonName(rdds) ?? rdds.at(0)?.operator ?? "RDD";
}
