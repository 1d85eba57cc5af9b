import { nodeOf, type Plan, type PlanNode } from "./plan.js";

export interface PartitionRef {
  readonly rdd: number;
  readonly partition: number;
}

/** Where slice `index` of `slices` starts and ends among `length` items, by Spark's rule. */
export function sliceBounds(length: number, slices: number, index: number): [start: number, end: number] {
  return [Math.floor((index * length) / slices), Math.floor(((index + 1) * length) / slices)];
}

/** The parent partitions that one partition reads without a shuffle, in reading order. */
export function narrowParents(plan: Plan, node: PlanNode, partition: number): PartitionRef[] {
  const parents = node.dependencies.filter(({ shuffle }) => !shuffle).map(({ rdd }) => nodeOf(plan, rdd));
  switch (node.kind) {
    case "union": {
      let offset = partition;
      for (const parent of parents) {
        if (offset < parent.numPartitions) return [{ rdd: parent.id, partition: offset }];
        offset -= parent.numPartitions;
      }
      throw new RangeError(`RDD ${node.id} has no partition ${partition}`);
    }
    case "coalesce": {
      const [start, end] = sliceBounds(parents[0].numPartitions, node.numPartitions, partition);
      return Array.from({ length: end - start }, (_, i) => ({ rdd: parents[0].id, partition: start + i }));
    }
    case "cartesian": {
      const [left, right] = parents;
      return [
        { rdd: left.id, partition: Math.floor(partition / right.numPartitions) },
        { rdd: right.id, partition: partition % right.numPartitions },
      ];
    }
    default:
      return parents.map(({ id }) => ({ rdd: id, partition }));
  }
}
