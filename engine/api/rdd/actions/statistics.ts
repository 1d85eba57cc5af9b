// The actions on an RDD of numbers.

import { checkCount } from "../checks.js";
import { addToHistogram } from "../numeric/histogram.js";
import { addToMoments, mergeMoments, NO_MOMENTS, type StatCounter, statsOf } from "../numeric/stat-counter.js";
import { addToSum, mergeSums, NO_SUM, totalOf } from "../numeric/sum.js";
import type { ActionRun } from "./action-run.js";
import { aggregateInEngine } from "./reduce.js";

export async function sum(run: ActionRun): Promise<number> {
  return totalOf(await aggregateInEngine(run, NO_SUM, addToSum, mergeSums));
}

export async function stats(run: ActionRun): Promise<StatCounter> {
  return statsOf(await aggregateInEngine(run, NO_MOMENTS, addToMoments, mergeMoments));
}

export async function evenHistogram(run: ActionRun, buckets: number): Promise<[edges: number[], counts: number[]]> {
  checkCount("The number of buckets", buckets, 1);
  const { count, min, max } = await stats(run);
  if (count === 0) throw run.emptyError();
  if (!Number.isFinite(max - min)) {
    throw new RangeError("histogram cannot make even buckets over NaN or an infinity. Give the edges.");
  }
  const lower = Array.from({ length: min === max ? 1 : buckets }, (_, i) => min + (i * (max - min)) / buckets);
  return [[...lower, max], await countBetween(run, [...lower, max])];
}

export function countBetween(run: ActionRun, edges: readonly number[]): Promise<number[]> {
  if (edges.length < 2 || edges.some((edge, i) => i > 0 && !(edge >= edges[i - 1]))) {
    throw new RangeError("histogram needs at least two edges, in ascending order");
  }
  return aggregateInEngine(
    run,
    new Array<number>(edges.length - 1).fill(0),
    (counts, record) => addToHistogram(counts, edges, record),
    (a, b) => a.map((count, i) => count + b[i]),
  );
}
