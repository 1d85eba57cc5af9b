// One pass of logistic regression: the summed log loss, and its gradient.

import { BlockAlgebra } from "../data/block-algebra.js";
import { addInto, type PointBlock } from "../data/blocks.js";

/** Factors of at most 2 are multiplied until they pass this, so that hundreds of points share one logarithm. */
const LARGEST_PRODUCT = 1e150;

/** The log odds of a point x are weights · (x − mean) + bias. */
export interface Line {
  readonly mean: Float64Array;
  readonly weights: Float64Array;
  readonly bias: number;
}

export interface LogLoss {
  readonly loss: number;
  readonly byWeights: Float64Array;
  readonly byBias: number;
}

/** Puts in place of each product the error of its prediction, which is the loss's slope in the log odds. */
function toErrors(products: Float64Array, labels: Int32Array, bias: number): { loss: number; byBias: number } {
  let loss = 0;
  let byBias = 0;
  let product = 1;
  for (let i = 0; i < products.length; i++) {
    const logOdds = products[i] + bias;
    // In terms of the less likely class, nothing overflows. No branch depends on the data, which would mispredict.
    const size = Math.abs(logOdds);
    const odds = Math.exp(-size);
    const likelier = Number(logOdds > 0);
    const miss = likelier - labels[i];
    const error = miss + ((1 - 2 * likelier) * odds) / (1 + odds);
    loss += miss * logOdds;
    product *= 1 + odds;
    if (product > LARGEST_PRODUCT) {
      loss += Math.log(product);
      product = 1;
    }
    products[i] = error;
    byBias += error;
  }
  return { loss: loss + Math.log(product), byBias };
}

export function logLossOf(blocks: Iterable<PointBlock>, line: Line): LogLoss {
  const dimension = line.mean.length;
  const algebra = new BlockAlgebra(dimension);
  const { space } = algebra;
  const [mean, weights] = [space.store(line.mean), space.store(line.weights)];
  const gradient = space.reserve(8 * algebra.stride);
  let loss = 0;
  let byBias = 0;
  for (const block of blocks) {
    algebra.load(block, mean);
    const own = toErrors(algebra.multiply(weights), block.labels, line.bias);
    algebra.addWeighted(gradient);
    loss += own.loss;
    byBias += own.byBias;
  }
  const byWeights = space.doubles(gradient, dimension).slice();
  space.close();
  return { loss, byWeights, byBias };
}

export function addLogLosses(a: LogLoss, b: LogLoss): LogLoss {
  return { loss: a.loss + b.loss, byWeights: addInto(a.byWeights, b.byWeights), byBias: a.byBias + b.byBias };
}
