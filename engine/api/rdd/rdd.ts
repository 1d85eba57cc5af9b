// The RDD class: signatures and hover help. What each method does is in transformations/ and actions/, by topic.

import { inspect } from "node:util";
import { callSite } from "../../closure/call-site.js";
import type { Driver } from "../../driver/driver.js";
import { saveLineage } from "../../driver/file-output.js";
import type {
  CsvWriteOptions,
  JsonWriteOptions,
  ParquetWriteOptions,
  SaveFormat,
  SaveOptions,
} from "../../io/options.js";
import type { Lineage } from "../../lineage/lineage.js";
import type { PartitionerLike, Partitioning } from "../../lineage/partitioner.js";
import { type PersistOptions, StorageLevel, type StorageLevelName } from "../../plan/storage-level.js";
import { randomSeed } from "../../values/random.js";
import type { SparkContext } from "../context.js";
import { DataFrame } from "../dataframe/dataframe.js";
import { internals } from "../dataframe/lazy.js";
import type { SchemaLike } from "../dataframe/types.js";
import { ActionRun } from "./actions/action-run.js";
import * as approximate from "./actions/approximate.js";
import * as perKey from "./actions/by-key.js";
import * as fetch from "./actions/fetch.js";
import { aggregate, reduce } from "./actions/reduce.js";
import * as statistics from "./actions/statistics.js";
import { lineageOf } from "./checks.js";
import { debugString, summary } from "./debug-string.js";
import type { BoundedDouble } from "./numeric/bounded-double.js";
import { asHistogram } from "./numeric/histogram.js";
import { addToSketch, emptySketch, estimateDistinct, mergeSketches } from "./numeric/hyperloglog.js";
import type { StatCounter } from "./numeric/stat-counter.js";
import * as persistence from "./persistence.js";
import * as byKey from "./transformations/by-key.js";
import * as joins from "./transformations/joins.js";
import { half, narrowEdges, pipe, step } from "./transformations/lowering.js";
import * as partitions from "./transformations/partitions.js";
import * as sampling from "./transformations/sampling.js";
import * as sets from "./transformations/sets.js";
import * as sorting from "./transformations/sorting.js";
import type {
  Comparator,
  Element,
  Grown,
  Merged,
  PairLike,
  PartitionResult,
  Total,
  Untyped,
  VagueZero,
} from "./types.js";

type Records<T> = IterableIterator<T>;

const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

/** The one RDD of each lineage, which lives as long as the lineage does. */
const instances = new WeakMap<Lineage, RDD<unknown>>();

/**
 * A collection of records in partitions, which executors compute when an action needs them.
 * Transformations are lazy and give another RDD. Actions run a job and give a promise.
 */
export class RDD<out T> {
  readonly #context: SparkContext;
  readonly #lineage: Lineage;

  private constructor(context: SparkContext, lineage: Lineage) {
    this.#context = context;
    this.#lineage = lineage;
    instances.set(lineage, this);
    context.driver.names.register(this, lineage);
  }

  /** @internal */
  static of<T>(context: SparkContext, lineage: Lineage): RDD<T> {
    return (instances.get(lineage) ?? new RDD(context, lineage)) as RDD<T>;
  }

  // ---- Identity and persistence

  /** Unique in its SparkContext. */
  get id(): number {
    return this.#lineage.id;
  }

  /** The SparkContext that made it. */
  get context(): SparkContext {
    return this.#context;
  }

  /** The name that `setName` gave it. */
  get name(): string | null {
    return this.#lineage.name ?? null;
  }

