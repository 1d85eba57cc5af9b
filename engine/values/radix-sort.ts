// A stable sort of 32-bit words. Each word moves with its position, so every pass reads memory in order.

const DIGIT_BITS = 11;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;
/** Below this, clearing the counters costs more than inserting. */
const FEWEST_FOR_RADIX = 64;

const starts = new Uint32Array(DIGIT_MASK + 1);

/** Sorts `words`, and moves the items of `order` alike. */
export function sortWords(words: Uint32Array, order: Uint32Array, start = 0, end = words.length): void {
  if (end - start < FEWEST_FOR_RADIX) {
    insertionSort(words, order, start, end);
    return;
  }
  if (isSorted(words, start, end)) return;
  const own = { words: words.subarray(start, end), order: order.subarray(start, end) };
  let from = own;
  let to: typeof own = { words: new Uint32Array(end - start), order: new Uint32Array(end - start) };
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    countDigits(from.words, shift);
    // A digit that all the words share needs no pass.
    if (starts.includes(end - start)) continue;
    countsToStarts();
    scatter(from.words, from.order, to.words, to.order, shift);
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

function countDigits(words: Uint32Array, shift: number): void {
  starts.fill(0);
  for (let i = 0; i < words.length; i++) starts[(words[i] >>> shift) & DIGIT_MASK]++;
}

function countsToStarts(): void {
  for (let digit = 0, total = 0; digit <= DIGIT_MASK; digit++) {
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
): void {
  for (let i = 0; i < words.length; i++) {
    const at = starts[(words[i] >>> shift) & DIGIT_MASK]++;
    toWords[at] = words[i];
    toOrder[at] = order[i];
  }
}
