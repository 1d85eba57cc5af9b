// Stable sorts that give an order of positions, and leave the keys where they are.

import { compareKeys } from "./key-order.js";
import type { ValueList } from "./value-list.js";

const DIGIT_BITS = 11;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;
/** Below this, clearing the radix counters costs more than comparing. */
const FEWEST_FOR_RADIX = 256;

function positions(count: number): Uint32Array {
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[i] = i;
  return order;
}

/** Reorders `order` by the word at each position. */
export function orderByWord(words: Uint32Array, order: Uint32Array = positions(words.length)): Uint32Array {
  if (order.length < FEWEST_FOR_RADIX) return order.sort((a, b) => words[a] - words[b]);
  let from = order;
  let to: Uint32Array = new Uint32Array(order.length);
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    if (radixPass(words, shift, from, to)) [from, to] = [to, from];
  }
  return from;
}

/** Gives false, and writes nothing, if all the words share this digit. */
function radixPass(words: Uint32Array, shift: number, from: Uint32Array, to: Uint32Array): boolean {
  const starts = new Uint32Array(DIGIT_MASK + 2);
  for (let i = 0; i < words.length; i++) starts[((words[i] >>> shift) & DIGIT_MASK) + 1]++;
  if (starts.includes(words.length)) return false;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) starts[digit] += starts[digit - 1];
  for (let i = 0; i < from.length; i++) to[starts[(words[from[i]] >>> shift) & DIGIT_MASK]++] = from[i];
  return true;
}

/** Sorts numbers by their bits, once those are rearranged to order as the numbers do. */
function orderOfNumbers(keys: Int32Array | Float64Array, ascending: boolean): Uint32Array {
  const double = new Float64Array(1);
  const bits = new Int32Array(double.buffer);
  const low = new Uint32Array(keys.length);
  const high = new Uint32Array(keys.length);
  const direction = ascending ? 0 : -1;
  for (let i = 0; i < keys.length; i++) {
    // Adding 0 turns -0 into 0.
    double[0] = keys[i] + 0;
    if (Number.isNaN(double[0])) bits.set([0, 0x7ff80000]);
    const sign = bits[1] >> 31;
    low[i] = bits[0] ^ sign ^ direction;
    high[i] = bits[1] ^ (sign | 0x80000000) ^ direction;
  }
  return orderByWord(high, orderByWord(low));
}

/** The positions of `keys` in the order of `compareKeys`, or its reverse. Equal keys keep their order. */
export function sortedOrder({ numbers, items: keys }: ValueList, ascending: boolean): Uint32Array {
  if (numbers) return orderOfNumbers(numbers, ascending);
  const sign = ascending ? 1 : -1;
  return Uint32Array.from(Array.from(keys.keys()).sort((a, b) => sign * compareKeys(keys[a], keys[b])));
}

/** The partition of `key`, given the largest key of each partition but the last. */
export function rangePartition(key: unknown, bounds: readonly unknown[], ascending: boolean): number {
  let low = 0;
  let high = bounds.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareKeys(key, bounds[middle]) > 0) low = middle + 1;
    else high = middle;
  }
  return ascending ? low : bounds.length - low;
}
