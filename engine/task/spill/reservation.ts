import type { RunningTask } from "../task-context.js";

/** Held without asking, so that a task makes progress in any pool and a small one evicts nothing. */
const FREE_BYTES = 256 * 1024;

/** The most that an operator takes in before it asks for memory, and the most that it holds if it never asks. */
export const UNRESERVED_BYTES = 1 << 20;

/** The execution memory of one aggregation, sort or buffer. */
export class Reservation {
  #bytes = 0;

  constructor(
    private readonly context: RunningTask,
    private readonly rdd: number,
  ) {
    context.onClose(() => this.release());
  }

  /** Whether `bytes` in all may be held. If not, the holder spills and calls `release`. */
  covers(bytes: number): boolean {
    const missing = Math.ceil(bytes - FREE_BYTES - this.#bytes);
    if (missing <= 0) return true;
    if (!this.context.environment.memory.acquire(missing, this.rdd)) return false;
    this.#bytes += missing;
    return true;
  }

  release(): void {
    if (this.#bytes > 0) this.context.environment.memory.release(this.#bytes);
    this.#bytes = 0;
  }
}

/** How many more bytes a holder of `bytes` may take in before it asks again. */
export const bytesUntilCheck = (bytes: number): number => Math.min(bytes, UNRESERVED_BYTES);
