import { type Effects, NO_EFFECTS } from "../../closure/effects.js";
import type { FieldUse } from "../../plan/fields-used.js";
import type { Aggregator } from "../../plan/operators.js";
import { decodeBatch } from "../../values/codec.js";
import { Copier } from "../../values/copy.js";
import type { RunningTask } from "../task-context.js";

type Create = (value: unknown) => unknown;
type Merge = (combiner: unknown, value: unknown) => unknown;

/** How to take in one kind of input. `key` is equal for the same code. */
export interface Combine {
  readonly key: string;
  readonly create: Create;
  readonly merge: Merge;
  readonly effects: Effects;
  /** What `create` and `merge` use of a value. */
  readonly ofValues?: FieldUse;
}

/** `values` takes in values, and `combiners` the results of doing so elsewhere. */
export interface Combiners {
  readonly values: Combine;
  readonly combiners: Combine;
}

const same: Create = (value) => value;
const one: Create = () => 1;
const addOne: Merge = (count) => (count as number) + 1;
const add: Merge = (a, b) => (a as number) + (b as number);

function from(
  key: string,
  effects: Effects,
  create: Create,
  mergeValue: Merge,
  mergeCombiners: Merge,
  ofValues?: FieldUse,
): Combiners {
  return {
    values: { key, create, merge: mergeValue, effects, ofValues },
    combiners: { key: `${key} combiners`, create: same, merge: mergeCombiners, effects },
  };
}

/** Gives a fresh copy of an encoded zero value on each call. */
export function zeroMaker(encoded: Uint8Array): () => unknown {
  const [zero] = decodeBatch(encoded);
  if (typeof zero !== "object" || zero === null) return () => zero;
  const { copy } = new Copier(false);
  return () => copy(zero);
}

export async function restoreCombiners(context: RunningTask, aggregator: Aggregator): Promise<Combiners> {
  switch (aggregator.kind) {
    case "first":
      return from("first", NO_EFFECTS, same, same, same);
    case "count":
      return from("count", NO_EFFECTS, one, addOne, add);
    case "reduce": {
      const { fn, key, effects } = await context.restore<Merge>(aggregator.fn);
      return from(`reduce ${key}`, effects, same, fn, fn);
    }
    case "combine": {
      type Functions = { createCombiner: Create; mergeValue: Merge; mergeCombiners: Merge };
      const { fn, key, effects } = await context.restore<Functions>(aggregator.fn);
      const { createCombiner } = fn;
      const { copy } = new Copier(effects.mutates);
      // A captured object would otherwise be the combiner of every key.
      const create: Create = effects.usesCaptured ? (value) => copy(createCombiner(value)) : createCombiner;
      return from(`combine ${key}`, effects, create, fn.mergeValue, fn.mergeCombiners);
    }
    case "aggregate": {
      const { fn, key, effects } = await context.restore<{ seqOp: Merge; combOp: Merge }>(aggregator.fn);
      const { seqOp, combOp } = fn;
      const zero = zeroMaker(aggregator.zero);
      return from(`aggregate ${key}`, effects, (value) => seqOp(zero(), value), seqOp, combOp, aggregator.ofValues);
    }
  }
}
