// The transformations that keep records at random.

import { capture } from "../../../closure/capture.js";
import { Reason } from "../../../closure/identity/reasons.js";
import { markUnrepeatable } from "../../../lineage/fingerprint/index.js";
import type { Lineage, Shipped } from "../../../lineage/lineage.js";
import type { Sampling } from "../../../plan/operators.js";
import { fractionLookup } from "../../../task/sampling.js";
import { hashKey } from "../../../values/key-hash.js";
import { randomSeed, seededRandom, shuffleInPlace } from "../../../values/random.js";
import { checkFraction } from "../checks.js";
import { groupByKey } from "./by-key.js";
import { pipe } from "./lowering.js";
import { mapPartitions } from "./partitions.js";

export function sample(parent: Lineage, withReplacement: boolean, fraction: number, seed?: number): Lineage {
  checkFraction(fraction, withReplacement);
  const sampling: Sampling = withReplacement
    ? { kind: "poisson", mean: fraction }
    : { kind: "range", from: 0, to: fraction };
  return seeded(seed, (drawn) => sampled("sample", parent, sampling, drawn));
}

/** Every split draws the same number for a record, and keeps it if that is in its own range. */
export function randomSplit(parent: Lineage, weights: readonly number[], seed?: number): Lineage[] {
  const shared = seed ?? randomSeed();
  return splitRanges(weights).map((range) =>
    seeded(seed, () => sampled("randomSplit", parent, { kind: "range", ...range }, shared)),
  );
}

/** Divides [0, 1) in proportion to the weights. */
export function splitRanges(weights: readonly number[]): { from: number; to: number }[] {
  const ends: number[] = [];
  for (const weight of weights) ends.push((ends.at(-1) ?? 0) + weight);
  const total = ends.at(-1) ?? 0;
  if (!(Number.isFinite(total) && total > 0) || weights.some((weight) => weight < 0)) {
    throw new RangeError(`randomSplit needs weights of 0 or more with a positive sum, not [${weights.join(", ")}]`);
  }
  return ends.map((end, i) => ({ from: (ends[i - 1] ?? 0) / total, to: end / total }));
}

export function sampleByKey(
  parent: Lineage,
  withReplacement: boolean,
  fractions: ReadonlyMap<unknown, number>,
  seed?: number,
): Lineage {
  for (const fraction of fractions.values()) checkFraction(fraction, withReplacement);
  const captured = capture(new Map(fractions), "sampleByKey");
  const sampling = { kind: "byKey", withReplacement, fractions: captured.closure.id } as const;
  return seeded(seed, (drawn) => sampled("sampleByKey", parent, sampling, drawn, [captured]));
}

export function sampleByKeyExact(
  parent: Lineage,
  withReplacement: boolean,
  fractions: ReadonlyMap<unknown, number>,
  seed?: number,
): Lineage {
  for (const fraction of fractions.values()) checkFraction(fraction, withReplacement);
  return seeded(seed, (drawn) =>
    mapPartitions("mapPartitions", [groupByKey(parent)], exactSampler(withReplacement, fractions, drawn), true),
  );
}

/** Makes an RDD with the user's seed, or else with a random one, which no later run would have. */
function seeded(seed: number | undefined, make: (seed: number) => Lineage): Lineage {
  return seed === undefined ? markUnrepeatable(make(randomSeed()), Reason.random) : make(seed);
}

function sampled(name: string, parent: Lineage, sampling: Sampling, seed: number, shipped?: Shipped[]): Lineage {
  return pipe(name, [{ parent }], { kind: "sample", sampling, seed }, { partitioner: parent.partitioner, shipped });
}

/** Gives the partition function that draws an exact share of each key's group. */
function exactSampler<K, V>(
  withReplacement: boolean,
  fractions: ReadonlyMap<K, number>,
  seed: number,
): (groups: Iterable<[K, V[]]>) => Generator<[K, V]> {
  return function* (groups) {
    const fractionOf = fractionLookup(fractions);
    for (const [key, values] of groups) {
      const random = seededRandom(seed, hashKey(key));
      const wanted = Math.ceil(values.length * fractionOf(key));
      if (!withReplacement) shuffleInPlace(values, random);
      for (let i = 0; i < wanted; i++) yield [key, values[withReplacement ? Math.floor(random() * values.length) : i]];
    }
  };
}
