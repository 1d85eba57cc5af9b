// Charges the work of a stage's tasks to its RDDs and their caches.

import type { BlockRead, ComputeMetrics, EventOf, PartitionWork } from "../../plan/events.js";
import { levelNameOf, type RddCosts } from "./rdd-costs.js";
import {
  addUpCosts,
  cacheMs,
  chargeMisses,
  type Need,
  notePace,
  outermostBlocks,
  type Redone,
  traceNeeds,
  WorkOnRdd,
} from "./task-costs.js";
import type { CacheTrace } from "./trace.js";

const MAX_ACTIONS = 4;
/** A task with less working memory than this evicts nothing that matters. */
const LEAST_TRACED_BYTES = 1024 * 1024;
/** These stop reading a partition as soon as they have enough records. */
const PARTIAL_ACTIONS = new Set(["take", "first", "isEmpty"]);

/** What a whole stage did with one RDD. */
export class RddTally {
  computed = 0;
  recomputed = 0;
  hits = 0;
  ms = 0;
  records = 0;
  /** The task time of reading it from the cache, which becomes wall time when the stage ends. */
  readMs = 0;
  /** Its part in the task that is being added. A Map for each task would double the cost of folding one. */
  inTask: WorkOnRdd | null = null;

  /** `levelName` is the level at which it was persisted when the stage was planned. */
  constructor(
    readonly rdd: RddCosts,
    readonly levelName: string | null,
  ) {}
}

/** What a running stage has done again, in task time. */
interface Repeating {
  /** As the first task to repeat this work saw it. */
  readonly need: Need;
  ms: number;
  bytes: number;
  partitions: number;
}

/** The job that a stage belongs to, and the cell that ran it. */
export interface StageOwner {
  readonly started: EventOf<"jobStarted">;
  readonly cell: number | null;
}

/** What all stages write to. */
export interface Books {
  readonly redone: Redone;
  readonly trace: CacheTrace;
  hasChangedCapture: boolean;
  hasTimedRun: boolean;
}

export class StageCosts {
  /** Its last RDD first. */
  readonly tallies = new Map<number, RddTally>();
  #hasBegun = false;
  /** Whether it remakes map output that was lost. */
  #recovering = false;
  /** Of the latest attempt's successful tasks. */
  #taskMs = 0;
  #firstTaskStart = Number.POSITIVE_INFINITY;
  #repeating: Map<RddCosts, Repeating> | null = null;

  constructor(
    private readonly job: StageOwner,
    private readonly isResult: boolean,
    private readonly books: Books,
  ) {}

  include(rdd: RddCosts): void {
    if (!this.tallies.has(rdd.id))
      this.tallies.set(rdd.id, new RddTally(rdd, rdd.persisted && levelNameOf(rdd.persisted)));
  }

  /** Starts an attempt. `wasWritten` says that its map output has been whole before. */
  begin(wasWritten: boolean): void {
    this.#recovering = !this.isResult && (this.#hasBegun || wasWritten);
    this.#hasBegun = true;
    this.#taskMs = 0;
    this.#firstTaskStart = Number.POSITIVE_INFINITY;
  }

  /** Takes a successful task that ended at `time`. */
  add(task: EventOf<"taskEnded">, time: number): void {
    const { job, executor, metrics, blockReads, durationMs } = task;
    this.#taskMs += durationMs;
    this.#firstTaskStart = Math.min(this.#firstTaskStart, time - durationMs);
    if (this.#recovering) {
      this.books.redone.mapTasks++;
      this.books.redone.ms += metrics?.runMs ?? 0;
    }
    const touched: RddTally[] = [];
    for (const partition of metrics?.computed ?? []) this.#countComputed(partition, touched);
    for (const read of blockReads) this.#countHit(read, touched);
    if (metrics) {
      for (const tally of touched) chargeReads(tally, metrics);
      if (touched.some(needsCosting)) this.#cost(touched, executor, metrics);
    }
    // Last, since a task may read a block that it has just computed, whose cost is known only now.
    for (const { rdd, partition } of blockReads) {
      const work = this.tallies.get(rdd)?.inTask;
      work?.rdd.persisted?.use.hit(partition, work.readMs, job);
    }
    this.#trace(task, touched);
    for (const tally of touched) tally.inTask = null;
  }

  /** Ends an attempt, and moves what it did again to its RDDs, in wall time. */
  finish(time: number): void {
    // Wall time over task time: a half, if two tasks ran at once throughout.
    const serial = this.#taskMs > 0 ? Math.min(1, Math.max(0, time - this.#firstTaskStart) / this.#taskMs) : 1;
    for (const tally of this.tallies.values()) {
      const cache = tally.rdd.persisted;
      if (cache) cache.use.read.wallMs += tally.readMs * serial;
      tally.readMs = 0;
    }
    if (this.#repeating) this.#creditRepeats(this.#repeating, serial);
    this.#repeating = null;
  }

  #countComputed(partition: PartitionWork, touched: RddTally[]): void {
    // The map side of a shuffle is charged to an RDD of the next stage, which it does not compute.
    const tally = this.tallies.get(partition.rdd);
    if (!tally) return;
    const repeated = tally.rdd.compute(partition);
    tally.rdd.readInFull ||= !this.isResult || !PARTIAL_ACTIONS.has(this.job.started.action);
    tally.computed++;
    if (partition.changedCapture) this.books.hasChangedCapture = true;
    if (repeated === 1) tally.recomputed++;
    tally.ms += partition.ms;
    tally.records += partition.records;
    const work = workInTask(tally, touched);
    work.computedPartitions.push(partition.partition);
    work.repeated += repeated;
    work.ownMs += partition.ms;
    work.records += partition.records;
    work.bytes += partition.bytes;
  }

