// From what the user gives a learner to blocks of points.

import { inspect } from "node:util";
import type { OfferedRecords } from "../../../task/loop/flow.js";
import type { RDD } from "../../rdd/rdd.js";
import { isFrame, isRdd } from "../apply.js";
import type { Block, PointBlock } from "./blocks.js";
import { rowsOfFrame } from "./frames.js";
import { packPoints, type Reading } from "./packing.js";
import { scanRecords } from "./scan.js";

export interface Source {
  readonly records: RDD<unknown>;
  readonly reading: Reading;
}

export interface Input<B extends Block = PointBlock> {
  readonly blocks: RDD<B>;
  /** The columns that the features come from, if they come from rows. */
  readonly columns: string[] | undefined;
}

export async function sourceOf(given: unknown, reading: Reading): Promise<Source> {
  if (isFrame(given)) return rowsOfFrame(await given.ready(), reading);
  if (isRdd(given)) return { records: given, reading };
  throw new TypeError(
    `${reading.learner} needs an RDD or a DataFrame, and was given ${inspect(given, { depth: 0, maxArrayLength: 3 })}. ` +
      "sc.parallelize makes an RDD from an array.",
  );
}

export function inputOf<B extends Block>(
  { records, reading }: Source,
  toBlocks: (offered: OfferedRecords, reading: Reading) => Iterable<B>,
): Input<B> {
  const blocks = scanRecords(records, function* (_, offered): Generator<B[]> {
    for (const block of toBlocks(offered, reading)) yield [block];
  });
  return { blocks, columns: reading.columns?.slice() };
}

/** For a single pass. */
export async function readInput(given: unknown, reading: Reading): Promise<Input> {
  return inputOf(await sourceOf(given, reading), packPoints);
}
