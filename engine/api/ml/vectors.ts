// One point at a time: checks, and the plain arithmetic that the kernels must agree with.

import type { Vector } from "./types.js";

/** `learner` is the name that errors give, such as "KMeans". */
export function raggedError(learner: string, expected: number, found: number): Error {
  return new RangeError(`${learner} needs points of one length, and found lengths ${expected} and ${found}`);
}

export function noPointsError(learner: string): Error {
  return new RangeError(`${learner} needs at least one point, and the RDD is empty or the DataFrame has no rows`);
}

export function overflowError(learner: string): Error {
  return new RangeError(`${learner} cannot use these points, since their squares overflow. Scale them down first.`);
}

export function describeValue(value: unknown): string {
  if (Array.isArray(value)) return "an array";
  if (typeof value === "object" && value !== null) return "an object";
  return typeof value === "string" || typeof value === "bigint" ? `a ${typeof value}` : String(value);
}

function notFiniteError(learner: string, place: string, value: unknown): Error {
  const remedy =
    value === null || value === undefined
      ? "Drop or fill such rows first, with filter, df.na.drop or df.na.fill."
      : "Convert or filter such points first.";
  return new RangeError(`${learner} needs finite numbers, and ${place} is ${describeValue(value)}. ${remedy}`);
}

const isList = (value: unknown): value is Vector => Array.isArray(value) || ArrayBuffer.isView(value);

/** Checks that a point holds finite numbers, and `dimension` of them if that is given. */
export function checkVector(learner: string, point: unknown, dimension?: number): Vector {
  const vector = point as Vector;
  if (typeof vector !== "object" || !(vector?.length > 0)) {
    const isRow = typeof point === "object" && point !== null && !isList(point);
    const found = isList(point) ? "an empty one" : describeValue(point);
    const remedy = isRow ? ". To use rows, name their features with the columns option when you train." : "";
    throw new TypeError(`${learner} needs each point to be an array of numbers, and found ${found}${remedy}`);
  }
  if (dimension !== undefined && vector.length !== dimension) throw raggedError(learner, dimension, vector.length);
  for (let j = 0; j < vector.length; j++) {
    if (!Number.isFinite(vector[j])) throw notFiniteError(learner, `coordinate ${j}`, vector[j]);
  }
  return vector;
}

/** The features of a row. Whatever is not a row is given back, for `checkVector` to judge. */
export function featuresOf(learner: string, record: unknown, columns: readonly string[] | undefined): unknown {
  if (!columns || typeof record !== "object" || record === null || isList(record)) return record;
  const row = record as Record<string, unknown>;
  if (columns.length === 1 && isList(row[columns[0]])) return row[columns[0]];
  return columns.map((column) => {
    const value = row[column];
    const number = typeof value === "boolean" || typeof value === "bigint" ? Number(value) : value;
    if (!Number.isFinite(number)) throw notFiniteError(learner, `the column ${JSON.stringify(column)}`, value);
    return number;
  });
}

/** Sums the even and the odd coordinates apart, as the two lanes of the kernel do, so that both round alike. */
export function squaredDistance(a: Vector, b: Vector): number {
  let even = 0;
  let odd = 0;
  let j = 0;
  for (; j + 1 < a.length; j += 2) {
    even += (a[j] - b[j]) * (a[j] - b[j]);
    odd += (a[j + 1] - b[j + 1]) * (a[j + 1] - b[j + 1]);
  }
  if (j < a.length) even += (a[j] - b[j]) * (a[j] - b[j]);
  return even + odd;
}

/** The first of the centres that are nearest. */
export function nearestCenter(point: Vector, centers: readonly Vector[]): number {
  let nearest = 0;
  let least = Infinity;
  for (let c = 0; c < centers.length; c++) {
    const distance = squaredDistance(point, centers[c]);
    if (distance < least) {
      nearest = c;
      least = distance;
    }
  }
  return nearest;
}

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += a[j] * b[j];
  return sum;
}
