import { formatCount } from "../../util/format.js";
import type { DataFrame } from "../dataframe/dataframe.js";
import type { RDD } from "../rdd/rdd.js";
import { applyModel, type Outputs } from "./apply.js";
import { internals } from "./lazy.js";
import { describeEnding, Model, sixDigits } from "./model.js";
import type { ColumnOptions, Point, Points } from "./types.js";
import { dot } from "./vectors.js";

export interface LogisticRegressionOptions extends ColumnOptions {
  /** The penalty is this over 2, times the sum of the squared weights. 0 by default. */
  readonly regParam?: number;
  /** The column that holds a row's class. "label" by default. */
  readonly label?: string;
  /** 100 by default. */
  readonly maxIterations?: number;
  /** It stops once no part of the gradient, for standardised features, is larger than this. 1e-7 by default. */
  readonly tolerance?: number;
}

function applyToLogOdds(
  { weights, intercept, columns }: LogisticRegressionModel,
  given: unknown,
  output: Outputs,
  fromLogOdds: (logOdds: number) => number,
): unknown {
  const features = { learner: "LogisticRegression", dimension: weights.length, columns };
  return applyModel(given, features, output, (point) => fromLogOdds(dot(weights, point) + intercept));
}

/** The line that `LogisticRegression.train` found. A cell shows it as a chart of its weights. */
export class LogisticRegressionModel extends Model {
  constructor(
    /** The log odds of class 1 are the dot product of these with the features, plus the intercept. */
    readonly weights: number[],
    readonly intercept: number,
    /** The mean log loss plus the penalty: at the start, and after each iteration. */
    readonly losses: readonly number[] = [],
    /** Whether the gradient fell to the tolerance before `maxIterations`. */
    readonly converged = false,
    /** The columns that it was trained on, if it was trained on rows. */
    readonly columns?: readonly string[],
  ) {
    super();
  }

  /** Reads what `save` wrote. */
  static async load(path: string | URL): Promise<LogisticRegressionModel> {
    return internals().loadModel(LogisticRegressionModel, path);
  }

  /** How many iterations ran. */
  get iterations(): number {
    return Math.max(0, this.losses.length - 1);
  }

  /** The likelier class of each point, 0 or 1. */
  predict<T extends Point>(points: RDD<T>): RDD<number>;
  /** The same rows, with the likelier class in the column `prediction`. */
  predict<R extends object>(frame: DataFrame<R>): DataFrame;
  /** The likelier class of a point, 0 or 1. It works inside a task too. */
  predict(point: Point): number;
  predict(given: unknown): unknown {
    return applyToLogOdds(this, given, { column: "prediction", type: "int" }, (logOdds) => (logOdds > 0 ? 1 : 0));
  }

  /** The probability of class 1 for each point. */
  predictProbability<T extends Point>(points: RDD<T>): RDD<number>;
  /** The same rows, with the probability of class 1 in the column `probability`. */
  predictProbability<R extends object>(frame: DataFrame<R>): DataFrame;
  /** The probability that a point is of class 1. It works inside a task too. */
  predictProbability(point: Point): number;
  predictProbability(given: unknown): unknown {
    const output = { column: "probability", type: "double" } as const;
    return applyToLogOdds(this, given, output, (logOdds) => 1 / (1 + Math.exp(-logOdds)));
  }

  /** A summary in one line. */
  override toString(): string {
    const loss = this.losses.at(-1);
    const ending = describeEnding(this.converged, this.iterations);
    const features = formatCount(this.weights.length, "feature");
    return `LogisticRegression of ${features}, ${ending}${loss === undefined ? "" : `, loss ${sixDigits(loss)}`}`;
  }
}

/** Tells two classes apart by a weighted sum of features. */
export const LogisticRegression = {
  /**
   * Minimises the mean log loss plus the penalty, by L-BFGS. An example is `[label, features]` or a row, and its label
   * is 0, 1, false or true. It caches the examples for the run, and releases them at the end.
   * @example const model = await LogisticRegression.train(examples, { regParam: 0.01 })
   */
  train<T extends object>(
    examples: Points<T>,
    options: LogisticRegressionOptions = {},
  ): Promise<LogisticRegressionModel> {
    return internals().trainLogistic(examples, options);
  },

  /** Reads what `model.save` wrote. */
  load(path: string | URL): Promise<LogisticRegressionModel> {
    return LogisticRegressionModel.load(path);
  },
};
