// Models and DataFrames: which columns are the features, and the columns that a model adds.

import type { Column } from "../../dataframe/column.js";
import type { DataFrame } from "../../dataframe/dataframe.js";
import { F } from "../../dataframe/functions.js";
import type { RDD } from "../../rdd/rdd.js";
import type { Features, Outputs } from "../apply.js";
import type { Vector } from "../types.js";
import { checkVector, featuresOf } from "../vectors.js";
import type { Reading } from "./packing.js";

const NUMBER = /^(boolean|tinyint|smallint|int|bigint|float|double|decimal\(.*\))$/;
/** Holds a model's result while it is spread over columns. */
const RESULT = "kindling model result";

/** A column by its whole name, in which a dot is not a step into a struct. */
const named = (name: string): Column => F.col(`\`${name.replaceAll("`", "``")}\``);

/** The columns as doubles, or as one array of doubles if `mayBeArray`. */
function asDoubles(frame: DataFrame, learner: string, names: readonly string[], mayBeArray: boolean): Column[] {
  return frame.select(names.map(named)).dtypes.map(([, type], j) => {
    if (NUMBER.test(type)) return named(names[j]).cast("double");
    const element = /^array<(.*)>$/.exec(type)?.[1] ?? "";
    if (mayBeArray && NUMBER.test(element)) return named(names[j]).cast("array<double>");
    throw new TypeError(
      `${learner} needs columns of numbers, or one column of arrays of numbers, and ${JSON.stringify(names[j])} is ` +
        `${type}. Cast it, or name other columns in the options.`,
    );
  });
}

/** The rows to learn from, with no other column than those that `reading` names. */
export function rowsOfFrame(frame: DataFrame, given: Reading): { records: RDD<unknown>; reading: Reading } {
  const { learner, label } = given;
  const isLabel = (name: string): boolean => name.toLowerCase() === label?.toLowerCase();
  const columns = given.columns ?? frame.columns.filter((name) => !isLabel(name));
  if (columns.length === 0) throw new RangeError(`${learner} needs at least one column of features`);
  if (columns.some(isLabel)) throw new RangeError(`The label, ${JSON.stringify(label)}, cannot also be a feature`);
  const selected = asDoubles(frame, learner, columns, columns.length === 1).map((value, j) => value.alias(columns[j]));
  if (label !== undefined) selected.push(asDoubles(frame, learner, [label], false)[0].alias(label));
  return { records: frame.select(selected).rdd as RDD<unknown>, reading: { learner, columns, label } };
}

/** The DataFrame with what `compute` gives for each row. */
export function withOutputs(
  frame: DataFrame,
  { learner, dimension, columns = frame.columns }: Features,
  outputs: Outputs,
  compute: (point: Vector) => number | number[],
): DataFrame {
  const computeFrom = (...values: unknown[]): unknown => {
    const row = Object.fromEntries(columns.map((column, j) => [column, values[j]]));
    return compute(checkVector(learner, featuresOf(learner, row, columns), dimension));
  };
  const inputs = asDoubles(frame, learner, columns, columns.length === 1);
  const result = (type: string): Column => F.udf(computeFrom, type)(...inputs);
  if (outputs !== "in place" && "column" in outputs) return frame.withColumn(outputs.column, result(outputs.type));

  const hasArrays = frame.select(inputs).dtypes[0][1].startsWith("array");
  if (outputs === "in place" && hasArrays) return frame.withColumn(columns[0], result("array<double>"));
  const names =
    outputs === "in place" ? columns : Array.from({ length: outputs.count }, (_, j) => `${outputs.prefix}${j + 1}`);
  return frame
    .withColumn(RESULT, result("array<double>"))
    .withColumns(Object.fromEntries(names.map((name, j) => [name, named(RESULT).getItem(j)])))
    .drop(RESULT);
}
