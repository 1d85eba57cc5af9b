import type { Job } from "../../backend.js";
import type { Closure } from "../../closure/closure.js";

/** How much an executor keeps of closures that no running job uses, in case a later one does. */
const SPARE_CLOSURES = 256;
const SPARE_BYTES = 16 * 1024 * 1024;

/** Which closures one executor holds, so that each is sent once and none is kept for ever. */
export class ClosureLedger {
  /** Sizes, least recently used first. */
  private readonly closures = new Map<number, number>();
  private readonly broadcasts = new Set<number>();
  private supplied = new WeakSet<Job>();

  /** What to send and drop before a task of `job`. `inUse` tells the closures of running jobs. */
  supply(job: Job, inUse: (closure: number) => boolean): { closures: Closure[]; forget: number[] } {
    if (this.supplied.has(job)) return { closures: [], forget: [] };
    this.supplied.add(job);
    const closures: Closure[] = [];
    let spareBytes = 0;
    for (const [id, closure] of job.closures) {
      if (job.broadcasts.has(id)) {
        if (!this.broadcasts.has(id)) closures.push(closure);
        this.broadcasts.add(id);
      } else {
        if (!this.closures.delete(id)) closures.push(closure);
        this.closures.set(id, closure.bytes.length);
      }
    }
    const spare: [id: number, bytes: number][] = [];
    for (const entry of this.closures) {
      if (inUse(entry[0])) continue;
      spare.push(entry);
      spareBytes += entry[1];
    }
    const forget: number[] = [];
    for (const [id, bytes] of spare) {
      if (spare.length - forget.length <= SPARE_CLOSURES && spareBytes <= SPARE_BYTES) break;
      spareBytes -= bytes;
      forget.push(id);
      this.closures.delete(id);
    }
    return { closures, forget };
  }

  /** Gives those of the broadcasts that the executor holds. A running job that needs one sends it again. */
  release(broadcasts: Iterable<number>): number[] {
    const held = [...broadcasts].filter((id) => this.broadcasts.delete(id));
    if (held.length > 0) this.supplied = new WeakSet();
    return held;
  }
}
