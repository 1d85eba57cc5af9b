import { mix } from "./key-hash.js";

/** A seeded source of numbers in [0, 1), by the sfc32 generator. Each `stream` of a seed is independent. */
export function seededRandom(seed: number, stream = 0): () => number {
  const state = Int32Array.of(mix(seed | 0), mix(Math.floor(seed / 2 ** 32)), mix(stream), 1);
  const nextWord = (): number => {
    const word = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + word;
    return word;
  };
  for (let i = 0; i < 12; i++) nextWord();
  return () => ((nextWord() >>> 5) * 2 ** 26 + (nextWord() >>> 6)) / 2 ** 53;
}

export const randomSeed = (): number => Math.floor(Math.random() * 2 ** 53);

/** Counts the arrivals of a Poisson process in `mean` units of time. */
export function poisson(random: () => number, mean: number): number {
  let count = 0;
  const wait = (): number => -Math.log(1 - random());
  for (let time = wait(); time < mean; time += wait()) count++;
  return count;
}

export function shuffleInPlace<T>(items: T[], random: () => number): T[] {
  for (let i = items.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [items[i], items[j]] = [items[j], items[i]];
  }
  return items;
}
