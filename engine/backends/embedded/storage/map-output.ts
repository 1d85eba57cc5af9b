// What one map task wrote: a single file for all reducers, or no file when there is little.

import { sep } from "node:path";
import type { Batch } from "../../../values/batch.js";
import { type Extent, ExtentFile, INLINE_BYTES, type Piece } from "./pieces.js";

export type MapOutput =
  | { readonly path: null; readonly buckets: ReadonlyMap<number, readonly Batch[]> }
  /** `index` has a row for each extent, in reducer order: reducer, offset, length, checksum. */
  | { readonly path: string; readonly index: Float64Array };

const ROW = 4;
const BUFFER_BYTES = 4 * 1024 * 1024;
/** The most of one shuffle that the driver holds in place of files. */
const INLINE_SHUFFLE_BYTES = 1024 * 1024;

/** Named after the attempt, so that the driver can remove what a dead executor left half written. */
export function mapOutputPath(contextDirectory: string, task: number): string {
  return `${contextDirectory}${sep}shuffle-${task}`;
}

/** The reducers for which it holds anything. */
export function reducersOf(output: MapOutput): Iterable<number> {
  return output.path === null ? output.buckets.keys() : new Set(output.index.filter((_, at) => at % ROW === 0));
}

/** Adds one reducer's share to `pieces`, in the order written. */
export function appendShare(output: MapOutput, reducer: number, pieces: Piece[]): void {
  if (output.path === null) {
    for (const batch of output.buckets.get(reducer) ?? []) pieces.push(batch);
    return;
  }
  const { path, index } = output;
  let low = 0;
  for (let high = index.length / ROW; low < high; ) {
    const middle = (low + high) >>> 1;
    if (index[middle * ROW] < reducer) low = middle + 1;
    else high = middle;
  }
  for (let at = low * ROW; index[at] === reducer; at += ROW) {
    pieces.push({ path, offset: index[at + 1], length: index[at + 2], checksum: index[at + 3] });
  }
}

export class MapOutputWriter {
  private readonly file: ExtentFile;
  private readonly written: { reducer: number; extent: Extent }[] = [];
  private readonly buckets = new Map<number, Batch[]>();
  private bufferedBytes = 0;
  private readonly inlineBytes: number;

  constructor(path: string, numMaps: number) {
    this.file = new ExtentFile(path);
    this.inlineBytes = Math.min(INLINE_BYTES, INLINE_SHUFFLE_BYTES / numMaps);
  }

  add(reducer: number, batch: Batch): void {
    const bucket = this.buckets.get(reducer);
    if (bucket) bucket.push(batch);
    else this.buckets.set(reducer, [batch]);
    this.bufferedBytes += batch.length;
    if (this.bufferedBytes >= BUFFER_BYTES) this.flush();
  }

  finish(): MapOutput {
    if (this.written.length === 0 && this.bufferedBytes <= this.inlineBytes)
      return { path: null, buckets: this.buckets };
    this.flush();
    this.file.close();
    const index = new Float64Array(this.written.length * ROW);
    this.written.sort((a, b) => a.reducer - b.reducer);
    for (const [row, { reducer, extent }] of this.written.entries()) {
      index.set([reducer, extent.offset, extent.length, extent.checksum], row * ROW);
    }
    return { path: this.file.path, index };
  }

  /** Removes the file, unless it was finished. */
  abort(): void {
    this.file.abort();
  }

  private flush(): void {
    const extents = this.file.append([...this.buckets.values()]);
    for (const [i, reducer] of [...this.buckets.keys()].entries()) this.written.push({ reducer, extent: extents[i] });
    this.buckets.clear();
    this.bufferedBytes = 0;
  }
}
