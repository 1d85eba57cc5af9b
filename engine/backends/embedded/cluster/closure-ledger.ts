import type { Closure } from "../../../closure/closure.js";
import type { Job } from "../../backend.js";

interface Supply {
  readonly closures: readonly Closure[];
  readonly forget: readonly number[];
}

/** How much an executor keeps of closures that no running job uses, in case a later one does. */
const SPARE_CLOSURES = 64;
const SPARE_BYTES = 16 * 1024 * 1024;

/** Which closures one executor holds, so that each is sent once and none is kept for ever. */
export class ClosureLedger {
  /** Sizes, least recently used first. */
  private readonly closures = new Map<number, number>();
  private readonly broadcasts = new Set<number>();
  private supplied = new WeakSet<Job>();

  /**
   * Calls `send` with what a task of `job` must carry. Nothing is noted until that returns, since sending a large
   * closure may fail or be interrupted. `inUse` tells the closures of running jobs.
   */
  supply(job: Job, inUse: (closure: number) => boolean, send: (supply: Supply) => void): void {
    if (this.supplied.has(job)) {
      send({ closures: [], forget: [] });
      return;
    }
    const closures = [...job.closures.values()].filter(({ id }) => !this.closures.has(id) && !this.broadcasts.has(id));
    const forget = this.surplus(inUse);
    send({ closures, forget });
    this.supplied.add(job);
    for (const id of forget) this.closures.delete(id);
    for (const [id, { bytes }] of job.closures) {
      this.closures.delete(id);
      if (job.broadcasts.has(id)) this.broadcasts.add(id);
      else this.closures.set(id, bytes.length);
    }
  }

  /** Gives those of the broadcasts that the executor holds. A running job that needs one sends it again. */
  release(broadcasts: Iterable<number>): number[] {
    const held = [...broadcasts].filter((id) => this.broadcasts.delete(id));
    if (held.length > 0) this.supplied = new WeakSet();
    return held;
  }

  private surplus(inUse: (closure: number) => boolean): number[] {
    const spare = [...this.closures].filter(([id]) => !inUse(id));
    let spareBytes = spare.reduce((sum, [, bytes]) => sum + bytes, 0);
    const surplus: number[] = [];
    for (const [id, bytes] of spare) {
      if (spare.length - surplus.length <= SPARE_CLOSURES && spareBytes <= SPARE_BYTES) break;
      spareBytes -= bytes;
      surplus.push(id);
    }
    return surplus;
  }
}
