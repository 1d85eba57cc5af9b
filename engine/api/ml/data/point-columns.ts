// A cached batch of vectors holds their numbers in columns, which can be read without building its records.

import type { Batch } from "../../../values/batch.js";
import { openBatch } from "../../../values/codec.js";
import type { Shape } from "../../../values/shape.js";
import { readerFor } from "../../../values/shape-reader.js";
import { strideOf } from "./blocks.js";

type Numbers = Float64Array | Int32Array;

/** These have a column of lengths, and then one of all the numbers. */
const LISTS: readonly Shape[] = [{ list: "number" }, "Float64Array", "Float32Array"];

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

/** Null unless every record is a vector, or `[label, vector]` if `isLabelled`. */
export function pointColumnsOf(batch: Batch, isLabelled: boolean): PointColumns | null {
  const { form, count, columns } = openBatch(batch);
  const holds = (vector: Shape): boolean => {
    const shapes: Shape[] = isLabelled ? [{ tuple: ["number", vector] }, { tuple: ["boolean", vector] }] : [vector];
    return shapes.some((shape) => readerFor(JSON.stringify(shape)).key === form.key);
  };
  const labels = isLabelled ? (columns[0] as Numbers) : null;
  const features = columns.slice(isLabelled ? 1 : 0) as Numbers[];
  if (count === 0 || features.length === 0) return null;
  if (features.length === 2 && LISTS.some(holds)) {
    const [lengths, rows] = features;
    const dimension = lengths[0];
    const isRectangle = dimension > 0 && lengths.every((length: number) => length === dimension);
    return isRectangle ? { count, dimension, labels, rows, coordinates: [] } : null;
  }
  if (!holds({ tuple: features.map(() => "number") })) return null;
  return { count, dimension: features.length, labels, rows: null, coordinates: features };
}

/** Null unless the batch's own memory is laid out as a block's is. */
export function flatPointsOf(batch: Batch): (PointColumns & { readonly rows: Float64Array }) | null {
  const points = pointColumnsOf(batch, false);
  if (!points || points.dimension !== strideOf(points.dimension)) return null;
  const { rows } = points;
  return rows instanceof Float64Array && rows.buffer === batch.buffer ? { ...points, rows } : null;
}

function allFinite(numbers: Numbers): boolean {
  if (numbers instanceof Int32Array) return true;
  for (let i = 0; i < numbers.length; i++) if (!Number.isFinite(numbers[i])) return false;
  return true;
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
