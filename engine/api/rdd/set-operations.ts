import type { Edge } from "../../driver/lineage.js";
import type { Aggregator, Operator } from "../../plan/operators.js";
import { captureFunction, lineageOf } from "./checks.js";
import { pipe, shuffled, step } from "./lowering.js";
import { choosePartitioner, type PartitionerLike, type Partitioning, RangePartitioner } from "./partitioner.js";
import type { RDD } from "./rdd.js";
import { Transformations } from "./transformations.js";
import type { Element } from "./types.js";

const FIRST: Aggregator = { kind: "first" };

/** The transformations that compare whole records, or keys drawn from them. Records compare by value. */
export abstract class SetOperations<out T> extends Transformations<T> {
  /** Drops repeated records. */
  distinct(numPartitions?: number): RDD<T> {
    const { lineage } = this;
    const count = numPartitions ?? Math.max(1, lineage.numPartitions);
    const operator: Operator = { kind: "aggregate", aggregator: FIRST, combined: true, keysOnly: true };
    const { partitioner } = lineage;
    if (partitioner?.numPartitions !== count) {
      return this.wrap(pipe("distinct", [asKeys(this, choosePartitioner(count, []), FIRST)], operator));
    }
    // Equal records have equal keys, so they are in one partition already.
    const keyed = pipe(
      "distinct",
      [{ parent: lineage }],
      { kind: "step", step: { kind: "asKey" } },
      { internal: true },
    );
    return this.wrap(pipe("distinct", [{ parent: keyed }], operator, { partitioner }));
  }

  /** The records that are in both RDDs, each once. */
  intersection(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    const { conf } = this.lineage.driver;
    const fallback = (): number =>
      conf.defaultParallelism ?? Math.max(1, this.getNumPartitions(), other.getNumPartitions());
    const partitioner = choosePartitioner(partitioning ?? fallback(), []);
    return this.wrap(
      pipe("intersection", [asKeys(this, partitioner, FIRST), asKeys(other, partitioner, FIRST)], {
        kind: "intersection",
      }),
    );
  }

  /** The records that are not in `other`, repeats included. */
  subtract(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    const partitioner = choosePartitioner(partitioning ?? Math.max(1, this.getNumPartitions()), []);
    return this.wrap(
      pipe("subtract", [asKeys(this, partitioner), asKeys(other, partitioner, FIRST)], {
        kind: "subtract",
        keysOnly: true,
      }),
    );
  }

  /** Gathers the records for which `f` gives the same key. Each group must fit in an executor's memory. */
  groupBy<K extends Element>(f: (record: T) => K, partitioning?: Partitioning<K>): RDD<[K, T[]]> {
    const captured = captureFunction(f, "groupBy");
    const partitioner = choosePartitioner(partitioning, [this.lineage]);
    const edge = shuffled(this.lineage, partitioner, { step: { kind: "keyBy", fn: captured.closure.id } }, [captured]);
    return this.wrap(pipe("groupBy", [edge], { kind: "cogroup" }, { partitioner }));
  }

  /**
   * Sorts by the key that `f` gives, keeping the order of ties. For several columns, give an array.
   * The first action runs one more job, to sample the keys.
   */
  sortBy(f: (record: T) => unknown, ascending = true, numPartitions?: number): RDD<T> {
    const keyed = step(this.lineage, "keyBy", f, "sortBy");
    const ranges = new RangePartitioner(
      numPartitions ?? Math.max(1, this.getNumPartitions()),
      this.wrap<[unknown, T]>(keyed),
      ascending,
    );
    const prepare = (): Promise<void> => ranges.prepare("sortBy");
    return this.wrap(
      pipe("sortBy", [shuffled(keyed, ranges)], { kind: "sort", ascending, valuesOnly: true }, { prepare }),
    );
  }
}

function asKeys(rdd: Transformations<unknown>, partitioner: PartitionerLike<never>, combine?: Aggregator): Edge {
  return shuffled(lineageOf(rdd), partitioner, { step: { kind: "asKey" }, combine });
}
