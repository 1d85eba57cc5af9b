// The DataFrame class: signatures and hover help. What each method does is in the files that lazy.ts loads.

import { inspect } from "node:util";
import { type PersistOptions, requestedLevel, StorageLevel, type StorageLevelName } from "../../plan/storage-level.js";
import type { RDD } from "../rdd/rdd.js";
import { Column } from "./column.js";
import type { Frame } from "./frame.js";
import type { Aggregates, GroupedData } from "./grouped-data.js";
import type { DataFrameWriter } from "./io/writer.js";
import { internals } from "./lazy.js";
import type { DataFrameNaFunctions } from "./na.js";
import type { StructType } from "./schema.js";
import type { DataFrameStatFunctions } from "./stat.js";
import type * as Transformations from "./transformations.js";
import type { ColumnName, ColumnOrName, JoinType, OneOrMore, Row } from "./types.js";

const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

const steps = (): typeof Transformations => internals().transformations;

/**
 * A table with named, typed columns, which the SQL engine computes when an action needs it. Transformations are lazy,
 * are checked at once, and give another DataFrame. Actions run a query and give a promise. `R` is the type of a row.
 */
export class DataFrame<R extends object = Row> {
  readonly #frame: Frame;
  #rdd: RDD<R> | undefined;

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
    frame.session.driver.names.register(this, frame.lineage);
    frame.session.driver.planTexts.set(frame.lineage, () => planText(frame));
  }

  // ---- Columns

  /** The names of the columns. */
  get columns(): string[] {
    return this.#frame.plan.output.map(({ name }) => name);
  }

  /** The name and the type of each column, such as `["id", "bigint"]`. */
  get dtypes(): [name: string, type: string][] {
    return this.schema.fields.map(({ name, dataType }) => [name, dataType]);
  }

  /** The columns with their types. */
  get schema(): StructType {
    return new (internals().StructType)(this.#frame.plan.output);
  }

  /** Waits for its columns to be known, which takes a job after `rdd.toDF()` or a `pivot` without values. */
  async ready(): Promise<this> {
    await this.#frame.session.commands.done();
    void this.#frame.plan;
    return this;
  }

  /** The column of this DataFrame, which tells it from another's of the same name in a join. */
  col(name: ColumnName<R>): Column {
    const known = this.#frame.isPending ? undefined : this.#frame.column(name);
    return new Column(() => known ?? this.#frame.column(name));
  }

  /** Prints the columns and their types as a tree. */
  printSchema(): void {
    console.log(this.schema.treeString());
  }

  /** Prints the steps of the query, the last one first. It runs nothing. */
  explain(_mode?: boolean | "simple" | "extended" | "formatted"): void {
    console.log(planText(this.#frame));
  }

  // ---- The cache

  /**
   * Keeps its rows from the next action on, for every query that contains it. To change a level, unpersist first.
   * @example const late = flights.filter("delay > 60").persist(StorageLevel.MEMORY_AND_DISK_SER)
   */
  persist(level: StorageLevel | StorageLevelName = StorageLevel.MEMORY_AND_DISK, options?: PersistOptions): this {
    this.#frame.session.queries.cached.persist(this.#frame, requestedLevel(level, options), options);
    return this;
  }

  /** Persists it as MEMORY_AND_DISK. */
  cache(): this {
    return this.persist();
  }

  /**
   * Drops its cached rows and its level. Later queries see that at once; await it to know that the memory is free.
   * It gives no DataFrame, which a cell would run again in order to display it.
   */
  async unpersist(_blocking?: boolean): Promise<void> {
    await this.#frame.session.queries.cached.unpersist(this.#frame);
  }

  /** NONE unless it, or an equal query, is persisted. */
  get storageLevel(): StorageLevel {
    return this.#frame.session.queries.cached.levelOf(this.#frame) ?? StorageLevel.NONE;
  }

  // ---- Transformations

  /** These columns, by name or as expressions. For SQL text, use `selectExpr`. */
  select(...columns: OneOrMore<ColumnOrName<R>>): DataFrame {
    return new DataFrame(steps().select(this.#frame, columns.flat()));
  }

  /** The columns that these SQL expressions give, such as `"price * 2 AS double"`. */
  selectExpr(...expressions: OneOrMore<string>): DataFrame {
    return new DataFrame(steps().selectExpr(this.#frame, expressions.flat()));
  }

  /** The rows for which a condition is true. It is a Column or SQL, such as `"delay > 60"`. */
  filter(condition: Column | string): DataFrame<R> {
    return new DataFrame(steps().filter(this.#frame, condition));
  }

  /** Another name for `filter`. */
  where(condition: Column | string): DataFrame<R> {
    return this.filter(condition);
  }

  /** Adds a column at the end, or replaces the one of that name. */
  withColumn(name: string, column: Column): DataFrame {
    return new DataFrame(steps().withColumns(this.#frame, "withColumn", [[name, column]]));
  }

  /** Adds or replaces several columns. */
  withColumns(columns: Readonly<Record<string, Column>>): DataFrame {
    return new DataFrame(steps().withColumns(this.#frame, "withColumns", Object.entries(columns)));
  }

  /** Renames a column. As in Spark, nothing happens if there is none of that name. */
  withColumnRenamed(from: ColumnName<R>, to: string): DataFrame {
    return new DataFrame(steps().rename(this.#frame, [[from, to]]));
  }

  /** Renames several columns, as in `{ old: "new" }`. */
  withColumnsRenamed(names: Readonly<Record<string, string>>): DataFrame {
    return new DataFrame(steps().rename(this.#frame, Object.entries(names)));
  }

  /** Names all the columns anew, in order. */
  toDF(...names: OneOrMore<string>): DataFrame {
    return new DataFrame(steps().toDF(this.#frame, names.flat()));
  }

  /** Without these columns. A name that it lacks is ignored. */
  drop(...columns: OneOrMore<ColumnOrName<R>>): DataFrame {
    return new DataFrame(steps().drop(this.#frame, columns.flat()));
  }

  /** Gives it a name by which to tell its columns in a join, as in `"a.id"`. */
  alias(name: string): DataFrame<R> {
    return new DataFrame(steps().alias(this.#frame, name));
  }

  /** Another name for `alias`. */
  as(name: string): DataFrame<R> {
    return this.alias(name);
  }

  /** Sorts by each column in turn. `F.desc("name")` puts the largest first. */
  orderBy(...columns: OneOrMore<ColumnOrName<R>>): DataFrame<R> {
    return new DataFrame(steps().sort(this.#frame, columns.flat()));
  }

  /** Another name for `orderBy`. */
  sort(...columns: OneOrMore<ColumnOrName<R>>): DataFrame<R> {
    return this.orderBy(...columns);
  }

  /** Sorts all the rows, and so those of each partition too. */
  sortWithinPartitions(...columns: OneOrMore<ColumnOrName<R>>): DataFrame<R> {
    return this.orderBy(...columns);
  }

  /** The first `count` rows. */
  limit(count: number): DataFrame<R> {
    return new DataFrame(steps().cut(this.#frame, "limit", count));
  }

  /** All but the first `count` rows. */
  offset(count: number): DataFrame<R> {
    return new DataFrame(steps().cut(this.#frame, "offset", count));
  }

  /** One of each row. */
  distinct(): DataFrame<R> {
    return new DataFrame(steps().distinct(this.#frame, "distinct", []));
  }

  /** One row for each combination of values in these columns, or in all. Which one is not defined. */
  dropDuplicates(...columns: OneOrMore<ColumnName<R>>): DataFrame<R> {
    return new DataFrame(steps().distinct(this.#frame, "dropDuplicates", columns.flat()));
  }

  /** Keeps each row with this probability. A seed gives the same rows again, though not the ones that Spark picks. */
  sample(fraction: number, seed?: number): DataFrame<R>;
  sample(withReplacement: boolean, fraction: number, seed?: number): DataFrame<R>;
  sample(...args: (boolean | number | undefined)[]): DataFrame<R> {
    const [withReplacement, fraction, seed] = typeof args[0] === "boolean" ? args : [false, ...args];
    return new DataFrame(steps().sample(this.#frame, withReplacement as boolean, fraction as number, seed as number));
  }

  /** Deals the rows at random to one DataFrame for each weight. Every row is in exactly one. */
  randomSplit(weights: readonly number[], seed?: number): DataFrame<R>[] {
    return steps()
      .randomSplit(this.#frame, weights, seed)
      .map((frame) => new DataFrame(frame));
  }

  /** Sets the partitions of `df.rdd`: how many, and the columns whose equal values stay together. */
  repartition(countOrColumn: number | ColumnOrName<R>, ...columns: ColumnOrName<R>[]): DataFrame<R> {
    return new DataFrame(steps().repartition(this.#frame, countOrColumn, columns));
  }

  /** Lowers the number of partitions of `df.rdd`. */
  coalesce(numPartitions: number): DataFrame<R> {
    return new DataFrame(steps().coalesce(this.#frame, numPartitions));
  }

  /** The same DataFrame. The engine chooses how to run a query by itself. */
  hint(_name: string, ..._parameters: unknown[]): this {
    return this;
  }

  /** Calls `f` with this DataFrame, so that steps of your own fit in a chain. */
  transform<T, Args extends unknown[]>(f: (frame: this, ...args: Args) => T, ...args: Args): T {
    return f(this, ...args);
  }

  /** Turns the columns `values`, or all but `ids`, into rows that hold a column's name and its value. */
  unpivot(
    ids: ColumnOrName<R> | readonly ColumnOrName<R>[],
    values: ColumnOrName<R> | readonly ColumnOrName<R>[] | null,
    nameColumn: string,
    valueColumn: string,
  ): DataFrame {
    const valueList = values === null ? undefined : [values].flat();
    return new DataFrame(steps().unpivot(this.#frame, [ids].flat(), valueList, nameColumn, valueColumn));
  }

  /** Another name for `unpivot`. */
  melt(...args: Parameters<DataFrame<R>["unpivot"]>): DataFrame {
    return this.unpivot(...args);
  }

  // ---- Several DataFrames

  /**
   * Joins on the columns that both have, which then appear once, or on a condition.
   * @example flights.join(airports, flights.col("origin").equalTo(airports.col("iata")), "left")
   */
  join(
    other: DataFrame<object>,
    on?: Column | string | readonly (Column | string)[],
    how: JoinType = "inner",
  ): DataFrame {
    return new DataFrame(steps().join(this.#frame, frameOf(other), on === undefined ? [] : [on].flat(), how));
  }

  /** Every pair of a row of each. */
  crossJoin(other: DataFrame<object>): DataFrame {
    return this.join(other, undefined, "cross");
  }

  /** The rows of both, with duplicates. Columns are matched by position. */
  union(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("union", other, { operator: "union", all: true });
  }

  /** Another name for `union`. */
  unionAll(other: DataFrame<object>): DataFrame<R> {
    return this.union(other);
  }

  /** Like `union`, but columns are matched by name. With `allowMissingColumns`, one that a side lacks is NULL. */
  unionByName(other: DataFrame<object>, allowMissingColumns = false): DataFrame {
    const byName = { allowMissing: allowMissingColumns };
    return this.#combine("unionByName", other, { operator: "union", all: true, byName });
  }

  /** One of each row that both have. */
  intersect(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("intersect", other, { operator: "intersect", all: false });
  }

  /** The rows that both have, as often as both have them. */
  intersectAll(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("intersectAll", other, { operator: "intersect", all: true });
  }

  /** One of each row that `other` lacks. */
  except(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("except", other, { operator: "except", all: false });
  }

  /** Another name for `except`. */
  subtract(other: DataFrame<object>): DataFrame<R> {
    return this.except(other);
  }

  /** Takes away one row for each equal row of `other`. */
  exceptAll(other: DataFrame<object>): DataFrame<R> {
    return this.#combine("exceptAll", other, { operator: "except", all: true });
  }

  // ---- Groups and statistics

  /** Groups the rows that have equal values in these columns. */
  groupBy(...columns: OneOrMore<ColumnOrName<R>>): GroupedData<R> {
    return new (internals().GroupedData)(this.#frame, "groupBy", columns.flat());
  }

  /** Groups by these columns, then by all but the last, and so on down to none. */
  rollup(...columns: OneOrMore<ColumnOrName<R>>): GroupedData<R> {
    return new (internals().GroupedData)(this.#frame, "rollup", columns.flat());
  }

  /** Groups by every subset of these columns. */
  cube(...columns: OneOrMore<ColumnOrName<R>>): GroupedData<R> {
    return new (internals().GroupedData)(this.#frame, "cube", columns.flat());
  }

  /** Aggregates all the rows into one. */
  agg(...aggregates: Aggregates): DataFrame {
    return this.groupBy().agg(...aggregates);
  }

  /** The count, mean, standard deviation, least and greatest of these columns, or of all numbers and strings. */
  describe(...columns: OneOrMore<ColumnName<R>>): DataFrame {
    const statistics = ["count", "mean", "stddev", "min", "max"];
    return new DataFrame(internals().summarize(this.#frame, "describe", statistics, columns.flat()));
  }

  /** Like `describe`, with quartiles; or else the given statistics, such as `"count"` and `"95%"`. */
  summary(...statistics: OneOrMore<string>): DataFrame {
    const defaults = ["count", "mean", "stddev", "min", "25%", "50%", "75%", "max"];
    const wanted = statistics.length > 0 ? statistics.flat() : defaults;
    return new DataFrame(internals().summarize(this.#frame, "summary", wanted, []));
  }

  /** Drops, fills or replaces missing values. */
  get na(): DataFrameNaFunctions<R> {
    return new (internals().DataFrameNaFunctions)(this.#frame);
  }

  /** Another name for `na.drop`. */
  dropna(...args: Parameters<DataFrameNaFunctions<R>["drop"]>): DataFrame<R> {
    return this.na.drop(...args);
  }

  /** Another name for `na.fill`. */
  fillna(...args: Parameters<DataFrameNaFunctions<R>["fill"]>): DataFrame<R> {
    return this.na.fill(...args);
  }

  /** Quantiles, correlation, contingency tables and stratified samples. */
  get stat(): DataFrameStatFunctions<R> {
    return new (internals().DataFrameStatFunctions)(this.#frame);
  }

  /** Another name for `stat.approxQuantile`. */
  get approxQuantile(): DataFrameStatFunctions<R>["approxQuantile"] {
    const { stat } = this;
    return stat.approxQuantile.bind(stat);
  }

  // ---- Actions

  /** All the rows, as plain objects. */
  async collect(): Promise<R[]> {
    return internals().actions.collect(this.#frame, "collect");
  }

  /** The number of rows. */
  async count(): Promise<number> {
    return internals().actions.count(this.#frame);
  }

  /** The first `count` rows. */
  async take(count: number): Promise<R[]> {
    return internals().actions.collect(this.#frame, "take", count);
  }

  /** The first row, or the first `count` in an array. */
  head(): Promise<R>;
  head(count: number): Promise<R[]>;
  head(count?: number): Promise<R | R[]> {
    return count === undefined ? this.first() : this.take(count);
  }

  /** The first row. It is an error if there is none. */
  async first(): Promise<R> {
    const [row] = await internals().actions.collect<R>(this.#frame, "first", 1);
    if (row === undefined) throw new Error("The DataFrame is empty, so it has no first row");
    return row;
  }

  /** The last `count` rows. */
  async tail(count: number): Promise<R[]> {
    return internals().actions.tail(this.#frame, count);
  }

  /** Whether it has no row. */
  async isEmpty(): Promise<boolean> {
    return (await internals().actions.count(this.#frame, "isEmpty", 1)) === 0;
  }

  /** The rows, with only a few on the driver at a time. The query runs until the loop ends. */
  toLocalIterator(): AsyncIterableIterator<R> {
    return internals().actions.iterate(this.#frame);
  }

  /** Prints the first rows. `truncate` is the widest a cell may be: true is 20, and false no limit. */
  show(truncate: boolean): Promise<void>;
  show(numRows?: number, truncate?: boolean | number, vertical?: boolean): Promise<void>;
  async show(first: number | boolean = 20, truncate: boolean | number = true, vertical = false): Promise<void> {
    const [numRows, cut] = typeof first === "boolean" ? [20, first] : [first, truncate];
    console.log(await internals().showString(this.#frame, numRows, cut === true ? 20 : Number(cut), vertical));
  }

  /** Calls a function on each row, in the executors. */
  foreach(f: (row: R) => void): Promise<void> {
    return this.rdd.foreach(f);
  }

  /** Calls a function on the rows of each partition, in the executors. */
  foreachPartition(f: (rows: IterableIterator<R>) => void | Promise<void>): Promise<void> {
    return this.rdd.foreachPartition(f);
  }

  // ---- Elsewhere

  /**
   * Saves it as files or as a table.
   * @example await df.write.mode("overwrite").partitionBy("year").parquet("out")
   */
  get write(): DataFrameWriter {
    return new (internals().DataFrameWriter)(this.#frame);
  }

  /** The rows as an RDD, in their order. The query runs once, with the first job that needs them. */
  get rdd(): RDD<R> {
    this.#rdd ??= internals().rddOfFrame<R>(this.#frame);
    return this.#rdd;
  }

  /** Names it as a table for SQL. It is an error if a view has the name. */
  createTempView(name: string): void {
    const { session } = this.#frame;
    session.views = session.views.with(name, this.#frame, false);
  }

  /** Names it as a table for SQL, in place of any view of that name. */
  createOrReplaceTempView(name: string): void {
    const { session } = this.#frame;
    session.views = session.views.with(name, this.#frame, true);
  }

  /** @internal */
  get frame(): Frame {
    return this.#frame;
  }

  /** @internal */
  [inspect.custom](): string {
    try {
      return `DataFrame[${this.dtypes.map((column) => column.join(": ")).join(", ")}]`;
    } catch {
      return "DataFrame[columns not yet known]";
    }
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "a DataFrame cannot be used inside a task, since only the driver can run queries. Join it, or collect it first";
  }

  #combine<T extends object>(name: string, other: DataFrame<object>, how: Transformations.Combination): DataFrame<T> {
    return new DataFrame(steps().combine(this.#frame, name, frameOf(other), how));
  }
}

function planText({ plan, session }: Frame): string {
  return internals().explainPlan(plan, session.queries.cached);
}

function frameOf(other: DataFrame<object>): Frame {
  if (other instanceof DataFrame) return other.frame;
  throw new TypeError(`A DataFrame is needed, not ${inspect(other, { depth: 0, maxArrayLength: 3 })}`);
}
