import { type Column, callOf, callWith, caseOf, columnOf, conditionOf, operandOf } from "./column.js";
import type { DataFrame } from "./dataframe.js";
import type { SqlFunctions } from "./function-types.js";
import { internals } from "./lazy.js";
import type { ColumnOrName, LiteralValue, OneOrMore } from "./types.js";

/** Makes a column from the columns that are its function's arguments. */
export type UserDefinedFunction = (...columns: ColumnOrName[]) => Column;

function distinctCall(name: string, columns: OneOrMore<ColumnOrName>): Column {
  return callWith(name, columns.flat().map(columnOf), { distinct: true });
}

/** What `F` has besides the functions of SQL. */
const BUILDERS = {
  /** The column of this name. `"*"` is all of them, and `"a.b"` a field of a struct or a column of an alias. */
  col: (name: string): Column => columnOf(name),
  /** Another name for `col`. */
  column: (name: string): Column => columnOf(name),
  /** A constant. A whole number is an int or a bigint, any other a double, and a Date a timestamp. */
  lit: (value: LiteralValue | Column): Column => operandOf(value),
  /** An expression in SQL, such as `"price * (1 - discount) AS net"`. */
  expr: (sql: string): Column => conditionOf(sql),
  /** SQL's CASE. Go on with `.when` and `.otherwise`. */
  when: (condition: Column | string, value: Column | LiteralValue): Column =>
    caseOf([conditionOf(condition), operandOf(value)]),
  /** `NOT column` */
  not: (column: ColumnOrName): Column => callOf("not", columnOf(column)),
  /** `-column` */
  negate: (column: ColumnOrName): Column => callOf("negative", columnOf(column)),
  /** `~column` */
  bitwise_not: (column: ColumnOrName): Column => callOf("~", columnOf(column)),
  /** A map of keys and values that are given in turn. */
  create_map: (...columns: OneOrMore<ColumnOrName>): Column => callWith("map", columns.flat().map(columnOf)),
  /** How many different values, or combinations of values, there are without NULL. */
  count_distinct: (...columns: OneOrMore<ColumnOrName>): Column => distinctCall("count", columns),
  /** Another name for `count_distinct`. */
  countDistinct: (...columns: OneOrMore<ColumnOrName>): Column => distinctCall("count", columns),
  /** The sum of the different values. */
  sum_distinct: (column: ColumnOrName): Column => distinctCall("sum", [column]),
  /** In a rollup or a cube, 1 in the rows that total over this column, and 0 in the others. */
  grouping: (column: ColumnOrName): Column => callOf("grouping", columnOf(column)),
  /** The `grouping` of each key, as the bits of a number. */
  grouping_id: (...columns: ColumnOrName[]): Column => callWith("grouping_id", columns.map(columnOf)),
  /** Calls a function by its name in SQL, which may be one that `spark.udf.register` gave. */
  call_function: (name: string, ...columns: ColumnOrName[]): Column => callWith(name, columns.map(columnOf)),
  /** For sorting: smallest first, after NULL. */
  asc: (column: ColumnOrName): Column => columnOf(column).asc(),
  /** For sorting: largest first, and NULL last. */
  desc: (column: ColumnOrName): Column => columnOf(column).desc(),
  /** For sorting: NULL, and then the smallest. */
  asc_nulls_first: (column: ColumnOrName): Column => columnOf(column).asc_nulls_first(),
  /** For sorting: smallest first, and NULL last. */
  asc_nulls_last: (column: ColumnOrName): Column => columnOf(column).asc_nulls_last(),
  /** For sorting: NULL, and then the largest. */
  desc_nulls_first: (column: ColumnOrName): Column => columnOf(column).desc_nulls_first(),
  /** For sorting: largest first, and NULL last. */
  desc_nulls_last: (column: ColumnOrName): Column => columnOf(column).desc_nulls_last(),
  /** The same DataFrame. The engine chooses how to join by itself. */
  broadcast: <R extends object>(frame: DataFrame<R>): DataFrame<R> => frame,
  /**
   * Makes a function of columns from a function of their values, which executors call for each row. NULL is `null`.
   * @example const miles = F.udf((km: number) => km / 1.609, "double");
   */
  udf(fn: (...values: never[]) => unknown, returnType = "string"): UserDefinedFunction {
    return internals().defineUdf(fn, returnType).call;
  },
};

type Builders = typeof BUILDERS;

/** An interface, so that a type error names it and does not list its members. */
export interface SparkFunctions extends Builders, Omit<SqlFunctions, keyof Builders> {}

function member(name: string | symbol): unknown {
  if (name in BUILDERS) return Reflect.get(BUILDERS, name);
  // A promise and JSON ask for these of any object.
  if (typeof name === "symbol" || name === "then" || name === "toJSON") return undefined;
  return internals().functionNamed(name);
}

/**
 * Spark's functions, which make columns. A string names a column, except where Spark takes only a constant, such as
 * a pattern; `F.lit` makes a constant of any value.
 * @example df.groupBy("origin").agg(F.round(F.avg("delay"), 1).alias("delay"))
 */
export const F = new Proxy(BUILDERS, {
  get: (_, name) => member(name),
  has: (_, name) => name in BUILDERS || internals().functionNames().includes(String(name)),
  ownKeys: () => [...new Set([...Object.keys(BUILDERS), ...internals().functionNames()])],
  getOwnPropertyDescriptor: (_, name) =>
    name in F ? { value: member(name), enumerable: true, configurable: true, writable: true } : undefined,
}) as SparkFunctions;
