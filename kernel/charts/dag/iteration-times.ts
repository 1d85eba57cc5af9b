// The wall time of each iteration of a loop. Together they are the time of the loop's jobs.

import { groups, maxBy, type StageStatus, sum } from "../../../engine/host.js";
import { busyClock } from "../time-axis.js";
import { type DagView, type Flow, timeOf } from "./flow.js";

const MIN_ITERATIONS = 3;
/** These run further jobs until they have enough records. */
const SCANNING_ACTIONS = new Set(["take", "first", "isEmpty"]);

/** A loop of actions has a job for each iteration, and a loop of transformations repeats stages in one job. */
export function iterationTimes(view: DagView, flow: Flow): number[] {
  const calls = groups(flow.jobs, ({ id, action, rdd }) => (SCANNING_ACTIONS.has(action) ? `scan ${rdd}` : id));
  if (calls.length >= MIN_ITERATIONS) return calls.map((jobs) => timeOf(jobs, view.time));
  const started = flow.stages.map(({ runs }) => runs.filter(({ start }) => start !== null));
  // The last iteration is often in the result stage, so a loop of three may repeat a stage only twice.
  if (started.every(({ length }) => length < MIN_ITERATIONS - 1)) return [];
  const stages = started.flat();
  const firstRdds = firstRddOfEachIteration(view, stages);
  if (firstRdds.length < MIN_ITERATIONS) return [];

  // What was made before the loop counts towards its first iteration, and what follows towards its last.
  const iterationOf = (rdd: number): number =>
    Math.max(
      0,
      firstRdds.findLastIndex((first) => first <= rdd),
    );
  const times = firstRdds.map(() => 0);
  for (const [stage, wallMs] of wallTimes(flow, stages, view.time)) {
    for (const { rdd, share } of sharesOf(view, stage)) times[iterationOf(rdd)] += share * wallMs;
  }
  return times;
}

/** Most calls in a loop's body make one RDD in each iteration. Ids rise, so those of the first such call part them. */
function firstRddOfEachIteration(view: DagView, stages: readonly StageStatus[]): number[] {
  const ids = [...new Set(stages.flatMap(({ rdds }) => rdds.map(({ rdd }) => rdd)))].sort((a, b) => a - b);
  const calls = groups(ids, view.foldKey).filter(({ length }) => length >= MIN_ITERATIONS);
  if (calls.length === 0) return [];
  const [first] = maxBy(
    groups(calls, ({ length }) => length),
    ({ length }) => length,
  );
  return first;
}

/** How a stage's time divides among RDDs. What none of its own took went on the shuffle, for the RDD that reads that. */
function sharesOf(view: DagView, { rdds, shuffle, taskMs }: StageStatus): { rdd: number; share: number }[] {
  const ownMs = sum(rdds, ({ ms }) => ms);
  const rest = { rdd: view.readers.get(shuffle)?.id ?? rdds[0].rdd, ms: Math.max(Number.EPSILON, taskMs - ownMs) };
  return [...rdds, rest].map(({ rdd, ms }) => ({ rdd, share: ms / (ownMs + rest.ms) }));
}

/**
 * Stages of different iterations overlap, and wait for one another's executors. So each moment is shared among the
 * tasks that ran then, and a pause goes to the task that ended it.
 */
function wallTimes({ jobs }: Flow, stages: readonly StageStatus[], now: number): Map<StageStatus, number> {
  const clock = busyClock(jobs.map(({ start, end }) => ({ start, end: end ?? now })));
  const changes = stages
    .flatMap((stage) => stage.timeline.map(({ start, end }) => ({ stage, start, end })))
    .flatMap((task) => [task.start, task.end].map((time) => ({ task, at: clock(time) })))
    .sort((a, b) => a.at - b.at);
  const times = new Map<StageStatus, number>();
  const add = (stage: StageStatus, ms: number): void => void times.set(stage, (times.get(stage) ?? 0) + ms);
  const running = new Set<{ stage: StageStatus }>();
  let previous = 0;
  for (const { task, at } of changes) {
    const sharers = running.size > 0 ? [...running] : [task];
    for (const { stage } of sharers) add(stage, (at - previous) / sharers.length);
    if (!running.delete(task)) running.add(task);
    previous = at;
  }
  add(changes.at(-1)?.task.stage ?? stages[0], clock(Number.POSITIVE_INFINITY) - previous);
  return times;
}
