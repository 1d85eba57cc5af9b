/** How long an executor stays idle before it takes a task that would rather run on another. */
export const LOCALITY_WAIT_MS = 100;

/** The partitions of a stage that have yet to be launched, by the slot that they prefer. */
export class TaskQueue {
  /** Each is taken from its end. */
  private readonly lanes = new Map<number | null, number[]>();
  private idleSince: number | null = null;
  size = 0;

  /** Puts a partition ahead of the others in its lane. */
  push(partition: number, slot: number | null): void {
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
    if (now - this.idleSince < LOCALITY_WAIT_MS) return undefined;
    this.size--;
    return [...this.lanes.values()].reduce((a, b) => (b.length > a.length ? b : a)).shift();
  }
}
