import { sum } from "../collections.js";
import type { ComputeMetrics, EventOf, Outcome, StageInfo, TaskRef } from "../events.js";
import type { StageMetrics, StageProgress, StageStatus } from "../snapshot.js";
import type { StageWork } from "./stage-work.js";
import { Timeline } from "./timeline.js";

/** One successful task. `records` is the most that it read from a shuffle or a block, or that one of its RDDs gave. */
interface TaskLoad {
  readonly partition: number;
  readonly ms: number;
  readonly records: number | null;
}

/** How evenly a stage's work was spread. */
export interface Spread {
  readonly slowest: TaskLoad;
  readonly medianMs: number;
  readonly medianRecords: number;
}

type Totals = { -readonly [Key in keyof StageMetrics]: number };

function lowerMedian(values: number[]): number {
  return values.sort((a, b) => a - b)[(values.length - 1) >> 1];
}

function spreadOf(loads: readonly TaskLoad[]): Spread | null {
  if (loads.length === 0) return null;
  return {
    slowest: loads.reduce((slowest, load) => (load.ms > slowest.ms ? load : slowest)),
    medianMs: lowerMedian(loads.map(({ ms }) => ms)),
    medianRecords: lowerMedian(loads.map(({ records }) => records ?? 0)),
  };
}

/** One stage of one job, over all its attempts. */
export class StageRecord {
  state: StageProgress["state"];
  start: number | null = null;
  end: number | null = null;
  /** Whether its map output had been written before, and was lost. */
  recovering = false;
  totals: Totals | null = null;
  /** The executor of each running attempt. */
  readonly running = new Map<string, string>();
  readonly timeline = new Timeline();
  private numTasks: number;
  private succeeded = 0;
  private failed = 0;
  private retries = 0;
  private taskMs = 0;

  /** Of the current attempt. They are summarised when it ends. */
  private loads: TaskLoad[] = [];
  private firstTaskStart = Number.POSITIVE_INFINITY;
  private summary: Spread | null = null;

  constructor(
    public info: StageInfo,
    readonly work: StageWork,
  ) {
    this.state = info.skipped ? "skipped" : "pending";
    this.numTasks = info.numTasks;
  }

  get spread(): Spread | null {
    return this.summary ?? spreadOf(this.loads);
  }

  /** `info.numTasks` counts the tasks that are still to run. */
  begin(info: StageInfo, time: number): void {
    this.info = info;
    this.state = "running";
    this.start ??= time;
    this.end = null;
    this.numTasks = this.succeeded + info.numTasks;
  }

  taskStarted(task: TaskRef): void {
    this.running.set(`${task.partition}.${task.attempt}`, task.executor);
  }

  taskEnded(task: EventOf<"taskEnded">, time: number): void {
    const { executor, partition, attempt, outcome, durationMs, metrics } = task;
    const start = time - durationMs;
    this.running.delete(`${partition}.${attempt}`);
    this.taskMs += durationMs;
    if (attempt > 0) this.retries++;
    if (outcome === "failed") this.failed++;
    let records: number | null = null;
    if (outcome === "succeeded") {
      this.succeeded++;
      this.firstTaskStart = Math.min(this.firstTaskStart, start);
      this.work.add(metrics, task.blockReads, this.recovering);
      const most = metrics?.computed.reduce((max, work) => Math.max(max, work.records), metrics.shuffleReadRecords);
      const cached = task.blockReads.reduce(
        (max, read) => Math.max(max, this.work.tallies.get(read.rdd)?.record.recordsIn(read.partition) ?? 0),
        0,
      );
      this.loads.push({ partition, ms: durationMs, records: most === undefined ? null : Math.max(most, cached) });
      if (metrics) records = this.count(metrics);
    }
    this.timeline.add({
      executor,
      start,
      end: time,
      tasks: 1,
      partition,
      attempt,
      outcome,
      records,
      shuffleBytes: metrics && metrics.shuffleReadBytes + metrics.shuffleWriteBytes,
      spillBytes: metrics?.spillBytes ?? null,
      gcMs: metrics?.gcMs ?? null,
    });
  }

  finish(outcome: Outcome, time: number): void {
    const taskMs = sum(this.loads, ({ ms }) => ms);
    this.work.settle(taskMs > 0 ? Math.min(1, Math.max(0, time - this.firstTaskStart) / taskMs) : 1);
    this.state = outcome;
    this.end = time;
    this.summary = this.spread;
    this.loads = [];
    this.firstTaskStart = Number.POSITIVE_INFINITY;
    this.running.clear();
  }

  progress(label: string): StageProgress {
    return {
      id: this.info.id,
      label,
      state: this.state,
      skipped: this.state === "skipped" ? (this.info.skipped ?? "shuffle") : null,
      numTasks: Math.max(this.numTasks, this.succeeded),
      succeededTasks: this.succeeded,
      runningTasks: this.running.size,
      failedTasks: this.failed,
      start: this.start,
      end: this.end,
    };
  }

  view(label: string): StageStatus {
    const { spread } = this;
    return {
      ...this.progress(label),
      rdds: Array.from(this.work.tallies.values(), ({ record, ...tally }) => ({ rdd: record.id, ...tally })),
      shuffle: this.info.shuffle,
      parents: [...this.info.parents],
      retries: this.retries,
      taskMs: this.taskMs,
      metrics: this.totals && { ...this.totals },
      durations: spread && {
        medianMs: spread.medianMs,
        maxMs: spread.slowest.ms,
        slowestPartition: spread.slowest.partition,
      },
      timeline: this.timeline.spans.map((span) => ({ ...span })),
    };
  }

  /** Adds a task to the totals. Gives the records of its last RDD, or null if that came from the cache. */
  private count(metrics: ComputeMetrics): number | null {
    const records = metrics.computed.find(({ rdd }) => rdd === this.info.rdds[0])?.records ?? null;
    this.totals ??= {
      records: 0,
      gcMs: 0,
      shuffleReadBytes: 0,
      shuffleReadRecords: 0,
      shuffleWriteBytes: 0,
      shuffleWriteRecords: 0,
      spillBytes: 0,
    };
    const { totals } = this;
    totals.records += records ?? 0;
    totals.gcMs += metrics.gcMs;
    totals.shuffleReadBytes += metrics.shuffleReadBytes;
    totals.shuffleReadRecords += metrics.shuffleReadRecords;
    totals.shuffleWriteBytes += metrics.shuffleWriteBytes;
    totals.shuffleWriteRecords += metrics.shuffleWriteRecords;
    totals.spillBytes += metrics.spillBytes;
    return records;
  }
}
