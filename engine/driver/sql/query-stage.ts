// A SQL engine makes its own plan of a query. To the views a query is one stage of one task, which its progress fills.

import { cacheNamedIn, type SqlJob } from "../../backends/sql-backend.js";
import { SQL_PROCESS } from "../../cache/catalog.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import type { BlockRead, ComputeMetrics, Outcome, QueryOperator } from "../../plan/events.js";
import type { Plan } from "../../sql/index.js";
import type { Driver } from "../driver.js";
import type { RunningJob } from "../jobs.js";
import type { CacheRead } from "./cache-choice.js";
import type { CachedPlan } from "./cached-plans.js";
import { plansIn, sourceOf } from "./source.js";

/** A cache that a job computes. */
export interface Filling {
  readonly entry: CachedPlan;
  /** Set when they have been stored. */
  rows: number;
}

interface Query {
  readonly lineage: Lineage;
  readonly plan: Plan;
  readonly reads: readonly CacheRead[];
  readonly filling: Filling | undefined;
}

const NOT_MEASURED = {
  gcMs: 0,
  cacheMs: [],
  shuffleReadBytes: 0,
  shuffleReadRecords: 0,
  shuffleWriteBytes: 0,
  shuffleWriteRecords: 0,
  spillBytes: 0,
};

export async function asOneStage<T>(
  driver: Driver,
  { id: job, signal }: RunningJob,
  query: Query,
  run: (profiled: SqlJob["profiled"]) => Promise<T>,
): Promise<T> {
  const stage = { id: 0, rdds: framesOf(query), shuffle: null, parents: [], numTasks: 1, skipped: null };
  const task = { job, stage: stage.id, partition: 0, attempt: 0, executor: SQL_PROCESS };
  const blockReads = query.reads.flatMap((read) => hitsOf(driver, read));
  const start = performance.now();
  let outcome: Outcome = "succeeded";
  let error: string | null = null;
  let operators: readonly QueryOperator[] | undefined;
  const profiled = (found: readonly QueryOperator[]): void => {
    operators = found.map((operator) => withCacheName(driver, operator));
  };

  driver.post({ type: "stageStarted", job, stage });
  driver.post({ type: "taskStarted", ...task });
  try {
    return await run(driver.store.wantsOperators ? profiled : undefined);
  } catch (thrown) {
    outcome = signal.aborted ? "cancelled" : "failed";
    error = signal.aborted ? null : String(thrown);
    throw thrown;
  } finally {
    const durationMs = performance.now() - start;
    const metrics = query.filling && outcome === "succeeded" ? metricsOf(driver, query.filling, durationMs) : null;
    const figures = { durationMs, metrics, blockReads, peakExecutionBytes: null };
    driver.post({ type: "taskEnded", ...task, outcome, error, ...figures });
    driver.post({ type: "stageEnded", job, stage: stage.id, outcome, operators });
  }
}

/** The DataFrames of a query, back to its sources and the caches that it reads. Its own comes first. */
function framesOf({ lineage, plan, reads }: Query): number[] {
  const caches = new Set(reads.map(({ entry }) => entry.lineage));
  const sources = new Set(plansIn(plan).flatMap((inner) => sourceOf(inner)?.parents ?? []));
  const frames = ancestry([lineage, ...caches], (node) => caches.has(node) || sources.has(node));
  const others = frames.filter((node) => node !== lineage && !sources.has(node));
  return [lineage, ...others.reverse()].map(({ id }) => id);
}

function hitsOf({ catalog }: Driver, { entry, wasFilled }: CacheRead): BlockRead[] {
  const cache = wasFilled ? undefined : catalog.get(entry.lineage.id);
  return cache?.blocks.partitions().map((partition) => ({ rdd: cache.id, partition, from: null })) ?? [];
}

/** Only a fill computes a whole DataFrame: any other query takes just the rows and columns that it needs. */
function metricsOf({ catalog }: Driver, { entry, rows }: Filling, runMs: number): ComputeMetrics {
  const rdd = entry.lineage.id;
  const blocks = catalog.get(rdd)?.blocks;
  // The engine does not say how the work was spread over the partitions.
  const partitions = blocks?.heldPartitions ? blocks.partitions() : [0];
  const share = (total: number, i: number): number =>
    Math.floor((total * (i + 1)) / partitions.length) - Math.floor((total * i) / partitions.length);
  const bytes = blocks ? blocks.memoryBytes + blocks.diskBytes : 0;
  const computed = partitions.map((partition, i) => {
    return { rdd, partition, ms: runMs / partitions.length, records: share(rows, i), bytes: share(bytes, i) };
  });
  return { ...NOT_MEASURED, runMs, computed };
}

function withCacheName({ store }: Driver, operator: QueryOperator): QueryOperator {
  const cache = cacheNamedIn(`${operator.name} ${operator.detail}`);
  return cache === undefined ? operator : { ...operator, name: "Scan cache", detail: store.label(cache) };
}
