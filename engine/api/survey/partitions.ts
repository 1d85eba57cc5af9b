// Where a survey's functions run: in tasks for an RDD, and at once for records that the driver holds.

import type { ActionCall } from "../../lineage/context.js";
import { VersionPin } from "../../lineage/versions.js";
import { seededRandom } from "../../values/random.js";
import { mapToLists } from "../dataframe/rdds/lists.js";
import type { RDD } from "../rdd/rdd.js";
import { mergeTotals, type ValueGroup } from "./record-groups.js";
import { SAMPLE_SEED } from "./survey.js";

/** How many groups a task holds, over all its columns, before it hands some to the shuffle. */
const GROUPS_IN_A_TASK = 500_000;

export interface Partitions<T> {
  /** What `f` makes of each partition. */
  each<R>(f: (records: Iterable<T>) => R): Promise<R[]>;
  sample(fraction: number): Partitions<T>;
  /** The groups that `f` gives, with those of one key merged. `room` is how many `f` may hold. */
  group(f: (records: Iterable<T>, room: number) => Iterable<ValueGroup[]>): Partitions<ValueGroup>;
}

export class HeldPartition<T> implements Partitions<T> {
  constructor(private readonly records: readonly T[]) {}

  async each<R>(f: (records: Iterable<T>) => R): Promise<R[]> {
    return [f(this.records)];
  }

  sample(fraction: number): Partitions<T> {
    const random = seededRandom(SAMPLE_SEED);
    return new HeldPartition(this.records.filter(() => random() < fraction));
  }

  group(f: (records: Iterable<T>, room: number) => Iterable<ValueGroup[]>): Partitions<ValueGroup> {
    return new HeldPartition([...f(this.records, Infinity)].flat());
  }
}

export class RddPartitions<T> implements Partitions<T> {
  constructor(
    private readonly rdd: RDD<T>,
    private readonly call: ActionCall,
    private readonly pin = new VersionPin(),
  ) {}

  async each<R>(f: (records: Iterable<T>) => R): Promise<R[]> {
    const { lineage, context } = mapToLists(this.rdd, this.call.action, (records) => [[f(records)]]);
    const results = await context.driver.jobs.run(lineage, this.call, { action: { kind: "collect" }, pin: this.pin });
    return results.map(([result]) => result as R);
  }

  sample(fraction: number): Partitions<T> {
    return new RddPartitions(this.rdd.sample(false, fraction, SAMPLE_SEED), this.call, this.pin);
  }

  group(f: (records: Iterable<T>, room: number) => Iterable<ValueGroup[]>): Partitions<ValueGroup> {
    const partial = mapToLists(this.rdd, this.call.action, (records) => f(records, GROUPS_IN_A_TASK));
    return new RddPartitions(partial.reduceByKey(mergeTotals), this.call, this.pin);
  }
}
