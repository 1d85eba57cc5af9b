// Whole numbers as the fewest bits that tell them apart: each is `least + step * n`, and only `n` is stored.

import type { ByteWriter, Section } from "./bytes.js";

/** Doubles for the least, the step, the count and the bits of each `n`. The bits follow, lowest first. */
const HEAD_BYTES = 32;
const MOST_BITS = 31;

export interface Packing {
  readonly least: number;
  readonly step: number;
  readonly bits: number;
  readonly bytes: number;
}

function greatestCommonDivisor(a: number, b: number): number {
  while (b !== 0) [a, b] = [b, a % b];
  return a;
}

/** Null unless the values are whole numbers that lie close enough together. */
export function packingOf(values: Float64Array): Packing | null {
  let least = values[0];
  let most = least;
  let step = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    // Within this bound, the difference of any two is exact.
    if (!Number.isInteger(value) || Math.abs(value) > 2 ** 51 || Object.is(value, -0)) return null;
    if (value < least) least = value;
    if (value > most) most = value;
    const distance = Math.abs(value - values[0]);
    if (step !== 1 && Math.floor(distance / step) * step !== distance) step = greatestCommonDivisor(distance, step);
  }
  step ||= 1;
  const largest = (most - least) / step;
  if (!(largest < 2 ** MOST_BITS)) return null;
  const bits = Math.max(1, 32 - Math.clz32(largest));
  // A spare word lets each number be read from two, wherever it lies.
  const words = Math.ceil((values.length * bits) / 32) + 1;
  return { least, step, bits, bytes: HEAD_BYTES + 4 * words };
}

export function writePacked(output: ByteWriter, tag: number, values: Float64Array, packing: Packing): void {
  const { least, step, bits, bytes } = packing;
  const { buffer, offset } = output.section(tag, bytes);
  new Float64Array(buffer, offset, HEAD_BYTES / 8).set([least, step, values.length, bits]);
  const words = new Int32Array(buffer, offset + HEAD_BYTES, (bytes - HEAD_BYTES) / 4).fill(0);
  for (let i = 0, word = 0, shift = 0; i < values.length; i++) {
    const n = ((values[i] - least) / step) | 0;
    words[word] |= n << shift;
    // In two shifts, since one of 32 would be none.
    words[word + 1] |= (n >>> 1) >>> (31 - shift);
    word += (shift + bits) >>> 5;
    shift = (shift + bits) & 31;
  }
}

/** The numbers, each divided by `scale`. */
export function readPacked({ buffer, offset, length }: Section, scale: number): Float64Array | Int32Array {
  const [least, step, count, bits] = new Float64Array(buffer, offset, HEAD_BYTES / 8);
  const words = new Int32Array(buffer, offset + HEAD_BYTES, (length - HEAD_BYTES) / 4);
  if (!(bits >= 1 && bits <= MOST_BITS && count * bits <= 32 * (words.length - 1)))
    throw new RangeError("a packed column is cut short");
  const isNarrow = scale === 1 && Math.abs(least) + step * 2 ** bits < 2 ** 31;
  if (isNarrow) return unpackIntegers(words, new Int32Array(count), bits | 0, least | 0, step | 0);
  return unpackDoubles(words, new Float64Array(count), bits | 0, least, step, scale);
}

const bitsAt = (words: Int32Array, word: number, shift: number): number =>
  (words[word] >>> shift) | ((words[word + 1] << 1) << (31 - shift));

// Each type of array has a loop of its own, which V8 then compiles for that type alone.

function unpackIntegers(words: Int32Array, values: Int32Array, bits: number, least: number, step: number): Int32Array {
  const mask = -1 >>> (32 - bits);
  for (let i = 0, word = 0, shift = 0; i < values.length; i++) {
    values[i] = least + Math.imul(step, bitsAt(words, word, shift) & mask);
    word += (shift + bits) >>> 5;
    shift = (shift + bits) & 31;
  }
  return values;
}

function unpackDoubles(
  words: Int32Array,
  values: Float64Array,
  bits: number,
  least: number,
  step: number,
  scale: number,
): Float64Array {
  const mask = -1 >>> (32 - bits);
  for (let i = 0, word = 0, shift = 0; i < values.length; i++) {
    values[i] = (least + step * (bitsAt(words, word, shift) & mask)) / scale;
    word += (shift + bits) >>> 5;
    shift = (shift + bits) & 31;
  }
  return values;
}
