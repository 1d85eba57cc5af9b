/**
 * The most that a block in constant use weighs, where one use weighs 1. With more, the blocks of a loop that has ended
 * outlast those of the next loop, and work that moves on loses over a tenth more time than under LRU.
 */
const MOST_WEIGHT = 1.5;

/** Where an eviction policy has come to. */
export interface Moment {
  readonly job: number;
  /** How many earlier jobs had to compute a block or fetch it from disk. Only those make a block older. */
  readonly misses: number;
  /** Rises with each use of any block. */
  readonly sequence: number;
}

/** What one partition of a cache cost, and how it has been used. It outlasts the block's stays in memory. */
export class BlockHistory {
  /** What the block takes in memory, or as much of that as was measured. */
  bytes = 0;
  /** Whether the block can be read, from memory or from disk. */
  isHeld = false;
  /** How many of its latest stays in memory ended before anything had read it. */
  wastedStays = 0;
  #wasRead = false;
  #uses = 0;
  #lastUse: Moment = { job: -1, misses: 0, sequence: 0 };
  #previousUse = this.#lastUse;
  #ownMs: number | null = null;
  #fullMs = 0;
  #inputs: readonly BlockHistory[] = [];
  /** The time spent on computing it again and again, while its inputs served nothing else. */
  #repeatedMs = 0;

  /** The time to compute it again, along with the blocks that it is made from and that have gone. Null if unknown. */
  get computeMs(): number | null {
    if (this.#ownMs === null) return null;
    return this.#inputs.reduce((ms, input) => (input.isHeld ? ms : ms + input.#fullMs), this.#ownMs);
  }

  /** Notes that it took `ms` to compute `bytes` of it from the blocks `inputs`. */
  measure(bytes: number, ms: number, inputs: readonly BlockHistory[] = []): void {
    this.bytes = bytes;
    this.#ownMs = ms;
    this.#inputs = inputs;
    this.#fullMs = inputs.reduce((sum, input) => sum + input.#fullMs, ms);
    if (inputs.some((input) => input.#previousUse.job !== this.#previousUse.job)) this.#repeatedMs = 0;
  }

  isMadeFrom(other: BlockHistory): boolean {
    return this.#inputs.includes(other);
  }

  /** Whether it should take the place of an input, since making it from that input has by now cost more than the input. */
  supersedes(other: BlockHistory): boolean {
    return this.isMadeFrom(other) && this.#repeatedMs > (other.computeMs ?? 0);
  }

  /** Its uses, which count for less as they age. The decay is slow, so a costly block outlasts many cheap ones. */
  weightAt(now: Moment): number {
    return this.#uses / (1 + now.misses - this.#lastUse.misses);
  }

  wasUsedIn(job: number): boolean {
    return this.#lastUse.job === job;
  }

  /** Whether it was used between the last two uses of `other`. */
  wasUsedSinceLastNeedOf(other: BlockHistory): boolean {
    return this.#lastUse.sequence > other.#previousUse.sequence;
  }

  use(now: Moment, isHit: boolean): void {
    if (now.job !== this.#lastUse.job) {
      this.#uses = Math.min(MOST_WEIGHT, this.weightAt(now) + 1);
      this.#previousUse = this.#lastUse;
      this.#repeatedMs = isHit ? 0 : this.#repeatedMs + (this.#ownMs ?? 0);
    }
    this.#lastUse = now;
    this.#wasRead = isHit;
  }

  evicted(): void {
    this.wastedStays = this.#wasRead ? 0 : this.wastedStays + 1;
  }

  /** Its cache has ended. Without this, each block of a long chain of caches would keep all those before it. */
  end(): void {
    this.isHeld = false;
    this.#inputs = [];
  }
}
