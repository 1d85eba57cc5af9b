// Charges the work of a stage's tasks to its RDDs, and finds the work that had been done before.

import type { BlockRead, ComputeMetrics, EventOf } from "../../plan/events.js";
import type { LossLog } from "./loss-log.js";
import type { Origin, RddRecord, RepeatCause } from "./rdd-record.js";

const MAX_ACTIONS = 4;
/** These stop reading a partition as soon as they have enough records. */
const PARTIAL_ACTIONS = new Set(["take", "first", "isEmpty"]);

export interface RddTally {
  readonly record: RddRecord;
  readonly levelName: string | null;
  computed: number;
  recomputed: number;
  hits: number;
  ms: number;
  records: number;
  /** The task time in which the stage read it from the cache, until the stage ends. */
  unsettledReadMs: number;
  /** Its part in the task that is being added. */
  share: Share | null;
}

/** What a running stage has done again, in task time. */
interface Pending {
  ms: number;
  bytes: number;
  partitions: number;
  /** The RDD that was needed again and why, as the first task to repeat this work saw it. */
  need: Need | null;
}

interface Need {
  readonly record: RddRecord;
  /** Null for recovery from a fault, which no change to the code would save. */
  readonly cause: RepeatCause | null;
}

/** One task's work on one RDD. */
interface Share {
  readonly tally: RddTally;
  ownMs: number;
  /** With its ancestors in the task. */
  costMs: number;
  /** The most that it or one of those ancestors gave. */
  records: number;
  hits: number;
  /** For each hit. */
  readMs: number | null;
  computed: number;
  /** How many of those partitions had been computed before, in whole or in part. */
  repeated: number;
  consumers: number;
  need: Need | null;
  bytes: number;
}

export class StageWork {
  /** Its last RDD first. */
  readonly tallies = new Map<number, RddTally>();
  private pending: Map<RddRecord, Pending> | null = null;

  constructor(
    private readonly job: EventOf<"jobStarted">,
    private readonly cell: number | null,
    private readonly isResult: boolean,
    private readonly losses: LossLog,
  ) {}

  include(record: RddRecord): void {
    record.lastJob = Math.max(record.lastJob, this.job.job);
    record.lastCell = this.cell;
    if (this.tallies.has(record.id)) return;
    const levelName = record.persisted?.levelName ?? null;
    this.tallies.set(record.id, {
      record,
      levelName,
      computed: 0,
      recomputed: 0,
      hits: 0,
      ms: 0,
      records: 0,
      unsettledReadMs: 0,
      share: null,
    });
  }

  /** Takes a successful task. `recovering` says that it remakes map output that was lost. */
  add(metrics: ComputeMetrics | null, reads: readonly BlockRead[], recovering: boolean): void {
    if (recovering) this.losses.redo("mapTasks", 1, metrics?.runMs ?? 0);
    const shares: Share[] = [];
    let hasCost = false;
    for (const work of metrics?.computed ?? []) {
      // The map side of a shuffle is charged to an RDD of the next stage, which it does not compute.
      const tally = this.tallies.get(work.rdd);
      if (!tally) continue;
      const share = shareOf(tally, shares);
      const repeated = tally.record.compute(work);
      tally.record.readInFull ||= !this.isResult || !PARTIAL_ACTIONS.has(this.job.action);
      tally.computed++;
      tally.recomputed += Number(repeated === 1);
      tally.ms += work.ms;
      tally.records += work.records;
      hasCost ||= repeated > 0 || Boolean(tally.record.persisted);
      share.computed++;
      share.repeated += repeated;
      share.ownMs += work.ms;
      share.records += work.records;
      share.bytes += work.bytes;
    }
    for (const { rdd, partition } of reads) {
      const tally = this.tallies.get(rdd);
      if (!tally) continue;
      const share = shareOf(tally, shares);
      share.hits++;
      if (share.computed === 0) share.records += tally.record.recordsIn(partition);
    }
    for (const share of shares) if (share.hits > 0) chargeReads(share, metrics);
    if (metrics && hasCost) this.cost(shares, metrics, recovering);
    // Last, since a task may read a block that it has just computed, whose cost is known only now.
    for (const { rdd, partition } of reads) {
      const share = this.tallies.get(rdd)?.share;
      share?.tally.record.persisted?.hit(partition, share.readMs, this.job.job);
    }
    for (const { tally } of shares) tally.share = null;
  }

  /** Moves what the stage did again to its RDDs. `serial` is the stage's wall time over its task time. */
  settle(serial: number): void {
    for (const tally of this.tallies.values()) {
      const cache = tally.record.persisted;
      if (cache) cache.read.wallMs += tally.unsettledReadMs * serial;
      tally.unsettledReadMs = 0;
    }
    if (!this.pending) return;
    const credited = new Set<string>();
    for (const [record, pending] of [...this.pending].sort(([a], [b]) => b.id - a.id)) {
      const { need } = pending;
      if (!need?.cause) continue;
      // Persisting in a loop saves the latest iteration, whose cost takes in the earlier ones.
      const once = `${need.record.id} ${record.origin.key}`;
      if (credited.has(once)) continue;
      credited.add(once);
      const repeats = record.repeatsFor(need.cause, `${need.record.origin.key} ${need.record.variable}`);
      const passes = pending.partitions / (record.numPartitions ?? pending.partitions);
      repeats.passes += passes;
      repeats.wallMs += pending.ms * serial;
      repeats.serialBytes += pending.bytes * serial;
      repeats.serialPasses += passes * serial;
      const { action, site } = this.job;
      repeats.actions = [...repeats.actions, { action, site, cell: this.cell }].slice(-MAX_ACTIONS);
    }
    this.pending = null;
  }

