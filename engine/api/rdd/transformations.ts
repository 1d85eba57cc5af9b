import { callSite } from "../../closure/call-site.js";
import { Lineage } from "../../driver/lineage.js";
import { changedBetween, type Versions } from "../../driver/versions.js";
import type { Sampling } from "../../plan/operators.js";
import { randomSeed } from "../../values/random.js";
import { captureFunction, checkFraction, checkPartitions, lineageOf } from "./checks.js";
import { RDDCore } from "./core.js";
import { pipe, shuffled, step, union } from "./lowering.js";
import type { RDD } from "./rdd.js";
import type { Element, PartitionResult, Untyped } from "./types.js";

type Records<T> = IterableIterator<T>;

/** The transformations that take records as they are, with no key. */
export abstract class Transformations<out T> extends RDDCore<T> {
  /** Applies `f` to each record. The variables that `f` uses are copied now. */
  map<U extends Element>(f: (record: T) => U): RDD<U> {
    return this.wrap(step(this.lineage, "map", f));
  }

  /** Applies `f` to each record, and keeps all the records that it gives. */
  flatMap<U extends Element = Untyped>(f: (record: T) => Iterable<U>): RDD<U> {
    return this.wrap(step(this.lineage, "flatMap", f));
  }

  /** Keeps the records that `f` accepts, with the type that it proves. */
  filter<S extends T>(f: (record: T) => record is S): RDD<S>;
  /** Drops the records that are falsy: `null` and `undefined`, but also 0, NaN and "". */
  filter(f: BooleanConstructor): RDD<NonNullable<T>>;
  /** Keeps the records that `f` accepts. */
  filter(f: (record: T) => unknown): RDD<T>;
  filter(f: (record: T) => unknown): RDD<T> {
    return this.wrap(step(this.lineage, "filter", f));
  }

  /** Pairs each record with the key that `f` gives for it. */
  keyBy<K extends Element>(f: (record: T) => K): RDD<[K, T]> {
    return this.wrap(step(this.lineage, "keyBy", f));
  }

  /**
   * Applies `f` to each whole partition. It may be async or an async generator, say to open a connection once.
   * Set `preservesPartitioning` only if it leaves keys as they are.
   */
  mapPartitions<U extends Element = Untyped>(
    f: (records: Records<T>) => PartitionResult<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    return this.#overPartitions("mapPartitions", [], f, preservesPartitioning);
  }

  /** Like `mapPartitions`, with the partition's index first. */
  mapPartitionsWithIndex<U extends Element = Untyped>(
    f: (index: number, records: Records<T>) => PartitionResult<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    return this.#overPartitions("mapPartitionsWithIndex", [], f, preservesPartitioning);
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
    const others = args.filter((arg) => arg instanceof RDDCore).map(({ lineage }) => lineage);
    return this.#overPartitions("zipPartitions", others, args.at(-1), args.includes(true));
  }

  /** Makes each partition one array. */
  glom(): RDD<T[]> {
    return this.wrap(pipe("glom", [{ parent: this.lineage }], { kind: "glom" }));
  }

  /**
   * Writes each partition to a program, a record a line, and keeps the lines that it prints. No shell is used:
   * a string is split at spaces, so give an array if an argument has one.
   */
  pipe(command: string | readonly string[], env: Readonly<Record<string, string>> = {}): RDD<string> {
    const words = typeof command === "string" ? command.trim().split(/\s+/) : [...command];
    return this.wrap(pipe("pipe", [{ parent: this.lineage }], { kind: "command", command: words, env: { ...env } }));
  }

  /** The records of both, duplicates included. It needs no shuffle. */
  union(other: RDD<T>): RDD<T> {
    return this.wrap(union([this.lineage, lineageOf(other)]));
  }

