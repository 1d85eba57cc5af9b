import { mix } from "./key-hash.js";

/** The state of the sfc32 generator. Each `stream` of a seed is independent. */
export function randomState(seed: number, stream = 0): Int32Array {
  const state = Int32Array.of(mix(seed | 0), mix(Math.floor(seed / 2 ** 32)), mix(stream), 1);
  for (let i = 0; i < 12; i++) nextWord(state);
  return state;
}

function nextWord(state: Int32Array): number {
  const word = (state[0] + state[1] + state[3]++) | 0;
  state[0] = state[1] ^ (state[1] >>> 9);
  state[1] = state[2] + (state[2] << 3);
  state[2] = ((state[2] << 21) | (state[2] >>> 11)) + word;
  return word;
}

/** A number in [0, 1). */
export const nextRandom = (state: Int32Array): number =>
  ((nextWord(state) >>> 5) * 2 ** 26 + (nextWord(state) >>> 6)) / 2 ** 53;

/** A seeded source of numbers in [0, 1). */
export function seededRandom(seed: number, stream = 0): () => number {
  const state = randomState(seed, stream);
  return () => nextRandom(state);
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
