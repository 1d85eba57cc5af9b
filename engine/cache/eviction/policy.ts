// Which blocks leave memory, for executors and for the SQL process alike. It reads no clock and touches no file.

import type { EvictionReason } from "../../plan/events.js";
import { type Level, spillsToDisk } from "../../plan/plan.js";
import { sum } from "../../util/collections.js";
import type { BlockHistory, Moment } from "./block-history.js";

/** Times are noisy, so worths within this factor count as equal, and the order of use decides as it does in Spark. */
const MARGIN = 2;
/** About what it takes to write a block to disk and read it back, or to fetch it from another executor. */
const COPY_MS_PER_BYTE = 2 / (1024 * 1024);
/** A block that was evicted unread this many times in a row is part of a cycle that is larger than memory. */
const THRASHING_STAYS = 2;
/** The weight of a block that the running job has yet to read. It clears the margin over any block of equal cost. */
const AWAITED_WEIGHT = 6;

/** A block that is in memory, or asks to be. */
export interface Candidate {
  readonly rdd: number;
  readonly level: Pick<Level, "useDisk" | "automatic">;
  readonly history: BlockHistory;
}

export interface Resident extends Candidate {
  readonly memoryBytes: number;
  readonly readers: number;
}

export interface Victim<Block> {
  readonly block: Block;
  readonly reason: EvictionReason | undefined;
}

export type Choice<Block> =
  | { readonly victims: Victim<Block>[] }
  /** No room can be made, or the newcomer is worth less than a block of `spared`, which it would evict. */
  | { readonly victims: null; readonly spared?: number };

export class EvictionPolicy {
  #byCost = false;
  #now: Moment = { job: 0, misses: 0, sequence: 0 };
  #jobHasMissed = false;

  /** Otherwise the least recently used block goes, and a newcomer is never refused for its worth. */
  get byCost(): boolean {
    return this.#byCost;
  }

