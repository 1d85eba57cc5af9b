import { orderByWord } from "../records/key-sort.js";
import { CombineTable } from "./combine-table.js";
import type { Combine } from "./combiners.js";
import { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import type { Pair } from "./pairs.js";
import { Run } from "./runs.js";
import type { TaskContext } from "./task-context.js";

const BITS_PER_LEVEL = 4;
const CHUNK_RECORDS = 1024;

export interface AggregationInput {
  readonly flow: Flow;
  readonly combine: Combine;
}

/**
 * Gives each key with its combiner. When memory runs out, the entries are spilled in 16 runs by the top bits of
 * their hash, and each run is then aggregated alone, by the next bits if it is still too large.
 *
 * Keys come in the order of their hash, spilled or not. So a partition that is computed again, with more or less
 * memory to hand, comes back in the same order, which `zipWithIndex` and `repartition` depend on.
 */
export function* aggregate(
  context: TaskContext,
  meter: Meter,
  inputs: readonly AggregationInput[],
  combiners: Combine,
  bitsUsed = 0,
): Generator<Pair[]> {
  const runs: Run[] = [];
  const spill = (): void => {
    const hashes = table.index.hashes();
    for (let i = 0; i < hashes.length; i++) {
      const run = (hashes[i] << bitsUsed) >>> (32 - BITS_PER_LEVEL);
      runs[run] ??= new Run(context.spill);
      runs[run].add([table.index.keys[i], table.combiners[i]]);
    }
    table.clear();
  };
  // One key cannot be split: its combiner has to fit in the heap.
  const table: CombineTable = new CombineTable(context, meter, () => {
    if (bitsUsed < 32 && table.combiners.length > 1) spill();
  });
  for (const { flow, combine } of inputs) table.insertAll(flow, combine);

  if (runs.length === 0) {
    const order = orderByWord(table.index.hashes());
    for (let start = 0; start < order.length; start += CHUNK_RECORDS) {
      yield entriesAt(table, order.subarray(start, start + CHUNK_RECORDS));
    }
    table.clear();
    return;
  }
  spill();
  for (const run of runs.filter(Boolean)) {
    const flow = Flow.ofSpilled(context, meter, run.chunks());
    yield* aggregate(context, meter, [{ flow, combine: combiners }], combiners, bitsUsed + BITS_PER_LEVEL);
  }
}

function entriesAt({ index, combiners }: CombineTable, positions: Uint32Array): Pair[] {
  const entries = new Array<Pair>(positions.length);
  for (let i = 0; i < positions.length; i++) entries[i] = [index.keys[positions[i]], combiners[positions[i]]];
  return entries;
}
