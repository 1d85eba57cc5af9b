import { orderByWord } from "../../values/key-sort.js";
import type { PairChunk } from "../loop/chunks.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { fillTables, type TableMaker } from "../spill/spilling.js";
import type { RunningTask } from "../task-context.js";
import { CombineTable } from "./combine-table.js";
import type { Combine } from "./combiners.js";

/** Gives each key with its combiner. `first` takes in the flow's values, and `again` the combiners that spilled. */
export function* aggregate(
  context: RunningTask,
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
