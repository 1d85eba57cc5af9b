// What the driver learnt by reading files, such as their layout and columns, so that a cell that is run again need not.

import { LRUCache } from "lru-cache";
import { digestOf } from "../../lineage/fingerprint/index.js";

const MOST_FACTS = 2000;

export class FileFacts {
  readonly #known = new LRUCache<string, object>({ max: MOST_FACTS });

  /** Runs `find` once for equal inputs: plain data that covers all it depends on, with the versions of its files. */
  obtain<T extends object>(inputs: () => unknown, find: () => T): T {
    const key = digestOf(inputs());
    const known = this.#known.get(key) as T | undefined;
    if (known) return known;
    const found = find();
    // A file may have changed while it was read.
    if (digestOf(inputs()) === key) this.#known.set(key, found);
    return found;
  }

  clear(): void {
    this.#known.clear();
  }
}
