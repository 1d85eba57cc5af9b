import { inspect } from "node:util";
import { SparkContext } from "../context.js";
import type { RDD } from "../rdd/rdd.js";
import { type SessionBuilder, sessionBuilder } from "../session-builder.js";
import type { Catalog } from "./catalog/catalog.js";
import { DataFrame } from "./dataframe.js";
import type { DataFrameReader } from "./io/reader.js";
import { internals } from "./lazy.js";
import type { UdfRegistration } from "./rdds/udf.js";
import type { RuntimeConfig } from "./runtime-config.js";
import type { SessionState } from "./session-state.js";
import type { Row, SchemaLike, SqlParameters } from "./types.js";

const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

/** The way in to DataFrames and SQL. The sessions of one SparkContext share their views, functions and settings. */
export class SparkSession {
  readonly #context: SparkContext;

  /** Starts nothing: the SQL engine starts with the first query. */
  constructor(context: SparkContext) {
    if (!(context instanceof SparkContext)) throw new TypeError("A SparkSession needs a SparkContext");
    this.#context = context;
  }

  /**
   * Finds or makes a session as Spark programs do, with or without parentheses after `builder`.
   * @example SparkSession.builder.appName("trips").getOrCreate()
   */
  static get builder(): SessionBuilder & (() => SessionBuilder) {
    const builder = sessionBuilder((context) => new SparkSession(context));
    return Object.assign(() => builder, builder);
  }

  /** The version of Apache Spark that runs the queries, or on one machine the version whose answers they give. */
  get version(): string {
    return this.#context.version;
  }

  /** The SparkContext that runs its jobs. */
  get sparkContext(): SparkContext {
    return this.#context;
  }

  /**
   * Reads files.
   * @example spark.read.option("sep", ";").csv("trips.csv")
   */
  get read(): DataFrameReader {
    return new (internals().DataFrameReader)(this.#state);
  }

  /** The temporary views, and the tables in `spark.sql.warehouse.dir`. */
  get catalog(): Catalog {
    return new (internals().Catalog)(this.#state);
  }

  /** The settings, such as `spark.sql.session.timeZone`. */
  get conf(): RuntimeConfig {
    return this.#state.conf;
  }

  /** Gives functions of your own a name in SQL. */
  get udf(): UdfRegistration {
    return new (internals().UdfRegistration)(this.#state);
  }

  /**
   * A query in Spark SQL, which is checked now and run by an action. A command, such as CREATE TABLE, takes effect
   * before any later action. Parameters are always values, and never a part of the text.
   * @example spark.sql("SELECT * FROM flights WHERE origin = :from", { from: "SFO" })
   */
  sql<R extends object = Row>(text: string, parameters?: SqlParameters): DataFrame<R> {
    return new DataFrame(internals().runSql(this.#state, text, parameters));
  }

  /** A view or a table. */
  table<R extends object = Row>(name: string): DataFrame<R> {
    return this.read.table(name);
  }

  /**
   * A DataFrame of objects, arrays or single values, from an array or an RDD. Without types in the schema, they are
   * found from all the values: whole numbers are bigint, other numbers double, and Dates timestamp.
   * @example spark.createDataFrame([[1, "Ann"]], "id INT, name STRING")
   */
  createDataFrame(data: Iterable<unknown> | RDD<unknown>, schema?: SchemaLike): DataFrame {
    return new DataFrame(internals().frameOfRecords(this.#state, "createDataFrame", data, schema));
  }

  /** A column `id` of the numbers from `start`, or 0, up to but not including `end`. */
  range(end: number | bigint): DataFrame<{ id: number }>;
  range(start: number | bigint, end: number | bigint, step?: number, numPartitions?: number): DataFrame<{ id: number }>;
  range(first: number | bigint, second?: number | bigint, step = 1, numPartitions?: number): DataFrame<{ id: number }> {
    const bounds = second === undefined ? [0, first] : [first, second];
    return new DataFrame(internals().frameOfRange(this.#state, [...bounds, step], numPartitions));
  }

  /** Stops the SparkContext. */
  stop(): Promise<void> {
    return this.#context.stop();
  }

  /** @internal */
  [inspect.custom](): string {
    return `SparkSession(${inspect(this.#context)})`;
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "the SparkSession cannot be used inside a task, since only the driver can run queries";
  }

  get #state(): SessionState {
    return internals().SessionState.of(this.#context);
  }
}

/**
 * Like `spark.sql`, but a variable of the host's that holds a DataFrame can be named as a table, and there may be
 * several statements. It gives the result of the last.
 */
export function sqlOverVariables(spark: SparkSession, text: string): DataFrame {
  const state = internals().SessionState.of(spark.sparkContext);
  const frames = [...state.driver.variables()].flatMap(([name, value]) =>
    value instanceof DataFrame ? [[name, value.frame] as const] : [],
  );
  const { runSql, statementsOf } = internals();
  const results = statementsOf(text).map((sql) => runSql(state, sql, undefined, state.views.withVariables(frames)));
  return new DataFrame(results[results.length - 1]);
}
