import { fractionLookup } from "../../task/sampling.js";
import { hashKey } from "../../values/key-hash.js";
import { seededRandom, shuffleInPlace } from "../../values/random.js";

/** Gives the partition function that draws an exact share of each key's group. */
export function exactSampler<K, V>(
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
