// What an executor keeps from one pass to the next. It only saves work, so it may be lost at any time.

import type { Block, PointBlock } from "../data/blocks.js";
import type { Frame } from "./grid.js";

const MOST_BYTES = 64 * 2 ** 20;

/** Words for each block. A block is known by its identity, so one that is made afresh for each pass has none. */
export type WordsOfBlocks = WeakMap<Block, Int32Array>;

export interface PartitionNotes {
  readonly frame: Frame;
  /** The points, rounded in that frame. */
  readonly tiles: WordsOfBlocks;
  /** The nearest of each set of centres that the last pass had. */
  labelled: { readonly centers: PointBlock; readonly labels: WordsOfBlocks }[];
}

export class Notes {
  /** By the partition's first block. */
  readonly partitions = new WeakMap<Block, PartitionNotes>();
  #bytes = 0;

  /** Keeps a copy of a block's words, in the memory of `spare` or else if there is room. */
  keep(kept: WordsOfBlocks, block: Block, words: Int32Array, spare?: Int32Array): void {
    if (spare) {
      spare.set(words);
      kept.set(block, spare);
    } else if (this.#bytes + words.byteLength <= MOST_BYTES) {
      this.#bytes += words.byteLength;
      kept.set(block, words.slice());
    }
  }
}

/** No task knows that it is a fit's last, so the garbage collector frees the notes. */
let latest: WeakRef<Notes> | undefined;

export function currentNotes(): Notes {
  const notes = latest?.deref() ?? new Notes();
  latest = new WeakRef(notes);
  return notes;
}

export function forgetNotes(): void {
  latest = undefined;
}
