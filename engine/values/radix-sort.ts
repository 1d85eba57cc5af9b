// A stable sort of 32-bit words. Each word moves with its position, so every pass reads memory in order.

/** Below this, clearing the counters costs more than inserting. */
const FEWEST_FOR_RADIX = 64;
/** Below this, a fourth pass costs less than eight times the counters. */
const FEWEST_FOR_WIDE = 4096;
const [NARROW_BITS, WIDE_BITS] = [8, 11];

const NARROW_STARTS = new Uint32Array(1 << NARROW_BITS);
const WIDE_STARTS = new Uint32Array(1 << WIDE_BITS);
/** Room for the many short runs of ties that a sort goes on to. */
const SPARE = { words: new Uint32Array(FEWEST_FOR_WIDE), order: new Uint32Array(FEWEST_FOR_WIDE) };

/** Sorts `words`, and moves the items of `order` alike. */
export function sortWords(words: Uint32Array, order: Uint32Array, start = 0, end = words.length): void {
  if (end - start < FEWEST_FOR_RADIX) {
    insertionSort(words, order, start, end);
    return;
  }
  if (isSorted(words, start, end)) return;
  const own = { words: words.subarray(start, end), order: order.subarray(start, end) };
  let from = own;
  const count = end - start;
  const isShort = count < FEWEST_FOR_WIDE;
  let to: typeof own = isShort
    ? { words: SPARE.words.subarray(0, count), order: SPARE.order.subarray(0, count) }
    : { words: new Uint32Array(count), order: new Uint32Array(count) };
  const starts = isShort ? NARROW_STARTS : WIDE_STARTS;
  for (let shift = 0; shift < 32; shift += isShort ? NARROW_BITS : WIDE_BITS) {
    countDigits(from.words, shift, starts);
    // A digit that all the words share needs no pass.
    if (starts.includes(count)) continue;
    countsToStarts(starts);
    scatter(from.words, from.order, to.words, to.order, shift, starts);
    [from, to] = [to, from];
  }
  if (from === own) return;
  own.words.set(from.words);
  own.order.set(from.order);
}

function isSorted(words: Uint32Array, start: number, end: number): boolean {
  for (let i = start + 1; i < end; i++) if (words[i - 1] > words[i]) return false;
  return true;
}

function insertionSort(words: Uint32Array, order: Uint32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const word = words[i];
    const item = order[i];
    let at = i;
    for (; at > start && words[at - 1] > word; at--) {
      words[at] = words[at - 1];
      order[at] = order[at - 1];
    }
    words[at] = word;
    order[at] = item;
  }
}

function countDigits(words: Uint32Array, shift: number, starts: Uint32Array): void {
  const mask = starts.length - 1;
  starts.fill(0);
  for (let i = 0; i < words.length; i++) starts[(words[i] >>> shift) & mask]++;
}

function countsToStarts(starts: Uint32Array): void {
  for (let digit = 0, total = 0; digit < starts.length; digit++) {
    const count = starts[digit];
    starts[digit] = total;
    total += count;
  }
}

function scatter(
  words: Uint32Array,
  order: Uint32Array,
  toWords: Uint32Array,
  toOrder: Uint32Array,
  shift: number,
  starts: Uint32Array,
): void {
  const mask = starts.length - 1;
  for (let i = 0; i < words.length; i++) {
    const at = starts[(words[i] >>> shift) & mask]++;
    toWords[at] = words[i];
    toOrder[at] = order[i];
  }
}
