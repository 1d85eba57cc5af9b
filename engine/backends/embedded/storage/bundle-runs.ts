// How bundles reach their reducers. The driver lists those of a group once. An executor deals them out once, and keeps
// the other reducers' batches for its next tasks.

import { hash } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import { LRUCache } from "lru-cache";
import { unbundle } from "../../../task/shuffle/bundles.js";
import type { Batch } from "../../../values/batch.js";
import type { Extent, Piece } from "./pieces.js";
import { readAhead } from "./read-ahead.js";

/** With fewer maps or reducers, a batch for each pair of them costs little. */
const FEWEST_PARTITIONS = 128;
/** Past about this, dealing the records out twice costs more than a batch for each reducer. */
const MOST_BUNDLE_BYTES = 32 * 1024;
/** The most that all the maps have in bundles for one group, and the most that an executor keeps of all groups. */
const MOST_GROUP_BYTES = 8 * 2 ** 20;
const MOST_KEPT_BYTES = 4 * MOST_GROUP_BYTES;

/** The size past which a map's bundle is given up. It is 0 for a shuffle that has no bundles. */
export function bundleLimit(maps: number, reducers: number): number {
  return Math.min(maps, reducers) < FEWEST_PARTITIONS ? 0 : Math.min(MOST_BUNDLE_BYTES, MOST_GROUP_BYTES / maps);
}

/** The bundles that some neighbouring maps wrote for one group. */
export interface BundleRun {
  readonly digest: string;
  /** Serialized, since most tasks need not look at them. */
  readonly extents: Uint8Array;
}

/** A part of what one reducer reads. */
export type SharePiece = Piece | BundleRun;

export function bundleRun(extents: readonly Piece[]): BundleRun {
  const bytes = serialize(extents);
  return { digest: hash("sha1", bytes), extents: bytes };
}

export function extentsOf(piece: SharePiece): Extent[] {
  if (piece instanceof Uint8Array) return [];
  return "digest" in piece ? deserialize(piece.extents) : [piece];
}

const dealt = new LRUCache<string, Map<number, Batch[]>>({
  maxSize: MOST_KEPT_BYTES,
  sizeCalculation: (shares) => [...shares.values()].flat().reduce((bytes, batch) => bytes + batch.length, 1),
});

function batchesIn(run: BundleRun, reducer: number): Batch[] {
  let shares = dealt.get(run.digest);
  if (!shares) {
    const extents = extentsOf(run);
    shares = unbundle(extents.flatMap((extent) => readAhead(extent, extents.length)));
    dealt.set(run.digest, shares);
  }
  return shares.get(reducer) ?? [];
}

/** The same as `readPieces`, for one reducer's share of a shuffle. */
export function* readShare(pieces: readonly SharePiece[], reducer: number): Generator<Batch, void> {
  for (const piece of pieces) {
    if (piece instanceof Uint8Array) yield piece;
    else yield* "digest" in piece ? batchesIn(piece, reducer) : readAhead(piece, pieces.length);
  }
}
