// Rows of a DataFrame travel as chunks: to the driver, to executors and back. A chunk holds exact values in the form
// in which a SQL engine holds them, and says nothing of their types, which both sides know from the schema.

import { ByteReader, ByteWriter, bodyOf } from "../../values/bytes.js";

/** An encoded struct vector, with a child for each column and at most `CHUNK_ROWS` rows. */
export type Chunk = Uint8Array;

export const CHUNK_ROWS = 2048;

/**
 * The values of one column. Numbers are little-endian.
 *
 * | Type | `data` for each value | `children` |
 * |---|---|---|
 * | boolean, integers, float, double | the value; void is an int | |
 * | decimal | its digits, in 2, 4, 8 or 16 bytes for a precision up to 4, 9, 18 or 38 | |
 * | date, timestamp | 4 bytes of days, 8 of microseconds | |
 * | intervals | 4 bytes of months, 8 of microseconds, or 4 + 4 + 8 with the days between | |
 * | string, binary | a start and a length, of 4 bytes each | the bytes |
 * | array, map | the same | the elements; a map's are structs of key and value |
 * | struct | nothing | the fields |
 */
export interface Vector {
  readonly length: number;
  /** A bit for each value, from the lowest, that is clear for NULL. It is empty if there is no NULL. */
  readonly validity: Uint8Array;
  readonly data: Uint8Array;
  readonly children: readonly Vector[];
}

export const NO_BYTES: Uint8Array = new Uint8Array(0);

export function isNull({ validity }: Pick<Vector, "validity">, index: number): boolean {
  return validity.length > 0 && (validity[index >> 3] & (1 << (index & 7))) === 0;
}

export function bytesOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** The same memory as 32-bit integers. */
export function wordsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
}

export function bytesVector(data: Uint8Array): Vector {
  return { length: data.length, validity: NO_BYTES, data, children: [] };
}

/** The values from `start` up to `end`. */
export function sliceVector(vector: Vector, start: number, end: number): Vector {
  const length = end - start;
  const validity = new Uint8Array(vector.validity.length > 0 ? Math.ceil(length / 8) : 0);
  for (let i = 0; i < length && validity.length > 0; i++) {
    if (!isNull(vector, start + i)) validity[i >> 3] |= 1 << (i & 7);
  }
  const width = vector.data.length / vector.length;
  // Only a struct has no data. Any other vector's children are found through its spans, which still hold.
  const children = width === 0 ? vector.children.map((child) => sliceVector(child, start, end)) : vector.children;
  return { length, validity, data: vector.data.subarray(start * width, end * width), children };
}

const output = new ByteWriter();

/** A vector is a section of validity whose tag is its length, one of data whose tag counts its children, and those. */
function writeVector({ length, validity, data, children }: Vector): void {
  bodyOf(output.section(length, validity.length)).set(validity);
  bodyOf(output.section(children.length, data.length)).set(data);
  children.forEach(writeVector);
}

function readVector(input: ByteReader): Vector {
  const validity = input.section();
  const data = input.section();
  const children = Array.from({ length: data.tag }, () => readVector(input));
  return { length: validity.tag, validity: bodyOf(validity), data: bodyOf(data), children };
}

export function makeChunk(rowCount: number, columns: readonly Vector[]): Chunk {
  output.clear();
  writeVector({ length: rowCount, validity: NO_BYTES, data: NO_BYTES, children: columns });
  return output.bytes.slice();
}

/** The rows as one struct vector, which shares the chunk's memory. */
export function openChunk(chunk: Chunk): Vector {
  return readVector(new ByteReader(chunk));
}

export function rowCountOf(chunk: Chunk): number {
  return bytesOf(chunk).readUInt32LE(0);
}
