// When each stage ran, and each executor's tasks, on one time axis.

import {
  chunks,
  formatBytes,
  formatCount,
  formatDuration,
  groupBy,
  type JobStatus,
  maxBy,
  sum,
  sumKnown,
  type TaskSpan,
} from "../../../engine/host.js";
import { Drawing, type Tip, TOOLTIP } from "../drawing.js";
import { COLORS, type Color, colorOf, GUTTER, inline, type Spec, WIDTH } from "../figure.js";
import { holderName } from "../storage/view.js";
import { busyClock, timeAxis } from "../time-axis.js";
import { type DagView, type Flow, type FoldedStage, timeOf } from "./flow.js";
import { longestStages } from "./stage-facts.js";

const MAX_BARS = 160;
const MAX_STAGE_ROWS = 16;
const MAX_LANES = 32;
/** A longer loop shows only its first, slowest and last jobs, since its tasks would be too thin to see. */
const MAX_JOBS_PER_LOOP = 12;
const ROW_HEIGHT = 16;

interface Task extends TaskSpan {
  readonly stage: FoldedStage;
}

interface Bar {
  readonly start: number;
  readonly end: number;
  readonly top: number;
  readonly height: number;
  readonly color: Color;
  readonly tip: Tip;
}

function sampleOf({ jobs }: Flow, now: number): readonly JobStatus[] {
  if (jobs.length <= MAX_JOBS_PER_LOOP) return jobs;
  return [...new Set([jobs[0], maxBy(jobs.slice(1, -1), (job) => timeOf([job], now)), jobs[jobs.length - 1]])];
}

function tasksOf(stages: readonly FoldedStage[]): Task[] {
  return stages.flatMap((stage) => stage.runs.flatMap((run) => run.timeline.map((span) => ({ ...span, stage }))));
}

function byExecutor(tasks: readonly Task[]): [string, Task[]][] {
  return [...groupBy(tasks, (task) => task.executor)].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
}

/** A line for each executor, over all the jobs of the view. */
export function describeExecutors(view: DagView): string[] {
  return byExecutor(tasksOf(view.flows.flatMap((flow) => flow.stages))).map(([executor, tasks]) => {
    const busy = formatDuration(sum(tasks, (task) => task.end - task.start));
    return `${holderName(executor)}: ${formatCount(
      sum(tasks, (task) => task.tasks),
      "task",
    )} in ${busy}`;
  });
}

/** Null when no stage has started. */
export function timelineSection(view: DagView): Spec | null {
  const jobs = view.flows.flatMap((flow) => sampleOf(flow, view.time));
  const sampled = new Set(jobs.flatMap((job) => job.stages));
  const stages = view.flows
    .flatMap((flow) => flow.stages)
    .map((stage) => ({ ...stage, runs: stage.runs.filter((run) => run.start !== null && sampled.has(run)) }))
    .filter((stage) => stage.runs.length > 0);
  if (stages.length === 0) return null;
  const clock = busyClock(jobs.map(({ start, end }) => ({ start, end: end ?? view.time })));
  const span = Math.max(1, clock(view.time));

  const drawing = new Drawing();
  const partial = view.flows.some((flow) => flow.jobs.length > MAX_JOBS_PER_LOOP);
  drawing.heading("Stages and tasks", partial ? "of the first iteration, the slowest between, and the last" : "");
  const longest = longestStages(stages, MAX_STAGE_ROWS, view.time);
  const stageBars = stageRows(drawing, longest, view.time);
  let top = longest.length * ROW_HEIGHT;
  if (longest.length < stages.length) {
    drawing.more(top + 6, stages.length - longest.length, "stage");
    top += ROW_HEIGHT;
  }
  const tasks = tasksOf(stages);
  const { bars, bottom } = executorRows(drawing, tasks, top + 8, span);
  if (tasks.some((task) => task.outcome === "failed")) drawing.legend([{ text: "failed", color: COLORS.evicted }]);

  const rows = [...stageBars, ...bars].map(({ start, end, ...bar }) => {
    const from = clock(start);
    const width = Math.max(clock(end) - from, span / WIDTH);
    // A gap parts a bar from the next, where it is wide enough to spare one.
    return { ...bar, from, to: from + width - Math.min(width / 4, span / WIDTH) };
  });
  return drawing.section(bottom + 2, [
    {
      data: inline(rows),
      mark: { type: "rect", fill: colorOf("color"), aria: false },
      encoding: {
        x: timeAxis("from", span, "time while jobs ran"),
        x2: { field: "to" },
        y: { value: { expr: "datum.top" } },
        y2: { value: { expr: "datum.top + datum.height" } },
        ...TOOLTIP,
      },
    },
  ]);
}

