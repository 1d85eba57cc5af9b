import type { CostLedger } from "../../cache/costs/ledger.js";
import { originKey } from "../../cache/costs/rdd-costs.js";
import type { EventOf, StageInfo } from "../../plan/events.js";
import { takeOut } from "../../util/collections.js";
import type { JobProgress, JobStatus, StageProgress } from "../snapshot.js";
import type { CellLog } from "./cells.js";
import type { RddLog } from "./rdd-log.js";
import type { RddRecord } from "./rdd-record.js";
import { StageRecord } from "./stage-record.js";

const MAX_JOBS = 1000;
/** The latest cell may keep more, so that a long loop can be drawn whole. */
const MAX_JOBS_OF_ONE_CELL = 2500;
/** A bound on the listed stages' RDDs and task spans together. */
const MAX_ENTRIES = 60_000;

interface Reused extends Pick<EventOf<"workReused">, "what" | "savedMs"> {
  readonly record: RddRecord;
  readonly from: RddRecord;
}

export interface JobRecord {
  readonly started: EventOf<"jobStarted">;
  readonly target: RddRecord;
  readonly cell: number | null;
  readonly start: number;
  readonly stages: Map<number, StageRecord>;
  /** What it took over from equal work, or the RDD whose obstacle kept it from that. */
  readonly reused: readonly Reused[];
  prevented: RddRecord | null;
  state: JobProgress["state"];
  end: number | null;
  resultBytes: number | null;
  entries: number;
}

/** The running jobs and the recent ones. */
export class JobLog {
  readonly records = new Map<number, JobRecord>();
  readonly running: JobRecord[] = [];
  latest = -1;
  dropped = 0;
  /** The finished jobs in the order in which they ended. */
  private readonly finished: JobRecord[] = [];
  /** How many of them, from the first, have lost their detail. */
  private compacted = 0;
  private entries = 0;
  /** For the job that is about to start. */
  private readonly reused: Reused[] = [];

  constructor(
    private readonly ledger: CostLedger,
    private readonly lineage: RddLog,
    private readonly cells: CellLog,
  ) {}

  get oldest(): number {
    const [oldest = 0] = this.records.keys();
    return oldest;
  }

  start(started: EventOf<"jobStarted">, time: number): void {
    const target = this.lineage.get(started.rdd);
    const cell = this.cells.current;
    const job: JobRecord = {
      started,
      target,
      cell,
      start: time,
      stages: new Map(),
      reused: this.reused.splice(0),
      prevented: null,
      state: "running",
      end: null,
      resultBytes: null,
      entries: 0,
    };
    this.records.set(started.job, job);
    this.running.push(job);
    this.cells.countJob();
    this.latest = started.job;
    target.lastJob = started.job;
    target.lastCell = cell;
  }

  reuse({ rdd, from, what, savedMs }: EventOf<"workReused">): void {
    const record = this.lineage.get(rdd);
    // What blocks cost has moved with them.
    const ms = what === "blocks" ? record.costs.cache?.use.fillMs : savedMs;
    this.reused.push({ record, from: this.lineage.get(from), what, savedMs: ms || null });
  }

  /** It is told as a job ends. */
  preventReuse({ rdd, reason, site }: EventOf<"reusePrevented">): void {
    const record = this.lineage.get(rdd);
    record.obstacle = { reason, site };
    const job =
      this.running.findLast(({ target }) => target.kind === "dataframe" && target === record) ?? this.finished.at(-1);
    if (job) job.prevented = record;
  }

  stage(job: number, stage: number): StageRecord | undefined {
    return this.records.get(job)?.stages.get(stage);
  }

  plan(id: number, info: StageInfo): StageRecord | undefined {
    const job = this.records.get(id);
    const costs = this.ledger.stage(id, info.id);
    if (!job || !costs) return undefined;
    const stage = job.stages.get(info.id) ?? new StageRecord(info, costs.tallies);
    job.stages.set(info.id, stage);
    for (const rdd of info.rdds) {
      const record = this.lineage.get(rdd);
      record.lastJob = Math.max(record.lastJob, id);
      record.lastCell = job.cell;
    }
    if (info.skipped === "shuffle" && info.shuffle !== null) this.lineage.shuffles.add(info.shuffle);
    return stage;
  }

  startStage(job: number, info: StageInfo, time: number): void {
    this.plan(job, info)?.begin(info, time);
  }

