import { ColumnStore, type HeldValues } from "../../values/column-store.js";
import { outOfLine } from "../../values/compile.js";
import { KeyIndex } from "../../values/key-index.js";
import { heapSize } from "../../values/size.js";
import { type PairColumns, pairColumnsOf } from "../../values/tuple-columns.js";
import { ValueList } from "../../values/value-list.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { asPair, CHUNK_RECORDS, type Pair } from "../pairs.js";
import { bytesUntilCheck, Reservation } from "../spill/reservation.js";
import type { KeyedTable } from "../spill/spilling.js";
import type { RunningTask } from "../task-context.js";

/** One input's values as they came, each with the number of its key. */
class Log {
  readonly owners = new ValueList();
  readonly values = new ValueList();
  /** In place of `values`, for an input that is still encoded. */
  readonly stored = new ColumnStore();

  get held(): HeldValues {
    return this.stored.length > 0 ? this.stored : this.values;
  }
}

/** One input's values by key: those of the kth key are at `places[i]`, for i from `starts[k]` to `starts[k + 1]`. */
export interface Groups {
  readonly values: HeldValues;
  readonly places: Uint32Array;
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
    const batches = flow.encodedFor(this.meter);
    if (batches) for (const batch of batches) this.#addColumns(pairColumnsOf(batch, asPair));
    else flow.stable().run({ meter: this.meter, takesPairs: true, accept: append, state: this });
  }

  #addColumns({ keys, values }: PairColumns): void {
    const { index, log } = this;
    const keysBefore = index.keys.length;
    log.owners.pushAll(index.addAll(keys));
    for (let at = keysBefore; at < index.keys.length; at++) this.bytes += heapSize(index.keys.items[at]);
    this.bytes += this.bytesEach * keys.length + log.stored.add(values);
    if (this.bytes >= this.due) this.check();
  }

  forEach(visit: (at: number, value: unknown, input: number) => void): void {
    for (const [input, { owners, held }] of this.#logs.entries()) {
      for (let start = 0; start < owners.length; start += CHUNK_RECORDS) {
        const positions = new Uint32Array(Math.min(CHUNK_RECORDS, owners.length - start)).map((_, i) => start + i);
        const values = held.gather(positions);
        for (let i = 0; i < values.length; i++) visit(owners.items[start + i] as number, values.at(i), input);
      }
    }
  }

  /** A counting sort of each input by key, with the keys in `order`. It leaves the table fit only for `clear`. */
  groups(order: Uint32Array): Groups[] {
    const ranks = ranksOf(order);
    return this.#logs.map((log) => {
      const owners = log.owners.numbers as Int32Array;
      const starts = groupEnds(owners, ranks);
      return { values: log.held, places: placeFromEnds(owners, starts), starts };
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

/** The inverse of a permutation. */
function ranksOf(order: Uint32Array): Int32Array {
  const ranks = new Int32Array(order.length);
  for (let k = 0; k < order.length; k++) ranks[order[k]] = k;
  return ranks;
}

/** Also turns each of the owners from a key's number into its rank. */
function groupEnds(owners: Int32Array, ranks: Int32Array): Int32Array {
  const ends = new Int32Array(ranks.length + 1);
  for (let i = 0; i < owners.length; i++) owners[i] = ranks[owners[i]];
  for (let i = 0; i < owners.length; i++) ends[owners[i]]++;
  return runningTotals(ends);
}

function runningTotals(counts: Int32Array): Int32Array {
  for (let at = 1; at < counts.length; at++) counts[at] += counts[at - 1];
  return counts;
}

/** Fills each group from its end, which leaves `ends` holding the starts. */
function placeFromEnds(owners: Int32Array, ends: Int32Array): Uint32Array {
  const places = new Uint32Array(owners.length);
  for (let i = owners.length - 1; i >= 0; i--) places[--ends[owners[i]]] = i;
  return places;
}
