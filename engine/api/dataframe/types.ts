import type { Untyped } from "../rdd/types.js";
import type { Column } from "./column.js";

/** A row of a DataFrame: a plain object with a property for each column, which can be explored while its type is not stated. */
export type Row = Untyped;

/** A value that stands for itself in an expression. */
export type LiteralValue =
  string | number | bigint | boolean | null | Date | Uint8Array | readonly unknown[] | ReadonlyMap<unknown, unknown>;

/** An editor offers the known columns. Any other text may still name one, in another case or with a table before it. */
export type ColumnName<R> = (keyof R & string) | (string & {});

export type ColumnOrName<R = Row> = Column | ColumnName<R>;

/** Arguments that may be given one by one or in an array. */
export type OneOrMore<T> = readonly (T | readonly T[])[];

export type JoinType =
  | "inner"
  | "cross"
  | "left"
  | "left_outer"
  | "leftouter"
  | "right"
  | "right_outer"
  | "rightouter"
  | "outer"
  | "full"
  | "full_outer"
  | "fullouter"
  | "semi"
  | "left_semi"
  | "leftsemi"
  | "anti"
  | "left_anti"
  | "leftanti";

/** A schema as text (`"id INT, name STRING"`), another DataFrame's schema, or only the names of the columns. */
export type SchemaLike = string | { toDDL(): string } | readonly string[];

/** The values of `?` in order, or of `:name` by name. */
export type SqlParameters = readonly (LiteralValue | Column)[] | Readonly<Record<string, LiteralValue | Column>>;
