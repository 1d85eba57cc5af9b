// Stable sorts that give an order of positions, and leave the keys where they are.

import { isDate, timeOf } from "./dates.js";
import { compareKeys } from "./key-order.js";
import { sortWords } from "./radix-sort.js";
import { orderOfStrings } from "./string-sort.js";
import { ValueList } from "./value-list.js";

function positions(count: number): Uint32Array {
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) order[i] = i;
  return order;
}

/** The positions of `words` in their order. It sorts `words` too. */
export function orderByWord(words: Uint32Array): Uint32Array {
  const order = positions(words.length);
  sortWords(words, order);
  return order;
}

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);
const LOW = 0;
const HIGH = 1;

/** One half of a number's bits, rearranged to order as the numbers do, or the other way if `direction` is -1. */
function wordOf(key: number, half: number, direction: number): number {
  if (Number.isNaN(key)) return ~direction;
  // Adding 0 turns -0 into 0.
  double[0] = key + 0;
  // A negative number orders backwards, so all its bits are flipped. Of any other, only the sign bit is.
  const ifNegative = halves[HIGH] >> 31;
  const signBit = half << 31;
  return halves[half] ^ (ifNegative | signBit) ^ direction;
}

function highWords(keys: Int32Array | Float64Array, direction: number): Uint32Array {
  const words = new Uint32Array(keys.length);
  for (let i = 0; i < keys.length; i++) words[i] = wordOf(keys[i], HIGH, direction);
  return words;
}

/** Sorts by the high halves, which tell most numbers apart, and then each run of ties by the low ones. */
function orderOfNumbers(keys: Int32Array | Float64Array, ascending: boolean): Uint32Array {
  const direction = ascending ? 0 : -1;
  const words = highWords(keys, direction);
  const order = orderByWord(words);
  breakTies(keys, words, order, direction);
  return order;
}

function breakTies(keys: Int32Array | Float64Array, words: Uint32Array, order: Uint32Array, direction: number): void {
  for (let start = 0, end = 1; start < words.length; start = end++) {
    while (end < words.length && words[end] === words[start]) end++;
    if (end - start === 1) continue;
    for (let i = start; i < end; i++) words[i] = wordOf(keys[order[i]], LOW, direction);
    sortWords(words, order, start, end);
  }
}

/** Sorts by each item in turn, from the last. Every pass is stable, so the first item decides most. */
function orderOfTuples(keys: readonly unknown[][], ascending: boolean): Uint32Array | null {
  let order = positions(keys.length);
  for (let item = keys[0].length - 1; item >= 0; item--) {
    const column = new ValueList();
    for (let i = 0; i < order.length; i++) column.push(keys[order[i]].at(item));
    const within = orderWithoutComparing(column, ascending);
    if (!within) return null;
    for (let i = 0; i < within.length; i++) within[i] = order[within[i]];
    order = within;
  }
  return order;
}

const MOST_TUPLE_ITEMS = 4;

/** Null unless the keys are all numbers, all strings, all dates, or short tuples of such columns. */
function orderWithoutComparing({ numbers, items }: ValueList, ascending: boolean): Uint32Array | null {
  if (numbers) return orderOfNumbers(numbers, ascending);
  const keys = items as unknown[];
  if (keys.every((key) => typeof key === "string")) return orderOfStrings(keys, positions(keys.length), ascending);
  if (keys.every(isDate)) return orderOfNumbers(new Float64Array(keys.map(timeOf)), ascending);
  const width = Array.isArray(keys[0]) ? keys[0].length : 0;
  const isTuple = (key: unknown): key is unknown[] => Array.isArray(key) && key.length === width;
  return width <= MOST_TUPLE_ITEMS && keys.every(isTuple) ? orderOfTuples(keys, ascending) : null;
}

/** The positions of `keys` in the order of `compareKeys`, or its reverse. Equal keys keep their order. */
export function sortedOrder(list: ValueList, ascending: boolean): Uint32Array {
  const order = orderWithoutComparing(list, ascending);
  if (order) return order;
  const keys = list.items;
  const sign = ascending ? 1 : -1;
  return new Uint32Array(Array.from(keys.keys()).sort((a, b) => sign * compareKeys(keys[a], keys[b])));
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
