// Object files: batches in frames with checksums. docs/formats.md describes the layout.

import { crc32 } from "node:zlib";
import type { Batch } from "../../values/batch.js";
import { inBatches } from "../../values/batcher.js";
import { decodeBatch } from "../../values/codec.js";
import { readAt } from "../bytes.js";
import { FileFormatError } from "../errors.js";
import type { InputFile } from "../file-system.js";
import type { ObjectSplit } from "../source.js";

const MAGIC = Buffer.from("\x89KDO", "latin1");
/** Earlier versions differ only in having fewer kinds of column and of encoded value. */
const VERSION = 3;
const FILE_HEADER_BYTES = 8;
const FRAME_HEADER_BYTES = 12;

/** The checksum of a frame's header covers its position, so a frame that moved or went missing is noticed. */
function frameHeader(position: number, length: number, checksum: number): Buffer {
  const fields = Buffer.alloc(16);
  fields.writeUInt32LE(length, 0);
  fields.writeUInt32LE(checksum, 4);
  fields.writeBigUInt64LE(BigInt(position), 8);
  fields.writeUInt32LE(crc32(fields), 8);
  return fields.subarray(0, FRAME_HEADER_BYTES);
}

export const objectFileBytes = (chunks: Iterable<Iterable<unknown>>): Iterable<Uint8Array> =>
  inFrames(inBatches(chunks));

export function* inFrames(batches: Iterable<Batch>): Generator<Uint8Array> {
  const header = Buffer.alloc(FILE_HEADER_BYTES);
  header.writeUInt32LE(VERSION, MAGIC.copy(header));
  yield header;
  let position = FILE_HEADER_BYTES;
  for (const batch of batches) {
    yield frameHeader(position, batch.length, crc32(batch));
    yield batch;
    position += FRAME_HEADER_BYTES + batch.length;
  }
  yield frameHeader(position, 0, 0);
}

function checkHeader(input: InputFile, path: string): void {
  const header = readAt(input, 0, FILE_HEADER_BYTES);
  if (header.length < FILE_HEADER_BYTES || !header.subarray(0, MAGIC.length).equals(MAGIC)) {
    const problem =
      header.toString("latin1", 0, 3) === "SEQ"
        ? "this holds Java or Python objects, which only Spark can read. Exchange data with Spark as Parquet."
        : "this is not a file that saveAsObjectFile wrote, or it is cut short.";
    throw new FileFormatError(path, null, problem);
  }
  const version = header.readUInt32LE(MAGIC.length);
  if (version < 1 || version > VERSION) {
    const problem = `this object file has format version ${version}, and this Kindling reads 1 to ${VERSION}. Upgrade it.`;
    throw new FileFormatError(path, null, problem);
  }
}

/** A split finds its frames by stepping from header to header, which reads 12 bytes a frame. */
export function* batchesOf(input: InputFile, split: ObjectSplit): Generator<Batch> {
  checkHeader(input, split.path);
  for (let position = FILE_HEADER_BYTES; position < split.end || split.end === split.size; ) {
    const damaged = (how: string): Error =>
      new FileFormatError(split.path, null, `this object file is ${how} at byte ${position}. Save the data again.`);
    const header = readAt(input, position, FRAME_HEADER_BYTES);
    if (header.length < FRAME_HEADER_BYTES) throw damaged("cut short");
    const length = header.readUInt32LE(0);
    const checksum = header.readUInt32LE(4);
    if (!header.equals(frameHeader(position, length, checksum))) throw damaged("damaged");
    const next = position + FRAME_HEADER_BYTES + length;
    if (next > split.size) throw damaged("cut short");
    if (length === 0) {
      if (next < split.size) throw damaged("followed by other data");
      return;
    }
    if (position >= split.start) {
      const batch = readAt(input, position + FRAME_HEADER_BYTES, length);
      if (crc32(batch) !== checksum) throw damaged("damaged");
      yield batch;
    }
    position = next;
  }
}

export function* readObjects(input: InputFile, split: ObjectSplit): Generator<unknown[]> {
  for (const batch of batchesOf(input, split)) yield decodeBatch(batch);
}
