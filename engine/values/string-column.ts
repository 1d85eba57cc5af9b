// A column of strings: their text with their lengths, and indexes into those if they repeat.

import { type ByteReader, type ByteWriter, bodyOf } from "./bytes.js";
import { type Column, NumberColumn } from "./columns.js";
import { DictionaryBuilder, sharedEntries } from "./dictionary.js";
import { readNumbers, writeIndexes } from "./numbers.js";

/** A string section's tag is an index here, plus DICTIONARY if a column of indexes follows. */
const ENCODINGS = ["latin1", "utf16le"] as const;
const DICTIONARY = 2;
const WIDE_CHARACTER = /[\u0100-\uffff]/;

/** Strings are taken in so many at a time. By the end of a batch, the first would have left the CPU's cache. */
export const MOST_PENDING = 64;
/** Fewer values are not worth a dictionary. */
const FEWEST_INDEXED = 32;

export class StringColumn implements Column {
  /** The latest values, which wait for `settle`. */
  pending: string[] = [];
  /** The earlier values are either here, or listed one by one in `texts` and `lengths`. */
  #dictionary: DictionaryBuilder | null = null;
  #texts: string[] = [];
  readonly #lengths = new NumberColumn();

  settle(): void {
    const { pending } = this;
    this.pending = [];
    if (this.#texts.length === 0 && pending.length >= FEWEST_INDEXED) this.#dictionary ??= new DictionaryBuilder();
    if (this.#dictionary?.addAll(pending)) return;
    this.#dropDictionary();
    this.#list(pending);
  }

  drain(output: ByteWriter, compact: boolean): void {
    this.settle();
    if (!this.#dictionary?.isWorthwhile) this.#dropDictionary();
    const dictionary = this.#dictionary;
    if (dictionary) this.#list(dictionary.entries);
    const text = this.#texts.join("");
    // UTF-16, unlike UTF-8, keeps lone surrogates.
    const wide = WIDE_CHARACTER.test(text) ? 1 : 0;
    bodyOf(output.section(wide + (dictionary ? DICTIONARY : 0), text.length * (wide + 1))).write(text, ENCODINGS[wide]);
    this.#lengths.drain(output, compact);
    if (dictionary) writeIndexes(output, dictionary.indexes, dictionary.entries.length - 1, compact);
    this.#texts = [];
    this.#dictionary = null;
  }

  #dropDictionary(): void {
    if (this.#dictionary) this.#list(valuesOf(this.#dictionary));
    this.#dictionary = null;
  }

  #list(strings: readonly string[]): void {
    this.#texts.push(strings.join(""));
    for (let i = 0; i < strings.length; i++) this.#lengths.push(strings[i].length);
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
  const dictionary = readDictionary(input);
  // A stored dictionary has fewer entries than values.
  return dictionary.entries.length === dictionary.indexes.length ? dictionary.entries : valuesOf(dictionary);
}

function valuesOf({ entries, indexes }: Dictionary): string[] {
  const values = new Array<string>(indexes.length);
  for (let i = 0; i < indexes.length; i++) values[i] = entries[indexes[i]];
  return values;
}

export function skipStrings(input: ByteReader): void {
  const { tag } = input.section();
  input.section();
  if (tag & DICTIONARY) input.section();
}
