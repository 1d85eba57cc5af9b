import { isDeepStrictEqual } from "node:util";
import { asNumber } from "./sum.js";

/** Kept beside the results and not on them, which stay plain arrays. */
const results = new WeakMap<object, { readonly edges: readonly number[]; readonly copy: unknown }>();

/** Notes that `result` is a histogram between `edges`, so that a notebook can draw it. */
export function asHistogram<T extends object>(result: T, edges: readonly number[]): T {
  results.set(result, { edges: [...edges], copy: structuredClone(result) });
  return result;
}

/** The edges of a result of `histogram`, unless it has been changed since. Null for any other value. */
export function edgesOfHistogram(value: unknown): readonly number[] | null {
  const known = results.get(value as object);
  return known && isDeepStrictEqual(value, known.copy) ? known.edges : null;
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
