import { captureFunction } from "../rdd/checks.js";
import { RDD } from "../rdd/rdd.js";
import { pipe } from "../rdd/transformations/lowering.js";
import type { PointBlock } from "./points.js";

/**
 * Like `mapPartitionsWithIndex`, but the blocks' tiles may be the cache's own memory, and so `f` must not write to
 * them. Making a copy of each, and collecting it, would take longer than assigning its points.
 */
export function scan<U>(
  blocks: RDD<PointBlock>,
  f: (index: number, partition: Iterable<PointBlock>) => Iterable<U>,
): RDD<U> {
  const captured = captureFunction(f, "mapPartitions", { arity: 2 });
  const operator = { kind: "mapPartitions", fn: captured.closure.id, withIndex: true, borrows: true } as const;
  return RDD.of(blocks.context, pipe("mapPartitions", [{ parent: blocks.lineage }], operator, { shipped: [captured] }));
}
