// The map side of a shuffle: combines by key if asked to, and deals the records out to the reducers.

import type { Placement } from "../plan/operators.js";
import type { Shuffle } from "../plan/plan.js";
import { BATCH_BYTES, isFull } from "../records/batcher.js";
import { BatchWriter, decodeBatch } from "../records/codec.js";
import { hashPartition, mix } from "../records/key-hash.js";
import { rangePartition } from "../records/key-sort.js";
import type { Shape } from "../records/shape.js";
import { CombineTable } from "./combine-table.js";
import { restoreCombiners } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { asPair, preview } from "./pairs.js";
import type { TaskContext } from "./task-context.js";

/** What all the reducers' unfinished batches may take together. */
const BUFFERED_BYTES = 16 * 2 ** 20;

export async function writeShuffle(context: TaskContext, meter: Meter, shuffle: Shuffle, input: Flow): Promise<void> {
  const { numPartitions, placement, mapSide } = shuffle;
  const place = await restorePlacement(context, placement, numPartitions, meter.partition);
  const flow = mapSide.step ? await input.through(mapSide.step, meter) : input;
  const batchBytes = Math.min(BATCH_BYTES, Math.max(1024, BUFFERED_BYTES / numPartitions));
  const writers = new Array<BatchWriter | undefined>(numPartitions);
  const used: number[] = [];
  let shape: Shape = "never";

  const flush = (bucket: number, writer: BatchWriter): void => {
    context.shuffle.writeRecords += writer.count;
    const batch = writer.finish();
    context.shuffle.writeBytes += batch.length;
    context.environment.write(bucket, batch);
  };
  const write = (record: unknown): void => {
    const bucket = place(record);
    let writer = writers[bucket];
    if (!writer) {
      writer = new BatchWriter(false, shape);
      writers[bucket] = writer;
      used.push(bucket);
    }
    writer.add(record);
    shape = writer.shape;
    if (isFull(writer, batchBytes)) flush(bucket, writer);
  };

  if (mapSide.combine) {
    // Partial combiners are as good as whole ones, so a full table is sent on and nothing is spilled.
    const drain = (): void => {
      const { index, combiners } = table;
      for (let i = 0; i < combiners.length; i++) write([index.keys[i], combiners[i]]);
      table.clear();
    };
    const table: CombineTable = new CombineTable(context, meter, drain);
    table.insertAll(flow, (await restoreCombiners(context, mapSide.combine)).values);
    drain();
  } else {
    flow.run({ key: "shuffle", meter, accept: write });
  }
  for (const bucket of used) if (writers[bucket]?.count) flush(bucket, writers[bucket]);
}

async function restorePlacement(
  context: TaskContext,
  placement: Placement,
  numPartitions: number,
  mapPartition: number,
): Promise<(record: unknown) => number> {
  switch (placement.kind) {
    case "hash":
      return (record) => hashPartition(asPair(record)[0], numPartitions);
    case "roundRobin": {
      // Map tasks start at different places, so that short partitions do not all go to the first reducer.
      let next = mix(mapPartition) >>> 2;
      return () => next++ % numPartitions;
    }
    case "range": {
      const bounds = decodeBatch(placement.bounds);
      return (record) => rangePartition(asPair(record)[0], bounds, placement.ascending);
    }
    case "custom": {
      const { fn: partitioner } = await context.restore<{ getPartition(key: unknown): number }>(placement.fn);
      return (record) => {
        const bucket = partitioner.getPartition(asPair(record)[0]);
        if (Number.isInteger(bucket) && bucket >= 0 && bucket < numPartitions) return bucket;
        throw new RangeError(
          `getPartition must give a whole number from 0 to ${numPartitions - 1}, and gave ${preview(bucket)}`,
        );
      };
    }
  }
}
