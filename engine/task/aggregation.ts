import { orderByWord } from "../records/key-sort.js";
import type { PairChunk } from "./chunks.js";
import { CombineTable } from "./combine-table.js";
import type { Combine } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { fillTables, type TableMaker } from "./spilling.js";
import type { TaskContext } from "./task-context.js";

/** Gives each key with its combiner. `first` takes in the flow's values, and `again` the combiners that spilled. */
export function* aggregate(
  context: TaskContext,
  meter: Meter,
  flow: Flow,
  first: Combine,
  again: Combine,
): Generator<PairChunk> {
  const makeTable: TableMaker<CombineTable> = (onFull, spilled) =>
    new CombineTable(context, meter, spilled ? again : first, onFull);
  for (const table of fillTables(context, meter, [flow], makeTable)) {
    yield* table.entries(orderByWord(table.index.hashes()));
  }
}