  /** Of the RDDs that a loop made, keeps the first and the last, and one that stands for all between. */
  compact(): void {
    const loops = new Map<Origin, RddTally[]>();
    for (const tally of this.tallies.values()) {
      const { origin, variable } = tally.record;
      const kept = loops.get(origin) ?? [];
      loops.set(origin, kept);
      if (variable !== null || kept.push(tally) <= 3) continue;
      const [between, [merged]] = [kept[1], kept.splice(2, 1)];
      for (const figure of ["computed", "recomputed", "hits", "ms", "records"] as const)
        between[figure] += merged[figure];
      this.tallies.delete(merged.record.id);
    }
  }

  /** Adds up each RDD's cost with its ancestors', and traces repeated work to the RDD that was needed again. */
  private cost(shares: readonly Share[], metrics: ComputeMetrics, recovering: boolean): void {
    const nodes = shares
      .map((share) => ({ record: share.tally.record, share, inputs: share.computed ? this.inputs(share) : [] }))
      .sort((a, b) => a.record.id - b.record.id);
    for (const { inputs } of nodes) for (const input of inputs) input.consumers++;
    // The cost of a lost partition takes in that of its lost ancestors.
    let countedMs = 0;
    for (const { record, share, inputs } of nodes) {
      share.costMs = inputs.reduce((sum, input) => sum + input.costMs / input.consumers, share.ownMs);
      share.records = inputs.reduce((most, input) => Math.max(most, input.records), share.records);
      const cache = share.computed > 0 ? record.persisted : null;
      if (!cache) continue;
      cache.written.ms += cacheMs(metrics, record.id);
      cache.written.bytes += share.bytes;
      const cost = { ms: share.costMs / share.computed, records: share.records / share.computed };
      const reasons = metrics.computed
        .filter(({ rdd }) => rdd === record.id)
        .map(({ partition }) => cache.miss(partition, cost, this.job.job));
      const reason = reasons.find((found) => found !== "first");
      const lost = reasons.filter((found) => found === "lost").length;
      if (lost > 0) this.losses.redo("partitions", lost, recovering ? 0 : Math.max(0, share.costMs - countedMs));
      if (lost > 0) countedMs = Math.max(countedMs, share.costMs);
      if (reason) share.need = { record, cause: reason === "lost" || reason === "raced" ? null : "not-held" };
    }
    const cause = this.job.action === "checkpoint" ? "checkpoint" : "reuse";
    for (const { record, share, inputs } of nodes.reverse()) {
      if (share.repeated === 0) continue;
      share.need ??= { record, cause: recovering ? null : cause };
      for (const input of inputs) input.need ??= share.need;
      if (!share.need.cause) continue;
      const pending = this.pendingOf(record);
      pending.need ??= share.need;
      pending.ms += (share.costMs * share.repeated) / share.computed;
      pending.bytes += (share.bytes * share.repeated) / share.computed;
      pending.partitions += share.repeated;
    }
  }

  private inputs({ tally }: Share): Share[] {
    const narrow = tally.record.created.parents.filter(({ shuffle }) => shuffle === null);
    return narrow.flatMap(({ rdd }) => this.tallies.get(rdd)?.share ?? []);
  }

  private pendingOf(record: RddRecord): Pending {
    this.pending ??= new Map();
    const pending = this.pending.get(record) ?? { ms: 0, bytes: 0, partitions: 0, need: null };
    this.pending.set(record, pending);
    return pending;
  }
}

/** Adds it to `shares` when it is new. */
function shareOf(tally: RddTally, shares: Share[]): Share {
  if (!tally.share) {
    tally.share = {
      tally,
      ownMs: 0,
      costMs: 0,
      records: 0,
      hits: 0,
      readMs: null,
      computed: 0,
      repeated: 0,
      consumers: 0,
      need: null,
      bytes: 0,
    };
    shares.push(tally.share);
  }
  return tally.share;
}

/** Counts a task's reads of one RDD from the cache, and the time that they took. */
function chargeReads(share: Share, metrics: ComputeMetrics | null): void {
  const { tally, hits, computed } = share;
  const { record } = tally;
  tally.hits += hits;
  if (!metrics) return;
  share.readMs = cacheMs(metrics, record.id) / (hits + computed);
  const ms = hits * share.readMs;
  share.ownMs += ms;
  const cache = record.persisted;
  if (!cache) return;
  cache.read.ms += ms;
  cache.read.bytes += (hits * record.bytes) / (record.numPartitions ?? 1);
  tally.unsettledReadMs += ms;
}

function cacheMs(metrics: ComputeMetrics, rdd: number): number {
  return metrics.cacheMs.reduce((sum, entry) => (entry.rdd === rdd ? sum + entry.ms : sum), 0);
}
