// Passes over blocks of points.

import { capture } from "../../../closure/capture.js";
import type { OfferedRecords } from "../../../task/loop/flow.js";
import { RDD } from "../../rdd/rdd.js";
import { pipe } from "../../rdd/transformations/lowering.js";
import type { Block } from "./blocks.js";

/** Past both of these, summaries are merged on the executors. That spares the driver's memory, and costs a shuffle. */
const MOST_COLLECTED_PARTITIONS = 16;
const MOST_COLLECTED_BYTES = 16 * 2 ** 20;

function derive<U>(
  rdd: RDD<unknown>,
  f: object,
  form: { borrows: true; isBound?: true } | { takesBatches: true },
): RDD<U> {
  const captured = capture(f, "mapPartitions");
  const fn = captured.closure.id;
  const operator = { kind: "mapPartitions", fn, withIndex: true, givesLists: true, ...form } as const;
  const lineage = pipe("mapPartitions", [{ parent: rdd.lineage }], operator, { shipped: [captured] });
  // A fit that is run again would leave a cache for each pass, and none for the user's records.
  rdd.context.driver.reuse.automatic.exempt.add(lineage);
  return RDD.of(rdd.context, lineage);
}

/**
 * Like `mapPartitionsWithIndex`, with no copy of what goes in or comes out. The blocks may be the cache's own memory,
 * so `f` must not write to them. It gives its results in arrays.
 */
export function scan<B extends Block, U>(
  blocks: RDD<B>,
  f: (index: number, partition: Iterable<B>) => Iterable<readonly U[]>,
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

type SummaryOf<B, Given, U> = (partition: Iterable<B>, given: Given, index: number) => U | null;

export function summarizePartition<B, Given, U>(
  summaryOf: SummaryOf<B, Given, U>,
  given: Given,
  index: number,
  partition: Iterable<B>,
): (U | null)[][] {
  return [[summaryOf(partition, given, index)]];
}

/**
 * One job. Gives null if every partition's summary is null, as that of an empty partition may be. `summaryOf` should
 * be a module's export, which executors import: copying a closure can take as long as a pass over few points.
 * `summaryBytes` is about what one summary takes, if that is known.
 */
export async function summarize<B extends Block, Given, U>(
  blocks: RDD<B>,
  summaryOf: SummaryOf<B, Given, U>,
  given: Given,
  merge: (a: U, b: U) => U,
  summaryBytes = Infinity,
): Promise<U | null> {
  const summaries = derive<U | null>(blocks as RDD<unknown>, [summarizePartition, summaryOf, given], {
    borrows: true,
    isBound: true,
  });
  const mergeAny = (a: U | null, b: U | null): U | null => (a === null || b === null ? (a ?? b) : merge(a, b));
  const partitions = blocks.getNumPartitions();
  const isTooMuch = partitions > MOST_COLLECTED_PARTITIONS && partitions * summaryBytes > MOST_COLLECTED_BYTES;
  if (isTooMuch) return summaries.treeReduce(mergeAny);
  return (await summaries.collect()).reduce(mergeAny, null);
}