  /** How its keys are placed in partitions, if that is known. */
  get partitioner(): PartitionerLike<T extends readonly [infer K, unknown] ? K : never> | null {
    return (this.#lineage.partitioner as PartitionerLike) ?? null;
  }

  /** Names it in charts and messages, in place of its variable. */
  setName(name: string): this {
    this.#lineage.name = String(name);
    this.#driver.post({ type: "rddNamed", rdd: this.id, name: String(name) });
    return this;
  }

  /** Runs no job, but lists the files that it reads. */
  getNumPartitions(): number {
    return this.#lineage.numPartitions;
  }

  /**
   * Keeps each partition from when a job first computes it. It runs nothing itself, and RDDs derived from this
   * one are not persisted with it. To change a level, unpersist first.
   * @example const prices = sc.parallelize(urls).map(download).persist("DURABLE", { key: "prices-2024" })
   */
  persist(level: StorageLevel | StorageLevelName = StorageLevel.MEMORY_ONLY, options?: PersistOptions): this {
    persistence.persist(this.#driver, this.#lineage, level, options);
    return this;
  }

  /** Persists it as MEMORY_ONLY. */
  cache(): this {
    return this.persist();
  }

  /** Drops its blocks and its level. Later jobs see that at once; await it to know that the memory is free. */
  async unpersist(_blocking?: boolean): Promise<this> {
    await this.#driver.catalog.unpersist(this.id, callSite());
    return this;
  }

  /** NONE unless it is persisted. */
  getStorageLevel(): StorageLevel {
    return this.#driver.catalog.persisted(this.id)?.level ?? StorageLevel.NONE;
  }

  /**
   * Marks it to be written to `sc.setCheckpointDir` after the first job that uses it; the files then replace its
   * lineage. Persist it too, or it is computed twice. Call it before any job has used the RDD.
   */
  checkpoint(): this {
    persistence.checkpoint(this.#driver, this.#lineage);
    return this;
  }

  /**
   * Persists it with disk, and cuts its lineage after the first job that uses it. That is faster than
   * `checkpoint`, but the data is gone for good with an executor or after `unpersist`.
   */
  localCheckpoint(): this {
    persistence.localCheckpoint(this.#driver, this.#lineage);
    return this;
  }

  /** Whether a checkpoint has replaced its lineage. */
  isCheckpointed(): boolean {
    return this.#lineage.checkpoint?.done ?? false;
  }

  /** The directory that `checkpoint` wrote, which `sc.objectFile` can read. */
  getCheckpointFile(): string | null {
    return (this.isCheckpointed() && this.#lineage.checkpoint?.directory) || null;
  }

  /** Its lineage as text, in Spark's layout. */
  toDebugString(): string {
    return debugString(this.#driver, this.#lineage);
  }

  /** A summary that runs no job and lists no file. */
  toString(): string {
    return summary(this.#driver, this.#lineage);
  }

  /** @internal */
  [inspect.custom](): string {
    return this.toString();
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "An RDD cannot be used inside a task. Join the two RDDs, or collect this one and broadcast the result";
  }

  /** @internal */
  get lineage(): Lineage {
    return this.#lineage;
  }

  // ---- Transformations

  /** Applies `f` to each record. The variables that `f` uses are copied now. */
  map<U extends Element>(f: (record: T) => U): RDD<U> {
    return this.#derive(step(this.#lineage, "map", f));
  }

  /** Applies `f` to each record, and keeps all the records that it gives. */
  flatMap<U extends Element = Untyped>(f: (record: T) => Iterable<U>): RDD<U> {
    return this.#derive(step(this.#lineage, "flatMap", f));
  }

  /** Keeps the records that `f` accepts, with the type that it proves. */
  filter<S extends T>(f: (record: T) => record is S): RDD<S>;
  /** Drops the records that are falsy: `null` and `undefined`, but also 0, NaN and "". */
  filter(f: BooleanConstructor): RDD<NonNullable<T>>;
  /** Keeps the records that `f` accepts. */
  filter(f: (record: T) => unknown): RDD<T>;
  filter(f: (record: T) => unknown): RDD<T> {
    return this.#derive(step(this.#lineage, "filter", f));
  }

  /** Pairs each record with the key that `f` gives for it. */
  keyBy<K extends Element>(f: (record: T) => K): RDD<[K, T]> {
    return this.#derive(step(this.#lineage, "keyBy", f));
  }

  /**
   * Applies `f` to each whole partition. It may be async or an async generator, say to open a connection once.
   * Set `preservesPartitioning` only if it leaves keys as they are.
   */
  mapPartitions<U extends Element = Untyped>(
    f: (records: Records<T>) => PartitionResult<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    return this.#derive(partitions.mapPartitions("mapPartitions", [this.#lineage], f, preservesPartitioning));
  }

  /** Like `mapPartitions`, with the partition's index first. */
  mapPartitionsWithIndex<U extends Element = Untyped>(
    f: (index: number, records: Records<T>) => PartitionResult<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    return this.#derive(partitions.mapPartitions("mapPartitionsWithIndex", [this.#lineage], f, preservesPartitioning));
  }

  /** Applies `f` to matching partitions of two RDDs, which must have as many. */
  zipPartitions<B, U extends Element = Untyped>(
    b: RDD<B>,
    f: (a: Records<T>, b: Records<B>) => PartitionResult<U>,
  ): RDD<U>;
  /** The same, keeping this RDD's partitioner if `preservesPartitioning` is true. */
  zipPartitions<B, U extends Element = Untyped>(
    b: RDD<B>,
    preservesPartitioning: boolean,
    f: (a: Records<T>, b: Records<B>) => PartitionResult<U>,
  ): RDD<U>;
  /** Applies `f` to matching partitions of three RDDs. */
  zipPartitions<B, C, U extends Element = Untyped>(
    b: RDD<B>,
    c: RDD<C>,
    f: (a: Records<T>, b: Records<B>, c: Records<C>) => PartitionResult<U>,
  ): RDD<U>;
  /** Applies `f` to matching partitions of four RDDs. */
  zipPartitions<B, C, D, U extends Element = Untyped>(
    b: RDD<B>,
    c: RDD<C>,
    d: RDD<D>,
    f: (a: Records<T>, b: Records<B>, c: Records<C>, d: Records<D>) => PartitionResult<U>,
  ): RDD<U>;
  zipPartitions(...args: unknown[]): RDD<unknown> {
    const parents = [this.#lineage, ...lineagesAmong(args)];
    return this.#derive(partitions.mapPartitions("zipPartitions", parents, args.at(-1), args.includes(true)));
  }

  /** Makes each partition one array. */
  glom(): RDD<T[]> {
    return this.#derive(pipe("glom", narrowEdges([this.#lineage]), { kind: "glom" }));
  }

  /**
   * Writes each partition to a program, a record a line, and keeps the lines that it prints. No shell is used:
   * a string is split at spaces, so give an array if an argument has one.
   */
  pipe(command: string | readonly string[], env: Readonly<Record<string, string>> = {}): RDD<string> {
    return this.#derive(partitions.pipeThrough(this.#lineage, command, env));
  }

  /** The records of both, duplicates included. It needs no shuffle. */
  union(other: RDD<T>): RDD<T> {
    return this.#derive(partitions.union([this.#lineage, lineageOf(other)]));
  }

  /** Every record of this RDD paired with every record of the other. */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#derive(partitions.cartesian(this.#lineage, lineageOf(other)));
  }

  /** Merges neighbouring partitions. Only with `shuffle` can it make more of them, or even them out. */
  coalesce(numPartitions: number, shuffle = false): RDD<T> {
    if (shuffle) return this.#derive(partitions.repartition("coalesce", this.#lineage, numPartitions));
    return this.#derive(partitions.coalesce(this.#lineage, numPartitions));
  }

  /** Shuffles the records evenly into `numPartitions`. */
  repartition(numPartitions: number): RDD<T> {
    return this.#derive(partitions.repartition("repartition", this.#lineage, numPartitions));
  }

  /** Pairs records by position. Both RDDs need as many partitions, and as many records in each. */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#derive(pipe("zip", narrowEdges([this.#lineage, lineageOf(other)]), { kind: "zip" }));
  }

  /** Pairs each record with its position. The first action runs one more job, to count the partitions. */
  zipWithIndex(): RDD<[T, number]> {
    return this.#derive(partitions.zipWithIndex(this.#lineage));
  }

  /** Pairs each record with a number of its own, with gaps, but without the extra job of `zipWithIndex`. */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.#derive(partitions.zipWithUniqueId(this.#lineage));
  }

  /** Keeps about `fraction` of the records. With replacement, that is how often each is expected to appear. */
  sample(withReplacement: boolean, fraction: number, seed?: number): RDD<T> {
    return this.#derive(sampling.sample(this.#lineage, withReplacement, fraction, seed));
  }

  /** Splits it at random into RDDs that share no record, with sizes in proportion to `weights`. */
  randomSplit(weights: readonly number[], seed?: number): RDD<T>[] {
    return sampling.randomSplit(this.#lineage, weights, seed).map((split) => this.#derive(split));
  }

  /** Drops repeated records. */
  distinct(numPartitions?: number): RDD<T> {
    return this.#derive(sets.distinct(this.#lineage, numPartitions));
  }

  /** The records that are in both RDDs, each once. */
  intersection(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    return this.#derive(sets.intersection(this.#lineage, lineageOf(other), partitioning));
  }

  /** The records that are not in `other`, repeats included. */
  subtract(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    return this.#derive(sets.subtract(this.#lineage, lineageOf(other), partitioning));
  }

  /** Gathers the records for which `f` gives the same key. Each group must fit in an executor's memory. */
  groupBy<K extends Element>(f: (record: T) => K, partitioning?: Partitioning<K>): RDD<[K, T[]]> {
    return this.#derive(byKey.groupBy(this.#lineage, f, partitioning));
  }

  /**
   * Sorts by the key that `f` gives, keeping the order of ties. For several columns, give an array.
   * The first action runs one more job, to sample the keys.
   */
  sortBy(f: (record: T) => unknown, ascending = true, numPartitions?: number): RDD<T> {
    return this.#derive(sorting.sortBy(this.#lineage, f, ascending, numPartitions));
  }

  // ---- Transformations of pairs. A `partitioning` is a number of partitions or a partitioner.

  /** The key of each pair. */
  keys<K = Untyped>(this: RDD<PairLike<K>>): RDD<K> {
    return this.#derive(half(this.#lineage, "keys"));
  }

  /** The value of each pair. */
  values<V = Untyped>(this: RDD<PairLike<unknown, V>>): RDD<V> {
    return this.#derive(half(this.#lineage, "values"));
  }

  /** Applies `f` to each value. Unlike `map`, it keeps the partitioner. */
  mapValues<K = Untyped, V = Untyped, U extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    f: (value: V) => U,
  ): RDD<[K, U]> {
    return this.#derive(step(this.#lineage, "mapValues", f));
  }

  /** Pairs each key with every value that `f` gives for its value. It keeps the partitioner. */
  flatMapValues<K = Untyped, V = Untyped, U extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    f: (value: V) => Iterable<U>,
  ): RDD<[K, U]> {
    return this.#derive(step(this.#lineage, "flatMapValues", f));
  }

  /** Places the pairs by key. Persist the result, and joins and aggregations on it need no further shuffle. */
  partitionBy<K = Untyped, V = Untyped>(this: RDD<PairLike<K, V>>, partitioning: Partitioning<K>): RDD<[K, V]> {
    return this.#derive(byKey.partitionBy(this.#lineage, partitioning));
  }

  /** Merges each key's values with `f`, which must be associative. It merges before the shuffle too. */
  reduceByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<K>,
  ): RDD<[K, V]>;
  /** The same, with the partitioner first as in Spark. */
  reduceByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    partitioning: Partitioning<K>,
    f: (a: V, b: V) => V,
  ): RDD<[K, V]>;
  /** The same, for a merge that outgrows the type of one value, as a sum of `0 | 1` does. */
  reduceByKey<K = Untyped, V = Untyped, R extends Grown<V> = Grown<V>>(
    this: RDD<PairLike<K, V>>,
    partitioning: Partitioning<K>,
    f: (a: V, b: V) => R,
  ): RDD<[K, Merged<V, R>]>;
  /** The same, for a merge that outgrows the type of one value, as a sum of `0 | 1` does. */
  reduceByKey<K = Untyped, V = Untyped, R extends Grown<V> = Grown<V>>(
    this: RDD<PairLike<K, V>>,
    f: (a: V, b: V) => R,
    partitioning?: Partitioning<K>,
  ): RDD<[K, Merged<V, R>]>;
  reduceByKey(...args: unknown[]): RDD<unknown> {
    const [[f], partitioning] = byKey.splitArguments(args, 1);
    return this.#derive(byKey.reduceByKey(this.#lineage, f, partitioning));
  }

  /** Like `reduceByKey`, starting from a fresh copy of `zero` for each key in each partition. */
  foldByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    zero: NoInfer<V>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<K>,
  ): RDD<[K, V]>;
  /** The same, with the partitioning before the function as in Spark. */
  foldByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    zero: NoInfer<V>,
    partitioning: Partitioning<K>,
    f: (a: V, b: V) => V,
  ): RDD<[K, V]>;
  /** The same, for a merge that outgrows the type of one value, as a sum of `0 | 1` does. */
  foldByKey<K = Untyped, V = Untyped, R extends Grown<V> = Grown<V>>(
    this: RDD<PairLike<K, V>>,
    zero: NoInfer<Grown<V>>,
    partitioning: Partitioning<K>,
    f: (a: V, b: V) => R,
  ): RDD<[K, Merged<V, R>]>;
  /** The same, for a merge that outgrows the type of one value, as a sum of `0 | 1` does. */
  foldByKey<K = Untyped, V = Untyped, R extends Grown<V> = Grown<V>>(
    this: RDD<PairLike<K, V>>,
    zero: NoInfer<Grown<V>>,
    f: (a: V, b: V) => R,
    partitioning?: Partitioning<K>,
  ): RDD<[K, Merged<V, R>]>;
  foldByKey(zero: unknown, ...args: unknown[]): RDD<unknown> {
    const [[f], partitioning] = byKey.splitArguments(args, 1);
    return this.#derive(byKey.aggregateByKey("foldByKey", this.#lineage, zero, { seqOp: f, combOp: f }, partitioning));
  }

