// HyperLogLog: each register keeps the longest run of zeros among the hashes that fell to it.

import { hashKey, mix } from "../../../values/key-hash.js";

const FEWEST_BITS = 4;
const MOST_BITS = 20;

export function emptySketch(relativeSD: number): Uint8Array {
  const bits = Math.ceil(2 * Math.log2(1.054 / relativeSD));
  if (!(bits <= MOST_BITS)) throw new RangeError(`relativeSD must be at least 0.0011, not ${relativeSD}`);
  return new Uint8Array(2 ** Math.max(FEWEST_BITS, bits));
}

export function addToSketch(registers: Uint8Array, value: unknown): Uint8Array {
  const hash = hashKey(value);
  const at = hash & (registers.length - 1);
  registers[at] = Math.max(registers[at], Math.clz32(mix(hash + 1)) + 1);
  return registers;
}

export function mergeSketches(a: Uint8Array, b: Uint8Array): Uint8Array {
  for (let i = 0; i < a.length; i++) a[i] = Math.max(a[i], b[i]);
  return a;
}

export function estimateDistinct(registers: Uint8Array): number {
  const size = registers.length;
  const empty = registers.filter((rank) => rank === 0).length;
  const raw = ((0.7213 / (1 + 1.079 / size)) * size * size) / registers.reduce((sum, rank) => sum + 2 ** -rank, 0);
  // While many registers are empty, their count is the better estimate.
  const hashes = raw <= 2.5 * size && empty > 0 ? size * Math.log(size / empty) : raw;
  // Among 32-bit hashes, many values collide.
  return Math.round(-(2 ** 32) * Math.log1p(-Math.min(hashes / 2 ** 32, 0.999)));
}
