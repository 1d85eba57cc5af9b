import type { TaskContext } from "../task-context.js";

/** Held without asking, so that a task makes progress in any pool and a small one evicts nothing. */
const FREE_BYTES = 256 * 1024;
const BYTES_BETWEEN_CHECKS = 1 << 20;

/** The execution memory of one aggregation, sort or buffer. */
export class Reservation {
  #held = 0;

  constructor(
    private readonly context: TaskContext,
    private readonly rdd: number,
  ) {
    context.onClose(() => this.release());
  }

  /** Whether `bytes` in all may be held. If not, the holder spills and calls `release`. */
  covers(bytes: number): boolean {
    const missing = Math.ceil(bytes - FREE_BYTES - this.#held);
    if (missing <= 0) return true;
    if (!this.context.environment.memory.acquire(missing, this.rdd)) return false;
    this.#held += missing;
    return true;
  }

  release(): void {
    if (this.#held > 0) this.context.environment.memory.release(this.#held);
    this.#held = 0;
  }
}

/** How many more records to take before measuring again, given how many were taken and their size. */
export function recordsUntilCheck(taken: number, bytesEach: number): number {
  return Math.max(1, Math.min(taken, 8192, Math.floor(BYTES_BETWEEN_CHECKS / bytesEach)));
}
