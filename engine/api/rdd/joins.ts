import type { Edge, Lineage } from "../../driver/lineage.js";
import type { JoinType, Operator } from "../../plan/operators.js";
import { lineageOf } from "./checks.js";
import { RDDCore } from "./core.js";
import { canMerge } from "./hash-order.js";
import { pipe, placedBy } from "./lowering.js";
import { PairTransformations } from "./pair-transformations.js";
import { choosePartitioner, type Partitioning } from "./partitioner.js";
import type { RDD } from "./rdd.js";
import type { Pair, Untyped } from "./types.js";

/** The transformations of several RDDs of pairs. An input that is already placed by the partitioner stays put. */
export abstract class Joins<out T> extends PairTransformations<T> {
  /** Pairs every value of a key here with every value of that key in `other`. */
  join<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V, W]]> {
    return this.wrap(together("join", [this, other], joining("inner"), partitioning));
  }

  /** A join that also keeps the keys that `other` lacks, with `null` for its side. */
  leftOuterJoin<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V, W | null]]> {
    return this.wrap(together("leftOuterJoin", [this, other], joining("left"), partitioning));
  }

  /** A join that also keeps the keys that this RDD lacks, with `null` for its side. */
  rightOuterJoin<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V | null, W]]> {
    return this.wrap(together("rightOuterJoin", [this, other], joining("right"), partitioning));
  }

  /** A join that keeps every key, with `null` for the side that lacks it. */
  fullOuterJoin<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V | null, W | null]]> {
    return this.wrap(together("fullOuterJoin", [this, other], joining("full"), partitioning));
  }

  /** Gives each key with its values in each of two RDDs. */
  cogroup<K = Untyped, V = Untyped, W = Untyped>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V[], W[]]]>;
  /** Gives each key with its values in each of three RDDs. */
  cogroup<K = Untyped, V = Untyped, W = Untyped, X = Untyped>(
    this: RDD<Pair<K, V>>,
    second: RDD<Pair<K, W>>,
    third: RDD<Pair<K, X>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V[], W[], X[]]]>;
  /** Gives each key with its values in each of four RDDs. */
  cogroup<K = Untyped, V = Untyped, W = Untyped, X = Untyped, Y = Untyped>(
    this: RDD<Pair<K, V>>,
    second: RDD<Pair<K, W>>,
    third: RDD<Pair<K, X>>,
    fourth: RDD<Pair<K, Y>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, [V[], W[], X[], Y[]]]>;
  cogroup(...args: unknown[]): RDD<Pair> {
    const others = args.filter((arg) => arg instanceof RDDCore);
    if (others.length === 0) throw new TypeError("cogroup needs another RDD");
    return this.wrap(
      together("cogroup", [this, ...others], () => ({ kind: "cogroup" }), args[others.length] as Partitioning<never>),
    );
  }

  /** Another name for `cogroup`. */
  get groupWith(): Joins<T>["cogroup"] {
    return this.cogroup;
  }

  /** The pairs whose key is not in `other`. */
  subtractByKey<K = Untyped, V = Untyped>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K>>,
    partitioning?: Partitioning<K>,
  ): RDD<[K, V]> {
    const chosen = partitioning ?? this.lineage.partitioner ?? Math.max(1, this.getNumPartitions());
    return this.wrap(together("subtractByKey", [this, other], () => ({ kind: "subtract", keysOnly: false }), chosen));
  }
}

function joining(type: JoinType): (edges: readonly Edge[]) => Operator {
  return (edges) => ({ kind: "join", type, merges: canMerge(edges) });
}

function together(
  name: string,
  rdds: readonly RDDCore<unknown>[],
  operatorOver: (edges: readonly Edge[]) => Operator,
  partitioning?: Partitioning<never>,
): Lineage {
  const inputs = rdds.map(lineageOf);
  const partitioner = choosePartitioner(partitioning, inputs);
  const edges = inputs.map((input) => placedBy(input, partitioner));
  return pipe(name, edges, operatorOver(edges), { partitioner });
}
