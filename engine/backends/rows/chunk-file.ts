// A temporary file of chunks, each after four bytes that give its size. Executors and the SQL engine exchange rows so.

import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import { sliceBounds } from "../../plan/partitions.js";
import { sum } from "../../util/collections.js";
import { type Chunk, makeChunk, openChunk, rowCountOf, sliceVector } from "./chunk.js";

const PREFIX_BYTES = 4;

/** The chunks of a file from byte `start` up to byte `end`. */
export interface ChunkRange {
  readonly path: string;
  readonly start: number;
  readonly end: number;
  readonly rows: number;
}

/** The rows of some chunks from row `first` up to row `end`. */
export interface RowSlice {
  readonly ranges: readonly ChunkRange[];
  readonly first: number;
  readonly end: number;
}

/** Writes a new file. It is open only during a call, since a task that is stopped cannot close it. */
export class ChunkFileWriter {
  /** Where each chunk lies. */
  readonly chunks: ChunkRange[] = [];
  #size = 0;

  constructor(readonly path: string) {}

  append(chunk: Chunk): void {
    const framed = Buffer.allocUnsafe(PREFIX_BYTES + chunk.length);
    framed.writeUInt32LE(chunk.length);
    framed.set(chunk, PREFIX_BYTES);
    writeFileSync(this.path, framed, { flag: "a" });
    this.chunks.push({ path: this.path, start: this.#size, end: this.#size + framed.length, rows: rowCountOf(chunk) });
    this.#size += framed.length;
  }
}

/** The same chunks in as few ranges as can be. */
export function joinRanges(ranges: readonly ChunkRange[]): ChunkRange[] {
  const joined: ChunkRange[] = [];
  for (const range of ranges) {
    const last = joined.at(-1);
    if (last?.path !== range.path || last.end !== range.start) joined.push(range);
    else joined[joined.length - 1] = { ...last, end: range.end, rows: last.rows + range.rows };
  }
  return joined;
}

/** Cuts the rows of `chunks`, which has a range for each chunk, into `count` even slices. */
export function sliceEvenly(chunks: readonly ChunkRange[], count: number): RowSlice[] {
  const total = sum(chunks, ({ rows }) => rows);
  let next = 0;
  let rowsBefore = 0;
  return Array.from({ length: count }, (_, index) => {
    const [first, end] = sliceBounds(total, count, index);
    while (next < chunks.length && rowsBefore + chunks[next].rows <= first) rowsBefore += chunks[next++].rows;
    const own: ChunkRange[] = [];
    for (let i = next, reached = rowsBefore; reached < end && first < end; reached += chunks[i++].rows)
      own.push(chunks[i]);
    return { ranges: joinRanges(own), first: first - rowsBefore, end: end - rowsBefore };
  });
}

export function* readSlices(slices: Iterable<RowSlice>): Generator<Chunk> {
  for (const { ranges, first, end } of slices) {
    let position = 0;
    for (const chunk of readChunks(ranges)) {
      const count = rowCountOf(chunk);
      const [from, to] = [Math.max(0, first - position), Math.min(count, end - position)];
      yield to - from === count ? chunk : makeChunk(to - from, sliceVector(openChunk(chunk), from, to).children);
      position += count;
    }
  }
}

/** A reader may stop at any chunk, and leaves no file open. */
export function* readChunks(ranges: Iterable<ChunkRange>): Generator<Chunk> {
  for (const { path, start, end } of ranges) {
    for (let position = start; position < end; ) {
      const chunk = readChunk(path, position);
      position += PREFIX_BYTES + chunk.length;
      yield chunk;
    }
  }
}

function readChunk(path: string, position: number): Chunk {
  const file = openSync(path, "r");
  const read = (from: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafeSlow(length);
    if (readSync(file, bytes, 0, length, from) < length) throw new Error(`The temporary file ${path} is cut short`);
    return bytes;
  };
  try {
    return read(position + PREFIX_BYTES, read(position, PREFIX_BYTES).readUInt32LE());
  } finally {
    closeSync(file);
  }
}
