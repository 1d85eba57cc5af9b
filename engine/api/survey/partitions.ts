// Where a survey's functions run: in tasks for an RDD, and at once for records that the driver holds.

import type { ActionCall } from "../../lineage/context.js";
import { HashPartitioner } from "../../lineage/partitioner.js";
import { VersionPin } from "../../lineage/versions.js";
import { mapToLists } from "../dataframe/rdds/lists.js";
import { captureMerge } from "../rdd/checks.js";
import { RDD } from "../rdd/rdd.js";
import { pipe, shuffled } from "../rdd/transformations/lowering.js";
import { mergeTotals, type ValueGroup } from "./record-groups.js";

/** How many groups a task holds, over all its columns, before it hands some to the shuffle. */
const GROUPS_IN_A_TASK = 500_000;

export interface Partitions<T> {
  /** What `f` makes of each partition. */
  each<R>(f: (records: Iterable<T>) => R): Promise<R[]>;
  /** The groups that `f` gives, with those of one key merged. `room` is how many `f` may hold. */
  group(f: (records: Iterable<T>, room: number) => Iterable<ValueGroup[]>): Partitions<ValueGroup>;
}

export class HeldPartition<T> implements Partitions<T> {
  constructor(private readonly records: readonly T[]) {}

  async each<R>(f: (records: Iterable<T>) => R): Promise<R[]> {
    return [f(this.records)];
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

  group(f: (records: Iterable<T>, room: number) => Iterable<ValueGroup[]>): Partitions<ValueGroup> {
    const { action, site } = this.call;
    const partial = mapToLists(this.rdd, action, (records) => f(records, GROUPS_IN_A_TASK)).lineage;
    const merge = captureMerge(mergeTotals, action);
    const aggregator = { kind: "reduce", fn: merge.closure.id } as const;
    const edge = shuffled(partial, new HashPartitioner(Math.max(1, partial.numPartitions)));
    const operator = { kind: "aggregate", aggregator, combined: false, keysOnly: false } as const;
    const merged = pipe(action, [edge], operator, { internal: true, shipped: [merge], site });
    return new RddPartitions(RDD.of(this.rdd.context, merged), this.call, this.pin);
  }
}
