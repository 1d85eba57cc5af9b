// A cached batch of vectors holds their numbers in columns, which can be read without building its records.

import type { Batch } from "../../../values/batch.js";
import { openBatch } from "../../../values/codec.js";
import type { Shape } from "../../../values/shape.js";
import type { LentBlock } from "./blocks.js";

type Numbers = Float64Array | Int32Array;

/** At least one point, and all of one length. */
export interface PointColumns {
  readonly count: number;
  readonly dimension: number;
  readonly labels: Numbers | null;
  /** The points one after another, as long arrays and typed arrays are stored. */
  readonly rows: Numbers | null;
  /** Or else a column for each coordinate, as short arrays are. */
  readonly coordinates: readonly Numbers[];
}

const tupleOf = (shape: Shape): readonly Shape[] => (typeof shape === "object" && "tuple" in shape ? shape.tuple : []);

/** A list has a column of lengths, and then one of all the numbers. */
const isList = (shape: Shape): boolean =>
  typeof shape === "object"
    ? "list" in shape && shape.list === "number"
    : shape === "Float64Array" || shape === "Float32Array";

function featuresShape(record: Shape, isLabelled: boolean): Shape {
  if (!isLabelled) return record;
  const [label, features, ...more] = tupleOf(record);
  return (label === "number" || label === "boolean") && features && more.length === 0 ? features : "never";
}

function allEqual(numbers: Numbers): boolean {
  for (let i = 1; i < numbers.length; i++) if (numbers[i] !== numbers[0]) return false;
  return true;
}

/** Null unless every record is a vector, or `[label, vector]` if `isLabelled`. */
export function pointColumnsOf(batch: Batch, isLabelled: boolean): PointColumns | null {
  const { form, count, columns } = openBatch(batch);
  const shape = featuresShape(form.shape, isLabelled);
  const labels = isLabelled ? (columns[0] as Numbers) : null;
  const features = columns.slice(isLabelled ? 1 : 0) as Numbers[];
  if (count === 0) return null;
  if (isList(shape)) {
    const [lengths, rows] = features;
    const dimension = lengths[0];
    return dimension > 0 && allEqual(lengths) ? { count, dimension, labels, rows, coordinates: [] } : null;
  }
  const items = tupleOf(shape);
  if (items.length === 0 || items.some((item) => item !== "number")) return null;
  return { count, dimension: features.length, labels, rows: null, coordinates: features };
}

/** Null unless the batch holds its points as doubles, which can be read with no copy. */
export function lentPointsOf(batch: Batch): (PointColumns & LentBlock) | null {
  const points = pointColumnsOf(batch, false);
  if (!points) return null;
  const isInPlace = (numbers: Numbers): boolean => numbers instanceof Float64Array && numbers.buffer === batch.buffer;
  return (points.rows ? [points.rows] : points.coordinates).every(isInPlace)
    ? (points as PointColumns & LentBlock)
    : null;
}

function allFinite(numbers: Numbers): boolean {
  if (numbers instanceof Int32Array) return true;
  // Only a finite number times 0 is 0, and one test of four such products is quicker than four tests.
  let i = 0;
  for (; i + 4 <= numbers.length; i += 4) {
    if (numbers[i] * 0 + numbers[i + 1] * 0 + (numbers[i + 2] * 0 + numbers[i + 3] * 0) !== 0) return false;
  }
  return numbers.subarray(i).every(Number.isFinite);
}

function allBinary(labels: Numbers): boolean {
  if (!(labels instanceof Int32Array)) return false;
  let bits = 0;
  for (let i = 0; i < labels.length; i++) bits |= labels[i];
  return bits === 0 || bits === 1;
}

export function isSound({ labels, rows, coordinates }: PointColumns): boolean {
  return (!labels || allBinary(labels)) && (!rows || allFinite(rows)) && coordinates.every(allFinite);
}
