import type { DataFrame } from "../dataframe/dataframe.js";
import type { Row } from "../dataframe/types.js";
import type { RDD } from "../rdd/rdd.js";

/** An array or typed array of finite numbers. */
export type Vector = ArrayLike<number>;

/** A vector, or a row that has a model's columns. */
export type Point = Vector | object;

/** What a model learns from: an RDD of vectors, or a DataFrame or an RDD of rows with the names of its columns. */
export type Points<T extends object = Row> = RDD<T> | DataFrame<T>;

export interface ColumnOptions {
  /** The columns that hold the features: numbers, or one array of numbers. By default, all of a DataFrame's. */
  readonly columns?: readonly string[];
}

export interface ModelSaveOptions {
  /** What to do if the file exists. "error" by default. */
  readonly mode?: "error" | "overwrite";
}
