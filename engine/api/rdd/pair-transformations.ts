import { capture } from "../../closure/capture.js";
import type { Aggregator } from "../../plan/operators.js";
import { randomSeed } from "../../values/random.js";
import { captureFunction, captureFunctions, checkFraction } from "./checks.js";
import { exactSampler } from "./exact-sample.js";
import { addToSketch, emptySketch, estimateDistinct, mergeSketches } from "./hyperloglog.js";
import { aggregateByKey, encode, pipe, placedBy, shuffled, step } from "./lowering.js";
import { choosePartitioner, type Partitioning, RangePartitioner, samePartitioner } from "./partitioner.js";
import type { RDD } from "./rdd.js";
import { SetOperations } from "./set-operations.js";
import type { Element, Pair, Total, Untyped, VagueZero } from "./types.js";

/**
 * The transformations of one RDD of `[key, value]` pairs. Arrays, objects and dates compare by value as keys.
 * A `partitioning` is a number of partitions or a partitioner; an RDD that is already placed so is not shuffled.
 */
export abstract class PairTransformations<out T> extends SetOperations<T> {
  /** The key of each pair. */
  keys<K = Untyped>(this: RDD<Pair<K>>): RDD<K> {
    return this.wrap(pipe("keys", [{ parent: this.lineage }], { kind: "step", step: { kind: "keys" } }));
  }

  /** The value of each pair. */
  values<V = Untyped>(this: RDD<Pair<unknown, V>>): RDD<V> {
    return this.wrap(pipe("values", [{ parent: this.lineage }], { kind: "step", step: { kind: "values" } }));
  }

