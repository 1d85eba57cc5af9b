import { SQL_PROCESS } from "../../cache/catalog.js";
import type { RddTally } from "../../cache/costs/stage-costs.js";
import type {
  BlockRead,
  ComputeMetrics,
  EventOf,
  Outcome,
  QueryOperator,
  StageInfo,
  TaskRef,
} from "../../plan/events.js";
import { groups, last, sum, takeOut } from "../../util/collections.js";
import type { StageMetrics, StageProgress, StageStatus } from "../snapshot.js";
import { lowerMedian } from "./median.js";
import { Timeline } from "./timeline.js";

const MOST_KEPT_LOADS = 8;

/** One successful task. */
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

function spreadOf(loads: readonly TaskLoad[]): Spread | null {
  if (loads.length === 0) return null;
  return {
    slowest: loads.reduce((slowest, load) => (load.ms > slowest.ms ? load : slowest)),
    medianMs: lowerMedian(loads.map(({ ms }) => ms)),
    medianRecords: lowerMedian(loads.map(({ records }) => records ?? 0)),
  };
}

type StageTally = Pick<RddTally, "rdd" | "levelName" | "computed" | "recomputed" | "hits" | "ms" | "records">;

/** The first of a loop's RDDs and the last, with one between them that stands for all the others. */
function shortened(loop: readonly StageTally[]): StageTally[] {
  if (loop.length <= 3) return [...loop];
  const between = loop.slice(1, -1);
  const total = (figure: "computed" | "recomputed" | "hits" | "ms" | "records"): number =>
    sum(between, (tally) => tally[figure]);
  const { rdd, levelName } = between[0];
  const merged = {
    rdd,
    levelName,
    computed: total("computed"),
    recomputed: total("recomputed"),
    hits: total("hits"),
    ms: total("ms"),
    records: total("records"),
  };
  return [loop[0], merged, last(loop)];
}

/** One stage of one job, over all its attempts. */
export class StageRecord {
  state: StageProgress["state"];
  start: number | null = null;
  end: number | null = null;
  totals: Totals | null = null;
  taskMs = 0;
  running: TaskRef[] = [];
  operators: readonly QueryOperator[] | null = null;
  readonly timeline = new Timeline();
  private numTasks: number;
  private succeeded = 0;
  private failed = 0;
  private retries = 0;
  private fraction: number | null = null;

  /** Of the latest attempt at the stage. When it ends, many give way to their summary. */
  private loads: TaskLoad[] = [];
  private summary: Spread | null = null;

  /** `tallies` has its last RDD first. The cost ledger fills it while the job runs. */
  constructor(
    public info: StageInfo,
    public tallies: ReadonlyMap<number, StageTally>,
  ) {
    this.state = info.skipped ? "skipped" : "pending";
    this.numTasks = info.numTasks;
  }

  /** Its wall time over its task time: a half, if two tasks ran at once throughout. */
  get wallShare(): number {
    const wallMs = (this.end ?? 0) - (this.start ?? 0);
    return this.taskMs > 0 ? Math.min(1, Math.max(0, wallMs) / this.taskMs) : 1;
  }

  /** The task time that none of its RDDs took, which in a map stage went on writing the shuffle. */
  get outputMs(): number {
    return Math.max(0, this.taskMs - sum([...this.tallies.values()], ({ ms }) => ms));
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
    if (this.loads.length > 0) this.summarise();
  }

  progressed(fraction: number): void {
    if (this.state === "running") this.fraction = fraction;
  }

  taskStarted(task: TaskRef): void {
    this.running.push(task);
    if (task.executor === SQL_PROCESS) this.fraction = 0;
  }

  taskEnded(task: EventOf<"taskEnded">, time: number): void {
    const { executor, partition, attempt, outcome, durationMs, metrics } = task;
    const start = time - durationMs;
    takeOut(this.running, (other) => other.partition === partition && other.attempt === attempt);
    this.taskMs += durationMs;
    if (attempt > 0) this.retries++;
    if (outcome === "failed") this.failed++;
    let records: number | null = null;
    if (outcome === "succeeded") {
      this.succeeded++;
      this.loads.push({ partition, ms: durationMs, records: metrics && this.mostRecords(metrics, task.blockReads) });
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
    this.state = outcome;
    this.end = time;
    if (this.loads.length > MOST_KEPT_LOADS) this.summarise();
    this.running = [];
  }

  /** Sheds the detail that an old job can do without. An RDD that a variable holds keeps its own figures. */
  compact(): void {
    const loops = groups(this.tallies.values(), ({ rdd }) => (rdd.variable === null ? rdd.origin : rdd));
    const kept = new Map(loops.flatMap(shortened).map((tally) => [tally.rdd.id, tally]));
    this.tallies = new Map(
      [...this.tallies.keys()].flatMap((id) => (kept.has(id) ? [[id, kept.get(id) as StageTally]] : [])),
    );
    this.timeline.compact();
    this.operators = null;
  }

  progress(label: string): StageProgress {
    return {
      id: this.info.id,
      label,
      state: this.state,
      skipped: this.state === "skipped" ? (this.info.skipped ?? "shuffle") : null,
      numTasks: Math.max(this.numTasks, this.succeeded),
      succeededTasks: this.succeeded,
      runningTasks: this.running.length,
      failedTasks: this.failed,
      fraction: this.state === "running" ? this.fraction : null,
      start: this.start,
      end: this.end,
    };
  }

  view(label: string): StageStatus {
    const { spread } = this;
    return {
      ...this.progress(label),
      rdds: Array.from(this.tallies.values(), ({ rdd, levelName, computed, recomputed, hits, ms, records }) => {
        return { rdd: rdd.id, levelName, computed, recomputed, hits, ms, records };
      }),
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
      operators: this.operators?.map((operator) => ({ ...operator })) ?? null,
    };
  }

  private summarise(): void {
    this.summary = this.spread;
    this.loads = [];
  }

  /** The most that a task read from a shuffle or a block, or that one of its RDDs gave. */
  private mostRecords({ computed, shuffleReadRecords }: ComputeMetrics, reads: readonly BlockRead[]): number {
    let most = shuffleReadRecords;
    for (const { records } of computed) most = Math.max(most, records);
    for (const { rdd, partition } of reads) most = Math.max(most, this.tallies.get(rdd)?.rdd.recordsIn(partition) ?? 0);
    return most;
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
