// Passes over blocks of points.

import { capture } from "../../../closure/capture.js";
import type { OfferedRecords } from "../../../task/loop/flow.js";
import { RDD } from "../../rdd/rdd.js";
import { pipe } from "../../rdd/transformations/lowering.js";
import type { PointBlock } from "./blocks.js";

/** Past both of these, summaries are merged on the executors. That spares the driver's memory, and costs a shuffle. */
const MOST_COLLECTED_PARTITIONS = 16;
const MOST_COLLECTED_BYTES = 16 * 2 ** 20;

function derive<U>(rdd: RDD<unknown>, f: object, input: { borrows: true } | { takesBatches: true }): RDD<U> {
  const captured = capture(f, "mapPartitions");
  const fn = captured.closure.id;
  const operator = { kind: "mapPartitions", fn, withIndex: true, givesLists: true, ...input } as const;
  const lineage = pipe("mapPartitions", [{ parent: rdd.lineage }], operator, { shipped: [captured] });
  // A fit that is run again would leave a cache for each pass, and none for the user's records.
  rdd.context.driver.reuse.automatic.exempt.add(lineage);
  return RDD.of(rdd.context, lineage);
}

/**
 * Like `mapPartitionsWithIndex`, with no copy of what goes in or comes out. The blocks may be the cache's own memory,
 * so `f` must not write to them. It gives its results in arrays.
 */
export function scan<U>(
  blocks: RDD<PointBlock>,
  f: (index: number, partition: Iterable<PointBlock>) => Iterable<readonly U[]>,
): RDD<U> {
  return derive(blocks as RDD<unknown>, f, { borrows: true });
}

/** The like for the user's records, which `f` gets in their batches if they are cached. */
export function scanRecords<U>(
  records: RDD<unknown>,
  f: (index: number, partition: OfferedRecords) => Iterable<readonly U[]>,
): RDD<U> {
  return derive(records, f, { takesBatches: true });
}

/**
 * One job. Gives null if every partition's summary is null, as that of an empty partition may be. `summaryOf` should
 * be a module's export, which executors import: copying a closure can take as long as a pass over few points.
 * `summaryBytes` is about what one summary takes, if that is known.
 */
export async function summarize<Given, U>(
  blocks: RDD<PointBlock>,
  summaryOf: (partition: Iterable<PointBlock>, given: Given, index: number) => U | null,
  given: Given,
  merge: (a: U, b: U) => U,
  summaryBytes = Infinity,
): Promise<U | null> {
  const summaries = scan(blocks, (index, partition) => [[summaryOf(partition, given, index)]]);
  const mergeAny = (a: U | null, b: U | null): U | null => (a === null || b === null ? (a ?? b) : merge(a, b));
  const partitions = blocks.getNumPartitions();
  const isTooMuch = partitions > MOST_COLLECTED_PARTITIONS && partitions * summaryBytes > MOST_COLLECTED_BYTES;
  if (isTooMuch) return summaries.treeReduce(mergeAny);
  return (await summaries.collect()).reduce(mergeAny, null);
}
