// Weighted k-means++ on the driver, for the few candidates that k-means|| draws.

import { blockOf } from "../data/blocks.js";
import { packPoints } from "../data/packing.js";
import { squaredDistance } from "../vectors.js";
import { Assigner } from "./assigner.js";

const MOST_ITERATIONS = 30;
const MOST_TRIES = 8;
/** Multiplications in one pass over the candidates, summed over the tries. */
const WORK_BUDGET = 2e6;

/** An index, with a chance in proportion to its weight. */
export function pickWeighted(weights: readonly number[], random: () => number): number {
  let left = random() * weights.reduce((sum, weight) => sum + weight, 0);
  const last = weights.findLastIndex((weight) => weight > 0);
  for (let i = 0; i < last; i++) {
    left -= weights[i];
    if (left < 0) return i;
  }
  return Math.max(0, last);
}

/** The best of a few tries. The points are distinct, and more than `k`. */
export function clusterLocally(points: number[][], weights: number[], k: number, random: () => number): number[][] {
  const tries = Math.max(1, Math.min(MOST_TRIES, Math.floor(WORK_BUDGET / (points.length * k * points[0].length))));
  const results = Array.from({ length: tries }, () => refine(points, weights, seedCenters(points, weights, k, random)));
  return results.reduce((best, result) => (result.cost < best.cost ? result : best)).centers;
}

function seedCenters(points: number[][], weights: number[], k: number, random: () => number): number[][] {
  const centers = [points[pickWeighted(weights, random)]];
  let distances = points.map(() => Infinity);
  while (centers.length < k) {
    distances = distances.map((least, i) => Math.min(least, squaredDistance(points[i], centers[centers.length - 1])));
    const chances = distances.map((distance, i) => distance * weights[i]);
    centers.push(points[pickWeighted(chances, random)]);
  }
  return centers;
}

function nearestCenters(points: number[][], centers: number[][]): number[] {
  const labels: number[] = [];
  let assigner: Assigner | undefined;
  for (const block of packPoints({ records: points }, { learner: "KMeans" })) {
    assigner ??= new Assigner([blockOf(centers)], block);
    assigner.load(block);
    assigner.assign(0);
    labels.push(...assigner.labels.subarray(0, block.count));
  }
  assigner?.finish();
  return labels;
}

function refine(points: number[][], weights: number[], start: number[][]): { centers: number[][]; cost: number } {
  let centers = start;
  let cost = Infinity;
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    const sums = centers.map((center) => center.map(() => 0));
    const totals = centers.map(() => 0);
    const before = cost;
    cost = 0;
    for (const [i, c] of nearestCenters(points, centers).entries()) {
      const point = points[i];
      cost += weights[i] * squaredDistance(point, centers[c]);
      totals[c] += weights[i];
      for (let j = 0; j < point.length; j++) sums[c][j] += weights[i] * point[j];
    }
    if (cost >= before) break;
    centers = centers.map((center, c) => (totals[c] > 0 ? sums[c].map((sum) => sum / totals[c]) : center));
  }
  return { centers, cost };
}
