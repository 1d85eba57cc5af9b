// How a task tells the driver of its effects. They travel among its accumulator updates, which reach the driver with
// whatever the task leaves behind: its result, its map output, or a block that it stored before it failed.

import type { CallSite } from "../../closure/closure.js";

export interface Effect {
  readonly reason: string;
  /** Null if none of the user's code was on the stack. */
  readonly site: CallSite | null;
  /** The seed of the RDD that had it, which unlike its id is unique among contexts. Null for an action. */
  readonly seed: number | null;
  /** It happened on the map side of a shuffle, in which case `seed` is that of the shuffle's parent. */
  readonly isMapSide: boolean;
  /** The functions that may have had it. */
  readonly closures: readonly number[];
}

/** The updates of accumulators start with the number of their format, which is never this. */
const EFFECTS_MARK = "[".charCodeAt(0);

export function encodeEffects(effects: readonly Effect[]): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(effects));
}

/** Null for the updates of accumulators. */
export function decodeEffects(updates: Uint8Array): Effect[] | null {
  return updates[0] === EFFECTS_MARK ? JSON.parse(new TextDecoder().decode(updates)) : null;
}
