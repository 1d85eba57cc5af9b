// What one map task wrote: a single file for all reducers, or no file when there is little.

import { sep } from "node:path";
import type { Batch } from "../../../values/batch.js";
import { type Extent, ExtentFile, INLINE_BYTES, type Piece } from "./pieces.js";

export type MapOutput =
  | { readonly path: null; readonly buckets: ReadonlyMap<number, readonly Batch[]> }
  /** `index` has a row for each extent, in reducer order: reducer, offset, length, checksum. Bundles have a group in place of a reducer. */
  | { readonly path: string; readonly index: Float64Array; readonly isBundled: boolean };

export const isBundled = (output: MapOutput): boolean => output.path !== null && output.isBundled;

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
  if (output.path === null) return output.buckets.keys();
  const reducers: number[] = [];
  for (let at = 0; at < output.index.length; at += ROW) {
    if (output.index[at] !== reducers.at(-1)) reducers.push(output.index[at]);
  }
  return reducers;
}

/** Adds one reducer's share to `pieces`, in the order written. */
export function appendShare(output: MapOutput, reducer: number, pieces: { push(piece: Piece): unknown }): void {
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
  /** Whether its buckets are groups of reducers. */
  isBundled = false;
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
    if (!this.isBundled && this.written.length === 0 && this.bufferedBytes <= this.inlineBytes)
      return { path: null, buckets: this.buckets };
    this.flush();
    this.file.close();
    const index = new Float64Array(this.written.length * ROW);
    this.written.sort((a, b) => a.reducer - b.reducer);
    for (const [row, { reducer, extent }] of this.written.entries()) {
      index.set([reducer, extent.offset, extent.length, extent.checksum], row * ROW);
    }
    return { path: this.file.path, index, isBundled: this.isBundled };
  }

  /** Removes the file, unless it was finished. */
  abort(): void {
    this.file.abort();
  }

  private flush(): void {
    // In the order of the reducers, for those that read ahead.
    const reducers = new Int32Array(this.buckets.keys()).sort();
    const extents = this.file.append(Array.from(reducers, (reducer) => this.buckets.get(reducer) as Batch[]));
    for (const [i, reducer] of reducers.entries()) this.written.push({ reducer, extent: extents[i] });
    this.buckets.clear();
    this.bufferedBytes = 0;
  }
}
