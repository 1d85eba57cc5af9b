import type { Sampling } from "../plan/operators.js";
import { KeyIndex } from "../values/key-index.js";
import { nextRandom, poisson, randomState, seededRandom } from "../values/random.js";
import { Flow } from "./loop/flow.js";
import type { Meter } from "./metrics/meter.js";
import { keyOf, preview } from "./pairs.js";
import type { RunningTask } from "./task-context.js";

/** Says how many copies of a record to keep. */
type Sampler = (record: unknown) => number;

export async function sample(
  context: RunningTask,
  meter: Meter,
  input: Flow,
  sampling: Sampling,
  seed: number,
): Promise<Flow> {
  if (sampling.kind === "range") {
    const { from, to } = sampling;
    const state = randomState(seed, meter.partition);
    // It calls no closure of this task, or V8 would compile the loop again for the next.
    const makeTest = () => (): boolean => {
      const draw = nextRandom(state);
      return draw >= from && draw < to;
    };
    return input.throughOwn("filter", meter, "sample range", makeTest, { reads: [] });
  }
  const random = seededRandom(seed, meter.partition);
  const repeated = (copiesOf: Sampler): Flow =>
    Flow.ofRecords(context, meter, repeat(input.records(meter), copiesOf), "shared");
  if (sampling.kind === "poisson") return repeated(() => poisson(random, sampling.mean));
  const fractionOf = fractionLookup((await context.restore<Map<unknown, number>>(sampling.fractions)).fn);
  if (sampling.withReplacement) return repeated((record) => poisson(random, fractionOf(keyOf(record))));
  return input.throughOwn("filter", meter, "sample byKey", () => (record) => fractionOf(keyOf(record)) > random());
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

function* repeat(records: Iterable<unknown>, copiesOf: Sampler): Generator<unknown> {
  for (const record of records) for (let copies = copiesOf(record); copies > 0; copies--) yield record;
}
