// A temporary file of chunks, each after four bytes that give its size. Executors and the SQL engine exchange rows so.

import { readAt } from "../../io/bytes.js";
import type { FileSystem, InputFile, OutputFile } from "../../io/file-system.js";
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

/** Writes a new file, which is made with the first chunk. */
export class ChunkFileWriter {
  /** Where each chunk lies. */
  readonly chunks: ChunkRange[] = [];
  #size = 0;
  #output: OutputFile | undefined;

  constructor(
    private readonly files: ChunkFiles,
    readonly path: string,
  ) {}

  close(): void {
    this.#output?.close();
  }

  append(chunk: Chunk): void {
    const framed = Buffer.allocUnsafe(PREFIX_BYTES + chunk.length);
    framed.writeUInt32LE(chunk.length);
    framed.set(chunk, PREFIX_BYTES);
    this.#output ??= this.files.create(this.path);
    this.#output.write(framed);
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

export function* readSlices(files: ChunkFiles, slices: Iterable<RowSlice>): Generator<Chunk> {
  for (const { ranges, first, end } of slices) {
    let position = 0;
    for (const chunk of readChunks(files, ranges)) {
      const count = rowCountOf(chunk);
      const [from, to] = [Math.max(0, first - position), Math.min(count, end - position)];
      yield to - from === count ? chunk : makeChunk(to - from, sliceVector(openChunk(chunk), from, to).children);
      position += count;
    }
  }
}

export function* readChunks(files: ChunkFiles, ranges: Iterable<ChunkRange>): Generator<Chunk> {
  for (const { path, start, end } of ranges) {
    const input = files.open(path);
    const read = (position: number, length: number): Buffer => {
      const bytes = readAt(input, position, length);
      if (bytes.length < length) throw new Error(`The temporary file ${path} is cut short`);
      return bytes;
    };
    try {
      for (let position = start; position < end; ) {
        const chunk = read(position + PREFIX_BYTES, read(position, PREFIX_BYTES).readUInt32LE());
        position += PREFIX_BYTES + chunk.length;
        yield chunk;
      }
    } finally {
      input.close();
    }
  }
}

/** A file system whose files are all closed with `closeAll`, for a reader or a writer that may be stopped midway. */
export class ChunkFiles {
  readonly #open = new Set<{ close(): void }>();

  constructor(private readonly fs: FileSystem) {}

  open(path: string): InputFile {
    const file = this.fs.open(path);
    return { read: (target, position) => file.read(target, position), close: this.#closer(file) };
  }

  create(path: string): OutputFile {
    const file = this.fs.create(path);
    return { write: (bytes) => file.write(bytes), close: this.#closer(file) };
  }

  closeAll(): void {
    for (const file of this.#open) file.close();
    this.#open.clear();
  }

  #closer(file: { close(): void }): () => void {
    this.#open.add(file);
    return () => {
      if (this.#open.delete(file)) file.close();
    };
  }
}
