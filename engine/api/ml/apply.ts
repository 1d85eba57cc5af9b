// Applies a model to whatever the user has: one point, an RDD or a DataFrame.

import type { DataFrame } from "../dataframe/dataframe.js";
import type { RDD } from "../rdd/rdd.js";
import { internals } from "./lazy.js";
import type { Vector } from "./types.js";
import { checkVector, featuresOf } from "./vectors.js";

/** What a model was trained on. */
export interface Features {
  readonly learner: string;
  readonly dimension: number;
  readonly columns: readonly string[] | undefined;
}

/** The columns that a DataFrame gets: one, a numbered one for each number of the result, or the features' own. */
export type Outputs =
  | { readonly column: string; readonly type: "int" | "double" }
  | { readonly prefix: string; readonly count: number }
  | "in place";

// A task applies a model without loading either class, so these go by a method.
export const isRdd = (given: unknown): given is RDD<unknown> =>
  typeof (given as RDD<unknown> | null)?.mapPartitionsWithIndex === "function";
export const isFrame = (given: unknown): given is DataFrame =>
  typeof (given as DataFrame | null)?.selectExpr === "function";

/** `compute` is sent to the executors, unless `given` is one point. */
export function applyModel(
  given: unknown,
  features: Features,
  outputs: Outputs,
  compute: (point: Vector) => number | number[],
): unknown {
  const { learner, dimension, columns } = features;
  if (isFrame(given)) return internals().withOutputs(given, features, outputs, compute);
  const apply = (record: unknown): number | number[] =>
    compute(checkVector(learner, featuresOf(learner, record, columns), dimension));
  return isRdd(given) ? given.map(apply) : apply(given);
}
