// Estimates from some of the partitions, taken as a simple random sample of them all.

import { addToMoments, NO_MOMENTS, type StatCounter, statsOf } from "./stat-counter.js";

/** An estimate, with the range that holds the true value at the given confidence. */
export interface BoundedDouble {
  readonly mean: number;
  readonly low: number;
  readonly high: number;
  /** 1 when the answer is exact. */
  readonly confidence: number;
}

const exactly = (value: number): BoundedDouble => ({ mean: value, low: value, high: value, confidence: 1 });

const statsOfAll = (values: readonly number[]): StatCounter => statsOf(values.reduce(addToMoments, [...NO_MOMENTS]));

/** The half-width of the range for the mean of all partitions, from Student's t by Wallace's approximation. */
function margin({ count, sampleStdev }: StatCounter, partitions: number, confidence: number): number {
  if (count < 2) return Infinity;
  // Winitzki's approximation of the inverse error function gives the normal quantile.
  const log = Math.log(1 - confidence ** 2);
  const middle = 2 / (Math.PI * 0.147) + log / 2;
  const normal = Math.SQRT2 * Math.sqrt(Math.sqrt(middle ** 2 - log / 0.147) - middle);
  const freedom = count - 1;
  const t = Math.sqrt(freedom * Math.expm1(((normal * (8 * freedom + 3)) / (8 * freedom + 1)) ** 2 / freedom));
  return t * sampleStdev * Math.sqrt(1 / count - 1 / partitions);
}

export function estimateTotal(
  totals: readonly number[],
  partitions: number,
  confidence: number,
  isCount: boolean,
): BoundedDouble {
  const stats = statsOfAll(totals);
  if (stats.count === partitions) return exactly(stats.sum);
  const mean = stats.mean * partitions;
  const spread = margin(stats, partitions, confidence) * partitions;
  return { mean, low: Math.max(mean - spread, isCount ? stats.sum : -Infinity), high: mean + spread, confidence };
}

export function estimateMean(parts: readonly StatCounter[], partitions: number, confidence: number): BoundedDouble {
  const counts = statsOfAll(parts.map(({ count }) => count));
  const mean = counts.sum === 0 ? 0 : statsOfAll(parts.map(({ sum }) => sum)).sum / counts.sum;
  if (parts.length === partitions) return exactly(mean);
  const residuals = statsOfAll(parts.map(({ count, sum }) => sum - mean * count));
  const spread = counts.sum === 0 ? Infinity : margin(residuals, partitions, confidence) / counts.mean;
  return { mean, low: mean - spread, high: mean + spread, confidence };
}