  /** Call it before each task. `job` is any number that differs from one job to the next. */
  enterJob(job: number, byCost: boolean): void {
    this.#byCost = byCost;
    if (job === this.#now.job) return;
    this.#now = { ...this.#now, job, misses: this.#now.misses + (this.#jobHasMissed ? 1 : 0) };
    this.#jobHasMissed = false;
  }

  /** Notes that a task needs a block. `isHit` says that the block is in memory. */
  use(history: BlockHistory, isHit: boolean): void {
    this.#now = { ...this.#now, sequence: this.#now.sequence + 1 };
    this.#jobHasMissed ||= !isHit;
    history.use(this.#now, isHit);
  }

  /**
   * Chooses blocks that free `bytes`, among `residents`, which come least recently used first. Automatic caches go
   * first, even while they are read, and are all that an automatic newcomer may evict. Without a newcomer the room is
   * for something that is never refused for its worth, such as an aggregation.
   */
  choose<Block extends Resident>(residents: Iterable<Block>, bytes: number, newcomer?: Candidate): Choice<Block> {
    const others = [...residents].filter(({ rdd }) => rdd !== newcomer?.rdd);
    const idle = others.filter(({ readers }) => readers === 0);
    const isSuperseded = ({ history }: Block): boolean =>
      this.#byCost && Boolean(newcomer?.history.supersedes(history));
    const groups = [idle.filter(isAutomatic)];
    if (!newcomer?.level.automatic) {
      groups.push(others.filter((block) => isAutomatic(block) && block.readers > 0));
      // A large newcomer asks for room before it has read to the end of the input that it supersedes.
      groups.push(others.filter((block) => !isAutomatic(block) && isSuperseded(block)));
      groups.push(idle.filter((block) => !isAutomatic(block) && !isSuperseded(block)));
    }
    const awaited = this.#awaited(others, newcomer);
    const chosen = takeBytes(this.#inOrder(groups, awaited), bytes);
    if (!chosen) return { victims: null };
    const contested = chosen.filter((block) => !isSuperseded(block));
    const spared = newcomer && this.#byCost ? this.#outweighing(contested, newcomer, awaited) : undefined;
    if (spared) return { victims: null, spared: spared.rdd };
    const taken = new Set(chosen);
    const reasonFor = (block: Block): EvictionReason | undefined =>
      isSuperseded(block) ? { kind: "superseded" } : this.#reasonFor(block, idle, taken);
    return { victims: chosen.map((block) => ({ block, reason: reasonFor(block) })) };
  }

  /** The other partitions of the caches that the newcomer is made from, if the job has not come to them yet. */
  #awaited(blocks: readonly Resident[], newcomer: Candidate | undefined): Set<Resident> {
    const inputs = new Set(blocks.filter(({ history }) => newcomer?.history.isMadeFrom(history)).map(({ rdd }) => rdd));
    return new Set(blocks.filter(({ rdd, history }) => inputs.has(rdd) && !history.wasUsedIn(this.#now.job)));
  }

  /** Within a group, the least recently used of those that are worth about the least, and so on. */
  *#inOrder<Block extends Resident>(groups: Block[][], awaited: ReadonlySet<Resident>): Generator<Block, void> {
    const worthOf = (block: Block): number =>
      awaited.has(block) ? AWAITED_WEIGHT * restoreRate(block) : this.#worthOf(block);
    for (const group of groups) {
      let rest = group.map((block) => ({ block, worth: this.#byCost ? worthOf(block) : 0 }));
      while (rest.length > 0) {
        const limit = MARGIN * rest.reduce((least, { worth }) => Math.min(least, worth), Infinity);
        for (const { block, worth } of rest) if (worth <= limit) yield block;
        rest = rest.filter(({ worth }) => worth > limit);
      }
    }
  }

  #worthOf(block: Candidate): number {
    return restoreRate(block) * block.history.weightAt(this.#now);
  }

  /** One of the victims, if together they are worth more for each byte than the newcomer. */
  #outweighing<Block extends Resident>(
    victims: readonly Block[],
    newcomer: Candidate,
    awaited: ReadonlySet<Resident>,
  ): Block | undefined {
    const rivals = victims.filter((block) => isAutomatic(block) === isAutomatic(newcomer));
    if (rivals.length === 0) return undefined;
    // A newcomer has had no chance to be used often, so that is not held against it.
    const worthOf = (block: Block): number => Math.min(restoreRate(block), this.#worthOf(block));
    const isThrashing =
      newcomer.history.wastedStays >= THRASHING_STAYS &&
      rivals.every(({ history }) => history.wasUsedSinceLastNeedOf(newcomer.history));
    // The victims would then be needed again before the newcomer is, so it must be clearly the costlier.
    const isRefused =
      isThrashing || rivals.some((block) => awaited.has(block))
        ? restoreRate(newcomer) < MARGIN * meanOver(rivals, restoreRate)
        : MARGIN * this.#worthOf(newcomer) < meanOver(rivals, worthOf);
    return isRefused ? rivals.at(-1) : undefined;
  }

  #reasonFor<Block extends Resident>(block: Block, idle: Block[], taken: Set<Block>): EvictionReason | undefined {
    if (isAutomatic(block)) return { kind: "automatic" };
    if (!this.#byCost) return undefined;
    const oldest = idle.find((other) => other === block || (other.rdd !== block.rdd && !taken.has(other)));
    if (!oldest || oldest === block) return { kind: "leastRecent" };
    return { kind: "cheapest", restoreMs: restoreRate(block) * block.memoryBytes, spared: oldest.rdd };
  }
}

export function isAutomatic({ level }: Pick<Candidate, "level">): boolean {
  return level.automatic === true;
}

/** The time to get each byte of a block back. One that this process did not compute is a replica. */
function restoreRate({ level, history }: Candidate): number {
  const { computeMs, bytes } = history;
  return spillsToDisk(level) || computeMs === null ? COPY_MS_PER_BYTE : computeMs / Math.max(1, bytes);
}

/** The mean of a figure over all the bytes of the blocks. */
function meanOver<Block extends Resident>(blocks: readonly Block[], figure: (block: Block) => number): number {
  return sum(blocks, (block) => figure(block) * block.memoryBytes) / sum(blocks, (block) => block.memoryBytes);
}

/** The first blocks that hold `bytes` between them. Undefined if all of them do not. */
function takeBytes<Block extends Resident>(blocks: Iterable<Block>, bytes: number): Block[] | undefined {
  const taken: Block[] = [];
  let missing = bytes;
  for (const block of blocks) {
    if (missing <= 0) break;
    taken.push(block);
    missing -= block.memoryBytes;
  }
  return missing <= 0 ? taken : undefined;
}
