// Works out what each RDD cost in one task, its ancestors included, and which of that work had been done before.

import type { ComputeMetrics } from "../../plan/events.js";
import type { MissReason } from "./cache-use.js";
import type { RddCosts, RepeatCause } from "./rdd-costs.js";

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
  /** Partitions computed, and how many of those had been computed before, in whole or in part. */
  computed = 0;
  repeated = 0;
  hits = 0;
  /** For each hit. */
  readMs: number | null = null;
  ownMs = 0;
  bytes = 0;
  /** The most that it gave or, once `addUpCosts` has run, that it or one of its ancestors gave. */
  records = 0;
  /** With its ancestors in the task. */
  costMs = 0;
  /** The work on its narrow parents, and how many RDDs have this one among theirs. */
  inputs: WorkOnRdd[] = [];
  consumers = 0;
  need: Need | null = null;

  constructor(readonly rdd: RddCosts) {}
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
  }
}

/** Tells the cache of a persisted RDD about the partitions that the task computed, and gives why each was missing. */
export function chargeMisses(work: WorkOnRdd, metrics: ComputeMetrics, job: number): MissReason[] {
  const { rdd, computed } = work;
  const use = computed > 0 ? rdd.persisted?.use : undefined;
  if (!use) return [];
  use.written.ms += cacheMs(metrics, rdd.id);
  use.written.bytes += work.bytes;
  const cost = { ms: work.costMs / computed, records: work.records / computed };
  const reasons = metrics.computed.flatMap((done) => (done.rdd === rdd.id ? use.miss(done.partition, cost, job) : []));
  const reason = reasons.find((found) => found !== "first");
  if (reason) work.need = { rdd, cause: reason === "lost" || reason === "raced" ? null : "not-held" };
  return reasons;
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
