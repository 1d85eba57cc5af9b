/** A point: an array or typed array of finite numbers. */
export type Vector = ArrayLike<number>;

export const TILE = 8;
const BLOCK_NUMBERS = 1 << 14;

/** Points in flat memory, in tiles of 8 that are stored coordinate by coordinate. Never empty. */
export interface PointBlock {
  readonly count: number;
  readonly dimension: number;
  readonly tiles: Float64Array;
}

const offsetOf = (point: number, dimension: number): number => (point - (point % TILE)) * dimension + (point % TILE);

export function raggedError(expected: number, found: number): Error {
  return new RangeError(`KMeans needs points of one length, and found lengths ${expected} and ${found}`);
}

export function checkPoint(point: Vector, dimension: number): void {
  if (typeof point !== "object" || !(point?.length > 0))
    throw new TypeError("KMeans needs each point to be an array of numbers");
  if (point.length !== dimension) throw raggedError(dimension, point.length);
  for (let j = 0; j < dimension; j++) {
    if (!Number.isFinite(point[j])) {
      const found = typeof point[j] === "string" ? "a string" : String(point[j]);
      throw new RangeError(
        `KMeans needs finite numbers, and coordinate ${j} is ${found}. Convert or filter such points first.`,
      );
    }
  }
}

export function* packPoints(points: Iterable<Vector>): Generator<PointBlock> {
  let dimension = 0;
  let tiles = new Float64Array(0);
  let count = 0;
  for (const point of points) {
    dimension ||= point?.length;
    checkPoint(point, dimension);
    if (count === 0) tiles = new Float64Array(Math.ceil(BLOCK_NUMBERS / dimension / TILE) * TILE * dimension);
    const offset = offsetOf(count++, dimension);
    for (let j = 0; j < dimension; j++) tiles[offset + j * TILE] = point[j];
    if (count * dimension < tiles.length) continue;
    yield { count, dimension, tiles };
    count = 0;
  }
  if (count > 0) yield { count, dimension, tiles: tiles.slice(0, Math.ceil(count / TILE) * TILE * dimension) };
}

export function pointAt({ dimension, tiles }: PointBlock, point: number): number[] {
  return Array.from({ length: dimension }, (_, j) => tiles[offsetOf(point, dimension) + j * TILE]);
}

export function squaredDistance(a: Vector, b: Vector): number {
  let sum = 0;
  for (let j = 0; j < a.length; j++) sum += (a[j] - b[j]) * (a[j] - b[j]);
  return sum;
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