  endStage({ job, stage: id, outcome, operators }: EventOf<"stageEnded">, time: number): void {
    const stage = this.stage(job, id);
    if (!stage) return;
    stage.finish(outcome, time);
    stage.operators = operators ?? null;
    if (outcome === "succeeded" && stage.info.shuffle !== null) this.lineage.shuffles.add(stage.info.shuffle);
  }

  end({ job: id, outcome, resultBytes }: EventOf<"jobEnded">, time: number): void {
    const job = takeOut(this.running, ({ started }) => started.job === id);
    if (!job) return;
    job.state = outcome;
    job.end = time;
    job.resultBytes = resultBytes;
    for (const stage of job.stages.values()) {
      if (stage.state === "running") stage.finish(outcome, time);
      if (stage.state === "pending") stage.state = outcome === "succeeded" ? "skipped" : "cancelled";
    }
    this.recount(job);
    this.finished.push(job);
  }

  /** The executor of each running task. */
  busyExecutors(): string[] {
    return this.running.flatMap((job) =>
      [...job.stages.values()].flatMap(({ running }) => running.map(({ executor }) => executor)),
    );
  }

  progress(job: JobRecord): JobProgress {
    return this.describe(job, (stage, label) => stage.progress(label));
  }

  view(): JobStatus[] {
    return Array.from(this.records.values(), (job) => ({
      ...this.describe(job, (stage, label) => stage.view(label)),
      origin: originKey(job.started.action, job.started.site),
      resultBytes: job.resultBytes,
      ...this.describeReuse(job),
    }));
  }

  private describeReuse({ reused, prevented }: JobRecord): Pick<JobStatus, "reused" | "notReused"> {
    const named = (record: RddRecord): { rdd: number; label: string } => ({
      rdd: record.id,
      label: this.lineage.outerLabel(record),
    });
    return {
      reused: reused.map(({ record, from, what, savedMs }) => {
        return { ...named(record), what, from: { ...from.created.site }, savedMs };
      }),
      notReused: prevented?.obstacle ? { ...named(prevented), ...structuredClone(prevented.obstacle) } : null,
    };
  }

  private describe<Stage extends StageProgress>(
    job: JobRecord,
    view: (stage: StageRecord, label: string) => Stage,
  ): JobProgress & { stages: Stage[] } {
    const { job: id, action, description, rdd, site } = job.started;
    const { cell, state, start, end } = job;
    // An RDD is always younger than its parents.
    const ordered = [...job.stages.values()].sort((a, b) => a.info.rdds[0] - b.info.rdds[0]);
    const readers = new Map<number | null, string>();
    for (const rdd of ordered.flatMap(({ tallies }) => [...tallies.keys()])) {
      const { parents, operator } = this.lineage.get(rdd).created;
      for (const { shuffle } of parents) readers.set(shuffle, operator);
    }
    readers.set(null, action);
    const stages = ordered.map((stage) => {
      const [last] = stage.tallies.keys();
      const source = last === undefined ? `stage ${stage.info.id}` : this.lineage.outerLabel(this.lineage.get(last));
      return view(stage, `${source} → ${readers.get(stage.info.shuffle) ?? "shuffle"}`);
    });
    return {
      id,
      action,
      description: description ?? null,
      rdd,
      label: this.lineage.outerLabel(job.target),
      site: { ...site },
      cell,
      state,
      start,
      end,
      stages,
    };
  }

  private recount(job: JobRecord): void {
    this.entries -= job.entries;
    job.entries = 0;
    for (const { tallies, timeline } of job.stages.values()) job.entries += tallies.size + timeline.spans.length;
    this.entries += job.entries;
  }

  /** Brings the log within its bounds. Old jobs first lose their detail, and only then their place. */
  trim(): void {
    while (this.entries > MAX_ENTRIES && this.compacted < this.finished.length - 1) {
      const job = this.finished[this.compacted++];
      for (const stage of job.stages.values()) stage.compact();
      this.recount(job);
    }
    const cell = this.finished.at(-1)?.cell ?? null;
    let count = 0;
    for (; count < this.finished.length - 1; count++) {
      const oldest = this.finished[count];
      const limit = cell !== null && oldest.cell === cell ? MAX_JOBS_OF_ONE_CELL : MAX_JOBS;
      if (this.finished.length - count <= limit && this.entries <= MAX_ENTRIES) break;
      this.records.delete(oldest.started.job);
      this.entries -= oldest.entries;
    }
    this.finished.splice(0, count);
    this.compacted = Math.max(0, this.compacted - count);
    this.dropped += count;
  }
}
