import { orderByWord } from "../records/key-sort.js";
import { CombineTable } from "./combine-table.js";
import type { Combine } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { CHUNK_RECORDS, type Pair, pairsAt } from "./pairs.js";
import { fillTables, type TableMaker } from "./spilling.js";
import type { TaskContext } from "./task-context.js";

/** Gives each key with its combiner. `first` takes in the flow's values, and `again` the combiners that spilled. */
export function* aggregate(
  context: TaskContext,
  meter: Meter,
  flow: Flow,
  first: Combine,
  again: Combine,
): Generator<Pair[]> {
  const makeTable: TableMaker<CombineTable> = (onFull, spilled) =>
    new CombineTable(context, meter, spilled ? again : first, onFull);
  for (const table of fillTables(context, meter, [flow], makeTable)) {
    const order = orderByWord(table.index.hashes());
    for (let start = 0; start < order.length; start += CHUNK_RECORDS) {
      yield pairsAt(table.index.keys, table.combiners, order, start);
    }
  }
}
