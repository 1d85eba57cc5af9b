import { KeyIndex } from "../records/key-index.js";
import { heapSize } from "../records/size.js";
import type { Combine } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { notAPair, type Pair } from "./pairs.js";
import { Reservation, recordsUntilCheck } from "./reservation.js";
import { specialize, type TaskContext } from "./task-context.js";

/** What the index takes for each key. */
const INDEX_BYTES = 32;
const SAMPLED_ENTRIES = 8;

function combineInto(table: CombineTable, { create, merge }: Combine, reject: typeof notAPair) {
  return (record: unknown): void => {
    if (!Array.isArray(record) || record.length !== 2) reject(record);
    const { combiners } = table;
    const value = (record as Pair)[1];
    const at = table.index.add((record as Pair)[0]);
    if (at === combiners.length) combiners.push(create(value));
    else combiners[at] = merge(combiners[at], value);
    if (--table.untilCheck === 0) table.check(at, value);
  };
}

/** A combiner for each key, within the execution memory that it can get. */
export class CombineTable {
  index = new KeyIndex();
  combiners: unknown[] = [];
  untilCheck = 1;
  readonly #reservation: Reservation;
  #keepsValues = false;
  #interval = 1;
  #updates = 0;
  #valueBytes = 0;
  #largestCombiner = 0;

  /** `onFull` is called when memory is refused. It should take the entries away and call `clear`. */
  constructor(
    context: TaskContext,
    private readonly meter: Meter,
    private readonly onFull: () => void,
  ) {
    this.#reservation = new Reservation(context, meter.rdd);
  }

  insertAll(flow: Flow, combine: Combine): void {
    this.#keepsValues = combine.keepsValues ?? false;
    const accept = specialize(combineInto, `${combine.key} ${flow.key}`)(this, combine, notAPair);
    flow.run({ key: combine.key, meter: this.meter, accept });
  }

  /** Measures the table after the combiner at `updated` took in `value`. */
  check(updated: number, value: unknown): void {
    const { keys } = this.index;
    const valueSize = heapSize(value);
    this.#updates += this.#interval;
    this.#valueBytes += this.#interval * valueSize;
    // An even sample would miss one hot key's combiner, but that is the one most often updated.
    this.#largestCombiner = Math.max(this.#largestCombiner, heapSize(this.combiners[updated]));
    const sampled = Math.min(keys.length, SAMPLED_ENTRIES);
    let keyBytes = 0;
    let combinerBytes = 0;
    for (let i = 0; i < sampled; i++) {
      const at = Math.floor(((i + 0.5) * keys.length) / sampled);
      keyBytes += (keys.length / sampled) * (INDEX_BYTES + heapSize(keys[at]));
      combinerBytes += (keys.length / sampled) * heapSize(this.combiners[at]);
    }
    const bytes =
      keyBytes +
      (this.#keepsValues ? this.#valueBytes + 64 * keys.length : Math.max(combinerBytes, this.#largestCombiner));
    if (!this.#reservation.covers(bytes)) this.onFull();
    this.#interval = recordsUntilCheck(this.#updates, valueSize);
    this.untilCheck = this.#interval;
  }

  clear(): void {
    this.index = new KeyIndex();
    this.combiners = [];
    this.#updates = 0;
    this.#valueBytes = 0;
    this.#largestCombiner = 0;
    this.#reservation.release();
  }
}
