import type { BlockHistory } from "../../../cache/eviction/block-history.js";
import type { Computation } from "../storage/block-store.js";

/** Times the computing of one block, less that of the blocks which were stored on the way to it. */
export class BlockTimer implements Computation {
  readonly inputs: BlockHistory[] = [];
  readonly #start = performance.now();
  #inputMs = 0;

  get totalMs(): number {
    return performance.now() - this.#start;
  }

  get ms(): number {
    return this.totalMs - this.#inputMs;
  }

  /** Notes a block that this one is made from, which took `ms` of this one's time to compute. */
  addInput(history: BlockHistory, ms: number): void {
    this.inputs.push(history);
    this.#inputMs += ms;
  }
}
