// The map side of a shuffle: combines by key if asked to, and deals the records out to the reducers.

import { ENCODES } from "../../plan/fields-used.js";
import type { Shuffle } from "../../plan/plan.js";
import type { Batch } from "../../values/batch.js";
import { BATCH_BYTES, isFull } from "../../values/batcher.js";
import { BatchWriter, recordCount } from "../../values/codec.js";
import { outOfLine } from "../../values/compile.js";
import { CombineTable } from "../aggregate/combine-table.js";
import { restoreCombiners } from "../aggregate/combiners.js";
import { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import type { Pair } from "../pairs.js";
import type { RunningTask } from "../task-context.js";
import { Bundler } from "./bundles.js";
import { type Partitioner, restorePartitioner } from "./placement.js";

/** What all the reducers' unfinished batches may take together. */
const BUFFERED_BYTES = 16 * 2 ** 20;

export async function writeShuffle(context: RunningTask, meter: Meter, shuffle: Shuffle, input: Flow): Promise<void> {
  const { placement, mapSide, numPartitions } = shuffle;
  const dealer = new Dealer(context, numPartitions, await restorePartitioner(context, shuffle, meter.partition));
  const takesPairs = placement.kind !== "roundRobin";
  const accept = takesPairs ? dealPair : dealRecord;
  const sink = {
    key: placement.kind,
    meter,
    takesPairs,
    accept,
    state: dealer,
    ...(takesPairs ? { ofValues: ENCODES } : ENCODES),
  };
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
  /** It takes every record for as long as they are few. */
  #bundler: Bundler | null;

  constructor(
    private readonly context: RunningTask,
    numPartitions: number,
    readonly partitioner: Partitioner,
  ) {
    this.#writers = new Array(numPartitions).fill(undefined);
    this.#batchBytes = Math.min(BATCH_BYTES, Math.max(1024, Math.floor(BUFFERED_BYTES / numPartitions)));
    const { bundles } = context.environment;
    this.#bundler = bundles ? new Bundler(bundles.mostBytes) : null;
  }

  add(reducer: number, record: unknown): void {
    if (this.#bundler) {
      this.#addToBundle(reducer, record);
      return;
    }
    const writer = this.#writers[reducer] ?? this.#open(reducer);
    writer.add(record);
    if (isFull(writer, this.#batchBytes)) this.#flush(reducer, writer);
  }

  finish(): void {
    if (this.#bundler?.isWorthwhile) this.#writeBundles(this.#bundler);
    else if (this.#bundler) this.#giveUp(this.#bundler);
    for (const reducer of this.#used) if (this.#writers[reducer]?.count) this.#flush(reducer, this.#writers[reducer]);
  }

  readonly #addToBundle = outOfLine((reducer: number, record: unknown): void => {
    const bundler = this.#bundler as Bundler;
    if (!bundler.add(reducer, record)) this.#giveUp(bundler);
  });

  #giveUp(bundler: Bundler): void {
    this.#bundler = null;
    for (const [reducer, record] of bundler.records()) this.add(reducer, record);
  }

  #writeBundles(bundler: Bundler): void {
    for (const [group, bundle] of bundler.finish())
      this.context.environment.bundles?.write(group, this.#counted(bundle));
  }

  #counted(batch: Batch): Batch {
    const totals = this.context.shuffle;
    totals.writeRecords += recordCount(batch);
    totals.writeBytes += batch.length;
    return batch;
  }

  readonly #open = outOfLine((reducer: number): BatchWriter => {
    // The last writer's shape spares this one from finding it again.
    const writer = new BatchWriter(false, this.#writers[this.#used.at(-1) ?? 0]?.shape);
    this.#writers[reducer] = writer;
    this.#used.push(reducer);
    return writer;
  });

  readonly #flush = outOfLine((reducer: number, writer: BatchWriter): void => {
    // Small batches share Node's pool, and none is kept once it is written.
    this.context.environment.write(reducer, this.#counted(writer.finish(Buffer.allocUnsafe)));
  });
}
