// A stable radix sort of strings, from their start. Each round packs the next few characters of each into a word.

import { sortWords } from "./radix-sort.js";

/** Strings that still tie after this many characters are compared, since they may go on doing so for very long. */
const DEEPEST = 96;

/** Some positions whose strings agree before `depth`. */
interface Ties {
  readonly start: number;
  readonly end: number;
  readonly depth: number;
}

/** A character plus one, so that 0 can stand for the end of the string. */
const digitAt = (text: string, at: number): number => (at < text.length ? text.charCodeAt(at) + 1 : 0);

/** How many words of each string are packed ahead. */
const PREFIX_WORDS = 4;

/** The digits of four characters from `depth` on, or -1 if one does not fit a byte. */
function wordAt(text: string, depth: number): number {
  let word = 0;
  for (let at = depth; at < depth + 4; at++) {
    const digit = digitAt(text, at);
    if (digit >= 0xff) return -1;
    word = (word << 8) | digit;
  }
  return word;
}

/** The first words of every string. Read in their order, strings lie side by side, which in later rounds they do not. */
function prefixesOf(keys: readonly string[]): Int32Array {
  const prefixes = new Int32Array(keys.length * PREFIX_WORDS);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    for (let n = 0; n < PREFIX_WORDS && 4 * n < key.length; n++) prefixes[i * PREFIX_WORDS + n] = wordAt(key, 4 * n);
  }
  return prefixes;
}

interface Sorting {
  readonly keys: readonly string[];
  readonly prefixes: Int32Array;
  readonly order: Uint32Array;
  readonly words: Uint32Array;
  /** What each word is xored with. */
  readonly flip: number;
}

/** Fills the words, and gives how many characters each holds: four if all of those fit a byte, or else one. */
function fillWords({ keys, prefixes, order, words, flip }: Sorting, { start, end, depth }: Ties): number {
  const isPacked = depth % 4 === 0 && depth < 4 * PREFIX_WORDS;
  let i = start;
  for (; i < end; i++) {
    const word = isPacked ? prefixes[order[i] * PREFIX_WORDS + (depth >> 2)] : wordAt(keys[order[i]], depth);
    if (word === -1) break;
    words[i] = word ^ flip;
  }
  if (i === end) return 4;
  for (i = start; i < end; i++) words[i] = digitAt(keys[order[i]], depth) ^ flip;
  return 1;
}

function sortByComparing(keys: readonly string[], order: Uint32Array, ascending: boolean): void {
  const sign = ascending ? 1 : -1;
  order.sort((a, b) => (keys[a] === keys[b] ? a - b : keys[a] < keys[b] ? -sign : sign));
}

/** Rearranges `order`, which holds each position of `keys` in turn, and gives it. */
export function orderOfStrings(keys: readonly string[], order: Uint32Array, ascending: boolean): Uint32Array {
  const words = new Uint32Array(keys.length);
  const flip = ascending ? 0 : -1;
  const sorting = { keys, prefixes: prefixesOf(keys), order, words, flip };
  const pending: Ties[] = [{ start: 0, end: keys.length, depth: 0 }];
  for (let ties = pending.pop(); ties; ties = pending.pop()) {
    if (ties.depth >= DEEPEST) {
      sortByComparing(keys, order.subarray(ties.start, ties.end), ascending);
      continue;
    }
    const width = fillWords(sorting, ties);
    const depth = ties.depth + width;
    const lastDigit = width === 4 ? 0xff : -1;
    sortWords(words, order, ties.start, ties.end);
    for (let start = ties.start, end = start + 1; start < ties.end; start = end++) {
      while (end < ties.end && words[end] === words[start]) end++;
      // Strings that tie on a word with their end in it are equal.
      if (end - start > 1 && ((words[start] ^ flip) & lastDigit) !== 0) pending.push({ start, end, depth });
    }
  }
  return order;
}
