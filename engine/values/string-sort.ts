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

/** Fills the words, and gives how many characters each holds: four if all of those fit a byte, or else one. */
function fillWords(keys: readonly string[], order: Uint32Array, words: Uint32Array, ties: Ties, flip: number): number {
  const { start, end, depth } = ties;
  let bits = 0;
  for (let i = start; i < end; i++) {
    const key = keys[order[i]];
    let word = 0;
    for (let at = depth; at < depth + 4; at++) {
      const digit = digitAt(key, at);
      bits |= digit;
      word = (word << 8) | digit;
    }
    words[i] = word ^ flip;
  }
  if (bits < 256) return 4;
  for (let i = start; i < end; i++) words[i] = digitAt(keys[order[i]], depth) ^ flip;
  return 1;
}

function sortByComparing(keys: readonly string[], order: Uint32Array, ascending: boolean): void {
  const sign = ascending ? 1 : -1;
  order.sort((a, b) => (keys[a] === keys[b] ? a - b : keys[a] < keys[b] ? -sign : sign));
}

/** Rearranges `order`, which holds each position of `keys` in turn, and gives it. */
export function orderOfStrings(keys: readonly string[], order: Uint32Array, ascending: boolean): Uint32Array {
  const words = new Uint32Array(keys.length);
  const pending: Ties[] = [{ start: 0, end: keys.length, depth: 0 }];
  for (let ties = pending.pop(); ties; ties = pending.pop()) {
    if (ties.depth >= DEEPEST) {
      sortByComparing(keys, order.subarray(ties.start, ties.end), ascending);
      continue;
    }
    const depth = ties.depth + fillWords(keys, order, words, ties, ascending ? 0 : -1);
    sortWords(words, order, ties.start, ties.end);
    for (let start = ties.start, end = start + 1; start < ties.end; start = end++) {
      while (end < ties.end && words[end] === words[start]) end++;
      // Strings that tie on a word with their end in it are equal.
      if (end - start > 1 && keys[order[start]].length >= depth) pending.push({ start, end, depth });
    }
  }
  return order;
}
