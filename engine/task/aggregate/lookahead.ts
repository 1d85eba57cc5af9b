// In a table that has outgrown the CPU's cache, each pair waits for two cache misses in turn. So pairs of an integer and
// a number are queued, and a loop with no branch to mispredict fetches the entries of many before they are combined.

import { outOfLine } from "../../values/compile.js";
import type { KeyIndex } from "../../values/key-index.js";
import type { ValueList } from "../../values/value-list.js";
import { type PairChunk, pairChunk } from "../loop/chunks.js";

/** A smaller table stays in the cache. */
const FEWEST_KEYS = 1 << 16;
const QUEUED_PAIRS = 512;

interface Table {
  readonly index: KeyIndex;
  readonly combiners: ValueList;
}

export const needsLookahead = ({ index, combiners }: Table): boolean =>
  combiners.length >= FEWEST_KEYS && index.dense.length >= combiners.length && combiners.numbers !== null;

export class Lookahead {
  /** Written only so that V8 keeps the reads that add up to it. */
  fetched = 0;
  readonly #keys = new Int32Array(QUEUED_PAIRS);
  readonly #values = new Float64Array(QUEUED_PAIRS);
  #length = 0;
  #isQueueing = true;

  /** `combine` runs pairs through the table's loop, which offers each of them to `takes` first. */
  constructor(
    private readonly table: Table,
    private readonly combine: (pairs: PairChunk) => void,
  ) {}

  /**
   * Queues a pair of an integer and a number, and gives true. A pair of any other kind ends the queueing for good: the
   * queued pairs are combined first, so that the table takes all pairs in their order.
   */
  takes(key: unknown, value: unknown): boolean {
    if (!this.#isQueueing) return false;
    if (typeof key !== "number" || (key | 0) !== key || typeof value !== "number") {
      this.close();
      return false;
    }
    this.#keys[this.#length] = key;
    this.#values[this.#length] = value;
    this.#length++;
    if (this.#length === QUEUED_PAIRS) {
      this.close();
      this.#isQueueing = true;
    }
    return true;
  }

  /** Combines the queued pairs. Queueing stops first, or `takes` would queue them again. */
  readonly close = outOfLine((): void => {
    const length = this.#length;
    this.#isQueueing = false;
    this.#length = 0;
    const { index, combiners } = this.table;
    const { numbers } = combiners;
    if (numbers?.length) this.fetched = prefetch(this.#keys, index.dense, numbers);
    this.combine(pairChunk("lookahead", this.#keys, this.#values, length));
  });
}

/** `Math.max(entry - 1, 0)` without a branch. An entry is a key's number plus one, or 0 for a new key. */
const numberOrZero = (entry: number): number => entry + (-entry >> 31);

/** Reads each key's entry and combiner into the CPU's cache. For a key that is new or too large it reads another's. */
function prefetch(keys: Int32Array, dense: Int32Array, numbers: Int32Array | Float64Array): number {
  const inBounds = dense.length - 1;
  let sum = 0;
  for (let i = 0; i < keys.length; i++) sum += numbers[numberOrZero(dense[keys[i] & inBounds])];
  return sum | 0;
}
