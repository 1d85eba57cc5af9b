// Points in flat memory, the form in which every pass reads them.

import type { Vector } from "../types.js";

/** The kernels take this many points at a time, so a block has room for a multiple of it. */
export const TILE = 16;
/** A little more than a cached batch holds, so that a lent batch is one block. */
const BLOCK_NUMBERS = 40 * 1024;

/** Never empty. */
export interface PointBlock {
  readonly count: number;
  readonly dimension: number;
  /** It ends with the points, which `rowsOf` gives. */
  readonly numbers: Float64Array;
  /** 0 or 1 for each point. Empty if the points have no labels. */
  readonly labels: Int32Array;
}

/** Points in a cached batch's own memory, which are laid out anew at each pass. Never empty. */
export interface LentBlock {
  readonly count: number;
  readonly dimension: number;
  /** The points one after another, with no padding. */
  readonly rows: Float64Array | null;
  /** Or else a column for each coordinate. */
  readonly coordinates: readonly Float64Array[];
}

export type Block = PointBlock | LentBlock;

/** A point takes an even number of doubles, with a zero at the end if need be, since a vector holds two. */
export const strideOf = (dimension: number): number => dimension + (dimension % 2);

/** The most points that a block holds. */
export const capacityOf = (dimension: number): number =>
  TILE * Math.max(1, Math.floor(BLOCK_NUMBERS / strideOf(dimension) / TILE));

/** The points, one after another. */
export const rowsOf = ({ count, dimension, numbers }: PointBlock): Float64Array =>
  numbers.subarray(numbers.length - count * strideOf(dimension));

export function pointAt(block: Block, index: number): number[] {
  const { dimension } = block;
  const isPacked = "numbers" in block;
  if (!isPacked && !block.rows) return block.coordinates.map((column) => column[index]);
  const rows = isPacked ? rowsOf(block) : (block.rows as Float64Array);
  const start = index * (isPacked ? strideOf(dimension) : dimension);
  const point: number[] = [];
  for (let j = 0; j < dimension; j++) point.push(rows[start + j]);
  return point;
}

/** One block, of any size, of vectors that are known to be sound. */
export function blockOf(points: readonly Vector[]): PointBlock {
  const dimension = points[0].length;
  const stride = strideOf(dimension);
  const numbers = new Float64Array(points.length * stride);
  for (const [i, point] of points.entries()) numbers.set(point, i * stride);
  return { count: points.length, dimension, numbers, labels: new Int32Array(0) };
}

export function addInto(total: Float64Array, more: Float64Array): Float64Array {
  for (let i = 0; i < total.length; i++) total[i] += more[i];
  return total;
}
