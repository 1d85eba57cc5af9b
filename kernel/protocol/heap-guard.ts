// The main thread's half of stopping a cell before it fills the heap. heap-watch.ts calls it, even in mid-statement.

import { HEAP_LIMIT_BYTES, heapLive, heapUsed, MORE_HEAP_ADVICE } from "../../engine/host.js";
import { GUARD_KEY, type HeapLevel, HIGH_SHARE } from "./heap-watch.js";

const MIB = 2 ** 20;
/** Above the share at which the engine refuses a result, since that refusal says more. */
const FULL_BYTES = 0.9 * HEAP_LIMIT_BYTES;
/** What later cells may add while a variable still holds what filled the heap. */
const WORKING_ROOM_BYTES = 48 * MIB;
/** The least garbage that is worth a forced collection. */
const COLLECT_AFTER_BYTES = 32 * MIB;

export const OUT_OF_MEMORY =
  `The cell was stopped because the kernel's heap of ${Math.round(HEAP_LIMIT_BYTES / MIB)} MB is nearly full. ` +
  "Variables and the cache are kept. If a variable holds the data, free it by declaring the name again " +
  `(const name = null). Keep large data in an RDD, or ${MORE_HEAP_ADVICE}.`;

export class HeapGuard {
  readonly limitBytes = HEAP_LIMIT_BYTES;
  #ceiling = FULL_BYTES;
  /** What the last forced collection left, or less if the heap has held less since. */
  #live = 0;
  #tripped = false;

  constructor() {
    Object.defineProperty(globalThis, Symbol.for(GUARD_KEY), { value: this });
  }

  check(): HeapLevel {
    const used = heapUsed();
    this.#live = Math.min(this.#live, used);
    this.#ceiling = Math.max(FULL_BYTES, Math.min(this.#ceiling, used + WORKING_ROOM_BYTES));
    if (!this.#tripped && used > Math.max(this.#ceiling, this.#live + COLLECT_AFTER_BYTES)) {
      this.#live = heapLive();
      this.#tripped = this.#live > this.#ceiling;
    }
    if (this.#tripped) return "full";
    return used > HIGH_SHARE * HEAP_LIMIT_BYTES ? "high" : "low";
  }

  /** Whether a full heap is the cause of the interrupt that is being taken. If so, later cells get room to work. */
  takeTrip(): boolean {
    if (!this.#tripped) return false;
    this.#ceiling = heapUsed() + WORKING_ROOM_BYTES;
    this.#tripped = false;
    return true;
  }
}
