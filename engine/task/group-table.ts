import { NumberColumn } from "../records/columns.js";
import { KeyIndex } from "../records/key-index.js";
import { heapSize } from "../records/size.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { asPair, freshArray } from "./pairs.js";
import { INDEX_BYTES, Reservation, recordsUntilCheck } from "./reservation.js";
import type { KeyedTable } from "./spilling.js";
import type { TaskContext } from "./task-context.js";

/** What each value takes beside itself: its key's number, and its place once sorted. */
const VALUE_BYTES = 16;

/** One input's values as they came, each with the number of its key. */
class Log {
  readonly owners = new NumberColumn();
  readonly values = freshArray();
}

/** One input's values by key: those of key `at` are `values[places[i]]`, for i from `starts[at]` to `starts[at + 1]`. */
export interface Groups {
  readonly values: readonly unknown[];
  readonly places: Int32Array;
  readonly starts: Int32Array;
}

function append(record: unknown, table: GroupTable): void {
  table.add(record);
}

/** Every value of each key. No array is made for a key until it is read, so the collector has little to move. */
export class GroupTable implements KeyedTable {
  index = new KeyIndex();
  #logs: Log[];
  #input = 0;
  readonly #reservation: Reservation;
  #untilCheck = 1;
  #interval = 1;
  #count = 0;
  #measuredKeys = 0;
  #bytes = 0;

  constructor(
    context: TaskContext,
    private readonly meter: Meter,
    inputs: number,
    private readonly onFull: () => void,
  ) {
    this.#logs = Array.from({ length: inputs }, () => new Log());
    this.#reservation = new Reservation(context, meter.rdd);
  }

  insertAll(flow: Flow, input: number): void {
    this.#input = input;
    // The next input's values may be of any size.
    this.#untilCheck = this.#interval = 1;
    this.#count = 0;
    flow.run({ key: "group", meter: this.meter, accept: append, state: this });
  }

  add(record: unknown): void {
    const pair = asPair(record);
    const { owners, values } = this.#logs[this.#input];
    if (owners.length === owners.values.length) owners.grow(1);
    owners.values[owners.length++] = this.index.add(pair.at(0));
    values.push(pair.at(1));
    if (--this.#untilCheck === 0) this.#check(pair.at(0), pair.at(1));
  }

  forEach(visit: (at: number, value: unknown, input: number) => void): void {
    for (const [input, { owners, values }] of this.#logs.entries()) {
      for (let i = 0; i < owners.length; i++) visit(owners.values[i], values.at(i), input);
    }
  }

  /** A counting sort of each input by key. */
  groups(): Groups[] {
    return this.#logs.map(({ owners, values }) => ({ values, ...sortByOwner(owners, this.index.keys.length) }));
  }

  clear(): void {
    this.index = new KeyIndex();
    this.#logs = this.#logs.map(() => new Log());
    this.#count = this.#measuredKeys = this.#bytes = 0;
    this.#reservation.release();
  }

  #check(key: unknown, value: unknown): void {
    const valueBytes = heapSize(value) + VALUE_BYTES;
    const { length } = this.index.keys;
    this.#bytes += this.#interval * valueBytes + (length - this.#measuredKeys) * (heapSize(key) + INDEX_BYTES);
    this.#measuredKeys = length;
    this.#count += this.#interval;
    if (!this.#reservation.covers(this.#bytes)) this.onFull();
    this.#untilCheck = this.#interval = recordsUntilCheck(this.#count, valueBytes);
  }
}

function sortByOwner({ values: owners, length }: NumberColumn, keys: number): Omit<Groups, "values"> {
  const starts = new Int32Array(keys + 1);
  for (let i = 0; i < length; i++) starts[owners[i]]++;
  for (let at = 1; at <= keys; at++) starts[at] += starts[at - 1];
  const places = new Int32Array(length);
  for (let i = length - 1; i >= 0; i--) places[--starts[owners[i]]] = i;
  return { places, starts };
}
