// The transformations of several RDDs of pairs. An input that is already placed by the partitioner stays put.

import { canMerge } from "../../../lineage/hash-order.js";
import type { Edge, Lineage } from "../../../lineage/lineage.js";
import { choosePartitioner } from "../../../lineage/partitioner.js";
import type { JoinType, Operator } from "../../../plan/operators.js";
import type { Given } from "./by-key.js";
import { pipe, placedBy } from "./lowering.js";

export function join(type: JoinType, left: Lineage, right: Lineage, partitioning: Given): Lineage {
  const name = type === "inner" ? "join" : `${type}OuterJoin`;
  return together(name, [left, right], partitioning, (edges) => ({ kind: "join", type, merges: canMerge(edges) }));
}

export function cogroup(inputs: readonly Lineage[], partitioning: Given): Lineage {
  if (inputs.length < 2) throw new TypeError("cogroup needs another RDD");
  return together("cogroup", inputs, partitioning, () => ({ kind: "cogroup" }));
}

export function subtractByKey(left: Lineage, right: Lineage, partitioning: Given): Lineage {
  const chosen = partitioning ?? left.partitioner ?? Math.max(1, left.numPartitions);
  return together("subtractByKey", [left, right], chosen, () => ({ kind: "subtract", keysOnly: false }));
}

function together(
  name: string,
  inputs: readonly Lineage[],
  partitioning: Given,
  operatorOver: (edges: readonly Edge[]) => Operator,
): Lineage {
  const partitioner = choosePartitioner(partitioning, inputs);
  const edges = inputs.map((input) => placedBy(input, partitioner));
  return pipe(name, edges, operatorOver(edges), { partitioner });
}
