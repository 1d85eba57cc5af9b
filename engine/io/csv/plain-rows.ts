// Reads the rows that most files have throughout, straight from the text into columns. It gives up on a piece of text
// with anything unusual in it, a fault included, and leaves that to the reader that can explain it.

import { CellError } from "./cell-error.js";
import { type CellReader, cellReaderOf } from "./cells.js";
import type { CsvLayout } from "./layout.js";

const [LF, CR, SPACE, QUOTE] = [10, 13, 32, 34];

export class PlainRows {
  readonly #readers: CellReader[];
  readonly #separator: number;
  readonly #isPossible: boolean;

  constructor(private readonly layout: CsvLayout) {
    const { separator, trim } = layout.dialect;
    this.#readers = layout.columns.map((column) => cellReaderOf(column, layout));
    this.#separator = separator.charCodeAt(0);
    this.#isPossible = !trim && separator.length === 1 && separator !== " " && layout.columns.length > 0;
  }

  /** The columns of `text`, which is whole rows, or null. */
  columnsOf(text: string): unknown[][] | null {
    if (!this.#isPossible) return null;
    try {
      return this.#scan(text);
    } catch (error) {
      if (error instanceof CellError) return null;
      throw error;
    }
  }

  #scan(text: string): unknown[][] | null {
    const readers = this.#readers;
    const separator = this.#separator;
    const takesQuoted = this.layout.dialect.escape === '"';
    const columns = readers.map((): unknown[] => []);
    const last = readers.length - 1;
    for (let at = 0; at < text.length; ) {
      let isBlank = true;
      for (let column = 0; column <= last; column++) {
        const start = at;
        if (takesQuoted && at < text.length && text.charCodeAt(at) === QUOTE) {
          at = endOfQuoted(text, start);
          if (at < 0) return null;
          const value = text.slice(start + 1, at - 1).replaceAll('""', '"');
          columns[column].push(readers[column](value, 0, value.length));
          isBlank &&= !startsVisibly(value, 0, value.length);
        } else {
          at = endOfBare(text, start, separator);
          columns[column].push(readers[column](text, start, at));
          isBlank &&= !startsVisibly(text, start, at);
        }
        const next = at < text.length ? text.charCodeAt(at) : LF;
        if (column < last ? next !== separator : next !== LF && next !== CR) return null;
        at += next === CR && text.charCodeAt(at + 1) === LF ? 2 : 1;
      }
      if (isBlank) return null;
    }
    return columns;
  }
}

/** Whether a cell starts with a character that is certainly no white space. */
const startsVisibly = (text: string, start: number, end: number): boolean =>
  start < end && ((text.charCodeAt(start) > SPACE && text.charCodeAt(start) < 0x7f) || text[start].trim() !== "");

/** The position after the closing quote, or -1. */
function endOfQuoted(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 2)) {
    if (text[at + 1] !== '"') return at + 1;
  }
  return -1;
}

/** It stops at a quote too, which no row is then expected to have there. */
function endOfBare(text: string, start: number, separator: number): number {
  let at = start;
  for (; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === separator || (unit <= QUOTE && (unit === LF || unit === CR || unit === QUOTE))) break;
  }
  return at;
}
