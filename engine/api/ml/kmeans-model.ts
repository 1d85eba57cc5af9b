// Object files name this class by this file's path, so it must stay here.

import type { DataFrame } from "../dataframe/dataframe.js";
import type { RDD } from "../rdd/rdd.js";
import { applyModel } from "./apply.js";
import { internals } from "./lazy.js";
import { describeEnding, Model, sixDigits } from "./model.js";
import type { Point, Points } from "./types.js";
import { nearestCenter } from "./vectors.js";

export interface SilhouetteOptions {
  /** "squaredEuclidean" by default, as in Spark, which uses every point. "euclidean" is scikit-learn's default. */
  readonly metric?: "squaredEuclidean" | "euclidean";
  /** "euclidean" measures every pair, and so takes a sample of this many points. 5,000 by default. */
  readonly sampleSize?: number;
  /** For that sample. */
  readonly seed?: number;
}

/** The centres that `KMeans.train` found. A cell shows it as a chart of its convergence. */
export class KMeansModel extends Model {
  constructor(
    readonly clusterCenters: number[][],
    /** For each iteration, the sum of the squared distances to the centres that it started from. */
    readonly costs: readonly number[] = [],
    /** Whether the centres came to rest before `maxIterations`. */
    readonly converged = false,
    /** The columns that it was trained on, if it was trained on rows. */
    readonly columns?: readonly string[],
  ) {
    super();
  }

  /** Reads what `save` wrote. */
  static async load(path: string | URL): Promise<KMeansModel> {
    return internals().loadModel(KMeansModel, path);
  }

  /** The number of clusters: fewer than asked for if there were not that many distinct points. */
  get k(): number {
    return this.clusterCenters.length;
  }

  /** How many iterations ran. */
  get iterations(): number {
    return this.costs.length;
  }

  /** The index of the centre nearest to each point. */
  predict<T extends Point>(points: RDD<T>): RDD<number>;
  /** The same rows, with the index of the nearest centre in the column `prediction`. */
  predict<R extends object>(frame: DataFrame<R>): DataFrame;
  /** The index of the centre nearest to a point. It works inside a task too. */
  predict(point: Point): number;
  predict(given: unknown): unknown {
    const { clusterCenters, columns } = this;
    const features = { learner: "KMeans", dimension: clusterCenters[0].length, columns };
    const output = { column: "prediction", type: "int" } as const;
    return applyModel(given, features, output, (point) => nearestCenter(point, clusterCenters));
  }

  /** The sum of the squared distances from the points to their nearest centres. */
  computeCost<T extends object>(points: Points<T>): Promise<number> {
    return internals().computeCost(this, points);
  }

  /** How well the clusters are set apart, from -1 to 1: the mean silhouette of the points. */
  silhouette<T extends object>(points: Points<T>, options: SilhouetteOptions = {}): Promise<number> {
    return internals().silhouette(this, points, options);
  }

  /** A summary in one line. */
  override toString(): string {
    const cost = this.costs.at(-1);
    const ending = describeEnding(this.converged, this.iterations);
    return `KMeans with k = ${this.k}, ${ending}${cost === undefined ? "" : `, cost ${sixDigits(cost)}`}`;
  }
}
