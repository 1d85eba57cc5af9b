// The mean and the spread of points, in one pass. Each block is measured from its own mean and then merged (Chan,
// Golub and LeVeque), so that data far from the origin loses no digits.

import { formatCount } from "../../../util/format.js";
import type { RDD } from "../../rdd/rdd.js";
import { noPointsError, overflowError, raggedError } from "../vectors.js";
import { BlockAlgebra } from "./block-algebra.js";
import { type PointBlock, rowsOf, strideOf } from "./blocks.js";
import { summarize } from "./scan.js";

/** A matrix of this side takes 32 MB in each task, and its eigenvectors take minutes. */
const MOST_COVARIED_FEATURES = 2000;

export interface Moments {
  readonly count: number;
  /** How many points have the label 1. */
  readonly positives: number;
  /** The mean is `first` + `offset`. So that of a constant is exact, and its squares are 0. */
  readonly first: Float64Array;
  readonly offset: Float64Array;
  /** For each feature, the sum of the squared differences from the mean. */
  readonly squares: Float64Array;
  /** The like for each two features, in the lower triangle of rows `strideOf(dimension)` long. Empty unless asked for. */
  readonly products: Float64Array;
}

const NO_PRODUCTS = new Float64Array(0);

export const meanOf = ({ first, offset }: Moments): Float64Array => first.map((value, j) => value + offset[j]);

function momentsOfBlock(block: PointBlock): Moments {
  const { count, dimension, labels } = block;
  const rows = rowsOf(block);
  const stride = strideOf(dimension);
  const first = rows.slice(0, dimension);
  const offset = new Float64Array(dimension);
  const squares = new Float64Array(dimension);
  for (let start = 0; start < rows.length; start += stride) {
    for (let j = 0; j < dimension; j++) offset[j] += rows[start + j] - first[j];
  }
  for (let j = 0; j < dimension; j++) offset[j] /= count;
  for (let start = 0; start < rows.length; start += stride) {
    for (let j = 0; j < dimension; j++) {
      const gap = rows[start + j] - first[j] - offset[j];
      squares[j] += gap * gap;
    }
  }
  let positives = 0;
  for (let i = 0; i < labels.length; i++) positives += labels[i];
  return { count, positives, first, offset, squares, products: NO_PRODUCTS };
}

/** It writes to the arrays of `a`. `b` has no products if they were added to those of `a` already. */
export function mergeMoments(learner: string, a: Moments, b: Moments): Moments {
  const { first, offset, squares, products } = a;
  if (first.length !== b.first.length) throw raggedError(learner, first.length, b.first.length);
  const count = a.count + b.count;
  const weight = (a.count * b.count) / count;
  const gaps = first.map((value, j) => b.first[j] - value + (b.offset[j] - offset[j]));
  for (let j = 0; j < gaps.length; j++) {
    offset[j] += (gaps[j] * b.count) / count;
    squares[j] += b.squares[j] + weight * gaps[j] * gaps[j];
  }
  const stride = strideOf(gaps.length);
  for (let i = 0; i < gaps.length && products.length > 0; i++) {
    for (let j = 0; j <= i; j++) products[i * stride + j] += weight * gaps[i] * gaps[j];
  }
  for (let at = 0; at < b.products.length; at++) products[at] += b.products[at];
  return { ...a, count, positives: a.positives + b.positives };
}

/** Sums the products of each block, measured from that block's mean. */
class ProductSum {
  readonly #algebra: BlockAlgebra;
  readonly #mean: number;
  readonly #matrix: number;
  readonly products: Float64Array;

  constructor(learner: string, dimension: number) {
    if (dimension > MOST_COVARIED_FEATURES) {
      const most = formatCount(MOST_COVARIED_FEATURES);
      throw new RangeError(
        `${learner} takes at most ${most} features, and these points have ${formatCount(dimension)}`,
      );
    }
    this.#algebra = new BlockAlgebra(dimension);
    const { space, stride } = this.#algebra;
    this.#mean = space.reserve(8 * stride);
    this.#matrix = space.reserve(8 * stride * stride);
    this.products = space.doubles(this.#matrix, stride * stride);
  }

  add(block: PointBlock, mean: Float64Array): void {
    this.#algebra.space.doubles(this.#mean, mean.length).set(mean);
    this.#algebra.load(block, this.#mean);
    this.#algebra.addProducts(this.#matrix);
  }

  finish(): Float64Array {
    const products = this.products.slice();
    this.#algebra.space.close();
    return products;
  }
}

export function momentsOfPartition(
  blocks: Iterable<PointBlock>,
  { learner, withProducts }: { learner: string; withProducts: boolean },
): Moments | null {
  let total: Moments | null = null;
  let sum: ProductSum | undefined;
  for (const block of blocks) {
    const own = momentsOfBlock(block);
    const mean = meanOf(own);
    if (withProducts) sum ??= new ProductSum(learner, block.dimension);
    total = total ? mergeMoments(learner, total, own) : { ...own, products: sum?.products ?? NO_PRODUCTS };
    sum?.add(block, mean);
  }
  return total && sum ? { ...total, products: sum.finish() } : total;
}

export async function measureMoments(blocks: RDD<PointBlock>, learner: string, withProducts = false): Promise<Moments> {
  const moments = await summarize(blocks, momentsOfPartition, { learner, withProducts }, (a, b) =>
    mergeMoments(learner, a, b),
  );
  if (!moments) throw noPointsError(learner);
  if (!moments.squares.every(Number.isFinite)) throw overflowError(learner);
  return moments;
}
