// The columns of numbers, of strings and of anything else, which every shape comes down to.

import { type ByteReader, type ByteWriter, bodyOf } from "./bytes.js";
import { dictionaryOf, sharedEntries } from "./dictionary.js";
import { readNumbers, writeIndexes, writeNumbers } from "./numbers.js";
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

/** A string section's tag is an index here, plus DICTIONARY if a column of indexes follows. */
const ENCODINGS = ["latin1", "utf16le"] as const;
const DICTIONARY = 2;
const WIDE_CHARACTER = /[\u0100-\uffff]/;

export class StringColumn implements Column {
  values: string[] = [];

  drain(output: ByteWriter, compact: boolean): void {
    const dictionary = dictionaryOf(this.values);
    const strings = dictionary?.strings ?? this.values;
    const text = strings.join("");
    // UTF-16, unlike UTF-8, keeps lone surrogates.
    const wide = WIDE_CHARACTER.test(text) ? 1 : 0;
    bodyOf(output.section(wide + (dictionary ? DICTIONARY : 0), text.length * (wide + 1))).write(text, ENCODINGS[wide]);
    const lengths = new Float64Array(strings.length);
    for (let i = 0; i < strings.length; i++) lengths[i] = strings[i].length;
    writeNumbers(output, lengths, compact);
    if (dictionary) writeIndexes(output, dictionary.indexes, strings.length - 1, compact);
    this.values = [];
  }
}

/** A column of strings, in which the one at `i` is `entries[indexes[i]]`. */
export interface Dictionary {
  readonly entries: string[];
  readonly indexes: Int32Array;
}

/** The numbers from 0 up, as the indexes of strings that do not repeat. */
const IN_ORDER = Int32Array.from({ length: 8192 }, (_, i) => i);

const inOrder = (length: number): Int32Array =>
  length <= IN_ORDER.length ? IN_ORDER.subarray(0, length) : new Int32Array(length).map((_, i) => i);

export function readDictionary(input: ByteReader): Dictionary {
  const section = input.section();
  const text = bodyOf(section).toString(ENCODINGS[section.tag & 1]);
  const lengths = readNumbers(input);
  const strings = new Array<string>(lengths.length);
  for (let i = 0, start = 0; i < lengths.length; start += lengths[i++])
    strings[i] = text.slice(start, start + lengths[i]);
  if (!(section.tag & DICTIONARY)) return { entries: strings, indexes: inOrder(strings.length) };
  const indexes = readNumbers(input) as Int32Array;
  return { entries: sharedEntries(strings, indexes.length), indexes };
}

export function readStrings(input: ByteReader): string[] {
  const { entries, indexes } = readDictionary(input);
  // A stored dictionary has fewer entries than values.
  if (entries.length === indexes.length) return entries;
  const values = new Array<string>(indexes.length);
  for (let i = 0; i < indexes.length; i++) values[i] = entries[indexes[i]];
  return values;
}

export function skipStrings(input: ByteReader): void {
  const { tag } = input.section();
  input.section();
  if (tag & DICTIONARY) input.section();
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
