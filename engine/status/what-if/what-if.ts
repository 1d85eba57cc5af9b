// The time that the session would have lost to evictions, for each size of the executors' memory.

import type { CacheTrace } from "../../cache/costs/trace.js";
import { range } from "../../util/collections.js";
import type { ExecutorStatus } from "../snapshot.js";
import { replay } from "./replay.js";

/** The sizes up to the one that holds everything are cut into this many steps. It is a power of two. */
const STEPS = 32;
/** A long session gets fewer sizes, rather than a longer wait. */
const TIME_LIMIT_MS = 2000;

export interface WhatIfPoint {
  /** The pool of each executor. */
  readonly poolBytes: number;
  /** Task time spent on computing partitions again, as `CacheTotals.lostMs` counts it. */
  readonly lostMs: number;
  readonly recomputed: number;
}

export interface WhatIf {
  readonly executors: number;
  /** With the memory that the executors have. */
  readonly now: WhatIfPoint;
  /** What the session really lost, by which to judge `now`. */
  readonly measuredMs: number;
  /** By size, `now` among them. */
  readonly points: readonly WhatIfPoint[];
  /** The pool in which nothing would have been evicted. */
  readonly peakBytes: number;
  /** Whether the replay starts when the executors did. */
  readonly isWhole: boolean;
}

/** Null until a task has used a cache. `pools` are the sizes to try, if not a spread of them. */
export function whatIf(
  { steps, isWhole, lostMs: measuredMs }: CacheTrace,
  live: readonly ExecutorStatus[],
  evictsByCost: boolean,
  pools?: readonly number[],
): WhatIf | null {
  const caches = new Set(
    steps.flatMap(({ blocks }) => blocks.flatMap((block) => [block, ...block.inputs].map(({ cache }) => cache))),
  );
  if (caches.size === 0 || live.length === 0) return null;
  for (const { use } of caches) use.blockSavings.reprice();
  const [{ poolBytes: ownBytes, protectedBytes }] = live;
  const memory = { protectedShare: protectedBytes / ownBytes, executors: live.length, evictsByCost };
  const pointAt = (poolBytes: number): WhatIfPoint => {
    const { lostMs, recomputed } = replay(steps, { ...memory, poolBytes });
    return { poolBytes, lostMs, recomputed };
  };

  const deadline = performance.now() + TIME_LIMIT_MS;
  const peakBytes = Math.ceil(replay(steps, { ...memory, poolBytes: Number.MAX_SAFE_INTEGER }).peakBytes);
  const now = pointAt(ownBytes);
  const points = [now, ...(pools ?? [0, peakBytes]).map(pointAt)];
  for (const share of pools ? [] : coarseToFine()) {
    if (performance.now() < deadline) points.push(pointAt(Math.round(share * peakBytes)));
  }
  points.sort((a, b) => a.poolBytes - b.poolBytes);
  return { executors: live.length, now, measuredMs, points, peakBytes, isWhole };
}

/** A half, then the odd quarters, then the odd eighths, and so on. */
function* coarseToFine(): Generator<number, void> {
  for (let parts = 2; parts <= STEPS; parts *= 2) yield* range(0, parts / 2).map((i) => (2 * i + 1) / parts);
}
