import type { JobRequest } from "../../driver/jobs.js";
import type { Shipped } from "../../driver/lineage.js";
import type { Action, Aggregator, Step } from "../../plan/operators.js";
import { asPair } from "../../task/pairs.js";
import { concatenate } from "../../util/concatenate.js";
import { decodeBatch } from "../../values/codec.js";
import { KeyIndex } from "../../values/key-index.js";
import { sortedOrder } from "../../values/key-sort.js";
import { Actions, emptyError } from "./actions.js";
import { captureFunction, checkCount } from "./checks.js";
import { addToSketch, emptySketch, estimateDistinct, mergeSketches } from "./hyperloglog.js";
import { aggregateByKey, encode, pipe } from "./lowering.js";
import { HashPartitioner, RangePartitioner } from "./partitioner.js";
import type { RDD } from "./rdd.js";
import type { Element, Pair, Total, Untyped, VagueZero } from "./types.js";

type Merge<T> = (a: T, b: T) => T;

/** The actions that merge records. Partitions are always merged in order, whichever finishes first. */
export abstract class Reductions<out T> extends Actions<T> {
  /** Merges all the records with `f`, which must be associative. It rejects if there are none. */
  async reduce(f: (a: T, b: T) => T): Promise<T> {
    return this.#reduce("reduce", f, 1);
  }

  /** Like `reduce`, but with many partitions it merges in `depth` rounds, so that the driver gets few results. */
  async treeReduce(f: (a: T, b: T) => T, depth = 2): Promise<T> {
    return this.#reduce("treeReduce", f, depth);
  }

  /** Merges the records with `f`, from a fresh copy of `zero` in each partition and one more on the driver. */
  async fold(zero: T, f: (a: T, b: T) => T): Promise<T> {
    return this.foldAs("fold", zero, f, f);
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
    return this.foldAs("aggregate", zero, seqOp, combOp);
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
    return this.foldAs("treeAggregate", zero, seqOp, combOp, depth);
  }

  /** How often each record occurs. */
  async countByValue(): Promise<Map<T, number>> {
    return this.#byKey("countByValue", { kind: "count" }, add, [], { kind: "asKey" });
  }

  /** Estimates the count of distinct records in one pass, with a standard error of `relativeSD`. */
  async countApproxDistinct(relativeSD = 0.05): Promise<number> {
    return estimateDistinct(
      await this.foldAs("countApproxDistinct", emptySketch(relativeSD), addToSketch, mergeSketches),
    );
  }

  /** How many pairs each key has. */
  async countByKey<K = Untyped>(this: RDD<Pair<K>>): Promise<Map<K, number>> {
    return this.#byKey("countByKey", { kind: "count" }, add);
  }

  /** Like `reduceByKey`, but it merges on the driver, with no shuffle. */
  async reduceByKeyLocally<K = Untyped, V extends Element = Untyped>(
    this: RDD<Pair<K, V>>,
    f: (a: V, b: V) => V,
  ): Promise<Map<K, V>> {
    const captured = captureFunction(f, "reduceByKeyLocally");
    return this.#byKey("reduceByKeyLocally", { kind: "reduce", fn: captured.closure.id }, f, [captured]);
  }

  /** The pairs as a Map. Of several values for a key, the last wins. */
  async collectAsMap<K = Untyped, V = Untyped>(this: RDD<Pair<K, V>>): Promise<Map<K, V>> {
    return mergeByKey(
      await this.run<Pair<K, V>>(this.call("collectAsMap"), { action: { kind: "collect" } }),
      (_, last) => last,
    );
  }

