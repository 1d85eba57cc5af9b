// k-means|| (Bahmani et al., "Scalable K-Means++"): a few passes each draw about 2k candidates, likelier the
// farther they are from those drawn so far. The driver then clusters the candidates, weighted by their points.

import { seededRandom } from "../../values/random.js";
import type { RDD } from "../rdd/rdd.js";
import { Assigner } from "./assigner.js";
import { assignAll } from "./lloyd.js";
import { clusterLocally, pickWeighted } from "./local-kmeans.js";
import { type PointBlock, pointAt } from "./points.js";
import { scan } from "./scan.js";

const FEWEST_ROUNDS = 2;

/** Gives `k` centres, or every distinct point if there are no more than that. */
export async function chooseCenters(blocks: RDD<PointBlock>, k: number, seed: number): Promise<number[][]> {
  const random = seededRandom(seed);
  const nextSeed = (): number => Math.floor(random() * 2 ** 53);
  let candidates = [await drawPoint(blocks, nextSeed())];
  for (let round = 0; ; round++) {
    const { cost, counts } = await assignAll(blocks, candidates);
    if (cost === 0 || (round >= FEWEST_ROUNDS && candidates.length >= k)) {
      return candidates.length <= k ? candidates : clusterLocally(candidates, counts, k, random);
    }
    const drawn = await drawFar(blocks, candidates, cost / (2 * k), nextSeed());
    candidates = [...new Map([...candidates, ...drawn].map((point) => [point.join(), point])).values()];
  }
}

export function noPointsError(): Error {
  return new RangeError("KMeans needs at least one point, and the RDD is empty");
}

async function drawPoint(blocks: RDD<PointBlock>, seed: number): Promise<number[]> {
  const drawn = await scan(blocks, (index, partition) => {
    const random = seededRandom(seed, index + 1);
    let count = 0;
    let point: number[] = [];
    for (const block of partition) {
      count += block.count;
      const at = Math.floor(random() * count);
      if (at < block.count) point = pointAt(block, at);
    }
    return count > 0 ? [{ count, point }] : [];
  }).collect();
  if (drawn.length === 0) throw noPointsError();
  return drawn[
    pickWeighted(
      drawn.map(({ count }) => count),
      seededRandom(seed),
    )
  ].point;
}

/** Draws each point with a chance of its squared distance over `certainAt`. */
function drawFar(blocks: RDD<PointBlock>, centers: number[][], certainAt: number, seed: number): Promise<number[][]> {
  return scan(blocks, (index, partition) => {
    const random = seededRandom(seed, index);
    const assigner = new Assigner(centers);
    const drawn: number[][] = [];
    for (const block of partition) {
      assigner.add(block);
      for (let i = 0; i < block.count; i++)
        if (random() * certainAt < assigner.distance(i)) drawn.push(pointAt(block, i));
    }
    return drawn;
  }).collect();
}
