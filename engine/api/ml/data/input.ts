// From what the user gives a learner to blocks of points.

import { inspect } from "node:util";
import { StorageLevel } from "../../../plan/storage-level.js";
import type { RDD } from "../../rdd/rdd.js";
import { isFrame, isRdd } from "../apply.js";
import { type PointBlock, packPoints, type Reading } from "./blocks.js";
import { rowsOfFrame } from "./frames.js";
import { scan } from "./scan.js";

export interface Input {
  readonly blocks: RDD<PointBlock>;
  /** The columns that the features come from, if they come from rows. */
  readonly columns: string[] | undefined;
}

export async function readInput(given: unknown, asked: Reading): Promise<Input> {
  if (!isFrame(given) && !isRdd(given)) {
    throw new TypeError(
      `${asked.learner} needs an RDD or a DataFrame, and was given ${inspect(given, { depth: 0, maxArrayLength: 3 })}. ` +
        "sc.parallelize makes an RDD from an array.",
    );
  }
  const { records, reading } = isFrame(given)
    ? rowsOfFrame(await given.ready(), asked)
    : { records: given, reading: asked };
  const blocks = scan(records, function* (_, partition): Generator<PointBlock[]> {
    for (const block of packPoints(partition, reading)) yield [block];
  });
  return { blocks: blocks.setName(`${reading.learner} points`), columns: reading.columns?.slice() };
}

/** Keeps the blocks while `learn` makes its passes over them. They never take the place of one of the user's. */
export async function withWorkingCopy<T>(
  given: unknown,
  reading: Reading,
  learn: (input: Input) => Promise<T>,
): Promise<T> {
  const input = await readInput(given, reading);
  input.blocks.persist(StorageLevel.MEMORY_AND_DISK);
  try {
    return await learn(input);
  } finally {
    await input.blocks.unpersist();
  }
}