  /** Every record of this RDD paired with every record of the other. */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    const [left, right] = [this.lineage, lineageOf(other)];
    return this.#reshaped("cartesian", [left, right], () => left.numPartitions * right.numPartitions);
  }

  /** Merges neighbouring partitions. Only with `shuffle` can it make more of them, or even them out. */
  coalesce(numPartitions: number, shuffle = false): RDD<T> {
    if (shuffle) return this.#dealt("coalesce", numPartitions);
    checkPartitions(numPartitions);
    const { lineage } = this;
    return this.#reshaped("coalesce", [lineage], () => Math.min(numPartitions, lineage.numPartitions));
  }

  /** Shuffles the records evenly into `numPartitions`. */
  repartition(numPartitions: number): RDD<T> {
    return this.#dealt("repartition", numPartitions);
  }

  /** Pairs records by position. Both RDDs need as many partitions, and as many records in each. */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.wrap(pipe("zip", [{ parent: this.lineage }, { parent: lineageOf(other) }], { kind: "zip" }));
  }

  /** Pairs each record with its position. The first action runs one more job, to count the partitions. */
  zipWithIndex(): RDD<[T, number]> {
    const parent = this.lineage;
    let counted: { starts: number[]; versions: Versions | undefined } | undefined;
    const prepare = async ({ site }: Lineage): Promise<void> => {
      if (counted && !changedBetween(counted.versions, parent.versions)) return;
      const partitions = Array.from({ length: Math.max(0, parent.numPartitions - 1) }, (_, i) => i);
      const starts = [0];
      for (const [count] of await this.run<number>(
        { action: "zipWithIndex", site },
        { action: { kind: "count" }, partitions },
      )) {
        starts.push(starts[starts.length - 1] + count);
      }
      counted = { starts, versions: parent.versions };
    };
    return this.wrap(
      pipe("zipWithIndex", [{ parent }], () => ({ kind: "number", starts: counted?.starts ?? [], stride: 1 }), {
        prepare,
      }),
    );
  }

  /** Pairs each record with a number of its own, with gaps, but without the extra job of `zipWithIndex`. */
  zipWithUniqueId(): RDD<[T, number]> {
    const parent = this.lineage;
    return this.wrap(
      pipe("zipWithUniqueId", [{ parent }], () => {
        const stride = parent.numPartitions;
        return { kind: "number", starts: Array.from({ length: stride }, (_, i) => i), stride };
      }),
    );
  }

  /** Keeps about `fraction` of the records. With replacement, that is how often each is expected to appear. */
  sample(withReplacement: boolean, fraction: number, seed: number = randomSeed()): RDD<T> {
    checkFraction(fraction, withReplacement);
    return this.#sampled(
      "sample",
      withReplacement ? { kind: "poisson", mean: fraction } : { kind: "range", from: 0, to: fraction },
      seed,
    );
  }

  /** Splits it at random into RDDs that share no record, with sizes in proportion to `weights`. */
  randomSplit(weights: readonly number[], seed: number = randomSeed()): RDD<T>[] {
    const ends: number[] = [];
    for (const weight of weights) ends.push((ends.at(-1) ?? 0) + weight);
    const total = ends.at(-1) ?? 0;
    if (!(Number.isFinite(total) && total > 0) || weights.some((weight) => weight < 0)) {
      throw new RangeError(`randomSplit needs weights of 0 or more with a positive sum, not [${weights.join(", ")}]`);
    }
    return ends.map((end, i) =>
      this.#sampled("randomSplit", { kind: "range", from: (ends[i - 1] ?? 0) / total, to: end / total }, seed),
    );
  }

  #sampled(name: string, sampling: Sampling, seed: number): RDD<T> {
    const { partitioner } = this.lineage;
    return this.wrap(pipe(name, [{ parent: this.lineage }], { kind: "sample", sampling, seed }, { partitioner }));
  }

  #dealt(name: string, numPartitions: number): RDD<T> {
    return this.wrap(pipe(name, [shuffled(this.lineage, checkPartitions(numPartitions))], { kind: "concat" }));
  }

  #reshaped<U>(kind: "coalesce" | "cartesian", parents: Lineage[], countPartitions: () => number): RDD<U> {
    const edges = parents.map((parent) => ({ parent }));
    return this.wrap(
      new Lineage(
        this.lineage.driver,
        { operator: kind, site: callSite() },
        { edges, countPartitions, body: () => ({ kind }) },
      ),
    );
  }

  #overPartitions<U>(name: string, others: Lineage[], f: unknown, preservesPartitioning: boolean): RDD<U> {
    const captured = captureFunction(f, name, true);
    return this.wrap(
      pipe(
        name,
        [this.lineage, ...others].map((parent) => ({ parent })),
        { kind: "mapPartitions", fn: captured.closure.id, withIndex: name === "mapPartitionsWithIndex" },
        { shipped: [captured], partitioner: preservesPartitioning ? this.lineage.partitioner : undefined },
      ),
    );
  }
}
