import { KeyIndex } from "../records/key-index.js";
import { heapSize } from "../records/size.js";
import type { Combine } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { freshArray, notAPair, type Pair } from "./pairs.js";
import { INDEX_BYTES, Reservation, recordsUntilCheck } from "./reservation.js";
import type { KeyedTable } from "./spilling.js";
import { specialize, type TaskContext } from "./task-context.js";

const SAMPLED_ENTRIES = 8;

function combineInto(record: unknown, table: CombineTable): void {
  if (!Array.isArray(record) || record.length !== 2) table.reject(record);
  const { combiners } = table;
  const { create, merge } = table.combine;
  const value = (record as Pair).at(1);
  const at = table.index.add((record as Pair).at(0));
  if (at === combiners.length) combiners.push(create(value));
  else combiners[at] = merge(combiners[at], value);
  if (--table.untilCheck === 0) table.check(at, value);
}

/** A combiner for each key, within the execution memory that it can get. */
export class CombineTable implements KeyedTable {
  index = new KeyIndex();
  combiners = freshArray();
  untilCheck = 1;
  readonly reject = notAPair;
  readonly #reservation: Reservation;
  #interval = 1;
  #updates = 0;
  #largestCombiner = 0;

  /** `onFull` is called when memory is refused. It should take the entries away and call `clear`. */
  constructor(
    context: TaskContext,
    private readonly meter: Meter,
    readonly combine: Combine,
    private readonly onFull: () => void,
  ) {
    this.#reservation = new Reservation(context, meter.rdd);
  }

  insertAll(flow: Flow): void {
    const { key } = this.combine;
    flow.run({ key, meter: this.meter, accept: specialize(combineInto, `${key} ${flow.key}`), state: this });
  }

  forEach(visit: (at: number, combiner: unknown, input: number) => void): void {
    for (let at = 0; at < this.combiners.length; at++) visit(at, this.combiners.at(at), 0);
  }

  /** Measures the table after the combiner at `updated` took in `value`. */
  check(updated: number, value: unknown): void {
    const { keys } = this.index;
    this.#updates += this.#interval;
    // An even sample would miss one hot key's combiner, but that is the one most often updated.
    this.#largestCombiner = Math.max(this.#largestCombiner, heapSize(this.combiners.at(updated)));
    const sampled = Math.min(keys.length, SAMPLED_ENTRIES);
    let keyBytes = 0;
    let combinerBytes = 0;
    for (let i = 0; i < sampled; i++) {
      const at = Math.floor(((i + 0.5) * keys.length) / sampled);
      keyBytes += (keys.length / sampled) * (INDEX_BYTES + heapSize(keys.at(at)));
      combinerBytes += (keys.length / sampled) * heapSize(this.combiners.at(at));
    }
    if (!this.#reservation.covers(keyBytes + Math.max(combinerBytes, this.#largestCombiner))) this.onFull();
    this.untilCheck = this.#interval = recordsUntilCheck(this.#updates, heapSize(value));
  }

  clear(): void {
    this.index = new KeyIndex();
    this.combiners = freshArray();
    this.#updates = this.#largestCombiner = 0;
    this.#reservation.release();
  }
}
