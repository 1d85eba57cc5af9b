import type { ComputeMetrics, EngineEvent } from "#engine/plan/events.js";
import { transpile } from "#kernel/cells/compiler/transpile.js";
import { Observers } from "../support/status.js";

export const MB = 1024 * 1024;

export interface TaskScript {
  /** Milliseconds by RDD. */
  work?: Record<number, number>;
  records?: number;
  /** By RDD. */
  bytes?: Record<number, number>;
  /** Milliseconds to write each RDD's block. */
  writes?: Record<number, number>;
  /** Milliseconds to read each RDD's block. */
  reads?: Record<number, number>;
  metrics?: Partial<ComputeMetrics> | null;
  outcome?: "succeeded" | "failed";
}

/** Feeds a store the events of made-up jobs on one executor, with a clock that only tasks move. */
export class Script extends Observers {
  time = 1_000_000;
  cell = 0;
  #rdds = 0;
  #jobs = 0;

  constructor(poolBytes = 1000 * MB) {
    super();
    this.post({ type: "executorAdded", executor: "0", poolBytes, protectedBytes: poolBytes / 2, offHeapBytes: 0 });
    this.nextCell();
  }

  post(event: EngineEvent) {
    this.bus.post(event, this.time);
  }

  site(line = 1, column = 1) {
    return { cell: this.cell, file: `cell-${this.cell}`, line, column };
  }

  nextCell(code = "") {
    this.post({ type: "cellEnded", cell: this.cell });
    this.post({ type: "cellStarted", cell: ++this.cell });
    if (code)
      this.post({ type: "cellCompiled", cell: this.cell, firstLine: 0, code: transpile(code, true), declares: [] });
  }

  rdd(parents: number[] = [], { partitions = 1, line = this.#rdds + 1, column = 1, ...rest } = {}) {
    const rdd = this.#rdds++;
    this.post({
      type: "rddCreated",
      rdd,
      operator: "map",
      detail: null,
      site: this.site(line, column),
      parents: parents.map((parent) => ({ rdd: parent, shuffle: null })),
      closureBytes: 0,
      largestCapture: null,
      ...rest,
    });
    this.post({ type: "rddPartitioned", rdd, numPartitions: partitions });
    return rdd;
  }

  persist(rdd: number, levelName = "MEMORY_ONLY") {
    this.persistAt(rdd, levelName, this.site());
  }

  /** As the cleaner does when nothing can reach them. */
  release(rdds: number[]) {
    for (const rdd of rdds) if (this.catalog.get(rdd)) this.post({ type: "rddUnpersisted", rdd, site: null });
    this.post({ type: "released", rdds, shuffles: [] });
  }

  block(rdd: number, memoryBytes: number, partition = 0, diskBytes = 0) {
    this.post({ type: "blockStored", rdd, partition, executor: "0", memoryBytes, diskBytes });
  }

  /** A job of one stage over `rdds`, last RDD first, with a task for each partition. */
  job(rdds: number[], tasks: TaskScript[], { action = "count", resultBytes = 0, ...rest } = {}) {
    const job = this.#jobs++;
    const stage = { id: job, rdds, shuffle: null, parents: [], numTasks: tasks.length, skipped: null };
    this.post({
      type: "jobStarted",
      job,
      action,
      site: this.site(),
      rdd: rdds[0],
      numPartitions: tasks.length,
      ...rest,
    });
    this.post({ type: "stagesPlanned", job, stages: [stage] });
    this.post({ type: "stageStarted", job, stage });
    for (const [partition, task] of tasks.entries()) this.#task(job, partition, task);
    this.post({ type: "stageEnded", job, stage: job, outcome: "succeeded" });
    this.post({ type: "jobEnded", job, outcome: "succeeded", resultBytes });
  }

  rules() {
    return this.store.advice().map(({ rule }) => rule);
  }

  #task(job: number, partition: number, task: TaskScript) {
    const { work = {}, reads = {}, writes = {}, records = 1000, bytes = {}, outcome = "succeeded" } = task;
    const ref = { job, stage: job, partition, attempt: 0, executor: "0" };
    const durationMs = [work, reads, writes].flatMap(Object.values).reduce((sum, ms) => sum + ms, 0);
    const metrics = {
      runMs: durationMs,
      gcMs: 0,
      computed: Object.entries(work).map(([id, ms]) => ({ rdd: +id, partition, ms, records, bytes: bytes[+id] ?? 0 })),
      cacheMs: Object.entries({ ...reads, ...writes }).map(([id, ms]) => ({ rdd: +id, ms })),
      shuffleReadBytes: 0,
      shuffleReadRecords: 0,
      shuffleWriteBytes: 0,
      shuffleWriteRecords: 0,
      spillBytes: 0,
      ...task.metrics,
    };
    this.post({ type: "taskStarted", ...ref });
    this.time += durationMs;
    this.post({
      type: "taskEnded",
      ...ref,
      outcome,
      durationMs,
      error: null,
      metrics: task.metrics === null ? null : metrics,
      blockReads: Object.keys(reads).map((id) => ({ rdd: +id, partition, from: "memory" })),
      peakExecutionBytes: null,
    });
  }
}
