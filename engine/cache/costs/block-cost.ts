// What it would take to compute a cached partition again. Its first run is a poor guide, since V8 compiles code
// while that code runs: an executor's first 10,000 rows of a CSV file take 20 times as long as they later do.

import { sum } from "../../util/collections.js";
import type { Cache } from "../cache.js";
import { type Pace, type Run, typicalMs } from "./pace.js";

/** Warming up costs a task about this much, and more for each record, up to a limit. */
const WARM_UP = { fixedMs: 10, msPerRecord: 0.025, mostMs: 300 };
/** The share of that which is paid by an executor's first run of some code, and by its second. */
const WARM_UP_SHARES = [1, 0.25];
/** A longer chain of caches is cut, so that a block does not keep all those before it. */
const LONGEST_CHAIN = 50;
/** A figure is rough if it may be wrong by more than this share. */
export const TOLERANCE = 0.25;

/** One partition of a cache. It outlasts its block, and follows the block to the cache of an equal RDD. */
export class BlockCost {
  /** Task time to compute it from `inputs`, as of the last `reprice`. */
  ms: number;
  /** Task time to encode it, as of the last `reprice`. An eviction costs that again, but an uncached run does not. */
  writeMs = 0;
  lastWriteMs = 0;
  /** The nearest cached partitions that it is made from. */
  readonly inputs: readonly BlockCost[];
  /** Whether the cache that first computed it was automatic then. */
  readonly wasAutomatic: boolean;
  readonly #depth: number;

  /** `earlierRuns` counts the partitions of this cache that its executor had computed before. */
  constructor(
    public cache: Cache,
    readonly partition: number,
    readonly firstRun: Run,
    readonly earlierRuns: number,
    readonly pace: Pace,
    inputs: readonly BlockCost[],
    /** What it takes in memory, or would. */
    public bytes: number,
  ) {
    this.ms = firstRun.ms;
    this.wasAutomatic = cache.owner !== "user";
    this.#depth = inputs.reduce((deepest, input) => Math.max(deepest, input.#depth + 1), 0) % LONGEST_CHAIN;
    this.inputs = this.#depth === 0 ? [] : inputs;
  }

  /** The time to compute those of its inputs that have no block now, and theirs in turn. */
  get missingInputsMs(): number {
    if (this.inputs.length === 0) return 0;
    const needed = new Set<BlockCost>([this]);
    for (const { inputs } of needed) {
      for (const input of inputs) if (!input.cache.blocks.holds(input.partition)) needed.add(input);
    }
    return sum([...needed], ({ ms }) => ms) - this.ms;
  }
}

function lowerQuartile(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor((values.length - 1) / 4)] ?? 0;
}

function warmUpMs({ records }: Run): number {
  return Math.min(WARM_UP.mostMs, WARM_UP.fixedMs + WARM_UP.msPerRecord * records);
}

/**
 * Sets the `ms` of a cache's partitions, by the later runs of the same work where there were any. A first run on an
 * executor that was not yet warm is brought towards the pace of the quickest quarter, but by no more than warming up
 * can explain: the rest is uneven work. Gives whether the prices are rough, since warming up may be much of each.
 */
export function reprice(blocks: readonly BlockCost[]): boolean {
  // A run that the profiler never sampled has no time, and says nothing of the pace.
  const paces = blocks.flatMap(({ firstRun: { ms, records } }) => (records > 0 && ms > 0 ? ms / records : []));
  const warmPace = lowerQuartile(paces);
  const writePace = lowerQuartile(blocks.flatMap(({ bytes, lastWriteMs }) => (bytes > 0 ? lastWriteMs / bytes : [])));
  let hasWarmRun = false;
  for (const block of blocks) {
    const { firstRun, earlierRuns, pace, partition } = block;
    const runs = pace.runsLike(partition, firstRun);
    const leastMs = firstRun.ms - warmUpMs(firstRun) * (WARM_UP_SHARES[earlierRuns] ?? 0);
    block.ms = typicalMs(runs) ?? Math.min(firstRun.ms, Math.max(leastMs, firstRun.records * warmPace));
    block.writeMs = block.bytes * writePace;
    hasWarmRun ||= Math.max(runs.length - 1, earlierRuns) >= WARM_UP_SHARES.length;
  }
  const doubtMs = sum(blocks, ({ ms, firstRun }) => Math.min(ms, warmUpMs(firstRun)));
  return !hasWarmRun && doubtMs > TOLERANCE * sum(blocks, ({ ms }) => ms);
}
