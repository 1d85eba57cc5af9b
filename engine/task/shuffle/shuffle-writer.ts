// The map side of a shuffle: combines by key if asked to, and deals the records out to the reducers.

import type { Shuffle } from "../../plan/plan.js";
import { BATCH_BYTES, isFull } from "../../values/batcher.js";
import { BatchWriter } from "../../values/codec.js";
import { outOfLine } from "../../values/compile.js";
import { CombineTable } from "../aggregate/combine-table.js";
import { restoreCombiners } from "../aggregate/combiners.js";
import { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import type { Pair } from "../pairs.js";
import type { RunningTask } from "../task-context.js";
import { type Partitioner, restorePartitioner } from "./placement.js";

/** What all the reducers' unfinished batches may take together. */
const BUFFERED_BYTES = 16 * 2 ** 20;

export async function writeShuffle(context: RunningTask, meter: Meter, shuffle: Shuffle, input: Flow): Promise<void> {
  const { placement, mapSide, numPartitions } = shuffle;
  const dealer = new Dealer(context, numPartitions, await restorePartitioner(context, shuffle, meter.partition));
  const takesPairs = placement.kind !== "roundRobin";
  const accept = takesPairs ? dealPair : dealRecord;
  const sink = { key: placement.kind, meter, takesPairs, accept, state: dealer };
  const flow = mapSide.step ? await input.through(mapSide.step, meter) : input;
  if (mapSide.combine) {
    const { values } = await restoreCombiners(context, mapSide.combine);
    // Partial combiners are as good as whole ones, so a full table is sent on and nothing is spilled.
    const drain = (): void => {
      Flow.ofInterim(context, meter, table.entries(), "shared").run(sink);
      table.clear();
    };
    const table: CombineTable = new CombineTable(context, meter, values, drain);
    table.insertAll(flow);
    drain();
  } else {
    flow.run(sink);
  }
  dealer.finish();
}

function dealPair(pair: Pair, dealer: Dealer): void {
  dealer.add(dealer.partitioner.getPartition(pair[0]), pair);
}

function dealRecord(record: unknown, dealer: Dealer): void {
  dealer.add(dealer.partitioner.getPartition(null), record);
}

/** Fills a batch for each reducer. */
class Dealer {
  readonly #writers: (BatchWriter | undefined)[];
  readonly #used: number[] = [];
  readonly #batchBytes: number;

  constructor(
    private readonly context: RunningTask,
    numPartitions: number,
    readonly partitioner: Partitioner,
  ) {
    this.#writers = new Array(numPartitions).fill(undefined);
    this.#batchBytes = Math.min(BATCH_BYTES, Math.max(1024, Math.floor(BUFFERED_BYTES / numPartitions)));
  }

  add(reducer: number, record: unknown): void {
    const writer = this.#writers[reducer] ?? this.#open(reducer);
    writer.add(record);
    if (isFull(writer, this.#batchBytes)) this.#flush(reducer, writer);
  }

  finish(): void {
    for (const reducer of this.#used) if (this.#writers[reducer]?.count) this.#flush(reducer, this.#writers[reducer]);
  }

  readonly #open = outOfLine((reducer: number): BatchWriter => {
    // The last writer's shape spares this one from finding it again.
    const writer = new BatchWriter(false, this.#writers[this.#used.at(-1) ?? 0]?.shape);
    this.#writers[reducer] = writer;
    this.#used.push(reducer);
    return writer;
  });

  readonly #flush = outOfLine((reducer: number, writer: BatchWriter): void => {
    const { shuffle: totals, environment } = this.context;
    totals.writeRecords += writer.count;
    const batch = writer.finish();
    totals.writeBytes += batch.length;
    environment.write(reducer, batch);
  });
}
