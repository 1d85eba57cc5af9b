// Between thousands of maps and reducers, each share of a map's file is a few bytes, and opening the file costs far
// more than decoding them. A file holds its shares in the order of the reducers, which also run in about that order.
// So an executor reads on past the share that it needs, and keeps those bytes for its next tasks.

import type { Batch } from "../../../values/batch.js";
import { type Extent, readExtent, readRange, unpack } from "./pieces.js";

const MOST_KEPT_BYTES = 32 * 1024 * 1024;
const LARGEST_WINDOW = 64 * 1024;
/** With fewer pieces, a task spends little time on opening their files. */
const FEWEST_PIECES = 64;
/** A window is worth its bytes if it holds about this many shares. */
const FEWEST_SHARES = 4;

/** Bytes of a file from `offset` on. A map's file never changes, and each share is checked when it is taken. */
interface Window {
  readonly offset: number;
  readonly bytes: Buffer;
}

const windows = new Map<string, Window>();
let keptBytes = 0;

function windowOver({ path, offset, length }: Extent, windowBytes: number): Window {
  const kept = windows.get(path);
  if (kept && kept.offset <= offset && offset + length <= kept.offset + kept.bytes.length) return kept;
  keptBytes += windowBytes - (kept?.bytes.buffer.byteLength ?? 0);
  if (keptBytes > MOST_KEPT_BYTES) {
    windows.clear();
    keptBytes = windowBytes;
  }
  const window = { offset, bytes: readRange(path, offset, windowBytes) };
  windows.set(path, window);
  return window;
}

/** The same as `readExtent`, for one of so many `pieces` of a shuffle that a task reads. */
export function readAhead(extent: Extent, pieces: number): Batch[] {
  // Half of the room, since a join reads two shuffles.
  const windowBytes = Math.min(LARGEST_WINDOW, Math.floor(MOST_KEPT_BYTES / 2 / pieces));
  if (pieces < FEWEST_PIECES || extent.length > windowBytes / FEWEST_SHARES) return readExtent(extent);
  const { offset, bytes } = windowOver(extent, windowBytes);
  const start = extent.offset - offset;
  return unpack(extent, bytes.subarray(start, start + extent.length));
}