  /** Folds each key's values into a fresh copy of a zero such as `[]` or `null`, and merges with `combOp`. */
  aggregateByKey<K = Untyped, V = Untyped, Zero = Untyped, U = Total<Zero>>(
    this: RDD<PairLike<K, V>>,
    zero: VagueZero<Zero>,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
    partitioning?: Partitioning<K>,
  ): RDD<[K, U]>;
  /**
   * Folds each key's values into a fresh copy of `zero` with `seqOp`, and merges the results of different
   * partitions with `combOp`. Both may change and return their first argument.
   */
  aggregateByKey<K = Untyped, V = Untyped, U = Untyped>(
    this: RDD<PairLike<K, V>>,
    zero: U,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
    partitioning?: Partitioning<K>,
  ): RDD<[K, U]>;
  /** The same, with the partitioning before the functions as in Spark. */
  aggregateByKey<K = Untyped, V = Untyped, Zero = Untyped, U = Total<Zero>>(
    this: RDD<PairLike<K, V>>,
    zero: VagueZero<Zero>,
    partitioning: Partitioning<K>,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
  ): RDD<[K, U]>;
  /** The same, with the partitioning before the functions as in Spark. */
  aggregateByKey<K = Untyped, V = Untyped, U = Untyped>(
    this: RDD<PairLike<K, V>>,
    zero: U,
    partitioning: Partitioning<K>,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
  ): RDD<[K, U]>;
  aggregateByKey(zero: unknown, ...args: unknown[]): RDD<unknown> {
    const [[seqOp, combOp], partitioning] = byKey.splitArguments(args, 2);
    return this.#derive(byKey.aggregateByKey("aggregateByKey", this.#lineage, zero, { seqOp, combOp }, partitioning));
  }

