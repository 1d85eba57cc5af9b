// The actions that answer within a time limit. They take partitions in random order, stop the job when time is up,
// and estimate from those that finished. If all did, the answer is exact.

import type { JobRequest } from "../../../lineage/context.js";
import { range } from "../../../util/collections.js";
import { shuffleInPlace } from "../../../values/random.js";
import { ValueMap } from "../../../values/value-map.js";
import { type BoundedDouble, estimateMean, estimateTotal } from "../numeric/bounded-double.js";
import { addToMoments, type Moments, NO_MOMENTS, type StatCounter, statsOf } from "../numeric/stat-counter.js";
import type { ActionRun } from "./action-run.js";
import { type Counted, countRequest, mergeByKey } from "./by-key.js";
import { engineFoldRequest } from "./reduce.js";

export interface Approximation {
  readonly timeoutMs: number;
  readonly confidence: number;
}

export async function countApprox(run: ActionRun, limits: Approximation): Promise<BoundedDouble> {
  const counts = await finishedInTime<number>(run, limits, { action: { kind: "count" } });
  return estimateTotal(counts.flat(), run.lineage.numPartitions, limits.confidence, true);
}

export async function sumApprox(run: ActionRun, limits: Approximation): Promise<BoundedDouble> {
  const sums = (await statsInTime(run, limits)).map(({ sum }) => sum);
  return estimateTotal(sums, run.lineage.numPartitions, limits.confidence, false);
}

export async function meanApprox(run: ActionRun, limits: Approximation): Promise<BoundedDouble> {
  return estimateMean(await statsInTime(run, limits), run.lineage.numPartitions, limits.confidence);
}

export async function countEachApprox<K>(
  run: ActionRun,
  limits: Approximation,
  counted: Counted,
): Promise<Map<K, BoundedDouble>> {
  const parts = await finishedInTime<[K, number]>(run, limits, countRequest(counted));
  const listed = parts.map((pairs) => pairs.map(([key, count]): [K, number[]] => [key, [count]]));
  const estimates = new ValueMap<K, BoundedDouble>();
  for (const [key, counts] of mergeByKey(listed, (a, b) => a.concat(b))) {
    const everywhere = parts.map((_, i) => counts[i] ?? 0);
    estimates.set(key, estimateTotal(everywhere, run.lineage.numPartitions, limits.confidence, true));
  }
  return estimates;
}

async function statsInTime(run: ActionRun, limits: Approximation): Promise<StatCounter[]> {
  const parts = await finishedInTime<Moments>(run, limits, engineFoldRequest(run, NO_MOMENTS, addToMoments));
  return parts.flat().map(statsOf);
}

/** The results of the partitions that finish in time. */
async function finishedInTime<R>(run: ActionRun, limits: Approximation, request: JobRequest): Promise<R[][]> {
  const { timeoutMs, confidence } = limits;
  if (!(timeoutMs >= 0)) throw new RangeError(`${run.action} needs a timeout of 0 ms or more, not ${timeoutMs}`);
  if (!(confidence > 0 && confidence < 1))
    throw new RangeError(`confidence must be between 0 and 1, not ${confidence}`);
  const partitions = shuffleInPlace(range(0, run.lineage.numPartitions), Math.random);
  const results = await run.byPartition<R>({ ...request, partitions, timeoutMs });
  return results.filter(Boolean);
}
