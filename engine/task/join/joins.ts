// The operators that gather every value of a key, and then look at each key's groups.

import type { JoinType } from "../../plan/operators.js";
import type { HeldValues } from "../../values/column-store.js";
import { orderByWord } from "../../values/key-sort.js";
import { type Items, nulls, type ValueList } from "../../values/value-list.js";
import { type Groups, GroupTable } from "../aggregate/group-table.js";
import { type Chunk, type ChunkForm, GATHERED_RECORDS, type PairChunk, pairChunk } from "../loop/chunks.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { CHUNK_RECORDS } from "../pairs.js";
import { fillTables, type TableMaker } from "../spill/spilling.js";
import type { RunningTask } from "../task-context.js";

/** Some keys, by their numbers in `order`, with the groups that each input has for them. */
interface Gathered {
  readonly keys: ValueList;
  readonly order: Uint32Array;
  readonly inputs: readonly Groups[];
}

/** Gives few enough keys at a time that their values, once built, die young. */
export function* gather(context: RunningTask, meter: Meter, flows: readonly Flow[]): Generator<Gathered> {
  const makeTable: TableMaker<GroupTable> = (onFull) => new GroupTable(context, meter, flows.length, onFull);
  for (const table of fillTables(context, meter, flows, makeTable)) {
    const order = orderByWord(table.index.hashes());
    const inputs = table.groups(order);
    for (let start = 0, end = 0; start < order.length; start = end) {
      end = endOfChunk(inputs, start, Math.min(order.length, start + CHUNK_RECORDS));
      const shifted = inputs.map((groups) => ({ ...groups, starts: groups.starts.subarray(start, end + 1) }));
      yield { keys: table.index.keys, order: order.subarray(start, end), inputs: shifted };
    }
  }
}

function endOfChunk(inputs: readonly Groups[], start: number, limit: number): number {
  let end = limit;
  for (const { starts } of inputs) {
    while (end > start + 1 && starts[end] - starts[start] > GATHERED_RECORDS) end = (start + end + 1) >>> 1;
  }
  return end;
}

const sizeAt = ({ starts }: Groups, k: number): number => starts[k + 1] - starts[k];

/** The group of each key. */
function groupsOf({ values, places, starts }: Groups): unknown[][] {
  const first = starts[0];
  const items = values.gather(places.subarray(first, starts.at(-1)));
  const groups: unknown[][] = [];
  for (let k = 0; k + 1 < starts.length; k++) {
    const [start, end] = [starts[k] - first, starts[k + 1] - first];
    groups.push(Array.isArray(items) ? items.slice(start, end) : numbersBetween(items, start, end));
  }
  return groups;
}

function numbersBetween(numbers: Int32Array | Float64Array, start: number, end: number): number[] {
  const group: number[] = [];
  for (let i = start; i < end; i++) group.push(numbers[i]);
  return group;
}

/** With one input, a key is paired with its group. With more, it is paired with an array of its groups. */
export function* cogroup(gathered: Iterable<Gathered>): Generator<PairChunk> {
  for (const { keys, order, inputs } of gathered) {
    const groups = inputs.map(groupsOf);
    const values = groups.length === 1 ? groups[0] : groups[0].map((_, k) => groups.map((ofInput) => ofInput[k]));
    yield pairChunk("cogroup", keys.gather(order), values, order.length);
  }
}

/** In place of a position, for a side that has no value. */
const NO_VALUE = 2 ** 30;

/** The values at these positions, or null for `NO_VALUE`. One that repeats in a row is built once. */
function pick(values: HeldValues, positions: Uint32Array): Items {
  const needed = new Uint32Array(positions.length);
  let count = 0;
  for (let i = 0; i < positions.length; i++) {
    if (positions[i] !== NO_VALUE && (count === 0 || positions[i] !== needed[count - 1]))
      needed[count++] = positions[i];
  }
  const items = values.gather(needed.subarray(0, count));
  if (count === positions.length) return items;
  const picked = nulls(positions.length);
  for (let i = 0, at = 0; i < positions.length; i++) {
    if (positions[i] === NO_VALUE) continue;
    if (positions[i] !== needed[at]) at++;
    picked[i] = items[at];
  }
  return picked;
}

interface JoinedChunk extends Chunk {
  readonly keys: Items;
  readonly lefts: Items;
  readonly rights: Items;
}

const JOINED: ChunkForm = {
  key: "joined",
  loopSource: (chunk, record, body) =>
    `for (let i = 0, { keys, lefts, rights } = ${chunk}; i < keys.length; i++) {
      const ${record} = [keys[i], [lefts[i], rights[i]]]; ${body} }`,
};

export function* join(gathered: Iterable<Gathered>, type: JoinType): Generator<JoinedChunk> {
  // A side with no value counts as one null where the other side is to be kept.
  const fewestLefts = Number(type === "right" || type === "full");
  const fewestRights = Number(type === "left" || type === "full");
  const [keyAt, leftAt, rightAt] = [0, 1, 2].map(() => new Uint32Array(CHUNK_RECORDS));
  for (const { keys, order, inputs } of gathered) {
    const [left, right] = inputs;
    const chunkOf = (rows: number): JoinedChunk => ({
      form: JOINED,
      keys: keys.gather(keyAt.subarray(0, rows)),
      lefts: pick(left.values, leftAt.subarray(0, rows)),
      rights: pick(right.values, rightAt.subarray(0, rows)),
    });
    let rows = 0;
    for (let k = 0; k < order.length; k++) {
      const lefts = sizeAt(left, k);
      const rights = sizeAt(right, k);
      for (let i = 0; i < Math.max(lefts, fewestLefts); i++) {
        for (let j = 0; j < Math.max(rights, fewestRights); j++) {
          keyAt[rows] = order[k];
          leftAt[rows] = lefts > 0 ? left.places[left.starts[k] + i] : NO_VALUE;
          rightAt[rows] = rights > 0 ? right.places[right.starts[k] + j] : NO_VALUE;
          rows++;
          if (rows < CHUNK_RECORDS) continue;
          yield chunkOf(rows);
          rows = 0;
        }
      }
    }
    if (rows > 0) yield chunkOf(rows);
  }
}

export function* intersection(gathered: Iterable<Gathered>): Generator<unknown[]> {
  for (const { keys, order, inputs } of gathered) {
    const shared = order.filter((_, k) => inputs.every((groups) => sizeAt(groups, k) > 0));
    yield Array.from(shared, (at) => keys.items[at]);
  }
}

export function* subtract(gathered: Iterable<Gathered>, keysOnly: boolean): Generator<unknown[]> {
  for (const { keys, order, inputs } of gathered) {
    const kept: unknown[] = [];
    for (const [k, group] of groupsOf(inputs[0]).entries()) {
      if (sizeAt(inputs[1], k) > 0) continue;
      const key = keys.items[order[k]];
      for (const value of group) kept.push(keysOnly ? key : [key, value]);
    }
    yield kept;
  }
}