  /** The general aggregation: a key's first value makes a combiner, which takes in the others and other combiners. */
  combineByKey<K = Untyped, V = Untyped, C = Untyped>(
    this: RDD<PairLike<K, V>>,
    createCombiner: (value: V) => C,
    mergeValue: (combiner: C, value: V) => C,
    mergeCombiners: (a: C, b: C) => C,
    partitioning?: Partitioning<K>,
    mapSideCombine = true,
  ): RDD<[K, C]> {
    const functions = { createCombiner, mergeValue, mergeCombiners };
    return this.#derive(byKey.combineByKey(this.#lineage, functions, partitioning, mapSideCombine));
  }

  /** Gathers each key's values in an array. It shuffles every value: for a sum or a count, use `reduceByKey`. */
  groupByKey<K = Untyped, V = Untyped>(this: RDD<PairLike<K, V>>, partitioning?: Partitioning<K>): RDD<[K, V[]]> {
    return this.#derive(byKey.groupByKey(this.#lineage, partitioning));
  }

  /** Estimates the count of distinct values for each key, with a standard error of `relativeSD`. */
  countApproxDistinctByKey<K = Untyped>(
    this: RDD<PairLike<K>>,
    relativeSD = 0.05,
    partitioning?: Partitioning<K>,
  ): RDD<[K, number]> {
    return this.#derive(byKey.countApproxDistinctByKey(this.#lineage, relativeSD, partitioning));
  }

