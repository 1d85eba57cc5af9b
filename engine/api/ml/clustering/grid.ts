// The grid of 16-bit integers on which assign.wat screens the centres, and why the screen never drops the nearest.
//
// Lengths here are in steps of the grid, and d is the dimension.
//
// 1. Rounding moves a coordinate by at most 0.503: a half, and the error of a 32-bit float below 2^15. So it moves a
//    point or a centre by at most e = 0.503 √d, and changes a distance by at most 2e.
// 2. The screen judges only points that round to within `radius` of the origin, and which so lie in the ball of
//    `radius` + e. A centre outside that ball is first drawn in to its surface. That brings the centre nearer to every
//    point in the ball, so its distance on the grid less 2e is still a lower bound. It is no upper bound.
// 3. Let D be a point's least distance on the grid to a centre that was not drawn in. That centre is truly within
//    D + 2e, so the nearest centre, and any that ties with it, is within D + m on the grid, for m = 4e.
// 4. The kernel compares closeness, x·c − ⌊|c|² / 2⌋, which is (|x|² − distance²) / 2 to within a half. So a candidate
//    is a centre whose closeness falls short of the best by at most mD + m² / 2 + 1 / 2.
// 5. No vector is longer than 32,767, so these products and sums are exact in 32 bits.
//
// m is taken as 2.05 √d in place of 2.012 √d. That covers the floats in which the kernel works out the margin, and the
// rounding of the doubles whose order the screen must keep. Nothing else in this file bears on the result: a poor
// origin or scale only leaves more centres to be measured in doubles.

import { type Block, blockOf, type PointBlock, pointAt, rowsOf, strideOf } from "../data/blocks.js";

const LONGEST_VECTOR = 32_767;
/** Past these, the margin could overflow 32 bits, or the squares of doubles could overflow or vanish. */
const MOST_DIMENSIONS = 2 ** 22;
const LEAST_REACH = 1e-100;
const MOST_REACH = 1e100;

const SAMPLE_POINTS = 32;
/** The share of the centres, and of the points, that the grid is fitted to. Outliers would make it coarse. */
const TYPICAL_SHARE = 0.9;

/** A point is rounded from (point − origin) × scale. With a scale of 0, the screen judges no point. */
export interface Frame {
  readonly origin: Float64Array;
  readonly scale: number;
}

/** Centres in a frame. */
export interface Grid extends Frame {
  /** The greatest squared length of a rounded point that the screen may judge. -1 if it may judge none. */
  readonly limit: number;
  /** The margin in closeness is slope × √(D² / 2) + intercept. */
  readonly slope: number;
  readonly intercept: number;
  /** For each two centres: −⌊|c|² / 2⌋ of each, and then for each pair of coordinates a word of two i16s of each. */
  readonly centers: Int32Array;
  /** The centres that were not drawn in. Never empty. */
  readonly inside: Int32Array;
}

function distanceTo(origin: Float64Array, rows: Float64Array, row: number): number {
  const start = row * origin.length;
  let sum = 0;
  for (let j = 0; j < origin.length; j++) sum += (rows[start + j] - origin[j]) * (rows[start + j] - origin[j]);
  return Math.sqrt(sum);
}

function distancesTo(origin: Float64Array, block: PointBlock): Float64Array {
  const rows = rowsOf(block);
  return new Float64Array(block.count).map((_, i) => distanceTo(origin, rows, i));
}

/** Points that are spread evenly over a block. */
const sampleOf = (block: Block): PointBlock =>
  blockOf(
    Array.from({ length: SAMPLE_POINTS }, (_, i) => pointAt(block, Math.floor((i * block.count) / SAMPLE_POINTS))),
  );

/** The centre that is nearest to the centres' mean. An outlier drags the mean away from the data, but not this. */
function middleCenter(centers: PointBlock): Float64Array {
  const rows = rowsOf(centers);
  const stride = strideOf(centers.dimension);
  const mean = new Float64Array(stride);
  for (let start = 0; start < rows.length; start += stride) {
    for (let j = 0; j < stride; j++) mean[j] += rows[start + j];
  }
  for (let j = 0; j < stride; j++) mean[j] /= centers.count;
  const distances = distancesTo(mean, centers);
  const middle = distances.reduce((least, distance, c) => (distance < distances[least] ? c : least), 0);
  return rows.slice(middle * stride, (middle + 1) * stride);
}

const typical = (distances: Float64Array): number =>
  distances.toSorted()[Math.round(TYPICAL_SHARE * (distances.length - 1))];

/** Rounds each centre from (centre − origin) × its own factor. */
function roundCenters(centers: PointBlock, origin: Float64Array, factors: Float64Array): Int32Array {
  const rows = rowsOf(centers);
  const stride = origin.length;
  const wordsOfTwo = 2 + stride;
  const words = new Int32Array(Math.ceil(centers.count / 2) * wordsOfTwo);
  for (let c = 0; c < centers.count; c++) {
    const start = (c >> 1) * wordsOfTwo + (c % 2);
    let squaredLength = 0;
    for (let j = 0; j < stride; j += 2) {
      const low = Math.floor((rows[c * stride + j] - origin[j]) * factors[c] + 0.5) | 0;
      const high = Math.floor((rows[c * stride + j + 1] - origin[j + 1]) * factors[c] + 0.5) | 0;
      words[start + 2 + j] = (low & 0xffff) | (high << 16);
      squaredLength += low * low + high * high;
    }
    words[start] = -Math.floor(squaredLength / 2);
  }
  return words;
}

const radiusOf = (dimension: number): number => Math.floor(LONGEST_VECTOR - 2 * Math.sqrt(dimension));

/** A frame that reaches most of the centres, and most points that are like those of `sample`. */
export function fitFrame(centers: PointBlock, sample: Block): Frame {
  const { dimension } = centers;
  const origin = middleCenter(centers);
  // Few dimensions have longer tails, and precision to spare.
  const headroom = Math.max(1.5, 8 / Math.sqrt(dimension));
  const reach =
    headroom * Math.max(typical(distancesTo(origin, centers)), typical(distancesTo(origin, sampleOf(sample))));
  const isSound = dimension <= MOST_DIMENSIONS && reach >= LEAST_REACH && reach <= MOST_REACH;
  return { origin, scale: isSound ? radiusOf(dimension) / reach : 0 };
}

/** The frame may have been fitted to other centres. */
export function gridOf({ origin, scale }: Frame, centers: PointBlock): Grid {
  const root = Math.sqrt(centers.dimension);
  const radius = radiusOf(centers.dimension);
  const ball = radius + root;
  const distances = distancesTo(origin, centers);
  const factors = distances.map((distance) => (distance * scale > ball ? ball / distance : scale));
  const inside = Int32Array.from(factors.keys()).filter((c) => factors[c] === scale);
  const isSound = scale > 0 && inside.length > 0 && distances.every(Number.isFinite);
  const margin = 2.05 * root;
  return {
    origin,
    scale,
    limit: isSound ? radius * radius : -1,
    slope: margin * Math.SQRT2,
    // Besides the half of step 4, the kernel truncates the margin, and a candidate must pass the bar, not just reach it.
    intercept: (margin * margin) / 2 + 3,
    centers: roundCenters(centers, origin, factors),
    inside: isSound ? inside : Int32Array.of(0),
  };
}
