import type { Sampling } from "../plan/operators.js";
import { KeyIndex } from "../values/key-index.js";
import { poisson } from "../values/random.js";
import { keyOf, preview } from "./pairs.js";
import type { RunningTask } from "./task-context.js";

/** Says how many copies of a record to keep. */
type Sampler = (record: unknown) => number;

export const mayRepeat = (sampling: Sampling): boolean =>
  sampling.kind === "poisson" || (sampling.kind === "byKey" && sampling.withReplacement);

export async function restoreSampler(context: RunningTask, sampling: Sampling, random: () => number): Promise<Sampler> {
  switch (sampling.kind) {
    case "range":
      return () => {
        const draw = random();
        return Number(draw >= sampling.from && draw < sampling.to);
      };
    case "poisson":
      return () => poisson(random, sampling.mean);
    case "byKey": {
      const fractionOf = fractionLookup((await context.restore<Map<unknown, number>>(sampling.fractions)).fn);
      return (record) => {
        const fraction = fractionOf(keyOf(record));
        return sampling.withReplacement ? poisson(random, fraction) : Number(random() < fraction);
      };
    }
  }
}

/** Looks keys up by value, which the Map itself does not. */
export function fractionLookup(byKey: ReadonlyMap<unknown, number>): (key: unknown) => number {
  const index = new KeyIndex();
  const fractions: number[] = [];
  for (const [key, fraction] of byKey) fractions[index.add(key)] = fraction;
  return (key) => {
    const fraction = fractions[index.add(key)];
    if (fraction === undefined) throw new RangeError(`No sampling fraction was given for the key ${preview(key)}`);
    return fraction;
  };
}

export function* sample(records: Iterable<unknown>, copiesOf: Sampler): Generator<unknown> {
  for (const record of records) for (let copies = copiesOf(record); copies > 0; copies--) yield record;
}