function stageRows(drawing: Drawing, stages: readonly FoldedStage[], now: number): Bar[] {
  return stages.flatMap((stage, row) => {
    const top = row * ROW_HEIGHT;
    const name = `${stage.instances[0].id}`;
    const width = drawing.label({ x: -GUTTER, y: top + 6, text: name, size: 10, bold: true }) + 6;
    drawing.label({ x: width - GUTTER, y: top + 6, text: stage.label, size: 10, limit: GUTTER - width - 8 });
    drawing.box({ x: 0, y: top + 5.5, width: WIDTH, height: 1, fill: "track" });
    return chunks(stage.runs, MAX_BARS / 2 / stages.length).map((runs) => {
      const [first, last] = [runs[0], runs[runs.length - 1]];
      const tip = {
        title: `Stage ${first.id}${runs.length > 1 ? ` and ${runs.length - 1} more` : ""}: ${first.label}`,
        Time: formatDuration(timeOf(runs, now)),
        Tasks: formatCount(sum(runs, (run) => run.succeededTasks)),
      };
      return { start: first.start ?? now, end: last.end ?? now, top: top + 2, height: 8, color: stage.color, tip };
    });
  });
}

function executorRows(
  drawing: Drawing,
  tasks: readonly Task[],
  from: number,
  span: number,
): { bars: Bar[]; bottom: number } {
  const executors = byExecutor(tasks);
  const rows = executors
    .slice(0, MAX_LANES)
    .map(([id, own]) => ({ id, lanes: lanesOf(own, Math.max(1, Math.floor(MAX_LANES / executors.length))) }));
  const laneCount = sum(rows, ({ lanes }) => lanes.length);
  const thinnest = tasks.length > MAX_BARS ? (span * laneCount) / MAX_BARS : 0;
  const bars: Bar[] = [];
  let top = from;
  for (const { id, lanes } of rows) {
    const pitch = Math.max(5, Math.floor(ROW_HEIGHT / lanes.length));
    const height = pitch * lanes.length - 1;
    drawing.label({ x: -GUTTER, y: top + height / 2, text: holderName(id), size: 10, limit: GUTTER - 8 });
    drawing.box({ x: 0, y: top, width: WIDTH, height, fill: "panel" });
    lanes.forEach((lane, index) => {
      bars.push(
        ...merge(lane, thinnest).map((run) => ({ ...barOf(run), top: top + index * pitch, height: pitch - 1 })),
      );
    });
    top += height + 4;
  }
  if (rows.length < executors.length) drawing.more(top + 6, executors.length - rows.length, "executor");
  return { bars, bottom: top };
}

/** Parts the tasks that ran side by side, as on an executor with several cores. */
function lanesOf(tasks: readonly Task[], maxLanes: number): Task[][] {
  const lanes: Task[][] = [];
  const endOf = (lane: Task[]): number => lane[lane.length - 1].end;
  for (const task of tasks.toSorted((a, b) => a.start - b.start)) {
    // The next task is sent a moment before the last one's end is known.
    const free = lanes.find((lane) => endOf(lane) <= task.start + 1 + (task.end - task.start) / 4);
    if (free) free.push(task);
    else if (lanes.length < maxLanes) lanes.push([task]);
    else maxBy(lanes, (lane) => -endOf(lane)).push(task);
  }
  return lanes;
}

/** Joins neighbours into bars of about `thinnest` milliseconds. A longer task keeps a bar of its own. */
function merge(lane: readonly Task[], thinnest: number): Task[][] {
  const runs: Task[][] = [];
  for (const task of lane) {
    const last = runs.at(-1);
    if (last && task.end - last[0].start < thinnest) last.push(task);
    else runs.push([task]);
  }
  return runs;
}

function barOf(run: readonly Task[]): Omit<Bar, "top" | "height"> {
  const { stage, partition, attempt, outcome } =
    run.find((task) => task.outcome === "failed") ?? maxBy(run, (task) => task.end - task.start);
  const count = sum(run, (task) => task.tasks);
  const what =
    count > 1 ? formatCount(count, "task") : `Partition ${partition}${attempt > 0 ? `, retry ${attempt}` : ""}`;
  const tip: Tip = {
    title: outcome === "succeeded" ? what : `${what}: ${count > 1 ? "some " : ""}${outcome}`,
    Stage: `${stage.instances[0].id}`,
    Time: formatDuration(sum(run, (task) => task.end - task.start)),
    Records: formatCount(sumKnown(run, (task) => task.records)),
    Shuffle: formatBytes(sumKnown(run, (task) => task.shuffleBytes)),
    Spill: formatBytes(sumKnown(run, (task) => task.spillBytes)),
    GC: formatDuration(sumKnown(run, (task) => task.gcMs)),
  };
  const color = { succeeded: stage.color, failed: COLORS.evicted, cancelled: "line" }[outcome];
  return { start: run[0].start, end: maxBy(run, (task) => task.end).end, color, tip };
}
