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
  #isOpen = true;

  constructor(
    private readonly table: Table,
    private readonly combine: (pairs: PairChunk) => void,
  ) {}

  /** Whether it queued the pair. If not, it holds no earlier one either. Any other kind of pair closes it for good. */
  takes(key: unknown, value: unknown): boolean {
    if (!this.#isOpen) return false;
    if (typeof key !== "number" || (key | 0) !== key || typeof value !== "number") {
      this.close();
      return false;
    }
    this.#keys[this.#length] = key;
    this.#values[this.#length] = value;
    if (++this.#length < QUEUED_PAIRS) return true;
    this.close();
    this.#isOpen = true;
    return true;
  }

  /** Hands on what it holds. It is closed by then, since those pairs are offered to it again. */
  readonly close = outOfLine((): void => {
    const length = this.#length;
    this.#isOpen = false;
    this.#length = 0;
    const { index, combiners } = this.table;
    const { numbers } = combiners;
    if (numbers?.length) this.fetched = fetch(this.#keys, index.dense, numbers);
    this.combine(pairChunk("lookahead", this.#keys, this.#values, length));
  });
}

/** The masks keep each read in bounds. One that is of no use does no harm. */
function fetch(keys: Int32Array, dense: Int32Array, numbers: Int32Array | Float64Array): number {
  let sum = 0;
  for (let i = 0; i < keys.length; i++) {
    const entry = dense[keys[i] & (dense.length - 1)];
    sum += numbers[entry + (-entry >> 31)];
  }
  return sum | 0;
}
