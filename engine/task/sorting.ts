import { compareKeys } from "../records/key-order.js";
import { sortedOrder } from "../records/key-sort.js";
import { heapSize } from "../records/size.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import { asPair, type Pair } from "./pairs.js";
import { Reservation, recordsUntilCheck } from "./reservation.js";
import { Run } from "./runs.js";
import type { TaskContext } from "./task-context.js";

const CHUNK_RECORDS = 1024;
/** The most runs merged at once, since each holds a decoded batch. */
const MOST_RUNS = 64;
/** What sorting takes for each record, beside the record. */
const SORT_BYTES = 24;

/** A stable sort of pairs by key. What does not fit is spilled in sorted runs, which are then merged. */
export function* sortByKey(context: TaskContext, meter: Meter, flow: Flow, ascending: boolean): Generator<Pair[]> {
  const reservation = new Reservation(context, meter.rdd);
  let runs: Run[] = [];
  let keys: unknown[] = [];
  let values: unknown[] = [];
  let bytes = 0;
  let measured = 0;
  let due = 1;

  function* drain(): Generator<Pair[]> {
    const order = sortedOrder(keys, ascending);
    for (let start = 0; start < order.length; start += CHUNK_RECORDS) {
      yield pairsAt(keys, values, order, start, Math.min(order.length, start + CHUNK_RECORDS));
    }
    [keys, values, bytes, measured, due] = [[], [], 0, 0, 1];
    reservation.release();
  }
  const spill = (chunks: Iterable<Pair[]>): Run => {
    const run = new Run(context.spill);
    for (const chunk of chunks) for (const pair of chunk) run.add(pair);
    run.flush();
    return run;
  };
  const accept = (record: unknown): void => {
    const pair = asPair(record);
    keys.push(pair[0]);
    if (values.push(pair[1]) < due) return;
    const size = heapSize(pair[0]) + heapSize(pair[1]) + SORT_BYTES;
    bytes += (due - measured) * size;
    measured = due;
    due += recordsUntilCheck(measured, size);
    if (!reservation.covers(bytes)) runs.push(spill(drain()));
  };
  flow.run({ key: "sort", meter, accept });

  if (runs.length === 0) {
    yield* drain();
    return;
  }
  runs.push(spill(drain()));
  while (runs.length > MOST_RUNS) {
    const groups = Array.from({ length: Math.ceil(runs.length / MOST_RUNS) }, (_, i) =>
      runs.slice(i * MOST_RUNS, (i + 1) * MOST_RUNS),
    );
    runs = groups.map((group) => spill(mergeRuns(group, ascending)));
  }
  yield* mergeRuns(runs, ascending);
}

function pairsAt(keys: unknown[], values: unknown[], order: ArrayLike<number>, start: number, end: number): Pair[] {
  const pairs = new Array<Pair>(end - start);
  for (let i = start; i < end; i++) pairs[i - start] = [keys[order[i]], values[order[i]]];
  return pairs;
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
      merged.push(sign * compareKeys(left[i][0], right[j][0]) <= 0 ? left[i++] : right[j++]);
    }
    yield merged;
    if (i === left.length) [left, i] = [lefts.next().value, 0];
    else [right, j] = [rights.next().value, 0];
  }
  const rest = left?.slice(i) ?? right?.slice(j);
  if (rest) yield rest;
  yield* left ? lefts : rights;
}
