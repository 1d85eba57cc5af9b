/** How long an executor stays idle before it takes a task that would rather run on another. */
export const LOCALITY_WAIT_MS = 100;
/** It also waits about as long as copying the task's blocks would take. */
const COPIED_BYTES_PER_MS = 256 * 1024;

export interface Preference {
  /** Null if any will do. */
  readonly slot: number | null;
  /** What would have to be copied for the task to run elsewhere. */
  readonly bytes: number;
}

export const ANYWHERE: Preference = { slot: null, bytes: 0 };

/** The partitions of a stage that have yet to be launched, by the slot that they prefer. */
export class TaskQueue {
  /** Each is taken from its end. */
  private readonly lanes = new Map<number | null, number[]>();
  private idleSince: number | null = null;
  private waitMs = LOCALITY_WAIT_MS;
  size = 0;

  /** Puts a partition ahead of the others in its lane. */
  push(partition: number, { slot, bytes }: Preference): void {
    this.waitMs = Math.max(this.waitMs, LOCALITY_WAIT_MS + bytes / COPIED_BYTES_PER_MS);
    const lane = this.lanes.get(slot);
    if (lane) lane.push(partition);
    else this.lanes.set(slot, [partition]);
    this.size++;
  }

  /** A partition that prefers this slot, or has no preference. */
  take(slot: number): number | undefined {
    const partition = this.lanes.get(slot)?.pop() ?? this.lanes.get(null)?.pop();
    if (partition !== undefined) this.size--;
    return partition;
  }

  /** For an executor with nothing to take: the last of the longest lane, once the stage has kept one waiting. */
  steal(now: number): number | undefined {
    if (this.size === 0) return undefined;
    this.idleSince ??= now;
    if (now - this.idleSince < this.waitMs) return undefined;
    this.size--;
    return [...this.lanes.values()].reduce((a, b) => (b.length > a.length ? b : a)).shift();
  }
}
