// The transformations that sort. All of them keep the order of ties.

import type { Lineage, Recipe } from "../../../lineage/lineage.js";
import { choosePartitioner } from "../../../lineage/partitioner.js";
import { RangePartitioner } from "../range-partitioner.js";
import type { Given } from "./by-key.js";
import { pipe, placedBy, shuffled, step } from "./lowering.js";

export function sortByKey(parent: Lineage, ascending: boolean, numPartitions?: number): Lineage {
  const partitioner = rangesOf(parent, ascending, numPartitions);
  const operator = { kind: "sort", ascending, valuesOnly: false } as const;
  return pipe("sortByKey", [shuffled(parent, partitioner)], operator, { partitioner });
}

export function sortBy(parent: Lineage, f: unknown, ascending: boolean, numPartitions?: number): Lineage {
  const keyed = step(parent, "keyBy", f, "sortBy");
  const ranges = rangesOf(keyed, ascending, numPartitions);
  const prepare: Recipe["prepare"] = (_self, runJob) => ranges.prepare("sortBy", runJob);
  return pipe("sortBy", [shuffled(keyed, ranges)], { kind: "sort", ascending, valuesOnly: true }, { prepare });
}

export function sortWithinPartitions(parent: Lineage, partitioning: Given): Lineage {
  const partitioner = choosePartitioner(partitioning, [parent]);
  const operator = { kind: "sort", ascending: true, valuesOnly: false } as const;
  return pipe("repartitionAndSortWithinPartitions", [placedBy(parent, partitioner)], operator, { partitioner });
}

function rangesOf(lineage: Lineage, ascending: boolean, numPartitions?: number): RangePartitioner {
  return new RangePartitioner(numPartitions ?? Math.max(1, lineage.numPartitions), { lineage }, ascending);
}
