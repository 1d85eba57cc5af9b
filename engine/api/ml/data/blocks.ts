// Points in flat memory, the form in which every pass reads them.

import { inspect } from "node:util";
import type { Vector } from "../types.js";
import { checkVector, describeValue, featuresOf } from "../vectors.js";

/** The kernels take this many points at a time, so a block has room for a multiple of it. */
export const TILE = 16;
const BLOCK_NUMBERS = 1 << 14;

/**
 * A batch stores whole numbers and floats narrowly, and each pass would pay to widen them again. So `numbers` starts
 * with one that only a double can hold.
 */
const NEEDS_A_DOUBLE = 0.1;

/** Never empty. */
export interface PointBlock {
  readonly count: number;
  readonly dimension: number;
  /** Read it through `rowsOf`. */
  readonly numbers: Float64Array;
  /** 0 or 1 for each point. Empty if the points have no labels. */
  readonly labels: Int32Array;
}

/** How records become points. */
export interface Reading {
  /** The name that errors give. */
  readonly learner: string;
  /** Where a row has its features. */
  readonly columns?: readonly string[];
  /** Where a row has its label. With this, a record that is an array is `[label, features]`. */
  readonly label?: string;
}

/** A point takes an even number of doubles, with a zero at the end if need be, since a vector holds two. */
export const strideOf = (dimension: number): number => dimension + (dimension % 2);

/** The most points that a block holds. */
export const capacityOf = (dimension: number): number =>
  TILE * Math.max(1, Math.floor(BLOCK_NUMBERS / strideOf(dimension) / TILE));

/** The points, one after another. */
export const rowsOf = ({ numbers }: PointBlock): Float64Array => numbers.subarray(1);

export function pointAt({ dimension, numbers }: PointBlock, index: number): number[] {
  const start = 1 + index * strideOf(dimension);
  const point: number[] = [];
  for (let j = 0; j < dimension; j++) point.push(numbers[start + j]);
  return point;
}

/** One block, of any size, of vectors that are known to be sound. */
export function blockOf(points: readonly Vector[]): PointBlock {
  const dimension = points[0].length;
  const stride = strideOf(dimension);
  const numbers = new Float64Array(1 + points.length * stride);
  for (const [i, point] of points.entries()) numbers.set(point, 1 + i * stride);
  return { count: points.length, dimension, numbers, labels: new Int32Array(0) };
}

function labelOf(record: unknown, { learner, label }: Reading): number {
  if (typeof record !== "object" || record === null || (Array.isArray(record) && record.length !== 2)) {
    throw new TypeError(`${learner} needs each record to be [label, features], and found ${inspect(record)}`);
  }
  const value = Array.isArray(record) ? record[0] : (record as Record<string, unknown>)[label as string];
  if (value === 0 || value === 1 || typeof value === "boolean") return Number(value);
  const place = Array.isArray(record) ? "one" : `one in the column ${JSON.stringify(label)}`;
  throw new RangeError(
    `${learner} tells two classes apart, so each label must be 0, 1, false or true, and ${place} is ${describeValue(value)}`,
  );
}

/** Copies a point, and says whether it was sound. `checkVector` explains what is wrong with one that is not. */
function copyPoint(point: Vector, dimension: number, numbers: Float64Array, start: number): boolean {
  if (point?.length !== dimension) return false;
  for (let j = 0; j < dimension; j++) {
    const value = point[j];
    if (!Number.isFinite(value)) return false;
    numbers[start + j] = value;
  }
  return true;
}

class BlockBuilder {
  readonly #numbers: Float64Array;
  readonly #labels: Int32Array;
  readonly #stride: number;
  readonly #capacity: number;
  count = 0;

  constructor(
    private readonly dimension: number,
    private readonly reading: Reading,
  ) {
    this.#stride = strideOf(dimension);
    this.#capacity = capacityOf(dimension);
    this.#numbers = new Float64Array(1 + this.#capacity * this.#stride);
    this.#numbers[0] = NEEDS_A_DOUBLE;
    this.#labels = new Int32Array(reading.label === undefined ? 0 : this.#capacity);
  }

  get isFull(): boolean {
    return this.count === this.#capacity;
  }

  add(point: unknown, label: number): void {
    if (!copyPoint(point as Vector, this.dimension, this.#numbers, 1 + this.count * this.#stride)) {
      checkVector(this.reading.learner, point, this.dimension);
    }
    if (this.#labels.length > 0) this.#labels[this.count] = label;
    this.count++;
  }

  take(): PointBlock {
    const { count, dimension } = this;
    this.count = 0;
    const numbers = this.#numbers.subarray(0, 1 + count * this.#stride);
    return { count, dimension, numbers, labels: this.#labels.subarray(0, count) };
  }
}

/** The blocks share their memory, so each must be used or encoded before the next is asked for. */
export function* packPoints(records: Iterable<unknown>, reading: Reading): Generator<PointBlock> {
  const { learner, columns } = reading;
  const isLabelled = reading.label !== undefined;
  let builder: BlockBuilder | undefined;
  for (const record of records) {
    const label = isLabelled ? labelOf(record, reading) : 0;
    const point = featuresOf(learner, isLabelled && Array.isArray(record) ? record[1] : record, columns);
    builder ??= new BlockBuilder(checkVector(learner, point).length, reading);
    builder.add(point, label);
    if (builder.isFull) yield builder.take();
  }
  if (builder && builder.count > 0) yield builder.take();
}
