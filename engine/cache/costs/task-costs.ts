// Works out what each RDD cost in one task, its ancestors included, and which of that work had been done before.

import type { ComputeMetrics } from "../../plan/events.js";
import type { BlockCost } from "./block-cost.js";
import type { MissReason } from "./cache-use.js";
import type { Run } from "./pace.js";
import type { RddCosts, RepeatCause } from "./rdd-costs.js";

/** Shorter work is not worth remembering. */
const SHORTEST_RUN_MS = 1;

/** The RDD that was needed again, for the sake of which work was repeated. */
export interface Need {
  readonly rdd: RddCosts;
  /** Null for recovery from a fault, which no change to the code would save. */
  readonly cause: RepeatCause | null;
}

/** What faults have made tasks do again, and its task time. */
export interface Redone {
  partitions: number;
  mapTasks: number;
  ms: number;
}

/** One task's work on one RDD. */
export class WorkOnRdd {
  readonly computedPartitions: number[] = [];
  /** How many of those had been computed before, in whole or in part. */
  repeated = 0;
  hits = 0;
  /** For each hit. */
  readMs: number | null = null;
  ownMs = 0;
  /** Of encoding the partitions that it computed for its cache. */
  writeMs = 0;
  bytes = 0;
  /** The most that it gave or, once `addUpCosts` has run, that it or one of its ancestors gave. */
  records = 0;
  /** With its ancestors in the task. */
  costMs = 0;
  /** The same, but only as far back as `cachedInputs`, the nearest ancestors that have a cache. */
  sinceCachesMs = 0;
  cachedInputs: readonly WorkOnRdd[] = [];
  /** The partitions of its cache that the task read or computed. */
  readonly blocks: BlockCost[] = [];
  /** The work on its narrow parents, and how many RDDs have this one among theirs. */
  inputs: WorkOnRdd[] = [];
  consumers = 0;
  need: Need | null = null;

  constructor(readonly rdd: RddCosts) {}

  get computed(): number {
    return this.computedPartitions.length;
  }
}

/** Sets each `costMs`, sharing an ancestor's cost among those that read it. `works` has parents before children. */
export function addUpCosts(works: readonly WorkOnRdd[]): void {
  const byRdd = new Map(works.map((work) => [work.rdd, work]));
  for (const work of works) {
    if (work.computed > 0)
      work.inputs = work.rdd.parents.flatMap(({ rdd, isNarrow }) => (isNarrow && byRdd.get(rdd)) || []);
    for (const input of work.inputs) input.consumers++;
  }
  for (const work of works) {
    work.costMs = work.inputs.reduce((total, input) => total + input.costMs / input.consumers, work.ownMs);
    work.records = work.inputs.reduce((most, input) => Math.max(most, input.records), work.records);
    work.sinceCachesMs = work.inputs.reduce((total, input) => total + passedOnMs(input), work.ownMs);
    work.cachedInputs = [
      ...new Set(work.inputs.flatMap((input) => (input.rdd.persisted ? input : input.cachedInputs))),
    ];
  }
}

/** What an input adds to the cost of one that reads it. A cache answers for its own misses. */
function passedOnMs({ rdd, hits, readMs, sinceCachesMs, consumers }: WorkOnRdd): number {
  return (rdd.persisted ? hits * (readMs ?? 0) : sinceCachesMs) / consumers;
}

/** The mean of the partitions that the task computed. */
function runOf({
  sinceCachesMs,
  records,
  computed,
  cachedInputs,
}: Pick<WorkOnRdd, "sinceCachesMs" | "records" | "computed" | "cachedInputs">): Run {
  const inputs = cachedInputs.map((input) => input.rdd.id).join();
  return { ms: sinceCachesMs / computed, records: records / computed, inputs };
}

/** Remembers the time of work that is cached or repeated, by which a cache of equal work is priced. */
export function notePace(work: WorkOnRdd): void {
  const isOfInterest = work.repeated > 0 || work.rdd.persisted !== null;
  if (work.computed === 0) return;
  for (const run of [isOfInterest ? runOf(work) : null, runPastAutomaticCaches(work)]) {
    if (!run || run.ms < SHORTEST_RUN_MS) continue;
    for (const partition of work.computedPartitions) work.rdd.pace.note(partition, run);
  }
}

/** A task that fills an automatic cache is the last to show what the work takes without it. */
function runPastAutomaticCaches(work: WorkOnRdd): Run | null {
  const { records, computed } = work;
  const filled = work.cachedInputs.filter((input) => input.computed > 0 && input.rdd.persisted?.owner === "kindling");
  if (filled.length === 0) return null;
  const sinceCachesMs = filled.reduce((ms, input) => ms + input.sinceCachesMs, work.sinceCachesMs);
  const cachedInputs = work.cachedInputs.flatMap((input) => (filled.includes(input) ? input.cachedInputs : input));
  return runOf({ sinceCachesMs, records, computed, cachedInputs });
}

/** Tells an RDD's cache about the partitions that the task computed, and gives why each was missing. */
export function chargeMisses(
  work: WorkOnRdd,
  { job, executor, metrics }: { job: number; executor: string; metrics: ComputeMetrics },
): MissReason[] {
  const { rdd, computed, computedPartitions } = work;
  const cache = computed > 0 ? rdd.persisted : null;
  if (!cache) return [];
  const { use } = cache;
  work.writeMs = cacheMs(metrics, rdd.id);
  use.written.ms += work.writeMs;
  use.written.bytes += work.bytes;
  const miss = { cache, job, executor, run: runOf(work), pace: rdd.pace, bytes: work.bytes / computed };
  const reasons = computedPartitions.map((partition, index) => {
    // A task that computes several partitions, as after `coalesce`, reads the inputs of each in turn.
    const inputs = work.cachedInputs.flatMap(({ blocks }) => (blocks.length === computed ? blocks[index] : blocks));
    return use.miss({ ...miss, partition, inputs, writeMs: work.writeMs / computed });
  });
  work.blocks.push(...computedPartitions.flatMap((partition) => use.costOf(partition) ?? []));
  const reason = reasons.find((found) => found !== "first");
  // The user chose no level for an automatic cache, so one that was not held is as good as none.
  const notHeld = cache.owner === "user" ? "not-held" : "reuse";
  if (reason) work.need = { rdd, cause: reason === "lost" || reason === "raced" ? null : notHeld };
  return reasons;
}

/** The cached partitions that the task needed for their own sake, and not only to compute others. */
export function outermostBlocks(works: readonly WorkOnRdd[]): BlockCost[] {
  const cached = works.filter(({ blocks }) => blocks.length > 0);
  if (cached.length === 1) return cached[0].blocks;
  const inner = new Set(cached.flatMap(({ cachedInputs }) => cachedInputs));
  return cached.sort((a, b) => a.rdd.id - b.rdd.id).flatMap((work) => (inner.has(work) ? [] : work.blocks));
}

/** Traces repeated work to the RDD that was needed again: the last in the task that had been computed before. */
export function traceNeeds(works: readonly WorkOnRdd[], cause: RepeatCause | null): void {
  for (const work of works.toReversed()) {
    if (work.repeated === 0) continue;
    work.need ??= { rdd: work.rdd, cause };
    for (const input of work.inputs) input.need ??= work.need;
  }
}

/** The time that a task spent on encoding and decoding one RDD's blocks. */
export function cacheMs(metrics: ComputeMetrics, rdd: number): number {
  return metrics.cacheMs.reduce((total, entry) => (entry.rdd === rdd ? total + entry.ms : total), 0);
}