  #countHit({ rdd, partition }: BlockRead, touched: RddTally[]): void {
    const tally = this.tallies.get(rdd);
    if (!tally) return;
    tally.hits++;
    const work = workInTask(tally, touched);
    work.hits++;
    if (work.computed === 0) work.records += tally.rdd.recordsIn(partition);
    const block = tally.rdd.persisted?.use.costOf(partition);
    if (block && !work.computedPartitions.includes(partition)) work.blocks.push(block);
  }

  #trace({ job, executor, peakExecutionBytes }: EventOf<"taskEnded">, touched: readonly RddTally[]): void {
    const executionBytes = peakExecutionBytes ?? 0;
    const usedCache = touched.some(({ inTask }) => inTask?.blocks.length);
    if (!usedCache && executionBytes < LEAST_TRACED_BYTES) return;
    const blocks = outermostBlocks(touched.flatMap(({ inTask }) => inTask ?? []));
    this.books.trace.add({ kind: "task", job, executor, blocks, executionBytes });
  }

  #cost(touched: readonly RddTally[], executor: string, metrics: ComputeMetrics): void {
    const { job, action } = this.job.started;
    const works = touched.flatMap(({ inTask }) => inTask ?? []).sort((a, b) => a.rdd.id - b.rdd.id);
    addUpCosts(works);
    this.books.hasTimedRun = true;
    // The cost of a lost partition takes in that of its lost ancestors, so only the greatest counts.
    let lostMs = 0;
    for (const work of works) {
      notePace(work);
      const reasons = chargeMisses(work, { job, executor, metrics });
      const notHeld = reasons.filter((reason) => reason === "evicted" || reason === "refused").length;
      if (notHeld > 0) this.books.trace.lostMs += ((work.sinceCachesMs + work.writeMs) * notHeld) / work.computed;
      const lost = reasons.filter((reason) => reason === "lost").length;
      this.books.redone.partitions += lost;
      if (lost > 0) lostMs = Math.max(lostMs, work.costMs);
    }
    if (!this.#recovering) this.books.redone.ms += lostMs;
    const cause = action === "checkpoint" ? "checkpoint" : "reuse";
    traceNeeds(works, this.#recovering ? null : cause);
    for (const work of works) this.#noteRepeat(work);
  }

  #noteRepeat({ rdd, need, repeated, computed, costMs, writeMs, bytes }: WorkOnRdd): void {
    if (repeated === 0 || !need?.cause) return;
    this.#repeating ??= new Map();
    const repeating = this.#repeating.get(rdd) ?? { need, ms: 0, bytes: 0, partitions: 0 };
    this.#repeating.set(rdd, repeating);
    // What a cache could not hold is encoded again too.
    repeating.ms += ((costMs + (need.cause === "not-held" ? writeMs : 0)) * repeated) / computed;
    repeating.bytes += (bytes * repeated) / computed;
    repeating.partitions += repeated;
  }

  #creditRepeats(all: ReadonlyMap<RddCosts, Repeating>, serial: number): void {
    const { started, cell } = this.job;
    const credited = new Set<string>();
    const newestFirst = [...all].sort(([a], [b]) => b.id - a.id);
    for (const [rdd, { need, ms, bytes, partitions }] of newestFirst) {
      // Persisting in a loop saves the latest iteration, whose cost takes in the earlier ones.
      const loop = `${need.rdd.id} ${rdd.origin}`;
      if (!need.cause || credited.has(loop)) continue;
      credited.add(loop);
      const repeats = rdd.repeatsFor(need.cause, `${need.rdd.origin} ${need.rdd.variable}`);
      const passes = partitions / (rdd.numPartitions ?? partitions);
      repeats.passes += passes;
      repeats.wallMs += ms * serial;
      repeats.taskMs += ms;
      repeats.latest = { cell, wallMs: ms * serial + (repeats.latest.cell === cell ? repeats.latest.wallMs : 0) };
      repeats.serialBytes += bytes * serial;
      repeats.serialPasses += passes * serial;
      repeats.actions = [...repeats.actions, { action: started.action, site: started.site, cell }].slice(-MAX_ACTIONS);
    }
  }
}

/** Adds the tally to `touched` when the task first meets it. */
function workInTask(tally: RddTally, touched: RddTally[]): WorkOnRdd {
  if (!tally.inTask) {
    tally.inTask = new WorkOnRdd(tally.rdd);
    touched.push(tally);
  }
  return tally.inTask;
}

/** Most tasks compute nothing that is cached or was computed before, and are spared the adding up. */
function needsCosting({ inTask, rdd }: RddTally): boolean {
  return inTask !== null && inTask.computed > 0 && (inTask.repeated > 0 || rdd.persisted !== null);
}

/** Charges the time of a task's reads of one RDD from the cache. */
function chargeReads(tally: RddTally, metrics: ComputeMetrics): void {
  const { inTask: work, rdd } = tally;
  if (!work?.hits) return;
  work.readMs = cacheMs(metrics, rdd.id) / (work.hits + work.computed);
  const ms = work.hits * work.readMs;
  work.ownMs += ms;
  const read = rdd.persisted?.use.read;
  if (!read) return;
  read.ms += ms;
  read.bytes += (work.hits * rdd.bytes) / (rdd.numPartitions ?? 1);
  tally.readMs += ms;
}
