/** Count, sum, mean, sum of squared deviations, minimum and maximum: what a task keeps, as plain data. */
export type Moments = [count: number, sum: number, mean: number, squares: number, min: number, max: number];

export const NO_MOMENTS: Moments = [0, 0, 0, 0, Infinity, -Infinity];

/** Without this check, numbers that were read as strings would be joined, or nulls counted as 0. */
export function asNumber(record: unknown): number {
  if (typeof record === "number") return record;
  const kind = record === null ? "null" : `a value of type ${typeof record}`;
  throw new TypeError(`This action needs numbers, and was given ${kind}. Convert or filter the records first.`);
}

export const addNumber = (sum: number, record: unknown): number => sum + asNumber(record);

/** Welford's update, which stays accurate when the spread is small beside the mean. */
export function addToMoments(moments: Moments, record: unknown): Moments {
  const value = asNumber(record);
  const deviation = value - moments[2];
  moments[0] += 1;
  moments[1] += value;
  moments[2] += deviation / moments[0];
  moments[3] += deviation * (value - moments[2]);
  moments[4] = Math.min(moments[4], value);
  moments[5] = Math.max(moments[5], value);
  return moments;
}

export function mergeMoments(a: Moments, b: Moments): Moments {
  if (a[0] === 0 || b[0] === 0) return a[0] === 0 ? b : a;
  const count = a[0] + b[0];
  const gap = b[2] - a[2];
  const squares = a[3] + b[3] + (gap * gap * a[0] * b[0]) / count;
  return [count, a[1] + b[1], a[2] + (gap * b[0]) / count, squares, Math.min(a[4], b[4]), Math.max(a[5], b[5])];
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

export function statsOf([count, sum, mean, squares, min, max]: Moments): StatCounter {
  const variance = squares / count;
  const sampleVariance = count > 1 ? squares / (count - 1) : Number.NaN;
  return {
    count,
    sum,
    mean,
    min,
    max,
    variance,
    stdev: Math.sqrt(variance),
    sampleVariance,
    sampleStdev: Math.sqrt(sampleVariance),
  };
}

/** Counts a number in the bucket that it falls in. Each is open at the top, but for the last. */
export function addToHistogram(counts: number[], buckets: readonly number[], record: unknown): number[] {
  const value = asNumber(record);
  if (!(value >= buckets[0] && value <= buckets[counts.length])) return counts;
  let low = 0;
  let high = counts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (buckets[middle] <= value) low = middle;
    else high = middle - 1;
  }
  counts[low]++;
  return counts;
}
