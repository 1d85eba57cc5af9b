// A point's silhouette is (b − a) / max(a, b), where a is its mean distance to the other points of its cluster, and b
// the least of its mean distances to another cluster. It is 0 for a point that is alone in its cluster.

import { checkOptions, oneOf } from "../../../io/check-options.js";
import { randomSeed } from "../../../values/random.js";
import type { RDD } from "../../rdd/rdd.js";
import { type Block, blockOf, pointAt } from "../data/blocks.js";
import { scan, summarize } from "../data/scan.js";
import { withWorkingCopy } from "../data/working-copy.js";
import type { KMeansModel, SilhouetteOptions } from "../kmeans-model.js";
import { FINITE, wholeNumber } from "../options.js";
import { checkVector, nearestCenter, noPointsError, overflowError, squaredDistance } from "../vectors.js";
import { Assigner } from "./assigner.js";

const DEFAULT_SAMPLE = 5000;
/** Every pair of the sample is measured, on the driver. */
const LARGEST_SAMPLE = 50_000;

/** The mean squared distance from any x to the cluster's points is |x − mean|² + scatter / count. */
export interface Cluster {
  count: number;
  /** Measured from the model's centre, so that data far from the origin loses no digits. */
  readonly mean: number[];
  /** The sum of the squared distances from the points to their mean. */
  scatter: number;
}

function score(own: number, nearestOther: number): number {
  return own === nearestOther ? 0 : (nearestOther - own) / Math.max(own, nearestOther);
}

function checkClusters(counts: readonly number[]): void {
  const used = counts.filter((count) => count > 0).length;
  if (used === 0) throw noPointsError("silhouette");
  if (used === 1) throw new RangeError("silhouette compares clusters, and all these points are in a single one");
}

/** Calls `visit` with each point and its cluster. */
function eachAssigned(
  blocks: Iterable<Block>,
  centers: number[][],
  visit: (point: number[], label: number) => void,
): void {
  let assigner: Assigner | undefined;
  for (const block of blocks) {
    assigner ??= new Assigner([blockOf(centers)], block);
    assigner.load(block);
    assigner.assign(0);
    for (let i = 0; i < block.count; i++) visit(pointAt(block, i), assigner.labels[i]);
  }
  assigner?.finish();
}

/** Adds `count` points with this mean and scatter to a cluster. */
function grow(cluster: Cluster, count: number, mean: number[], scatter: number): Cluster {
  if (count === 0) return cluster;
  const share = count / (cluster.count + count);
  cluster.scatter += scatter + cluster.count * share * squaredDistance(mean, cluster.mean);
  for (let j = 0; j < mean.length; j++) cluster.mean[j] += share * (mean[j] - cluster.mean[j]);
  cluster.count += count;
  return cluster;
}

export function describeClusters(blocks: Iterable<Block>, centers: number[][]): Cluster[] {
  const clusters = centers.map((center) => ({ count: 0, mean: center.map(() => 0), scatter: 0 }));
  eachAssigned(blocks, centers, (point, label) => {
    for (let j = 0; j < point.length; j++) point[j] -= centers[label][j];
    grow(clusters[label], 1, point, 0);
  });
  return clusters;
}

export function sumScores(
  blocks: Iterable<Block>,
  { centers, clusters }: { centers: number[][]; clusters: readonly Cluster[] },
): number {
  const means = clusters.map(({ mean }, c) => mean.map((offset, j) => centers[c][j] + offset));
  const spreads = clusters.map(({ count, scatter }) => (count === 0 ? Infinity : scatter / count));
  let sum = 0;
  eachAssigned(blocks, centers, (point, label) => {
    const { count } = clusters[label];
    if (count === 1) return;
    let nearestOther = Infinity;
    for (let c = 0; c < means.length; c++) {
      if (c !== label) nearestOther = Math.min(nearestOther, squaredDistance(point, means[c]) + spreads[c]);
    }
    // The point's own distance of 0 is not among those that are averaged.
    const own = ((squaredDistance(point, means[label]) + spreads[label]) * count) / (count - 1);
    sum += score(own, nearestOther);
  });
  return sum;
}

/** Exact, in two passes. */
async function bySquaredDistance(blocks: RDD<Block>, centers: number[][]): Promise<number> {
  const described = await summarize(blocks, describeClusters, centers, (a, b) =>
    a.map((cluster, c) => grow(cluster, b[c].count, b[c].mean, b[c].scatter)),
  );
  const clusters = described ?? [];
  const counts = clusters.map(({ count }) => count);
  checkClusters(counts);
  const sum = await summarize(blocks, sumScores, { centers, clusters }, (a, b) => a + b);
  return (sum as number) / counts.reduce((a, b) => a + b);
}

function byDistance(points: readonly number[][], centers: number[][]): number {
  const labels = points.map((point) => nearestCenter(checkVector("KMeans", point, centers[0].length), centers));
  const counts = centers.map(() => 0);
  for (const label of labels) counts[label]++;
  checkClusters(counts);
  let sum = 0;
  for (const [i, point] of points.entries()) {
    const label = labels[i];
    if (counts[label] === 1) continue;
    const totals = new Float64Array(centers.length);
    for (let other = 0; other < points.length; other++)
      totals[labels[other]] += Math.sqrt(squaredDistance(point, points[other]));
    const toOthers = totals.map((total, c) => (c === label || counts[c] === 0 ? Infinity : total / counts[c]));
    const nearestOther = toOthers.reduce((a, b) => Math.min(a, b));
    sum += score(totals[label] / (counts[label] - 1), nearestOther);
  }
  return sum / points.length;
}

function samplePoints(blocks: RDD<Block>, size: number, seed: number): Promise<number[][]> {
  const points = scan(blocks, function* (_, partition): Generator<number[][]> {
    for (const block of partition) yield Array.from({ length: block.count }, (_, i) => pointAt(block, i));
  });
  return points.takeSample(false, size, seed);
}

export async function silhouette(model: KMeansModel, points: unknown, options: SilhouetteOptions): Promise<number> {
  const [isCount] = wholeNumber(2);
  checkOptions("silhouette", options, {
    metric: oneOf("squaredEuclidean", "euclidean"),
    sampleSize: [(size) => isCount(size) && (size as number) <= LARGEST_SAMPLE, `from 2 to ${LARGEST_SAMPLE}`],
    seed: FINITE,
  });
  const { metric, sampleSize = DEFAULT_SAMPLE, seed = randomSeed() } = options;
  if (metric !== "euclidean" && options.sampleSize !== undefined)
    throw new TypeError('sampleSize is for { metric: "euclidean" }. By squared distance, every point is used.');
  const centers = model.clusterCenters;
  const mean = await withWorkingCopy(points, { learner: "KMeans", columns: model.columns }, async ({ blocks }) =>
    metric === "euclidean"
      ? byDistance(await samplePoints(blocks, sampleSize, seed), centers)
      : await bySquaredDistance(blocks, centers),
  );
  if (Number.isNaN(mean)) throw overflowError("silhouette");
  return mean;
}
