// Logistic regression. The search runs in coordinates where the first Hessian has ones on its diagonal, so it takes as
// few passes for features of any scale. The penalty stays on the weights that the user sees.

import { checkOptions, NAMES } from "../../../io/check-options.js";
import type { RDD } from "../../rdd/rdd.js";
import type { PointBlock } from "../data/blocks.js";
import { type Moments, meanOf, measureMoments } from "../data/moments.js";
import { summarize } from "../data/scan.js";
import { withWorkingCopy } from "../data/working-copy.js";
import { LogisticRegressionModel, type LogisticRegressionOptions } from "../logistic-regression.js";
import { NOT_NEGATIVE, notConverged, wholeNumber } from "../options.js";
import { dot } from "../vectors.js";
import { type Evaluation, minimise } from "./lbfgs.js";
import { addLogLosses, type Line, type LogLoss, logLossOf } from "./log-loss.js";

const LEARNER = "LogisticRegression";

/** The function to minimise. A position has a coordinate for each weight, and a last one for the bias. */
class Problem {
  readonly #count: number;
  readonly #mean: Float64Array;
  /** What a unit of each coordinate is worth. */
  readonly #units: Float64Array;
  /** The best line that has no weights. */
  readonly start: Float64Array;

  constructor(
    private readonly blocks: RDD<PointBlock>,
    moments: Moments,
    private readonly regParam: number,
  ) {
    const { count, positives, squares } = moments;
    const labelVariance = (positives / count) * (1 - positives / count);
    const curvatures = [...squares.map((sum) => (labelVariance * sum) / count + regParam), labelVariance];
    this.#count = count;
    this.#mean = meanOf(moments);
    // A constant feature says nothing, and keeps a weight of 0.
    this.#units = Float64Array.from(curvatures, (curvature) => (curvature > 0 ? 1 / Math.sqrt(curvature) : 0));
    this.start = new Float64Array(curvatures.length);
    this.start[squares.length] = Math.log(positives / (count - positives)) / this.#units[squares.length];
  }

  lineAt(position: Float64Array): Line {
    const values = position.map((coordinate, j) => coordinate * this.#units[j]);
    return { mean: this.#mean, weights: values.slice(0, -1), bias: values[values.length - 1] };
  }

  async evaluate(position: Float64Array): Promise<Evaluation> {
    const line = this.lineAt(position);
    const total = await summarize(this.blocks, logLossOf, line, addLogLosses, line.weights.byteLength);
    const { loss, byWeights, byBias } = total as LogLoss;
    const slopes = byWeights.map((sum, j) => sum / this.#count + this.regParam * line.weights[j]);
    return {
      value: loss / this.#count + (this.regParam / 2) * dot(line.weights, line.weights),
      gradient: Float64Array.from([...slopes, byBias / this.#count], (slope, j) => slope * this.#units[j]),
    };
  }
}

function checkClasses({ count, positives }: Moments): void {
  if (positives > 0 && positives < count) return;
  throw new RangeError(
    `${LEARNER} needs examples of two classes, and found a single class: every label is ${positives > 0 ? 1 : 0}`,
  );
}

export async function trainLogistic(
  examples: unknown,
  options: LogisticRegressionOptions,
): Promise<LogisticRegressionModel> {
  checkOptions(`${LEARNER}.train`, options, {
    regParam: [(value) => Number.isFinite(value) && (value as number) >= 0, NOT_NEGATIVE[1]],
    label: [(value) => typeof value === "string", "the name of a column"],
    columns: NAMES,
    maxIterations: wholeNumber(0),
    tolerance: NOT_NEGATIVE,
  });
  const { regParam = 0, label = "label", maxIterations = 100, tolerance = 1e-7 } = options;
  const reading = { learner: LEARNER, columns: options.columns, label };
  return await withWorkingCopy(examples, reading, async ({ blocks, columns }) => {
    const moments = await measureMoments(blocks, LEARNER);
    checkClasses(moments);
    const problem = new Problem(blocks, moments, regParam);
    const limits = { maxIterations, tolerance };
    const { at, values, converged } = await minimise((position) => problem.evaluate(position), problem.start, limits);
    if (!converged && tolerance > 0) blocks.context.driver.notice(notConverged(LEARNER, values.length - 1));
    const { mean, weights, bias } = problem.lineAt(at);
    return new LogisticRegressionModel([...weights], bias - dot(weights, mean), values, converged, columns);
  });
}
