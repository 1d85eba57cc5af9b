import type { KeyIndex } from "../../values/key-index.js";
import { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { Run } from "../sort/runs.js";
import type { RunningTask } from "../task-context.js";

const BITS_PER_LEVEL = 4;

/** Holds what one or more inputs of pairs have for each key. */
export interface KeyedTable {
  readonly index: KeyIndex;
  insertAll(flow: Flow, input: number): void;
  /** Visits what it holds, in an order that would fill another table alike. `at` is the key's number. */
  forEach(visit: (at: number, value: unknown, input: number) => void): void;
  clear(): void;
}

/** The table calls `onFull` when memory is refused. `spilled` says that its input will be what a table held. */
export type TableMaker<T> = (onFull: () => void, spilled: boolean) => T;

/**
 * Fills a table from the flows, and gives it. When memory runs out, its entries are spilled in 16 runs by the top
 * bits of their hash, and each run then gets a table of its own, split by the next bits if it is still too large.
 *
 * So keys read from each table in the order of their hash come in the same order, spilled or not. A partition that
 * is computed again with less memory to hand does not change, which `zipWithIndex` and `repartition` depend on.
 */
export function* fillTables<T extends KeyedTable>(
  context: RunningTask,
  meter: Meter,
  flows: readonly Flow[],
  makeTable: TableMaker<T>,
  bitsUsed = 0,
): Generator<T> {
  const buckets: Run[][] = [];
  const spill = (): void => {
    const { keys } = table.index;
    const hashes = table.index.hashes();
    table.forEach((at, value, input) => {
      const bucket = (hashes[at] << bitsUsed) >>> (32 - BITS_PER_LEVEL);
      buckets[bucket] ??= flows.map(() => new Run(context.spill));
      buckets[bucket][input].add([keys.items[at], value]);
    });
    table.clear();
  };
  const table = makeTable(() => {
    // One key cannot be split: what it has must fit in the heap.
    if (bitsUsed < 32 && table.index.keys.length > 1) spill();
  }, bitsUsed > 0);
  for (const [input, flow] of flows.entries()) table.insertAll(flow, input);

  if (buckets.length === 0) {
    yield table;
    table.clear();
    return;
  }
  spill();
  for (const runs of buckets.filter(Boolean)) {
    const spilled = runs.map((run) => Flow.ofInterim(context, meter, run.chunks(), "own"));
    yield* fillTables(context, meter, spilled, makeTable, bitsUsed + BITS_PER_LEVEL);
  }
}
