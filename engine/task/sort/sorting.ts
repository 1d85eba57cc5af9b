import { ColumnStore } from "../../values/column-store.js";
import { outOfLine } from "../../values/compile.js";
import { compareKeys } from "../../values/key-order.js";
import { sortedOrder } from "../../values/key-sort.js";
import { heapSize, heapSizeOfAll } from "../../values/size.js";
import { type PairColumns, pairColumnsOf } from "../../values/tuple-columns.js";
import { ValueList } from "../../values/value-list.js";
import { gatherPairs, type PairChunk } from "../loop/chunks.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { asPair, type Pair } from "../pairs.js";
import { bytesUntilCheck, Reservation } from "../spill/reservation.js";
import type { RunningTask } from "../task-context.js";
import { Run } from "./runs.js";

/** The most runs merged at once, and the most that their batches may take, since each run holds one. */
const MOST_RUNS = 64;
const MOST_MERGED_BYTES = 32 * 2 ** 20;

/** A stable sort of pairs by key. What does not fit is spilled in sorted runs, which are then merged. */
export function* sortByKey(
  context: RunningTask,
  meter: Meter,
  flow: Flow,
  ascending: boolean,
): Generator<PairChunk | Pair[]> {
  const buffer = new SortBuffer(context, meter.rdd, ascending);
  const batches = flow.encodedFor(meter);
  if (batches) for (const batch of batches) buffer.addColumns(pairColumnsOf(batch, asPair));
  else flow.stable().run({ meter, takesPairs: true, accept: append, state: buffer });
  if (buffer.runs.length === 0) {
    yield* buffer.sorted();
    buffer.clear();
    return;
  }
  buffer.spill();
  let { runs } = buffer;
  const largestBatch = runs.reduce((largest, run) => Math.max(largest, run.largestBatch), 1);
  const fanIn = Math.max(2, Math.min(MOST_RUNS, Math.floor(MOST_MERGED_BYTES / largestBatch)));
  while (runs.length > fanIn) {
    const groups = Array.from({ length: Math.ceil(runs.length / fanIn) }, (_, i) =>
      runs.slice(i * fanIn, (i + 1) * fanIn),
    );
    runs = groups.map((group) => spill(context, mergeRuns(group, ascending)));
  }
  yield* mergeRuns(runs, ascending);
}

/** Numbers are not measured, since to pass one to a function would box it. */
function append(pair: Pair, buffer: SortBuffer): void {
  const key = pair[0];
  const value = pair[1];
  buffer.keys.push(key);
  buffer.values.push(value);
  buffer.bytes += buffer.bytesEach;
  if (typeof key !== "number") buffer.bytes += buffer.sizeOf(key);
  if (typeof value !== "number") buffer.bytes += buffer.sizeOf(value);
  if (buffer.bytes >= buffer.due) buffer.check();
}

function spill(context: RunningTask, chunks: Iterable<Pair[]>): Run {
  const run = new Run(context.spill);
  for (const chunk of chunks) for (const pair of chunk) run.add(pair);
  run.flush();
  return run;
}

function* pairsOf(chunks: Iterable<PairChunk>): Generator<Pair[]> {
  for (const { keys, values, length } of chunks) yield Array.from({ length }, (_, i) => [keys[i], values[i]]);
}

class SortBuffer {
  readonly runs: Run[] = [];
  keys = new ValueList();
  values = new ValueList();
  /** In place of `values`, for an input that is still encoded. */
  #stored = new ColumnStore();
  readonly sizeOf = heapSize;
  /** What a pair of numbers takes, with the arrays that sort it. */
  readonly bytesEach = 40;
  bytes = 0;
  /** The bytes at which it next asks for memory. */
  due = 0;
  readonly #reservation: Reservation;

  constructor(
    private readonly context: RunningTask,
    rdd: number,
    private readonly ascending: boolean,
  ) {
    this.#reservation = new Reservation(context, rdd);
  }

  addColumns({ keys, values }: PairColumns): void {
    this.keys.pushAll(keys);
    this.bytes += this.bytesEach * keys.length + this.#stored.add(values);
    if (Array.isArray(keys)) this.bytes += heapSizeOfAll(keys);
    if (this.bytes >= this.due) this.check();
  }

  sorted(): Iterable<PairChunk> {
    const values = this.#stored.length > 0 ? this.#stored : this.values;
    return gatherPairs("sort", this.keys, values, sortedOrder(this.keys, this.ascending));
  }

  spill(): void {
    if (this.keys.length > 0) this.runs.push(spill(this.context, pairsOf(this.sorted())));
    this.clear();
  }

  clear(): void {
    this.keys = new ValueList();
    this.values = new ValueList();
    this.#stored = new ColumnStore();
    this.bytes = 0;
    this.#reservation.release();
  }

  readonly check = outOfLine((): void => {
    if (!this.#reservation.covers(this.bytes)) this.spill();
    this.due = this.bytes + bytesUntilCheck(this.bytes);
  });
}

/** Merges halves, a chunk at a time. Ties go to the earlier run. No chunk is empty. */
function* mergeRuns(runs: readonly Run[], ascending: boolean): Generator<Pair[], undefined> {
  if (runs.length === 1) {
    yield* runs[0].chunks() as Generator<Pair[]>;
    return;
  }
  const sign = ascending ? 1 : -1;
  const lefts = mergeRuns(runs.slice(0, runs.length >> 1), ascending);
  const rights = mergeRuns(runs.slice(runs.length >> 1), ascending);
  let left = lefts.next().value;
  let right = rights.next().value;
  let i = 0;
  let j = 0;
  while (left && right) {
    const merged: Pair[] = [];
    while (i < left.length && j < right.length) {
      merged.push(sign * compareKeys(left[i].at(0), right[j].at(0)) <= 0 ? left[i++] : right[j++]);
    }
    yield merged;
    if (i === left.length) [left, i] = [lefts.next().value, 0];
    else [right, j] = [rights.next().value, 0];
  }
  const rest = left?.slice(i) ?? right?.slice(j);
  if (rest) yield rest;
  yield* left ? lefts : rights;
}
