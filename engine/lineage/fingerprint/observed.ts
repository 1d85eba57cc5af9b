// The effects that tasks were seen to have. Each counts against the work that had it, and against all equal work.

import type { CallSite } from "../../closure/closure.js";
import type { Obstacle } from "../../closure/identity/digest.js";
import { decodeEffects, type Effect } from "../../task/effects/report.js";

type Seen = Pick<Effect, "reason" | "site">;

/** Tasks know work by a key of this process, and later work is known to be equal by its digest. */
class EffectLog<Key> {
  readonly #byKey = new Map<Key, Seen>();
  readonly #byDigest = new Map<string, Seen>();
  readonly #digests = new Map<Key, string>();
  readonly #collected = new FinalizationRegistry<Key>((key) => {
    this.#digests.delete(key);
    this.#byKey.delete(key);
  });

  /** Says whether this is news. */
  add(key: Key, { reason, site }: Seen): boolean {
    const digest = this.#digests.get(key);
    if (this.#byKey.has(key) && (digest === undefined || this.#byDigest.has(digest))) return false;
    this.#byKey.set(key, { reason, site });
    if (digest !== undefined) this.#byDigest.set(digest, { reason, site });
    return true;
  }

  /** `key` stands for `digest` from now on, for as long as `work` lives. */
  find(key: Key, work: object, digest: string, callSite: CallSite): Obstacle | undefined {
    if (!this.#digests.has(key)) this.#collected.register(work, key);
    this.#digests.set(key, digest);
    const seen = this.#byKey.get(key) ?? this.#byDigest.get(digest);
    if (!seen) return undefined;
    this.#byDigest.set(digest, seen);
    return { reason: seen.reason, site: seen.site ?? callSite };
  }
}

/** By the RDD's seed. */
export const rddEffects = new EffectLog<number>();
/** By `mapSideKey`. */
export const mapSideEffects = new EffectLog<string>();
/** By the closure's id. */
export const closureEffects = new EffectLog<number>();

let news = 0;

/** Changes whenever an effect is learnt of. */
export function effectsSeen(): number {
  return news;
}

/** Takes in a task's accumulator updates if they are a report of its effects, and says whether they were. */
export function receiveEffects(updates: Uint8Array): boolean {
  const effects = decodeEffects(updates);
  for (const effect of effects ?? []) {
    const { seed, isMapSide, closures } = effect;
    for (const closure of closures) closureEffects.add(closure, effect);
    if (seed === null) continue;
    if (isMapSide ? mapSideEffects.add(mapSideKey(seed, closures), effect) : rddEffects.add(seed, effect)) news++;
  }
  return effects !== null;
}

/** A map side is known by the seed of its parent and by its first closure, since a shuffle's id changes. */
export function mapSideKey(parentSeed: number, closures: readonly (number | undefined)[]): string {
  return `${parentSeed} ${closures[0]}`;
}
