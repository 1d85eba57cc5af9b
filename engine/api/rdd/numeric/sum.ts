// A compensated sum: beside the running total it keeps what rounding took from each addition.

/** Longer arrays, such as `Moments`, may start with one. */
export type Sum = [total: number, lost: number, ...rest: number[]] | Float64Array;

/** Typed, since V8 lays a plain array out by its numbers, and compiles the loop again when that changes. */
export const NO_SUM: Sum = new Float64Array(2);

/** Without this check, numbers that were read as strings would be joined, or nulls counted as 0. */
export function asNumber(record: unknown): number {
  if (typeof record === "number") return record;
  const kind = record === null ? "null" : `a value of type ${typeof record}`;
  throw new TypeError(`This action needs numbers, and was given ${kind}. Convert or filter the records first.`);
}

/** Knuth's two-sum, which finds the rounding error exactly and needs no branch. */
export function addToSum(sum: Sum, record: unknown): Sum {
  const value = asNumber(record);
  const before = sum[0];
  const total = before + value;
  const added = total - before;
  sum[0] = total;
  sum[1] += before - (total - added) + (value - added);
  return sum;
}

export function mergeSums(a: Sum, b: Sum): Sum {
  return addToSum([a[0], a[1] + b[1]], b[0]);
}

/** Once the total is an infinity, what was lost is NaN and means nothing. */
export function totalOf([total, lost]: Sum): number {
  return Number.isFinite(lost) ? total + lost : total;
}
