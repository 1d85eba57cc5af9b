// The map side of a shuffle: combines by key if asked to, and deals the records out to the reducers.

import type { Shuffle } from "../plan/plan.js";
import { BATCH_BYTES, isFull } from "../records/batcher.js";
import { BatchWriter, decodeBatch } from "../records/codec.js";
import { hashPartition, mix } from "../records/key-hash.js";
import { rangePartition } from "../records/key-sort.js";
import { CombineTable } from "./combine-table.js";
import { restoreCombiners } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { keyOf, preview } from "./pairs.js";
import type { TaskContext } from "./task-context.js";

/** What all the reducers' unfinished batches may take together. */
const BUFFERED_BYTES = 16 * 2 ** 20;

interface CustomPartitioner {
  getPartition(key: unknown): number;
}

export async function writeShuffle(context: TaskContext, meter: Meter, shuffle: Shuffle, input: Flow): Promise<void> {
  const { placement, mapSide } = shuffle;
  const custom = placement.kind === "custom" ? await context.restore<CustomPartitioner>(placement.fn) : undefined;
  const dealer = new Dealer(context, shuffle, meter.partition, custom?.fn);
  const flow = mapSide.step ? await input.through(mapSide.step, meter) : input;
  if (mapSide.combine) {
    const { values } = await restoreCombiners(context, mapSide.combine);
    // Partial combiners are as good as whole ones, so a full table is sent on and nothing is spilled.
    const table: CombineTable = new CombineTable(context, meter, values, () => dealer.drain(table));
    table.insertAll(flow);
    dealer.drain(table);
  } else {
    flow.run({ key: "shuffle", meter, accept: deal, state: dealer });
  }
  dealer.finish();
}

function deal(record: unknown, dealer: Dealer): void {
  dealer.add(record);
}

class Dealer {
  readonly #writers: (BatchWriter | undefined)[];
  readonly #used: number[] = [];
  readonly #batchBytes: number;
  readonly #bounds: unknown[];
  #turn: number;

  constructor(
    private readonly context: TaskContext,
    private readonly shuffle: Shuffle,
    mapPartition: number,
    private readonly custom: CustomPartitioner | undefined,
  ) {
    const { numPartitions, placement } = shuffle;
    this.#writers = new Array(numPartitions);
    this.#batchBytes = Math.min(BATCH_BYTES, Math.max(1024, Math.floor(BUFFERED_BYTES / numPartitions)));
    this.#bounds = placement.kind === "range" ? decodeBatch(placement.bounds) : [];
    // Map tasks start at different places, so that short partitions do not all go to the first reducer.
    this.#turn = mix(mapPartition) >>> 4;
  }

  add(record: unknown): void {
    const bucket = this.#place(record);
    const writer = this.#writers[bucket] ?? this.#open(bucket);
    writer.add(record);
    if (isFull(writer, this.#batchBytes)) this.#flush(bucket, writer);
  }

  drain(table: CombineTable): void {
    const { index, combiners } = table;
    for (let at = 0; at < combiners.length; at++) this.add([index.keys.at(at), combiners.at(at)]);
    table.clear();
  }

  finish(): void {
    for (const bucket of this.#used) if (this.#writers[bucket]?.count) this.#flush(bucket, this.#writers[bucket]);
  }

  #place(record: unknown): number {
    const { numPartitions, placement } = this.shuffle;
    switch (placement.kind) {
      case "hash":
        return hashPartition(keyOf(record), numPartitions);
      case "range":
        return rangePartition(keyOf(record), this.#bounds, placement.ascending);
      case "roundRobin":
        return this.#turn++ % numPartitions;
      case "custom": {
        const bucket = this.custom?.getPartition(keyOf(record)) as number;
        if (Number.isInteger(bucket) && bucket >= 0 && bucket < numPartitions) return bucket;
        throw new RangeError(
          `getPartition must give a whole number from 0 to ${numPartitions - 1}, and gave ${preview(bucket)}`,
        );
      }
    }
  }

  #open(bucket: number): BatchWriter {
    // The last writer's shape spares this one from finding it again.
    const writer = new BatchWriter(false, this.#writers[this.#used.at(-1) ?? 0]?.shape);
    this.#writers[bucket] = writer;
    this.#used.push(bucket);
    return writer;
  }

  #flush(bucket: number, writer: BatchWriter): void {
    const { shuffle: totals, environment } = this.context;
    totals.writeRecords += writer.count;
    const batch = writer.finish();
    totals.writeBytes += batch.length;
    environment.write(bucket, batch);
  }
}
