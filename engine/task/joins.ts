// The operators that are a cogroup, followed by a look at each key's groups.

import type { JoinType } from "../plan/operators.js";
import { aggregate } from "./aggregation.js";
import { COGROUP_COMBINERS, cogroupValues } from "./combiners.js";
import type { Flow } from "./flow.js";
import type { Meter } from "./meter.js";
import type { TaskContext } from "./task-context.js";

type Cogrouped = Iterable<[key: unknown, groups: unknown[][]][]>;

const CHUNK_RECORDS = 1024;
const MISSING = [null];

export function cogroup(context: TaskContext, meter: Meter, flows: readonly Flow[]): Cogrouped {
  const inputs = flows.map((flow, i) => ({ flow, combine: cogroupValues(i, flows.length) }));
  return aggregate(context, meter, inputs, COGROUP_COMBINERS) as Cogrouped;
}

export function* join(cogrouped: Cogrouped, type: JoinType): Generator<unknown[]> {
  const keepsLeft = type === "left" || type === "full";
  const keepsRight = type === "right" || type === "full";
  let joined: unknown[] = [];
  for (const entries of cogrouped) {
    for (const entry of entries) {
      const groups = entry[1];
      const lefts = groups[0].length === 0 && keepsRight ? MISSING : groups[0];
      const rights = groups[1].length === 0 && keepsLeft ? MISSING : groups[1];
      for (let i = 0; i < lefts.length; i++) {
        for (let j = 0; j < rights.length; j++) {
          if (joined.push([entry[0], [lefts[i], rights[j]]]) < CHUNK_RECORDS) continue;
          yield joined;
          joined = [];
        }
      }
    }
  }
  yield joined;
}

export function* intersection(cogrouped: Cogrouped): Generator<unknown[]> {
  for (const entries of cogrouped) {
    yield entries.filter(([, [lefts, rights]]) => lefts.length > 0 && rights.length > 0).map(([key]) => key);
  }
}

export function* subtract(cogrouped: Cogrouped, keysOnly: boolean): Generator<unknown[]> {
  for (const entries of cogrouped) {
    const kept: unknown[] = [];
    for (const [key, [lefts, rights]] of entries) {
      if (rights.length === 0) for (const value of lefts) kept.push(keysOnly ? key : [key, value]);
    }
    yield kept;
  }
}
