import { StorageLevel } from "../../plan/storage-level.js";
import { randomSeed } from "../../values/random.js";
import { checkCount } from "../rdd/checks.js";
import type { RDD } from "../rdd/rdd.js";
import { chooseCenters, noPointsError } from "./initialisation.js";
import { KMeansModel } from "./kmeans-model.js";
import { moveCenters } from "./lloyd.js";
import { checkPoint, packPoints, squaredDistance, type Vector } from "./points.js";

export interface KMeansIteration {
  /** From 1. */
  readonly iteration: number;
  /** The sum of the squared distances to the centres that this iteration started from. */
  readonly cost: number;
  /** Where it moved them. */
  readonly centers: number[][];
  /** The farthest that one moved. */
  readonly shift: number;
}

export interface KMeansOptions {
  /** The number of clusters. It may be left out when `initialCenters` is given. */
  readonly k?: number;
  /** 20 by default. */
  readonly maxIterations?: number;
  /** It stops once no centre moves farther than this. 1e-4 by default. */
  readonly tolerance?: number;
  /** With the same seed and the same partitions, a run repeats exactly. */
  readonly seed?: number;
  /** Where to start, in place of k-means||. */
  readonly initialCenters?: readonly Vector[];
  /** Called, and awaited, after each iteration. */
  readonly onIteration?: (progress: KMeansIteration) => unknown;
}

const OPTIONS = ["k", "maxIterations", "tolerance", "seed", "initialCenters", "onIteration"];

/** Clustering by k-means. */
export const KMeans = {
  /**
   * Clusters points, each an array of numbers, by Lloyd's algorithm from a k-means|| start.
   * It caches the points for the run, and releases them at the end.
   * @example const model = await KMeans.train(points, { k: 5, seed: 1 })
   */
  async train(points: RDD<Vector>, options: KMeansOptions): Promise<KMeansModel> {
    const {
      k,
      maxIterations = 20,
      tolerance = 1e-4,
      seed = randomSeed(),
      initialCenters,
      onIteration,
    } = checkOptions(options);
    const blocks = points.mapPartitions(packPoints).setName("KMeans points");
    if (await shouldCache(points)) blocks.persist(StorageLevel.MEMORY_AND_DISK);
    try {
      if (initialCenters && (await blocks.isEmpty())) throw noPointsError();
      let centers = initialCenters?.map((center) => Array.from(center)) ?? (await chooseCenters(blocks, k, seed));
      const costs: number[] = [];
      let shift = Infinity;
      while (costs.length < maxIterations && shift > tolerance) {
        const { cost, moved } = await moveCenters(blocks, centers);
        shift = Math.sqrt(centers.reduce((most, center, c) => Math.max(most, squaredDistance(center, moved[c])), 0));
        centers = moved;
        costs.push(cost);
        await onIteration?.({ iteration: costs.length, cost, centers: structuredClone(centers), shift });
      }
      return new KMeansModel(centers, costs, shift <= tolerance);
    } finally {
      await blocks.unpersist();
    }
  },
};

function checkOptions(options: KMeansOptions): KMeansOptions & { k: number } {
  if (typeof options !== "object" || options === null)
    throw new TypeError("KMeans.train needs options, such as { k: 5 }");
  const { initialCenters, k = initialCenters?.length, maxIterations, tolerance } = options;
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new TypeError(`KMeans.train has no option ${unknown}. Its options are ${OPTIONS.join(", ")}.`);
  checkCount("k", k as number, 1);
  if (maxIterations !== undefined) checkCount("maxIterations", maxIterations);
  if (tolerance !== undefined && !(tolerance >= 0))
    throw new RangeError(`tolerance must be 0 or more, not ${tolerance}`);
  if (initialCenters && initialCenters.length !== k)
    throw new RangeError(`k is ${k}, and there are ${initialCenters.length} initialCenters`);
  for (const center of initialCenters ?? []) checkPoint(center, initialCenters?.[0]?.length as number);
  return { ...options, k: k as number };
}

/** The flat copy is faster to scan than points that the user has cached, but must not evict them. */
async function shouldCache(points: RDD<Vector>): Promise<boolean> {
  if (!points.getStorageLevel().isValid) return true;
  const { context } = points;
  const count = await points.count();
  const copyBytes = count === 0 ? 0 : 8 * count * (await points.first())?.length;
  const executors = context.status().executors.filter(({ lost }) => !lost);
  return executors.every(({ poolBytes, memoryUsed }) => poolBytes - memoryUsed > (2 * copyBytes) / executors.length);
}
