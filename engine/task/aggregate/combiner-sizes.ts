import { heapSizeOfAll } from "../../values/size.js";
import type { ValueList } from "../../values/value-list.js";

/**
 * Follows the size of a table's combiners. A merge may keep its value or drop it, and only measuring every combiner
 * tells which. So between measurements it takes every value to be kept, which no rare large one can get past.
 */
export class CombinerSizes {
  #measured = 0;
  /** The bytes of the values that were taken in since. */
  #intake = 0;
  /** How much the combiners grew for each byte of intake, where that was more than one. */
  growth = 1;

  get bytes(): number {
    return this.#measured + this.growth * this.#intake;
  }

  /** Whether measuring now would cost no more than taking in the values did. */
  get isDue(): boolean {
    return this.growth * this.#intake >= this.#measured;
  }

  /** Whether `bytes` could be much too high. */
  get isRough(): boolean {
    return 8 * this.growth * this.#intake >= this.#measured;
  }

  takeIn(bytes: number): void {
    this.#intake += bytes;
  }

  measure(combiners: ValueList): void {
    const bytes = heapSizeOfAll(combiners.numbers ?? combiners.items);
    if (this.#intake > 0) this.growth = Math.max(1, (bytes - this.#measured) / this.#intake);
    this.#measured = bytes;
    this.#intake = 0;
  }
}
