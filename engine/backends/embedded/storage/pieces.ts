// Batches on disk. Files hold no index: whoever wrote one keeps its extents, and passes them to readers.

import { closeSync, mkdirSync, openSync, readSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import { discardSync } from "../../../util/local-directory.js";
import type { Batch } from "../../../values/batch.js";

/** A run of batches in a file, which is read and checked as a whole. */
export interface Extent {
  readonly path: string;
  readonly offset: number;
  readonly length: number;
  readonly checksum: number;
}

/** Data as it passes between processes: a batch itself, or the place of some. */
export type Piece = Batch | Extent;

/** Up to this much travels in a message, which is cheaper than making a file. */
export const INLINE_BYTES = 16 * 1024;

const EXTENT_BYTES = 1024 * 1024;
const MAX_SCRATCH_BYTES = 8 * 1024 * 1024;
/** Each batch follows its length. Both are padded, so that a decoder can view 64-bit columns in place. */
const ALIGNMENT = 8;

export class DamagedFile extends Error {
  constructor(
    readonly path: string,
    problem: string,
  ) {
    super(`${path} ${problem}`);
  }
}

function packedLength(batchLength: number): number {
  return ALIGNMENT + Math.ceil(batchLength / ALIGNMENT) * ALIGNMENT;
}

let scratch = Buffer.alloc(0);

/** Reused, since fresh memory costs more to touch than a batch does to copy. */
function packingBuffer(length: number): Buffer {
  if (length > MAX_SCRATCH_BYTES) return Buffer.alloc(length);
  if (length > scratch.length) scratch = Buffer.alloc(Math.min(2 * length, MAX_SCRATCH_BYTES));
  return scratch.subarray(0, length);
}

/** Up to `length` bytes, or `DamagedFile`. */
export function readRange(path: string, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(length);
  let filled = 0;
  try {
    const fd = openSync(path, "r");
    try {
      for (let read = -1; read !== 0 && filled < length; filled += read) {
        read = readSync(fd, bytes, filled, length - filled, offset + filled);
      }
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    throw new DamagedFile(path, code === "ENOENT" ? "is missing" : `cannot be read (${code})`);
  }
  return bytes.subarray(0, filled);
}

/** The batches in the bytes that were read for an extent. Throws `DamagedFile` unless they are what was written. */
export function unpack({ path, length, checksum }: Extent, bytes: Buffer): Batch[] {
  if (bytes.length < length || crc32(bytes) !== checksum) throw new DamagedFile(path, "is corrupt");
  const batches: Batch[] = [];
  for (let at = 0; at < length; ) {
    const size = bytes.readUInt32LE(at);
    batches.push(new Uint8Array(bytes.buffer, bytes.byteOffset + at + ALIGNMENT, size));
    at += packedLength(size);
  }
  return batches;
}

/** Throws `DamagedFile` unless it can give exactly what was written. */
export function readExtent(extent: Extent): Batch[] {
  return unpack(extent, readRange(extent.path, extent.offset, extent.length));
}

/** Holds no file open between two batches, so a reader may stop or be stopped anywhere. */
export function* readPieces(pieces: readonly Piece[]): Generator<Batch, void> {
  for (const piece of pieces) {
    if (piece instanceof Uint8Array) yield piece;
    else yield* readExtent(piece);
  }
}

/** A private file that is made, with its folder, at the first write. */
export class ExtentFile {
  private fd: number | null = null;
  size = 0;

  constructor(readonly path: string) {}

  /** Writes each group as one extent, all in one system call. */
  append(groups: readonly (readonly Batch[])[]): Extent[] {
    let total = 0;
    for (const group of groups) for (const batch of group) total += packedLength(batch.length);
    const bytes = packingBuffer(total);
    let end = 0;
    const extents = groups.map((group) => {
      const start = end;
      for (const batch of group) {
        bytes.writeUInt32LE(batch.length, end);
        bytes.set(batch, end + ALIGNMENT);
        end += packedLength(batch.length);
      }
      const checksum = crc32(bytes.subarray(start, end));
      return { path: this.path, offset: this.size + start, length: end - start, checksum };
    });
    try {
      this.fd ??= this.create();
      writeFileSync(this.fd, bytes);
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).code) throw error;
      throw new Error(
        `Cannot write the temporary file ${this.path} (${(error as Error).message}). ` +
          "Free some disk space, or set spark.local.dir to a folder that has more.",
      );
    }
    this.size += total;
    return extents;
  }

  close(): void {
    if (this.fd !== null) closeSync(this.fd);
    this.fd = null;
  }

  /** Gives up on a file that is still being written. */
  abort(): void {
    if (this.fd === null) return;
    this.close();
    discardSync(this.path);
  }

  private create(): number {
    try {
      return openSync(this.path, "wx", 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      return openSync(this.path, "wx", 0o600);
    }
  }
}

/** Writes one sequence of batches, holding at most an extent of it in memory. */
export class SequenceWriter {
  private readonly file: ExtentFile;
  private readonly extents: Extent[] = [];
  private buffered: Batch[] = [];
  private bufferedBytes = 0;

  constructor(path: string) {
    this.file = new ExtentFile(path);
  }

  add(batch: Batch): void {
    this.buffered.push(batch);
    this.bufferedBytes += batch.length;
    if (this.bufferedBytes >= EXTENT_BYTES) this.flush();
  }

  finish(): Extent[] {
    this.flush();
    this.file.close();
    return this.extents;
  }

  abort(): void {
    this.file.abort();
  }

  private flush(): void {
    if (this.buffered.length > 0) this.extents.push(...this.file.append([this.buffered]));
    this.buffered = [];
    this.bufferedBytes = 0;
  }
}

/** Writes a whole file or none. */
export function writeSequence(path: string, batches: Iterable<Batch>): Extent[] {
  const writer = new SequenceWriter(path);
  try {
    for (const batch of batches) writer.add(batch);
    return writer.finish();
  } finally {
    writer.abort();
  }
}

/** The file that some pieces of one sequence are in, if they are in one. */
export function fileOf([first]: readonly Piece[]): string | null {
  return first && !(first instanceof Uint8Array) ? first.path : null;
}
