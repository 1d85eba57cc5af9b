import { outOfLine } from "../../values/compile.js";
import { KeyIndex } from "../../values/key-index.js";
import { heapSize } from "../../values/size.js";
import { ValueList } from "../../values/value-list.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import type { Pair } from "../pairs.js";
import { bytesUntilCheck, Reservation } from "../spill/reservation.js";
import type { KeyedTable } from "../spill/spilling.js";
import type { RunningTask } from "../task-context.js";

/** One input's values as they came, each with the number of its key. */
class Log {
  readonly owners = new ValueList();
  readonly values = new ValueList();
}

/** One input's values by key: those of key `at` are `values[places[i]]`, for i from `starts[at]` to `starts[at + 1]`. */
export interface Groups {
  readonly values: ArrayLike<unknown>;
  readonly places: Int32Array;
  readonly starts: Int32Array;
}

function append(pair: Pair, table: GroupTable): void {
  const { owners, values } = table.log;
  const key = pair[0];
  const value = pair[1];
  const keysBefore = table.index.keys.length;
  const at = table.index.add(key);
  owners.push(at);
  values.push(value);
  table.bytes += table.bytesEach;
  if (at === keysBefore) table.bytes += table.sizeOf(key);
  if (typeof value !== "number") table.bytes += table.sizeOf(value);
  if (table.bytes >= table.due) table.check();
}

/** Every value of each key. No array is made for a key until it is read, so the collector has little to move. */
export class GroupTable implements KeyedTable {
  index = new KeyIndex();
  /** That of the input being read. */
  log: Log;
  readonly sizeOf = heapSize;
  /** What a value takes if it is a number, with its key's number and its place once sorted. */
  readonly bytesEach = 24;
  bytes = 0;
  /** The bytes at which it next asks for memory. */
  due = 0;
  #logs: Log[];
  #input = 0;
  readonly #reservation: Reservation;

  constructor(
    context: RunningTask,
    private readonly meter: Meter,
    inputs: number,
    private readonly onFull: () => void,
  ) {
    this.#logs = Array.from({ length: inputs }, () => new Log());
    this.log = this.#logs[0];
    this.#reservation = new Reservation(context, meter.rdd);
  }

  insertAll(flow: Flow, input: number): void {
    this.#input = input;
    this.log = this.#logs[input];
    flow.stable().run({ meter: this.meter, takesPairs: true, accept: append, state: this });
  }

  forEach(visit: (at: number, value: unknown, input: number) => void): void {
    for (const [input, { owners, values }] of this.#logs.entries()) {
      for (let i = 0; i < owners.length; i++) visit(owners.items[i] as number, values.items[i], input);
    }
  }

  /** A counting sort of each input by key. */
  groups(): Groups[] {
    return this.#logs.map((log) => {
      const owners = log.owners.numbers as Int32Array;
      const starts = groupEnds(owners, this.index.keys.length);
      return { values: log.values.items, places: placeFromEnds(owners, starts), starts };
    });
  }

  clear(): void {
    this.index = new KeyIndex();
    this.#logs = this.#logs.map(() => new Log());
    this.log = this.#logs[this.#input];
    this.bytes = 0;
    this.#reservation.release();
  }

  readonly check = outOfLine((): void => {
    if (!this.#reservation.covers(this.bytes + this.index.bytes)) this.onFull();
    this.due = this.bytes + bytesUntilCheck(this.bytes);
  });
}

function groupEnds(owners: Int32Array, keys: number): Int32Array {
  const ends = new Int32Array(keys + 1);
  for (let i = 0; i < owners.length; i++) ends[owners[i]]++;
  return runningTotals(ends);
}

function runningTotals(counts: Int32Array): Int32Array {
  for (let at = 1; at < counts.length; at++) counts[at] += counts[at - 1];
  return counts;
}

/** Fills each group from its end, which leaves `ends` holding the starts. */
function placeFromEnds(owners: Int32Array, ends: Int32Array): Int32Array {
  const places = new Int32Array(owners.length);
  for (let i = owners.length - 1; i >= 0; i--) places[--ends[owners[i]]] = i;
  return places;
}