  /** Sorts by key across partitions, keeping the order of ties. The first action runs one more job, to sample keys. */
  sortByKey<K = Untyped, V = Untyped>(
    this: RDD<PairLike<K, V>>,
    ascending = true,
    numPartitions?: number,
  ): RDD<[K, V]> {
    return this.#derive(sorting.sortByKey(this.#lineage, ascending, numPartitions));
  }

  /** Places the pairs by `partitioning`, and sorts each partition by key. */
  repartitionAndSortWithinPartitions<K = Untyped, V = Untyped>(
    this: RDD<PairLike<K, V>>,
    partitioning: Partitioning<K>,
  ): RDD<[K, V]> {
    return this.#derive(sorting.sortWithinPartitions(this.#lineage, partitioning));
  }

  /** Keeps the pairs whose key is from `lower` to `upper`, both included. */
  filterByRange<K = Untyped, V = Untyped>(
    this: RDD<PairLike<K, V>>,
    lower: NoInfer<K>,
    upper: NoInfer<K>,
  ): RDD<[K, V]> {
    const { partitioner } = this.#lineage;
    return this.#derive(byKey.keyRange("filterByRange", this.#lineage, lower, upper, { partitioner }));
  }

  /** Keeps about `fractions.get(key)` of each key's pairs. Every key needs a fraction. */
  sampleByKey<K = Untyped, V = Untyped>(
    this: RDD<PairLike<K, V>>,
    withReplacement: boolean,
    fractions: ReadonlyMap<K, number>,
    seed?: number,
  ): RDD<[K, V]> {
    return this.#derive(sampling.sampleByKey(this.#lineage, withReplacement, fractions, seed));
  }

  /** Keeps exactly `fractions.get(key)` of each key's pairs, rounded up. It groups by key to do so. */
  sampleByKeyExact<K = Untyped, V = Untyped>(
    this: RDD<PairLike<K, V>>,
    withReplacement: boolean,
    fractions: ReadonlyMap<K, number>,
    seed?: number,
  ): RDD<[K, V]> {
    return this.#derive(sampling.sampleByKeyExact(this.#lineage, withReplacement, fractions, seed));
  }

