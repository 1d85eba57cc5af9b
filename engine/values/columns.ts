// The columns of numbers and of anything else. With those of strings, they are what every shape comes down to.

import { type ByteReader, type ByteWriter, bodyOf } from "./bytes.js";
import { writeNumbers } from "./numbers.js";
import type { ObjectList } from "./object-list.js";
import { decodeValues, RecordWriter } from "./value-codec.js";

export interface Column {
  /** Writes what the column holds and empties it. */
  drain(output: ByteWriter, compact: boolean): void;
}

/** A column that one large record has grown past this many numbers does not keep the room. */
const MOST_KEPT_NUMBERS = 1 << 17;

/** As many as V8 keeps on the heap. */
const FIRST_NUMBERS = 8;

export class NumberColumn implements Column {
  values = new Float64Array(FIRST_NUMBERS);
  length = 0;

  grow(more: number): void {
    const larger = new Float64Array(Math.max(this.length + more, this.length * 4));
    larger.set(this.values.subarray(0, this.length));
    this.values = larger;
  }

  push(value: number): void {
    if (this.length === this.values.length) this.grow(1);
    this.values[this.length++] = value;
  }

  pushAll(vector: ArrayLike<number>): void {
    if (this.length + vector.length > this.values.length) this.grow(vector.length);
    this.values.set(vector, this.length);
    this.length += vector.length;
  }

  /** A view of a column that is still on the heap would move it off, which costs more than a copy. */
  #filled(): Float64Array {
    const { values, length } = this;
    if (values.length > FIRST_NUMBERS) return values.subarray(0, length);
    const copy = new Float64Array(length);
    for (let i = 0; i < length; i++) copy[i] = values[i];
    return copy;
  }

  drain(output: ByteWriter, compact: boolean): void {
    writeNumbers(output, this.#filled(), compact);
    this.length = 0;
    if (this.values.length > MOST_KEPT_NUMBERS) this.values = new Float64Array(FIRST_NUMBERS);
  }
}

/** Whatever has no typed column: the general path. */
export class ValueColumn implements Column {
  #writer = new RecordWriter();

  /** Gives the bytes that the value took. */
  push(value: unknown): number {
    return this.#writer.add(value);
  }

  /** Adds the objects of the last value to those of its record. It gives false if one was there already. */
  addObjectsTo(seen: ObjectList): boolean {
    for (const object of this.#writer.lastObjects) {
      if (!seen.add(ArrayBuffer.isView(object) ? object.buffer : object)) return false;
    }
    return true;
  }

  drain(output: ByteWriter): void {
    const bytes = this.#writer.finish();
    bodyOf(output.section(0, bytes.length)).set(bytes);
    this.#writer = new RecordWriter();
  }
}

export function readValues(input: ByteReader): unknown[] {
  return decodeValues(bodyOf(input.section()));
}
