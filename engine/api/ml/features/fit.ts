// StandardScaler and PCA: each is one pass for the moments, and then arithmetic on the driver.

import { checkOptions, FLAG, NAMES } from "../../../io/check-options.js";
import { formatCount } from "../../../util/format.js";
import { strideOf } from "../data/blocks.js";
import { readInput } from "../data/input.js";
import { type Moments, meanOf, measureMoments } from "../data/moments.js";
import { wholeNumber } from "../options.js";
import { PCAModel, type PCAOptions } from "../pca.js";
import { StandardScalerModel, type StandardScalerOptions } from "../standard-scaler.js";

export async function fitScaler(points: unknown, options: StandardScalerOptions): Promise<StandardScalerModel> {
  checkOptions("StandardScaler.fit", options, { columns: NAMES, withMean: FLAG, withStd: FLAG });
  const { blocks, columns } = await readInput(points, { learner: "StandardScaler", columns: options.columns });
  const moments = await measureMoments(blocks, "StandardScaler");
  const std = Array.from(moments.squares, (squares) => Math.sqrt(squares / moments.count));
  return new StandardScalerModel([...meanOf(moments)], std, options.withMean, options.withStd, columns);
}

/** Of a direction's two signs, the one in which its largest coordinate is positive, as in scikit-learn. */
function oriented(direction: number[]): number[] {
  const largest = direction.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
  return largest < 0 ? direction.map((value) => 0 - value) : direction;
}

/** The `k` directions of greatest variance, and the share of the whole variance that is along each. */
async function principalAxes(moments: Moments, whole: number, k: number): Promise<{ axis: number[]; share: number }[]> {
  const { EigenvalueDecomposition, Matrix } = await import("ml-matrix");
  const dimension = moments.squares.length;
  const stride = strideOf(dimension);
  const matrix = new Matrix(dimension, dimension);
  for (let i = 0; i < dimension; i++) {
    for (let j = 0; j <= i; j++) {
      const value = moments.products[i * stride + j] / whole;
      matrix.set(i, j, value).set(j, i, value);
    }
  }
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(matrix, { assumeSymmetric: true });
  const largestFirst = [...realEigenvalues.keys()].sort((a, b) => realEigenvalues[b] - realEigenvalues[a]);
  return largestFirst
    .slice(0, k)
    .map((i) => ({ axis: oriented(eigenvectorMatrix.getColumn(i)), share: Math.max(0, realEigenvalues[i]) }));
}

export async function fitPca(points: unknown, options: PCAOptions): Promise<PCAModel> {
  if (options?.k === undefined) throw new TypeError("PCA.fit needs the number of components, such as { k: 2 }");
  checkOptions("PCA.fit", options, { k: wholeNumber(1), columns: NAMES });
  const { k } = options;
  const { blocks, columns } = await readInput(points, { learner: "PCA", columns: options.columns });
  const moments = await measureMoments(blocks, "PCA", true);
  const { count, squares } = moments;
  if (k > squares.length)
    throw new RangeError(`k is ${k}, and the points have only ${formatCount(squares.length, "feature")}`);
  const whole = squares.reduce((a, b) => a + b);
  if (whole === 0) throw new RangeError("PCA needs at least two different points, and these are all the same");
  const axes = await principalAxes(moments, whole, k);
  return new PCAModel(
    [...meanOf(moments)],
    axes.map(({ axis }) => axis),
    axes.map(({ share }) => (share * whole) / (count - 1)),
    axes.map(({ share }) => share),
    columns,
  );
}
