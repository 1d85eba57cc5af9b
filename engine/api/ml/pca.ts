import { formatCount } from "../../util/format.js";
import type { DataFrame } from "../dataframe/dataframe.js";
import type { RDD } from "../rdd/rdd.js";
import { applyModel } from "./apply.js";
import { internals } from "./lazy.js";
import { Model } from "./model.js";
import type { ColumnOptions, Point, Points } from "./types.js";
import { dot } from "./vectors.js";

export interface PCAOptions extends ColumnOptions {
  /** The number of components. */
  readonly k: number;
}

/** The directions that `PCA.fit` found. A cell shows it as a chart of the variance that each explains. */
export class PCAModel extends Model {
  constructor(
    readonly mean: number[],
    /** A unit vector for each component, the one of most variance first. */
    readonly components: number[][],
    /** The variance of the points along each component. */
    readonly explainedVariance: number[],
    /** The same, as a share of the points' whole variance. */
    readonly explainedVarianceRatio: number[],
    /** The columns that it was fitted to, if it was fitted to rows. */
    readonly columns?: readonly string[],
  ) {
    super();
  }

  /** Reads what `save` wrote. */
  static async load(path: string | URL): Promise<PCAModel> {
    return internals().loadModel(PCAModel, path);
  }

  /** The number of components. */
  get k(): number {
    return this.components.length;
  }

  /** Each point's `k` coordinates along the components, measured from the mean. */
  transform<T extends Point>(points: RDD<T>): RDD<number[]>;
  /** The same rows, with their coordinates along the components in the columns `pc1`, `pc2` and so on. */
  transform<R extends object>(frame: DataFrame<R>): DataFrame;
  /** A point's `k` coordinates along the components, measured from the mean. It works inside a task too. */
  transform(point: Point): number[];
  transform(given: unknown): unknown {
    const { mean, components, columns } = this;
    const outputs = { count: components.length, prefix: "pc" };
    return applyModel(given, { learner: "PCA", dimension: mean.length, columns }, outputs, (point) => {
      const centered = mean.map((middle, j) => point[j] - middle);
      return components.map((component) => dot(component, centered));
    });
  }

  /** A summary in one line. */
  override toString(): string {
    const percent = (100 * this.explainedVarianceRatio.reduce((a, b) => a + b, 0)).toFixed(1);
    return `PCA of ${formatCount(this.mean.length, "feature")} with k = ${this.k}, explaining ${percent}% of the variance`;
  }
}

/** Principal component analysis: the few directions in which points vary most, as for drawing them. */
export const PCA = {
  /**
   * Finds the components, in one pass. It centres the points and does not scale them.
   * @example const flat = (await PCA.fit(scaled, { k: 2 })).transform(scaled)
   */
  fit<T extends object>(points: Points<T>, options: PCAOptions): Promise<PCAModel> {
    return internals().fitPca(points, options);
  },

  /** Reads what `model.save` wrote. */
  load(path: string | URL): Promise<PCAModel> {
    return PCAModel.load(path);
  },
};
