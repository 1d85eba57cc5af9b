// What should be cached, and at which level, going by what has been measured. A decision is data, with no wording.

import { StorageLevel } from "../../plan/storage-level.js";
import { groups, maxBy, sum } from "../../util/collections.js";
import type { Cache } from "../cache.js";
import type { CostModel } from "./model.js";
import type { RddCosts } from "./rdd-costs.js";
import { type RepeatedWork, repeatedWork } from "./repeated-work.js";

/** Less wall time than this is not worth a change. */
export const TRIVIAL_MS = 100;
/** A level is too slow when reading it takes this many times as long as reading memory would. */
const SLOWDOWN = 2;

/** Persist these RDDs, which were computed more than once. */
export interface Persist {
  readonly work: RepeatedWork;
  readonly level: StorageLevel;
  readonly savingMs: number;
}

/** Give this cache a level with disk, since blocks that memory could not keep were computed again. */
export interface AddDisk {
  /** It is "thrashing" if it was evicted again and again, or it and `rival` evicted each other. */
  readonly cause: "thrashing" | "tooSmall";
  readonly work: RepeatedWork;
  readonly cache: Cache;
  readonly rival: RddCosts | undefined;
  readonly level: StorageLevel;
}

/** Keep this cache deserialized in memory, since it is read often and would fit. */
export interface Deserialize {
  readonly rdd: RddCosts;
  readonly cache: Cache;
  readonly level: StorageLevel;
  readonly savingMs: number;
}

/**
 * Each RDD in a repeated lineage is a candidate: a later one saves more work, but an earlier one may be smaller, or
 * serve several branches. `preference` scales an RDD's saving when they are compared, and 0 rules it out.
 */
export function whatToPersist(
  model: CostModel,
  rdds: readonly RddCosts[],
  preference: (rdd: RddCosts) => number,
): Persist[] {
  // For each RDD that was needed again, the wall time that a cache somewhere in its lineage already accounts for.
  const covered = new Map<string, number>();
  const cover = (work: RepeatedWork): void => {
    for (const [needed, wallMs] of byNeed(work)) covered.set(needed, Math.max(covered.get(needed) ?? 0, wallMs));
  };
  const uncoveredMs = (work: RepeatedWork): number =>
    sum(byNeed(work), ([needed, wallMs]) => Math.max(0, wallMs - (covered.get(needed) ?? 0)));

  const candidates: { work: RepeatedWork; costMs: number; weight: number }[] = [];
  for (const work of repeatedWork(rdds, ({ cause }) => cause === "reuse")) {
    if (work.rdds.some(isLookedAfter)) cover(work);
    // Persisting an RDD of which only a few records were ever read would compute far more than it saved.
    else if (work.wallMs >= TRIVIAL_MS && work.rdd.readInFull) {
      candidates.push({ work, costMs: model.cachingMs(work), weight: preference(work.rdd) });
    }
  }

  const decisions: Persist[] = [];
  for (;;) {
    const worthwhile = candidates
      .map(({ work, costMs, weight }) => ({ work, weight, savingMs: uncoveredMs(work) - costMs }))
      .filter(({ savingMs, weight }) => savingMs >= TRIVIAL_MS && weight > 0);
    if (worthwhile.length === 0) return decisions;
    const { work, savingMs } = maxBy(worthwhile, (candidate) => candidate.savingMs * candidate.weight);
    cover(work);
    decisions.push({ work, level: model.levelFor(work.rdd), savingMs });
  }
}

/** Whether the user has had it stored, or Kindling has cached it and was able to keep it. */
export function isLookedAfter({ cache, isMarkedForCheckpoint }: RddCosts): boolean {
  if (!cache) return isMarkedForCheckpoint;
  if (cache.owner === "user" || isMarkedForCheckpoint) return true;
  const { evicted, refused } = cache.use.recomputed;
  return cache.use.peakBytes > 0 && evicted.count + refused.count === 0;
}

/** A checkpoint is written by a job of its own, which computes the RDD again unless a cache holds it. */
export function whatToPersistForCheckpoints(model: CostModel, rdds: readonly RddCosts[]): Persist[] {
  return repeatedWork(rdds, ({ cause }) => cause === "checkpoint")
    .map((work) => ({ work, level: model.levelFor(work.rdd), savingMs: work.wallMs - model.cachingMs(work) }))
    .filter(({ work, savingMs }) => work.rdd.isMarkedForCheckpoint && savingMs >= TRIVIAL_MS);
}

export function whatNeedsDisk(rdds: readonly RddCosts[], find: (id: number) => RddCosts | undefined): AddDisk[] {
  return repeatedWork(rdds, ({ cause }) => cause === "not-held").flatMap((work): AddDisk | [] => {
    const cache = work.rdd.usersCache;
    if (!cache || work.wallMs < TRIVIAL_MS) return [];
    const { pushedOut, recomputed } = cache.use;
    const rival = pushedOut.forRdd === null ? undefined : find(pushedOut.forRdd);
    const decision = { work, cache, rival, level: levelLike(cache, true, cache.level.deserialized) };
    const isMutual = rival?.cache?.use.pushedOut.forRdd === cache.id;
    if (recomputed.evicted.count > 0 && (pushedOut.jobs > 1 || isMutual)) return { cause: "thrashing", ...decision };
    const wasDropped = recomputed.evicted.count + recomputed.refused.count > 0;
    return wasDropped && !cache.level.useDisk ? { cause: "tooSmall", ...decision } : [];
  });
}

export function whatToDeserialize(model: CostModel, rdds: readonly RddCosts[]): Deserialize[] {
  return rdds.flatMap((rdd) => {
    const cache = rdd.usersCache;
    if (!cache || cache.level.deserialized || cache.use.read.ms === 0 || !model.fitsInMemory(rdd)) return [];
    const { bytes, ms, wallMs } = cache.use.read;
    const fractionLeft = (bytes * model.memoryRates.read) / ms;
    const savingMs = wallMs * (1 - fractionLeft);
    if (fractionLeft > 1 / SLOWDOWN || savingMs < TRIVIAL_MS) return [];
    return { rdd, cache, level: levelLike(cache, cache.level.useDisk, true), savingMs };
  });
}

/** A named level in memory, replicated if the cache is. */
function levelLike({ level }: Cache, useDisk: boolean, deserialized: boolean): StorageLevel {
  return StorageLevel.apply(useDisk, true, false, deserialized, Math.min(2, level.replication));
}

function byNeed({ repeats }: RepeatedWork): [needed: string, wallMs: number][] {
  return groups(repeats, ({ needed }) => needed).map((group) => [group[0].needed, sum(group, ({ wallMs }) => wallMs)]);
}
