import { compareKeys } from "../records/key-order.js";
import { sortedOrder } from "../records/key-sort.js";
import { heapSize } from "../records/size.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { asPair, CHUNK_RECORDS, freshArray, type Pair, pairsAt } from "./pairs.js";
import { Reservation, recordsUntilCheck } from "./reservation.js";
import { Run } from "./runs.js";
import type { TaskContext } from "./task-context.js";

/** The most runs merged at once, since each holds a decoded batch. */
const MOST_RUNS = 64;
/** What sorting takes for each record, beside the record. */
const SORT_BYTES = 24;

/** A stable sort of pairs by key. What does not fit is spilled in sorted runs, which are then merged. */
export function* sortByKey(context: TaskContext, meter: Meter, flow: Flow, ascending: boolean): Generator<Pair[]> {
  const buffer = new SortBuffer(context, meter.rdd, ascending);
  flow.run({ key: "sort", meter, accept: append, state: buffer });
  if (buffer.runs.length === 0) {
    yield* buffer.drain();
    return;
  }
  let runs = [...buffer.runs, spill(context, buffer.drain())];
  while (runs.length > MOST_RUNS) {
    const groups = Array.from({ length: Math.ceil(runs.length / MOST_RUNS) }, (_, i) =>
      runs.slice(i * MOST_RUNS, (i + 1) * MOST_RUNS),
    );
    runs = groups.map((group) => spill(context, mergeRuns(group, ascending)));
  }
  yield* mergeRuns(runs, ascending);
}

function append(record: unknown, buffer: SortBuffer): void {
  buffer.add(asPair(record));
}

function spill(context: TaskContext, chunks: Iterable<Pair[]>): Run {
  const run = new Run(context.spill);
  for (const chunk of chunks) for (const pair of chunk) run.add(pair);
  run.flush();
  return run;
}

class SortBuffer {
  readonly runs: Run[] = [];
  readonly #reservation: Reservation;
  #keys = freshArray();
  #values = freshArray();
  #bytes = 0;
  #measured = 0;
  #due = 1;

  constructor(
    private readonly context: TaskContext,
    rdd: number,
    private readonly ascending: boolean,
  ) {
    this.#reservation = new Reservation(context, rdd);
  }

  add(pair: Pair): void {
    this.#keys.push(pair.at(0));
    if (this.#values.push(pair.at(1)) === this.#due)
      this.#check(heapSize(pair.at(0)) + heapSize(pair.at(1)) + SORT_BYTES);
  }

  *drain(): Generator<Pair[]> {
    const order = sortedOrder(this.#keys, this.ascending);
    for (let start = 0; start < order.length; start += CHUNK_RECORDS)
      yield pairsAt(this.#keys, this.#values, order, start);
    this.#keys = freshArray();
    this.#values = freshArray();
    this.#bytes = this.#measured = 0;
    this.#due = 1;
    this.#reservation.release();
  }

  #check(bytesEach: number): void {
    this.#bytes += (this.#due - this.#measured) * bytesEach;
    this.#measured = this.#due;
    this.#due += recordsUntilCheck(this.#measured, bytesEach);
    if (!this.#reservation.covers(this.#bytes)) this.runs.push(spill(this.context, this.drain()));
  }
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
