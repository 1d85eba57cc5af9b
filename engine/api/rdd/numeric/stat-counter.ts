import { addToSum, mergeSums, totalOf } from "./sum.js";

/** What a task keeps, as plain data: a compensated sum, and Welford's running mean and sum of squared deviations. */
export type Moments = [
  total: number,
  lost: number,
  count: number,
  mean: number,
  squares: number,
  min: number,
  max: number,
];

export const NO_MOMENTS: Moments = [0, 0, 0, 0, 0, Infinity, -Infinity];

const COUNT = 2;
const MEAN = 3;
const SQUARES = 4;
const MIN = 5;
const MAX = 6;

/** Welford's update, which stays accurate when the spread is small beside the mean. */
export function addToMoments(moments: Moments, value: number): Moments {
  addToSum(moments, value);
  const deviation = value - moments[MEAN];
  moments[COUNT] += 1;
  moments[MEAN] += deviation / moments[COUNT];
  moments[SQUARES] += deviation * (value - moments[MEAN]);
  moments[MIN] = Math.min(moments[MIN], value);
  moments[MAX] = Math.max(moments[MAX], value);
  return moments;
}

export function mergeMoments(a: Moments, b: Moments): Moments {
  if (a[COUNT] === 0 || b[COUNT] === 0) return a[COUNT] === 0 ? b : a;
  const [total, lost] = mergeSums(a, b);
  const count = a[COUNT] + b[COUNT];
  const gap = b[MEAN] - a[MEAN];
  const mean = a[MEAN] + gap * (b[COUNT] / count);
  const squares = a[SQUARES] + b[SQUARES] + (gap * gap * a[COUNT] * b[COUNT]) / count;
  return [total, lost, count, mean, squares, Math.min(a[MIN], b[MIN]), Math.max(a[MAX], b[MAX])];
}

/** What `stats` gives. With no numbers, the sum and mean are 0 and the spreads are NaN. */
export interface StatCounter {
  readonly count: number;
  readonly sum: number;
  readonly mean: number;
  readonly min: number;
  readonly max: number;
  /** Of the whole population. */
  readonly variance: number;
  readonly stdev: number;
  /** With Bessel's correction: divided by `count - 1`. */
  readonly sampleVariance: number;
  readonly sampleStdev: number;
}

export function statsOf([total, lost, count, runningMean, squares, min, max]: Moments): StatCounter {
  const sum = totalOf([total, lost]);
  const overflowed = !Number.isFinite(sum) && Number.isFinite(min) && Number.isFinite(max);
  const mean = count === 0 || overflowed ? runningMean : sum / count;
  const variance = squares / count;
  const sampleVariance = count > 1 ? squares / (count - 1) : Number.NaN;
  return {
    count,
    sum,
    // The division can round a mean of equal numbers to just outside them.
    mean: min === max ? min : mean,
    min,
    max,
    variance,
    stdev: Math.sqrt(variance),
    sampleVariance,
    sampleStdev: Math.sqrt(sampleVariance),
  };
}