  /** Applies `f` to each value. Unlike `map`, it keeps the partitioner. */
  mapValues<K = Untyped, V = Untyped, U extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    f: (value: V) => U,
  ): RDD<[K, U]> {
    return this.wrap(step(this.lineage, "mapValues", f));
  }

  /** Pairs each key with every value that `f` gives for its value. It keeps the partitioner. */
  flatMapValues<K = Untyped, V = Untyped, U extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    f: (value: V) => Iterable<U>,
  ): RDD<[K, U]> {
    return this.wrap(step(this.lineage, "flatMapValues", f));
  }

  /** Places the pairs by key. Persist the result, and joins and aggregations on it need no further shuffle. */
  partitionBy<K = Untyped, V = Untyped>(this: RDD<Pair<K, V>>, partitioning: Partitioning<K>): RDD<[K, V]> {
    const partitioner = choosePartitioner(partitioning, [this.lineage]);
    if (samePartitioner(this.lineage.partitioner, partitioner)) return this as RDD<[K, V]>;
    return this.wrap(pipe("partitionBy", [shuffled(this.lineage, partitioner)], { kind: "concat" }, { partitioner }));
  }

  /** Merges each key's values with `f`, which must be associative. It merges before the shuffle too. */
  reduceByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<K>,
  ): RDD<[K, V]>;
  /** The same, with the partitioner first as in Spark. */
  reduceByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    partitioning: Partitioning<K>,
    f: (a: V, b: V) => V,
  ): RDD<[K, V]>;
  reduceByKey(...args: unknown[]): RDD<Pair> {
    const [[f], partitioning] = splitArguments(args, 1);
    const captured = captureFunction(f, "reduceByKey");
    const partitioner = choosePartitioner(partitioning, [this.lineage]);
    return this.wrap(
      aggregateByKey("reduceByKey", this.lineage, partitioner, { kind: "reduce", fn: captured.closure.id }, [captured]),
    );
  }

  /** Like `reduceByKey`, starting from a fresh copy of `zero` for each key in each partition. */
  foldByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    zero: NoInfer<V>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<K>,
  ): RDD<[K, V]>;
  /** The same, with the partitioning before the function as in Spark. */
  foldByKey<K = Untyped, V extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    zero: NoInfer<V>,
    partitioning: Partitioning<K>,
    f: (a: V, b: V) => V,
  ): RDD<[K, V]>;
  foldByKey(zero: unknown, ...args: unknown[]): RDD<Pair> {
    const [[f], partitioning] = splitArguments(args, 1);
    return this.#aggregate("foldByKey", zero, f, f, partitioning);
  }

  /** Folds each key's values into a fresh copy of a zero such as `[]` or `null`, and merges with `combOp`. */
  aggregateByKey<K = Untyped, V = Untyped, Zero = Untyped, U = Total<Zero>>(
    this: RDD<Pair<K, V>>,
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
    this: RDD<Pair<K, V>>,
    zero: U,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
    partitioning?: Partitioning<K>,
  ): RDD<[K, U]>;
  /** The same, with the partitioning before the functions as in Spark. */
  aggregateByKey<K = Untyped, V = Untyped, Zero = Untyped, U = Total<Zero>>(
    this: RDD<Pair<K, V>>,
    zero: VagueZero<Zero>,
    partitioning: Partitioning<K>,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
  ): RDD<[K, U]>;
  /** The same, with the partitioning before the functions as in Spark. */
  aggregateByKey<K = Untyped, V = Untyped, U = Untyped>(
    this: RDD<Pair<K, V>>,
    zero: U,
    partitioning: Partitioning<K>,
    seqOp: (total: U, value: V) => U,
    combOp: (a: U, b: U) => U,
  ): RDD<[K, U]>;
  aggregateByKey(zero: unknown, ...args: unknown[]): RDD<Pair> {
    const [[seqOp, combOp], partitioning] = splitArguments(args, 2);
    return this.#aggregate("aggregateByKey", zero, seqOp, combOp, partitioning);
  }

  /** The general aggregation: a key's first value makes a combiner, which takes in the others and other combiners. */
  combineByKey<K = Untyped, V = Untyped, C = Untyped>(
    this: RDD<Pair<K, V>>,
    createCombiner: (value: V) => C,
    mergeValue: (combiner: C, value: V) => C,
    mergeCombiners: (a: C, b: C) => C,
    partitioning?: Partitioning<K>,
    mapSideCombine = true,
  ): RDD<[K, C]> {
    const captured = captureFunctions({ createCombiner, mergeValue, mergeCombiners }, "combineByKey");
    const partitioner = choosePartitioner(partitioning, [this.lineage]);
    const aggregator: Aggregator = { kind: "combine", fn: captured.closure.id };
    return this.wrap(aggregateByKey("combineByKey", this.lineage, partitioner, aggregator, [captured], mapSideCombine));
  }

  /** Gathers each key's values in an array. It shuffles every value: for a sum or a count, use `reduceByKey`. */
  groupByKey<K = Untyped, V = Untyped>(this: RDD<Pair<K, V>>, partitioning?: Partitioning<K>): RDD<[K, V[]]> {
    const partitioner = choosePartitioner(partitioning, [this.lineage]);
    return this.wrap(pipe("groupByKey", [placedBy(this.lineage, partitioner)], { kind: "cogroup" }, { partitioner }));
  }

  /** Estimates the count of distinct values for each key, with a standard error of `relativeSD`. */
  countApproxDistinctByKey<K = Untyped>(
    this: RDD<Pair<K>>,
    relativeSD = 0.05,
    partitioning?: Partitioning<K>,
  ): RDD<[K, number]> {
    const sketches = this.aggregateByKey(emptySketch(relativeSD), addToSketch, mergeSketches, partitioning);
    return this.wrap(step(sketches.lineage, "mapValues", estimateDistinct, "countApproxDistinctByKey"));
  }

  /** Sorts by key across partitions, keeping the order of ties. The first action runs one more job, to sample keys. */
  sortByKey<K = Untyped, V = Untyped>(this: RDD<Pair<K, V>>, ascending = true, numPartitions?: number): RDD<[K, V]> {
    const partitioner = new RangePartitioner(numPartitions ?? Math.max(1, this.getNumPartitions()), this, ascending);
    return this.wrap(
      pipe(
        "sortByKey",
        [shuffled(this.lineage, partitioner)],
        { kind: "sort", ascending, valuesOnly: false },
        { partitioner },
      ),
    );
  }

  /** Places the pairs by `partitioning`, and sorts each partition by key. */
  repartitionAndSortWithinPartitions<K = Untyped, V = Untyped>(
    this: RDD<Pair<K, V>>,
    partitioning: Partitioning<K>,
  ): RDD<[K, V]> {
    const partitioner = choosePartitioner(partitioning, [this.lineage]);
    const edges = [placedBy(this.lineage, partitioner)];
    return this.wrap(
      pipe(
        "repartitionAndSortWithinPartitions",
        edges,
        { kind: "sort", ascending: true, valuesOnly: false },
        { partitioner },
      ),
    );
  }

  /** Keeps the pairs whose key is from `lower` to `upper`, both included. */
  filterByRange<K = Untyped, V = Untyped>(this: RDD<Pair<K, V>>, lower: NoInfer<K>, upper: NoInfer<K>): RDD<[K, V]> {
    const bounds = encode([lower, upper]);
    const { partitioner } = this.lineage;
    return this.wrap(
      pipe(
        "filterByRange",
        [{ parent: this.lineage }],
        { kind: "keyRange", bounds: bounds.result },
        { partitioner, shipped: [bounds] },
      ),
    );
  }

  /** Keeps about `fractions.get(key)` of each key's pairs. Every key needs a fraction. */
  sampleByKey<K = Untyped, V = Untyped>(
    this: RDD<Pair<K, V>>,
    withReplacement: boolean,
    fractions: ReadonlyMap<K, number>,
    seed: number = randomSeed(),
  ): RDD<[K, V]> {
    for (const fraction of fractions.values()) checkFraction(fraction, withReplacement);
    const captured = capture(new Map(fractions), "sampleByKey");
    const sampling = { kind: "byKey", withReplacement, fractions: captured.closure.id } as const;
    const { partitioner } = this.lineage;
    return this.wrap(
      pipe(
        "sampleByKey",
        [{ parent: this.lineage }],
        { kind: "sample", sampling, seed },
        { partitioner, shipped: [captured] },
      ),
    );
  }

  /** Keeps exactly `fractions.get(key)` of each key's pairs, rounded up. It groups by key to do so. */
  sampleByKeyExact<K = Untyped, V = Untyped>(
    this: RDD<Pair<K, V>>,
    withReplacement: boolean,
    fractions: ReadonlyMap<K, number>,
    seed: number = randomSeed(),
  ): RDD<[K, V]> {
    for (const fraction of fractions.values()) checkFraction(fraction, withReplacement);
    return this.groupByKey().mapPartitions(exactSampler<K, V>(withReplacement, fractions, seed), true);
  }

  #aggregate(
    name: string,
    zero: unknown,
    seqOp: unknown,
    combOp: unknown,
    partitioning?: Partitioning<never>,
  ): RDD<Pair> {
    const captured = captureFunctions({ seqOp, combOp }, name);
    const encoded = encode([zero]);
    const aggregator: Aggregator = { kind: "aggregate", fn: captured.closure.id, zero: encoded.result };
    return this.wrap(
      aggregateByKey(name, this.lineage, choosePartitioner(partitioning, [this.lineage]), aggregator, [
        captured,
        encoded,
      ]),
    );
  }
}

/** Takes a partitioning from before or after the functions. */
function splitArguments(args: unknown[], functions: number): [unknown[], Partitioning<never> | undefined] {
  const isFirst = typeof args[0] !== "function" && args.length > functions;
  return [isFirst ? args.slice(1) : args, args[isFirst ? 0 : functions] as Partitioning<never> | undefined];
}
