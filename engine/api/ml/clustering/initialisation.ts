// k-means|| (Bahmani et al., "Scalable K-Means++"): a few passes each draw about 2k candidates, likelier the
// farther they are from those drawn so far. The driver then clusters the candidates, weighted by their points.

import { seededRandom } from "../../../values/random.js";
import type { RDD } from "../../rdd/rdd.js";
import { type Block, blockOf, pointAt } from "../data/blocks.js";
import { scan } from "../data/scan.js";
import { noPointsError } from "../vectors.js";
import { clusterLocally, pickWeighted } from "./local-kmeans.js";
import { costOf, type Run } from "./passes.js";

const FEWEST_ROUNDS = 2;

export const nextSeed = (random: () => number): number => Math.floor(random() * 2 ** 53);

/** Gives `k` centres, or every distinct point if there are no more than that. */
export async function* chooseCenters(first: number[], k: number, random: () => number): Run<number[][]> {
  let candidates = [first];
  for (let round = 0; ; round++) {
    const centers = blockOf(candidates);
    const totals = yield { centers };
    const cost = costOf(totals);
    if (cost === 0 || (round >= FEWEST_ROUNDS && candidates.length >= k)) {
      return candidates.length <= k ? candidates : clusterLocally(candidates, [...totals.counts], k, random);
    }
    const { picked } = yield { centers, draw: { certainAt: cost / (2 * k), seed: nextSeed(random) } };
    const all = [...candidates, ...picked.map(({ point }) => point)];
    candidates = [...new Map(all.map((point) => [point.join(), point])).values()];
  }
}

/** One point for each seed, with the same chance for all, in one pass. */
export async function drawPoints(blocks: RDD<Block>, seeds: readonly number[]): Promise<number[][]> {
  const drawn = await scan(blocks, (index, partition) => {
    const randoms = seeds.map((seed) => seededRandom(seed, index + 1));
    const points: number[][] = [];
    // The nth point replaces the one drawn with a chance of 1 / n. This is the position of the next that does.
    const next = seeds.map(() => 0);
    let count = 0;
    for (const block of partition) {
      for (const [i, random] of randoms.entries()) {
        while (next[i] < count + block.count) {
          points[i] = pointAt(block, next[i] - count);
          next[i] = Math.floor((next[i] + 1) / (1 - random()));
        }
      }
      count += block.count;
    }
    return count > 0 ? [[{ count, points }]] : [];
  }).collect();
  if (drawn.length === 0) throw noPointsError("KMeans");
  const counts = drawn.map(({ count }) => count);
  return seeds.map((seed, i) => drawn[pickWeighted(counts, seededRandom(seed))].points[i]);
}
