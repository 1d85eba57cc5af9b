// One iteration of Lloyd's algorithm.

import type { RDD } from "../rdd/rdd.js";
import { Assigner } from "./assigner.js";
import { type PointBlock, pointAt } from "./points.js";
import { scan } from "./scan.js";

export interface Clusters {
  /** The sum of the squared distances from each point to its nearest centre. */
  readonly cost: number;
  readonly sums: number[][];
  readonly counts: number[];
}

/** One pass over the points. */
export async function assignAll(blocks: RDD<PointBlock>, centers: number[][]): Promise<Clusters> {
  const width = centers[0].length + 1;
  const parts = await scan(blocks, (_, partition) => {
    const assigner = new Assigner(centers);
    for (const block of partition) assigner.add(block);
    return [{ cost: assigner.cost, rows: assigner.rows() }];
  }).collect();
  const rows = new Float64Array(centers.length * width);
  let cost = 0;
  for (const part of parts) {
    cost += part.cost;
    for (let i = 0; i < rows.length; i++) rows[i] += part.rows[i];
  }
  if (!Number.isFinite(cost))
    throw new RangeError("The squared distances between these points overflow. Scale them down first.");
  return {
    cost,
    sums: centers.map((_, c) => [...rows.subarray(c * width, (c + 1) * width - 1)]),
    counts: centers.map((_, c) => rows[(c + 1) * width - 1]),
  };
}

/** Moves each centre to the mean of its points. As in scikit-learn, one that has none takes the farthest point. */
export async function moveCenters(
  blocks: RDD<PointBlock>,
  centers: number[][],
): Promise<{ cost: number; moved: number[][] }> {
  const { cost, sums, counts } = await assignAll(blocks, centers);
  const empty = counts.flatMap((count, c) => (count === 0 ? [c] : []));
  const farthest = empty.length > 0 ? await farthestPoints(blocks, centers, empty.length) : [];
  for (const [i, { point, label }] of farthest.entries()) {
    sums[label] = sums[label].map((sum, j) => sum - point[j]);
    counts[label]--;
    sums[empty[i]] = point;
    counts[empty[i]] = 1;
  }
  return { cost, moved: sums.map((sum, c) => (counts[c] > 0 ? sum.map((total) => total / counts[c]) : centers[c])) };
}

function farthestPoints(
  blocks: RDD<PointBlock>,
  centers: number[][],
  count: number,
): Promise<{ point: number[]; label: number }[]> {
  return scan(blocks, function* (_, partition) {
    const assigner = new Assigner(centers);
    for (const block of partition) {
      assigner.add(block);
      const outside = Array.from({ length: block.count }, (_, i) => i).filter((i) => assigner.distance(i) > 0);
      for (const i of outside.sort((a, b) => assigner.distance(b) - assigner.distance(a)).slice(0, count)) {
        yield { point: pointAt(block, i), label: assigner.label(i), distance: assigner.distance(i) };
      }
    }
  }).top(count, (a, b) => a.distance - b.distance);
}
