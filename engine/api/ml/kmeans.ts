import { KMeansModel } from "./kmeans-model.js";
import { internals } from "./lazy.js";
import type { ColumnOptions, Points, Vector } from "./types.js";

export interface KMeansIteration {
  /** Which of the `nInit` runs this is, from 1. */
  readonly run: number;
  /** From 1. */
  readonly iteration: number;
  /** The sum of the squared distances to the centres that this iteration started from. */
  readonly cost: number;
  /** Where it moved them. */
  readonly centers: number[][];
  /** The farthest that one moved. */
  readonly shift: number;
}

export interface KMeansOptions extends ColumnOptions {
  /** The number of clusters. It may be left out when `initialCenters` is given. */
  readonly k?: number;
  /** How many runs to make from different starts, of which the cheapest is kept. They share their passes. 1 by default. */
  readonly nInit?: number;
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

/** Clustering by k-means. */
export const KMeans = {
  /**
   * Clusters points, each an array of numbers or a row, by Lloyd's algorithm from a k-means|| start.
   * It caches the points for the run, and releases them at the end.
   * @example const model = await KMeans.train(points, { k: 5, nInit: 10, seed: 1 })
   */
  train<T extends object>(points: Points<T>, options: KMeansOptions): Promise<KMeansModel> {
    return internals().trainKMeans(points, options);
  },

  /** Reads what `model.save` wrote. */
  load(path: string | URL): Promise<KMeansModel> {
    return KMeansModel.load(path);
  },
};