  /** Pairs every value of a key here with every value of that key in `other`. */
  join<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<PairLike<K, V>>,
    other: RDD<PairLike<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V, W]]> {
    return this.#derive(joins.join("inner", this.#lineage, lineageOf(other), partitioning));
  }

  /** A join that also keeps the keys that `other` lacks, with `null` for its side. */
  leftOuterJoin<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<PairLike<K, V>>,
    other: RDD<PairLike<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V, W | null]]> {
    return this.#derive(joins.join("left", this.#lineage, lineageOf(other), partitioning));
  }

  /** A join that also keeps the keys that this RDD lacks, with `null` for its side. */
  rightOuterJoin<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<PairLike<K, V>>,
    other: RDD<PairLike<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V | null, W]]> {
    return this.#derive(joins.join("right", this.#lineage, lineageOf(other), partitioning));
  }

  /** A join that keeps every key, with `null` for the side that lacks it. */
  fullOuterJoin<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<PairLike<K, V>>,
    other: RDD<PairLike<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V | null, W | null]]> {
    return this.#derive(joins.join("full", this.#lineage, lineageOf(other), partitioning));
  }

  /** Gives each key with its values in each of two RDDs. */
  cogroup<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<PairLike<K, V>>,
    other: RDD<PairLike<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V[], W[]]]>;
  /** Gives each key with its values in each of three RDDs. */
  cogroup<K = Untyped, V = Untyped, W = Untyped, X = Untyped>(
    this: RDD<PairLike<K, V>>,
    second: RDD<PairLike<K, W>>,
    third: RDD<PairLike<K, X>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V[], W[], X[]]]>;
  /** Gives each key with its values in each of four RDDs. */
  cogroup<K = Untyped, V = Untyped, W = Untyped, X = Untyped, Y = Untyped>(
    this: RDD<PairLike<K, V>>,
    second: RDD<PairLike<K, W>>,
    third: RDD<PairLike<K, X>>,
    fourth: RDD<PairLike<K, Y>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V[], W[], X[], Y[]]]>;
  cogroup(...args: unknown[]): RDD<unknown> {
    const others = lineagesAmong(args);
    return this.#derive(joins.cogroup([this.#lineage, ...others], args[others.length] as byKey.Given));
  }

  /** Another name for `cogroup`. */
  get groupWith(): RDD<T>["cogroup"] {
    return this.cogroup;
  }

  /** The pairs whose key is not in `other`. */
  subtractByKey<K = Untyped, V = Untyped>(
    this: RDD<PairLike<K, V>>,
    other: RDD<PairLike<K>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, V]> {
    return this.#derive(joins.subtractByKey(this.#lineage, lineageOf(other), partitioning));
  }

  // ---- Actions

  /** All the records, in order. They must fit in `spark.driver.maxResultSize`. */
  async collect(): Promise<T[]> {
    return fetch.collect(this.#action("collect"));
  }

  /** The records, with one partition on the driver at a time. It runs a job for each, so persist first. */
  toLocalIterator(): AsyncIterableIterator<T> {
    return fetch.iterate(this.#action("toLocalIterator"));
  }

  /** The number of records. */
  async count(): Promise<number> {
    return fetch.count(this.#action("count"));
  }

  /** The first `count` records. It scans one partition, and then more only as needed. */
  async take(count: number): Promise<T[]> {
    return fetch.take(this.#action("take"), count);
  }

  /** The first record. It rejects if there is none. */
  async first(): Promise<T> {
    return fetch.first(this.#action("first"));
  }

  /** Whether it has no record. */
  async isEmpty(): Promise<boolean> {
    return (await fetch.take(this.#action("isEmpty"), 1)).length === 0;
  }

  /** The `count` smallest records, in order: that of `sortBy`, unless `compare` is given. */
  async takeOrdered(count: number, compare?: Comparator<T>): Promise<T[]> {
    return fetch.ordered(this.#action("takeOrdered"), count, true, compare);
  }

  /** The `count` largest records, largest first. */
  async top(count: number, compare?: Comparator<T>): Promise<T[]> {
    return fetch.ordered(this.#action("top"), count, false, compare);
  }

  /** The smallest record. It rejects if there is none. */
  async min(compare?: Comparator<T>): Promise<T> {
    return fetch.extreme(this.#action("min"), true, compare);
  }

  /** The largest record. It rejects if there is none. */
  async max(compare?: Comparator<T>): Promise<T> {
    return fetch.extreme(this.#action("max"), false, compare);
  }

  /** `count` records at random, in random order; without replacement, no more than there are. */
  async takeSample(withReplacement: boolean, count: number, seed: number = randomSeed()): Promise<T[]> {
    return fetch.takeSample(this.#action("takeSample"), withReplacement, count, seed);
  }

  /** Calls `f` on each record, in the executors. To get a figure back, use an accumulator. */
  async foreach(f: (record: T) => void): Promise<void> {
    await fetch.visit(this.#action("foreach"), "foreach", f);
  }

  /** Calls `f` on each partition, in the executors. It may be async, say to write to a database. */
  async foreachPartition(f: (records: IterableIterator<T>) => unknown): Promise<void> {
    await fetch.visit(this.#action("foreachPartition"), "foreachPartition", f);
  }

  /** Merges all the records with `f`, which must be associative. It rejects if there are none. */
  reduce(f: (a: T, b: T) => T): Promise<T>;
  /** The same, for a merge that outgrows the type of one record, as a sum of `0 | 1` does. */
  reduce<R extends Grown<T>>(f: (a: T, b: T) => R): Promise<Merged<T, R>>;
  async reduce(f: (a: T, b: T) => T): Promise<unknown> {
    return reduce(this.#action("reduce"), f);
  }

  /** Like `reduce`, but with many partitions it merges in `depth` rounds, so that the driver gets few results. */
  treeReduce(f: (a: T, b: T) => T, depth?: number): Promise<T>;
  /** The same, for a merge that outgrows the type of one record, as a sum of `0 | 1` does. */
  treeReduce<R extends Grown<T>>(f: (a: T, b: T) => R, depth?: number): Promise<Merged<T, R>>;
  async treeReduce(f: (a: T, b: T) => T, depth = 2): Promise<unknown> {
    return reduce(this.#action("treeReduce"), f, depth);
  }

  /** Merges the records with `f`, from a fresh copy of `zero` in each partition and one more on the driver. */
  fold(zero: T, f: (a: T, b: T) => T): Promise<T>;
  /** The same, for a merge that outgrows the type of one record, as a sum of `0 | 1` does. */
  fold<R extends Grown<T>>(zero: Grown<T>, f: (a: T, b: T) => R): Promise<Merged<T, R>>;
  async fold(zero: Untyped, f: (a: T, b: T) => T): Promise<unknown> {
    return aggregate(this.#action("fold"), zero, f, f);
  }

  /** Folds each partition into a fresh copy of a zero such as `[]` or `null`, and merges with `combOp`. */
  aggregate<Zero, U = Total<Zero>>(
    zero: VagueZero<Zero>,
    seqOp: (total: U, record: T) => U,
    combOp: (a: U, b: U) => U,
  ): Promise<U>;
  /**
   * Folds each partition into a fresh copy of `zero` with `seqOp`, and merges the results with `combOp`.
   * Both may change and return their first argument.
   */
  aggregate<U>(zero: U, seqOp: (total: U, record: T) => U, combOp: (a: U, b: U) => U): Promise<U>;
  async aggregate<U>(zero: U, seqOp: (total: U, record: T) => U, combOp: (a: U, b: U) => U): Promise<U> {
    return aggregate(this.#action("aggregate"), zero, seqOp, combOp);
  }

  /** Folds each partition into a fresh copy of a zero such as `[]` or `null`, and merges with `combOp`. */
  treeAggregate<Zero, U = Total<Zero>>(
    zero: VagueZero<Zero>,
    seqOp: (total: U, record: T) => U,
    combOp: (a: U, b: U) => U,
    depth?: number,
  ): Promise<U>;
  /** Like `aggregate`, but with many partitions it merges in `depth` rounds, so that the driver gets few results. */
  treeAggregate<U>(zero: U, seqOp: (total: U, record: T) => U, combOp: (a: U, b: U) => U, depth?: number): Promise<U>;
  async treeAggregate<U>(zero: U, seqOp: (total: U, record: T) => U, combOp: (a: U, b: U) => U, depth = 2): Promise<U> {
    return aggregate(this.#action("treeAggregate"), zero, seqOp, combOp, depth);
  }

  /** How often each record occurs. */
  async countByValue(): Promise<Map<T, number>> {
    return perKey.countEach(this.#action("countByValue"), "records");
  }

  /** Estimates the count of distinct records in one pass, with a standard error of `relativeSD`. */
  async countApproxDistinct(relativeSD = 0.05): Promise<number> {
    const run = this.#action("countApproxDistinct");
    return estimateDistinct(await aggregate(run, emptySketch(relativeSD), addToSketch, mergeSketches));
  }

  /** How many pairs each key has. */
  async countByKey<K = Untyped>(this: RDD<PairLike<K>>): Promise<Map<K, number>> {
    return perKey.countEach(this.#action("countByKey"), "keys");
  }

  /** Like `reduceByKey`, but it merges on the driver, with no shuffle. */
  reduceByKeyLocally<K = Untyped, V extends Element = Untyped>(
    this: RDD<PairLike<K, V>>,
    f: (a: V, b: V) => V,
  ): Promise<Map<K, V>>;
  /** The same, for a merge that outgrows the type of one value, as a sum of `0 | 1` does. */
  reduceByKeyLocally<K = Untyped, V = Untyped, R extends Grown<V> = Grown<V>>(
    this: RDD<PairLike<K, V>>,
    f: (a: V, b: V) => R,
  ): Promise<Map<K, Merged<V, R>>>;
  async reduceByKeyLocally(f: (a: Untyped, b: Untyped) => unknown): Promise<Map<Untyped, Untyped>> {
    return perKey.reduceByKeyLocally(this.#action("reduceByKeyLocally"), f);
  }

  /** The pairs as a Map. Of several values for a key, the last wins. */
  async collectAsMap<K = Untyped, V = Untyped>(this: RDD<PairLike<K, V>>): Promise<Map<K, V>> {
    return perKey.collectAsMap(this.#action("collectAsMap"));
  }

  /** The values of one key. With a partitioner, it reads only that key's partition. */
  async lookup<K = Untyped, V = Untyped>(this: RDD<PairLike<K, V>>, key: NoInfer<K>): Promise<V[]> {
    return perKey.lookup(this.#action("lookup"), key);
  }

  // ---- Actions on numbers

  /** The sum, which is 0 for no numbers. */
  async sum(this: RDD<number>): Promise<number> {
    return statistics.sum(this.#action("sum"));
  }

  /** Count, sum, mean, range and spread, in one pass. */
  async stats(this: RDD<number>): Promise<StatCounter> {
    return statistics.stats(this.#action("stats"));
  }

  /** The mean, which as in Spark is 0 for no numbers. */
  async mean(this: RDD<number>): Promise<number> {
    return (await statistics.stats(this.#action("mean"))).mean;
  }

  /** The population variance. */
  async variance(this: RDD<number>): Promise<number> {
    return (await statistics.stats(this.#action("variance"))).variance;
  }

  /** The population standard deviation. */
  async stdev(this: RDD<number>): Promise<number> {
    return (await statistics.stats(this.#action("stdev"))).stdev;
  }

  /** Another name for `variance`. */
  async popVariance(this: RDD<number>): Promise<number> {
    return this.variance();
  }

  /** Another name for `stdev`. */
  async popStdev(this: RDD<number>): Promise<number> {
    return this.stdev();
  }

  /** The variance of a sample: divided by the count less one. */
  async sampleVariance(this: RDD<number>): Promise<number> {
    return (await statistics.stats(this.#action("sampleVariance"))).sampleVariance;
  }

  /** The standard deviation of a sample. */
  async sampleStdev(this: RDD<number>): Promise<number> {
    return (await statistics.stats(this.#action("sampleStdev"))).sampleStdev;
  }

  /** Counts the numbers in even buckets from the smallest to the largest, and gives the edges with the counts. */
  histogram(this: RDD<number>, bucketCount: number): Promise<[edges: number[], counts: number[]]>;
  /** Counts the numbers between ascending `edges`. A bucket includes its lower edge, and the last its upper too. */
  histogram(this: RDD<number>, edges: readonly number[], evenBuckets?: boolean): Promise<number[]>;
  async histogram(buckets: number | readonly number[]): Promise<number[] | [number[], number[]]> {
    const run = this.#action("histogram");
    if (typeof buckets === "number") {
      const result = await statistics.evenHistogram(run, buckets);
      return asHistogram(result, result[0]);
    }
    const edges = [...buckets];
    return asHistogram(await statistics.countBetween(run, edges), edges);
  }

  // ---- Actions that answer within a time limit

  /** The number of records, as well as it can be told in `timeoutMs`. */
  async countApprox(timeoutMs: number, confidence = 0.95): Promise<BoundedDouble> {
    return approximate.countApprox(this.#action("countApprox"), { timeoutMs, confidence });
  }

  /** The sum, as well as it can be told in `timeoutMs`. */
  async sumApprox(this: RDD<number>, timeoutMs: number, confidence = 0.95): Promise<BoundedDouble> {
    return approximate.sumApprox(this.#action("sumApprox"), { timeoutMs, confidence });
  }

  /** The mean, as well as it can be told in `timeoutMs`. */
  async meanApprox(this: RDD<number>, timeoutMs: number, confidence = 0.95): Promise<BoundedDouble> {
    return approximate.meanApprox(this.#action("meanApprox"), { timeoutMs, confidence });
  }

  /** How often each record occurs, as well as it can be told in `timeoutMs`. */
  async countByValueApprox(timeoutMs: number, confidence = 0.95): Promise<Map<T, BoundedDouble>> {
    return approximate.countEachApprox(this.#action("countByValueApprox"), { timeoutMs, confidence }, "records");
  }

  /** How many pairs each key has, as well as it can be told in `timeoutMs`. */
  async countByKeyApprox<K>(
    this: RDD<PairLike<K>>,
    timeoutMs: number,
    confidence = 0.95,
  ): Promise<Map<K, BoundedDouble>> {
    return approximate.countEachApprox(this.#action("countByKeyApprox"), { timeoutMs, confidence }, "keys");
  }

  // ---- Saves. Each writes a directory with a part file for each partition, and `_SUCCESS` once it is whole.

  /** Saves each record as a line: a string as it is, and arrays and objects as JSON. */
  async saveAsTextFile(path: string, options?: SaveOptions): Promise<void> {
    await this.#save("saveAsTextFile", path, { kind: "text", options });
  }

  /** Saves the records with their types, for `sc.objectFile`. */
  async saveAsObjectFile(path: string, options?: SaveOptions): Promise<void> {
    await this.#save("saveAsObjectFile", path, { kind: "object", options });
  }

  /** Saves each record as a line of JSON. */
  async saveAsJsonLines(path: string, options?: JsonWriteOptions): Promise<void> {
    await this.#save("saveAsJsonLines", path, { kind: "jsonLines", options });
  }

  /** Saves rows as CSV. Text that a spreadsheet would run as a formula stays text. */
  async saveAsCsv(path: string, options?: CsvWriteOptions): Promise<void> {
    await this.#save("saveAsCsv", path, { kind: "csv", options });
  }

  /** Saves rows as Parquet, with one schema for all the parts. */
  async saveAsParquet(path: string, options?: ParquetWriteOptions): Promise<void> {
    await this.#save("saveAsParquet", path, { kind: "parquet", options });
  }

  // ---- DataFrames

  /**
   * A DataFrame of the records, which are objects, arrays or single values. It takes the names of the columns, or a
   * schema. Without a schema, a job starts now that finds the types from all the records.
   * @example pairs.toDF("word", "count"); rows.toDF("id INT, name STRING")
   */
  toDF(...columns: string[] | [SchemaLike]): DataFrame {
    const { SessionState, frameOfRecords, schemaOfArguments } = internals();
    return new DataFrame(frameOfRecords(SessionState.of(this.#context), "toDF", this, schemaOfArguments(columns)));
  }

  get #driver(): Driver {
    return this.#context.driver;
  }

  #derive<U>(lineage: Lineage): RDD<U> {
    return RDD.of(this.#context, lineage);
  }

  #action(name: string): ActionRun {
    return new ActionRun(name, this.#lineage, this.#driver.jobs.run);
  }

  #save(action: string, path: string, format: SaveFormat): Promise<void> {
    return saveLineage(this.#driver, this.#lineage, { action, site: callSite() }, path, format);
  }
}

function lineagesAmong(args: readonly unknown[]): Lineage[] {
  return args.filter((arg) => arg instanceof RDD).map(({ lineage }) => lineage);
}
