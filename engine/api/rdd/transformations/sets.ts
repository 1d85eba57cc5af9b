// The transformations that compare whole records, by value.

import type { Edge, Lineage } from "../../../lineage/lineage.js";
import { choosePartitioner, type PartitionerLike } from "../../../lineage/partitioner.js";
import type { Aggregator, Operator } from "../../../plan/operators.js";
import type { Given } from "./by-key.js";
import { pipe, shuffled } from "./lowering.js";

const FIRST: Aggregator = { kind: "first" };

export function distinct(parent: Lineage, numPartitions?: number): Lineage {
  const count = numPartitions ?? Math.max(1, parent.numPartitions);
  const operator: Operator = { kind: "aggregate", aggregator: FIRST, combined: true, keysOnly: true };
  const { partitioner } = parent;
  if (partitioner?.numPartitions !== count) {
    return pipe("distinct", [asKeys(parent, choosePartitioner(count, []), FIRST)], operator);
  }
  // Equal records have equal keys, so they are in one partition already.
  const keyed = pipe("distinct", [{ parent }], { kind: "step", step: { kind: "asKey" } }, { internal: true });
  return pipe("distinct", [{ parent: keyed }], operator, { partitioner });
}

export function intersection(left: Lineage, right: Lineage, partitioning: Given): Lineage {
  const partitioner = choosePartitioner(
    partitioning ?? left.context.conf.defaultParallelism ?? Math.max(1, left.numPartitions, right.numPartitions),
    [],
  );
  const edges = [asKeys(left, partitioner, FIRST), asKeys(right, partitioner, FIRST)];
  return pipe("intersection", edges, { kind: "intersection" });
}

export function subtract(left: Lineage, right: Lineage, partitioning: Given): Lineage {
  const partitioner = choosePartitioner(partitioning ?? Math.max(1, left.numPartitions), []);
  const edges = [asKeys(left, partitioner), asKeys(right, partitioner, FIRST)];
  return pipe("subtract", edges, { kind: "subtract", keysOnly: true });
}

function asKeys(parent: Lineage, partitioner: PartitionerLike<never>, combine?: Aggregator): Edge {
  return shuffled(parent, partitioner, { step: { kind: "asKey" }, combine });
}
