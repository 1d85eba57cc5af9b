import type { Aggregator } from "../../plan/operators.js";
import { decodeBatch } from "../../values/codec.js";
import type { TaskContext } from "../task-context.js";

type Create = (value: unknown) => unknown;
type Merge = (combiner: unknown, value: unknown) => unknown;

/** How to take in one kind of input. `key` is equal for the same code. */
export interface Combine {
  readonly key: string;
  readonly create: Create;
  readonly merge: Merge;
}

/** `values` takes in values, and `combiners` the results of doing so elsewhere. */
export interface Combiners {
  readonly values: Combine;
  readonly combiners: Combine;
}

const same: Create = (value) => value;
const add: Merge = (a, b) => (a as number) + (b as number);

function from(key: string, create: Create, mergeValue: Merge, mergeCombiners: Merge): Combiners {
  return {
    values: { key, create, merge: mergeValue },
    combiners: { key: `${key} combiners`, create: same, merge: mergeCombiners },
  };
}

/** Gives a fresh copy of an encoded zero value on each call. */
export function zeroMaker(encoded: Uint8Array): () => unknown {
  const [zero] = decodeBatch(encoded);
  if (typeof zero !== "object" || zero === null) return () => zero;
  // Most zeros are short flat arrays, and there is one for every key.
  const isFlat = Array.isArray(zero) && zero.every((item) => typeof item !== "object");
  return isFlat ? () => zero.slice() : () => decodeBatch(encoded)[0];
}

export async function restoreCombiners(context: TaskContext, aggregator: Aggregator): Promise<Combiners> {
  switch (aggregator.kind) {
    case "first":
      return from("first", same, same, same);
    case "count":
      return from(
        "count",
        () => 1,
        (count) => (count as number) + 1,
        add,
      );
    case "reduce": {
      const { fn, key } = await context.restore<Merge>(aggregator.fn);
      return from(`reduce ${key}`, same, fn, fn);
    }
    case "combine": {
      type Functions = { createCombiner: Create; mergeValue: Merge; mergeCombiners: Merge };
      const { fn, key } = await context.restore<Functions>(aggregator.fn);
      return from(`combine ${key}`, fn.createCombiner, fn.mergeValue, fn.mergeCombiners);
    }
    case "aggregate": {
      const { fn, key } = await context.restore<{ seqOp: Merge; combOp: Merge }>(aggregator.fn);
      const { seqOp, combOp } = fn;
      const zero = zeroMaker(aggregator.zero);
      return from(`aggregate ${key}`, (value) => seqOp(zero(), value), seqOp, combOp);
    }
  }
}
