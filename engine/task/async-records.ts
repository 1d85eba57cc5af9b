// Partitions are read through synchronous iterators. Whatever is asynchronous is awaited when it is opened.

import type { Effects } from "../closure/effects.js";
import { isFull } from "../values/batcher.js";
import { BatchWriter } from "../values/codec.js";
import { checkIterable } from "./checks.js";
import { Flow } from "./loop/flow.js";
import type { Meter } from "./metrics/meter.js";
import { BatchBuffer } from "./sort/runs.js";
import type { RunningTask } from "./task-context.js";

export const isAsyncIterable = (value: unknown): value is AsyncIterable<unknown> =>
  Symbol.asyncIterator in Object(value);

/** Takes what a partition function gave: records or a promise of them, synchronous or not. */
export async function awaitRecords(
  context: RunningTask,
  meter: Meter,
  given: unknown,
  effects: Effects,
): Promise<Flow> {
  const records = await given;
  context.checkOpen();
  if (isAsyncIterable(records)) return Flow.ofBatches(context, meter, await buffer(context, meter, records, false));
  checkIterable(records, "mapPartitions");
  context.eagerOpens++;
  // Any iterable but an array may run more of the function between two records.
  return Flow.ofRecords(context, meter, records, effects.mutates && !Array.isArray(records) ? "volatile" : "shared");
}

/** Reads an asynchronous stream of records, or of arrays of them, to its end. What does not fit is spilled. */
export async function buffer(
  context: RunningTask,
  meter: Meter,
  stream: AsyncIterable<unknown>,
  inChunks: boolean,
): Promise<BatchBuffer> {
  const batches = new BatchBuffer(context, meter.rdd);
  const writer = new BatchWriter();
  meter.enter();
  for await (const item of stream) {
    context.checkOpen();
    for (const record of inChunks ? (item as unknown[]) : [item]) {
      writer.add(record);
      if (isFull(writer)) batches.add(writer.finish());
    }
  }
  batches.add(writer.finish());
  return batches;
}
