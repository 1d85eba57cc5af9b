import { formatCount } from "../../util/format.js";
import type { DataFrame } from "../dataframe/dataframe.js";
import type { RDD } from "../rdd/rdd.js";
import { applyModel } from "./apply.js";
import { internals } from "./lazy.js";
import { Model } from "./model.js";
import type { ColumnOptions, Point, Points } from "./types.js";

export interface StandardScalerOptions extends ColumnOptions {
  /** Whether to subtract the mean. True by default. */
  readonly withMean?: boolean;
  /** Whether to divide by the standard deviation. True by default. */
  readonly withStd?: boolean;
}

/** What `StandardScaler.fit` measured. A cell shows it as a chart of each feature's mean and spread. */
export class StandardScalerModel extends Model {
  constructor(
    readonly mean: number[],
    /** The standard deviation of the whole population, as in scikit-learn. A feature for which it is 0 is not divided. */
    readonly std: number[],
    readonly withMean = true,
    readonly withStd = true,
    /** The columns that it was fitted to, if it was fitted to rows. */
    readonly columns?: readonly string[],
  ) {
    super();
  }

  /** Reads what `save` wrote. */
  static async load(path: string | URL): Promise<StandardScalerModel> {
    return internals().loadModel(StandardScalerModel, path);
  }

  /** Each point, scaled. */
  transform<T extends Point>(points: RDD<T>): RDD<number[]>;
  /** The same rows, with the features' columns scaled. */
  transform<R extends object>(frame: DataFrame<R>): DataFrame;
  /** A point, scaled. It works inside a task too. */
  transform(point: Point): number[];
  transform(given: unknown): unknown {
    const { mean, std, withMean, withStd, columns } = this;
    return applyModel(given, { learner: "StandardScaler", dimension: mean.length, columns }, "in place", (point) => {
      // `map` would make an array for integers, which V8 then converts for each point.
      const scaled = mean.slice();
      for (let j = 0; j < mean.length; j++)
        scaled[j] = (point[j] - (withMean ? mean[j] : 0)) / ((withStd && std[j]) || 1);
      return scaled;
    });
  }

  /** A scaled point, such as a cluster's centre, in the features' own units. */
  inverseTransform(point: Point): number[] {
    const { mean, std, withMean, withStd, columns } = this;
    return applyModel(point, { learner: "StandardScaler", dimension: mean.length, columns }, "in place", (scaled) =>
      mean.map((middle, j) => scaled[j] * ((withStd && std[j]) || 1) + (withMean ? middle : 0)),
    ) as number[];
  }

  /** A summary in one line. */
  override toString(): string {
    return `StandardScaler of ${formatCount(this.mean.length, "feature")}`;
  }
}

/** Gives each feature a mean of 0 and a standard deviation of 1, so that none outweighs the others by its unit. */
export const StandardScaler = {
  /**
   * Measures each feature, in one pass.
   * @example const scaled = (await StandardScaler.fit(points)).transform(points)
   */
  fit<T extends object>(points: Points<T>, options: StandardScalerOptions = {}): Promise<StandardScalerModel> {
    return internals().fitScaler(points, options);
  },

  /** Reads what `model.save` wrote. */
  load(path: string | URL): Promise<StandardScalerModel> {
    return StandardScalerModel.load(path);
  },
};
