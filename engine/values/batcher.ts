import type { Batch } from "./batch.js";
import { BatchWriter } from "./codec.js";

/** Large enough to spread the cost of a batch, small enough that its decoded records stay in the CPU's cache. */
export const BATCH_BYTES = 256 * 1024;
const BATCH_RECORDS = 8192;

export function isFull(writer: BatchWriter, bytes: number = BATCH_BYTES): boolean {
  return writer.bytes >= bytes || writer.count >= BATCH_RECORDS;
}

export function* inBatches(chunks: Iterable<Iterable<unknown>>): Generator<Batch> {
  const writer = new BatchWriter();
  for (const chunk of chunks) {
    for (const record of chunk) {
      writer.add(record);
      if (isFull(writer)) yield writer.finish();
    }
  }
  if (writer.count > 0) yield writer.finish();
}
