// The operators that gather every value of a key, and then look at each key's groups.

import type { JoinType } from "../../plan/operators.js";
import { orderByWord } from "../../values/key-sort.js";
import { type Groups, GroupTable } from "../aggregate/group-table.js";
import type { Flow } from "../loop/flow.js";
import type { Meter } from "../metrics/meter.js";
import { CHUNK_RECORDS } from "../pairs.js";
import { fillTables, type TableMaker } from "../spill/spilling.js";
import type { RunningTask } from "../task-context.js";

/** Some keys, by their numbers in `order`, with the groups that each input has for them. */
interface Gathered {
  readonly keys: ArrayLike<unknown>;
  readonly order: Uint32Array;
  readonly inputs: readonly Groups[];
}

export function* gather(context: RunningTask, meter: Meter, flows: readonly Flow[]): Generator<Gathered> {
  const makeTable: TableMaker<GroupTable> = (onFull) => new GroupTable(context, meter, flows.length, onFull);
  for (const table of fillTables(context, meter, flows, makeTable)) {
    const order = orderByWord(table.index.hashes());
    const inputs = table.groups();
    for (let start = 0; start < order.length; start += CHUNK_RECORDS) {
      yield { keys: table.index.keys.items, order: order.subarray(start, start + CHUNK_RECORDS), inputs };
    }
  }
}

const sizeAt = ({ starts }: Groups, at: number): number => starts[at + 1] - starts[at];

const valueAt = ({ values, places, starts }: Groups, at: number, i: number): unknown => values[places[starts[at] + i]];

function groupAt(groups: Groups, at: number): unknown[] {
  const group: unknown[] = [];
  for (let i = 0, size = sizeAt(groups, at); i < size; i++) group.push(valueAt(groups, at, i));
  return group;
}

/** With one input, a key is paired with its group. With more, it is paired with an array of its groups. */
export function* cogroup(gathered: Iterable<Gathered>): Generator<unknown[]> {
  for (const { keys, order, inputs } of gathered) {
    const groupsAt = (at: number): unknown[] =>
      inputs.length === 1 ? groupAt(inputs[0], at) : inputs.map((groups) => groupAt(groups, at));
    yield Array.from(order, (at) => [keys[at], groupsAt(at)]);
  }
}

export function* join(gathered: Iterable<Gathered>, type: JoinType): Generator<unknown[]> {
  // A side with no value counts as one null where the other side is to be kept.
  const fewestLefts = Number(type === "right" || type === "full");
  const fewestRights = Number(type === "left" || type === "full");
  let joined: unknown[] = [];
  for (const { keys, order, inputs } of gathered) {
    const [left, right] = inputs;
    for (let k = 0; k < order.length; k++) {
      const at = order[k];
      const lefts = sizeAt(left, at);
      const rights = sizeAt(right, at);
      for (let i = 0; i < Math.max(lefts, fewestLefts); i++) {
        for (let j = 0; j < Math.max(rights, fewestRights); j++) {
          const values = [lefts > 0 ? valueAt(left, at, i) : null, rights > 0 ? valueAt(right, at, j) : null];
          joined.push([keys[at], values]);
          if (joined.length < CHUNK_RECORDS) continue;
          yield joined;
          joined = [];
        }
      }
    }
  }
  yield joined;
}

export function* intersection(gathered: Iterable<Gathered>): Generator<unknown[]> {
  for (const { keys, order, inputs } of gathered) {
    const shared = order.filter((at) => inputs.every((groups) => sizeAt(groups, at) > 0));
    yield Array.from(shared, (at) => keys[at]);
  }
}

export function* subtract(gathered: Iterable<Gathered>, keysOnly: boolean): Generator<unknown[]> {
  for (const { keys, order, inputs } of gathered) {
    const kept: unknown[] = [];
    for (const at of order) {
      if (sizeAt(inputs[1], at) > 0) continue;
      for (const value of groupAt(inputs[0], at)) kept.push(keysOnly ? keys[at] : [keys[at], value]);
    }
    yield kept;
  }
}
