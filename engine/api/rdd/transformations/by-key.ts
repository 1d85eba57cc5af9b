// The transformations that place and merge pairs by key. A parent that is already placed so is not shuffled.

import { fieldsRead } from "../../../closure/optimise/fields-read.js";
import type { Lineage } from "../../../lineage/lineage.js";
import { choosePartitioner, type Partitioning, samePartitioner } from "../../../lineage/partitioner.js";
import type { Aggregator } from "../../../plan/operators.js";
import { captureFunction, captureFunctions, captureMerge } from "../checks.js";
import { addToSketch, emptySketch, estimateDistinct, mergeSketches } from "../numeric/hyperloglog.js";
import { aggregateWith, type Extras, encode, pipe, placedBy, shuffled, step } from "./lowering.js";

/** A partitioning for keys of any type, if the user gave one. */
export type Given = Partitioning<never> | undefined;

/** Takes a partitioning from before or after the functions, as Spark's overloads allow both. */
export function splitArguments(args: unknown[], functions: number): [functions: unknown[], partitioning: Given] {
  const isFirst = typeof args[0] !== "function" && args.length > functions;
  return isFirst ? [args.slice(1), args[0] as Given] : [args, args[functions] as Given];
}

/** Gives the parent itself if it is placed that way. */
export function partitionBy(parent: Lineage, partitioning: Given): Lineage {
  const partitioner = choosePartitioner(partitioning, [parent]);
  if (samePartitioner(parent.partitioner, partitioner)) return parent;
  return pipe("partitionBy", [shuffled(parent, partitioner)], { kind: "concat" }, { partitioner });
}

export function reduceByKey(parent: Lineage, f: unknown, partitioning: Given): Lineage {
  const captured = captureMerge(f, "reduceByKey");
  const aggregator: Aggregator = { kind: "reduce", fn: captured.closure.id };
  return aggregateWith("reduceByKey", parent, choosePartitioner(partitioning, [parent]), aggregator, [captured]);
}

export function aggregateByKey(
  name: string,
  parent: Lineage,
  zero: unknown,
  functions: { seqOp: unknown; combOp: unknown },
  partitioning: Given,
): Lineage {
  const captured = captureFunctions(functions, name);
  const encoded = encode([zero]);
  const ofValues = fieldsRead(functions.seqOp, 1);
  const aggregator: Aggregator = { kind: "aggregate", fn: captured.closure.id, zero: encoded.result, ofValues };
  return aggregateWith(name, parent, choosePartitioner(partitioning, [parent]), aggregator, [captured, encoded]);
}

export function combineByKey(
  parent: Lineage,
  functions: { createCombiner: unknown; mergeValue: unknown; mergeCombiners: unknown },
  partitioning: Given,
  mapSideCombine: boolean,
): Lineage {
  const captured = captureFunctions(functions, "combineByKey");
  const partitioner = choosePartitioner(partitioning, [parent]);
  const aggregator: Aggregator = { kind: "combine", fn: captured.closure.id };
  return aggregateWith("combineByKey", parent, partitioner, aggregator, [captured], mapSideCombine);
}

export function countApproxDistinctByKey(parent: Lineage, relativeSD: number, partitioning: Given): Lineage {
  const functions = { seqOp: addToSketch, combOp: mergeSketches };
  const sketches = aggregateByKey("aggregateByKey", parent, emptySketch(relativeSD), functions, partitioning);
  return step(sketches, "mapValues", estimateDistinct, "countApproxDistinctByKey");
}

export function groupByKey(parent: Lineage, partitioning?: Given): Lineage {
  const partitioner = choosePartitioner(partitioning, [parent]);
  return pipe("groupByKey", [placedBy(parent, partitioner)], { kind: "cogroup" }, { partitioner });
}

export function groupBy(parent: Lineage, f: unknown, partitioning: Given): Lineage {
  const captured = captureFunction(f, "groupBy", { arity: 1 });
  const partitioner = choosePartitioner(partitioning, [parent]);
  const edge = shuffled(parent, partitioner, { step: { kind: "keyBy", fn: captured.closure.id } }, [captured]);
  return pipe("groupBy", [edge], { kind: "cogroup" }, { partitioner });
}

/** Keeps the pairs whose key is from `lower` to `upper`, both included. */
export function keyRange(name: string, parent: Lineage, lower: unknown, upper: unknown, extras: Extras): Lineage {
  const bounds = encode([lower, upper]);
  return pipe(name, [{ parent }], { kind: "keyRange", bounds: bounds.result }, { ...extras, shipped: [bounds] });
}