  /** The values of one key. With a partitioner, it reads only that key's partition. */
  async lookup<K = Untyped, V = Untyped>(this: RDD<Pair<K, V>>, key: NoInfer<K>): Promise<V[]> {
    const call = this.call("lookup");
    const { partitioner } = this.lineage;
    const bounds = encode([key, key]);
    const matches = this.wrap(
      pipe(
        "lookup",
        [{ parent: this.lineage }],
        { kind: "keyRange", bounds: bounds.result },
        { shipped: [bounds], internal: true },
      ),
    );
    if (partitioner instanceof RangePartitioner) await partitioner.prepare("lookup");
    const partitions = partitioner && [partitioner.getPartition(key as never)];
    return concatenate(await matches.run<Pair<K, V>>(call, { action: { kind: "collect" }, partitions })).map(
      ([, value]) => value,
    );
  }

  /** @internal */
  protected async foldAs<U>(
    name: string,
    zero: U,
    seqOp: (total: U, record: T) => U,
    combOp: Merge<U>,
    depth = 1,
  ): Promise<U> {
    const request = foldRequest(name, zero, seqOp);
    const start = decodeBatch(request.action.zero)[0] as U;
    return (await this.#partials(name, request, combOp, depth)).reduce((a, b) => combOp(a, b), start);
  }

  async #reduce(name: string, f: Merge<T>, depth: number): Promise<T> {
    const captured = captureFunction(f, name);
    const partials = await this.#partials(
      name,
      { action: { kind: "reduce", fn: captured.closure.id }, shipped: [captured] },
      f,
      depth,
    );
    if (partials.length === 0) throw emptyError(name);
    return partials.reduce((a, b) => f(a, b));
  }

  /** Runs an action that gives at most one result a partition, merging neighbours first while there are many. */
  async #partials<U>(name: string, first: JobRequest, merge: Merge<U>, depth: number): Promise<U[]> {
    const call = this.call(name);
    let { lineage } = this;
    let request = first;
    const fanIn = Math.max(2, Math.ceil(lineage.numPartitions ** (1 / checkCount("depth", depth, 1))));
    for (
      let groups = Math.ceil(lineage.numPartitions / fanIn);
      lineage.numPartitions > fanIn + groups;
      groups = Math.ceil(groups / fanIn)
    ) {
      const captured = captureFunction(merge, name);
      const reduce = { kind: "reduce", fn: captured.closure.id } as const;
      const keyed = pipe(
        name,
        [{ parent: lineage }],
        { kind: "partial", action: request.action, fanIn },
        { shipped: request.shipped, internal: true },
      );
      const merged = aggregateByKey(name, keyed, new HashPartitioner(groups), reduce, [captured], false);
      lineage = pipe(name, [{ parent: merged }], { kind: "step", step: { kind: "values" } });
      request = { action: reduce, shipped: [captured] };
    }
    return concatenate(await lineage.driver.jobs.run(lineage, call, request)) as U[];
  }

  async #byKey<K, V>(
    name: string,
    aggregator: Aggregator,
    merge: Merge<V>,
    shipped: Shipped[] = [],
    step?: Step,
  ): Promise<Map<K, V>> {
    return mergeByKey(
      await this.run<Pair<K, V>>(this.call(name), { action: { kind: "aggregateByKey", aggregator, step }, shipped }),
      merge,
    );
  }
}

export function foldRequest(
  name: string,
  zero: unknown,
  seqOp: unknown,
): JobRequest & { action: Extract<Action, { kind: "fold" }> } {
  const captured = captureFunction(seqOp, name);
  const encoded = encode([zero]);
  return { action: { kind: "fold", fn: captured.closure.id, zero: encoded.result }, shipped: [captured, encoded] };
}

const add: Merge<number> = (a, b) => a + b;

/** Keys are matched by value, so an array key appears once in the Map. They come in sorted order. */
export function mergeByKey<K, V>(partitions: readonly Pair<K, V>[][], merge: Merge<V>): Map<K, V> {
  const index = new KeyIndex();
  const values: V[] = [];
  for (const pairs of partitions) {
    for (const pair of pairs) {
      const [key, value] = asPair(pair) as [K, V];
      const at = index.add(key);
      values[at] = at === values.length ? value : merge(values[at], value);
    }
  }
  return new Map(Array.from(sortedOrder(index.keys, true), (at) => [index.keys.items[at] as K, values[at]]));
}
