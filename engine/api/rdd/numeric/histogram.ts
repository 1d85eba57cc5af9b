import { asNumber } from "./sum.js";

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
