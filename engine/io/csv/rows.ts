// Finds where CSV rows begin and end, which is what lets a parser work on one piece of a file.

import { dsvFormat } from "d3-dsv";
import { countLineBreaks, splitLines } from "../text/input.js";

export interface Dialect {
  readonly separator: string;
  /** What escapes a quote inside a quoted value; null if quotes are ordinary characters. */
  readonly escape: '"' | "\\" | null;
  /** Whether to drop the spaces around values that are not quoted. */
  readonly trim: boolean;
}

/** The positions of each opening and closing quote in turn: -1 if before the text, and its length if after. */
type Quotes = readonly number[];

function isBoundary(character: string | undefined, dialect: Dialect): boolean {
  return character === dialect.separator || character === "\n" || character === "\r" || character === undefined;
}

function pastSpaces(text: string, from: number, step: 1 | -1, dialect: Dialect): number {
  let at = from;
  if (dialect.separator !== " ") while (text[at] === " ") at += step;
  return at;
}

function closingQuote(text: string, from: number, dialect: Dialect): number {
  for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 1)) {
    if (dialect.escape === '"') {
      if (text[at + 1] !== '"') return at;
      at++;
    } else {
      let backslashes = 0;
      while (text[at - backslashes - 1] === "\\") backslashes++;
      if (backslashes % 2 === 0) return at;
    }
  }
  return text.length;
}

/** `text` starts at the start of a line. A quote opens a value only at its start, so 5" in mid-value is plain text. */
export function findQuotes(text: string, startsQuoted: boolean, dialect: Dialect): Quotes {
  if (dialect.escape === null) return [];
  const quotes = startsQuoted ? [-1, closingQuote(text, 0, dialect)] : [];
  for (let at = text.indexOf('"', startsQuoted ? quotes[1] + 1 : 0); at >= 0; at = text.indexOf('"', at + 1)) {
    if (!isBoundary(text[pastSpaces(text, at - 1, -1, dialect)], dialect)) continue;
    const open = at;
    at = closingQuote(text, at + 1, dialect);
    quotes.push(open, at);
  }
  return quotes;
}

export function endsQuoted(text: string, quotes: Quotes): boolean {
  return quotes.at(-1) === text.length;
}

/** Where the row that was open at the start of the text ends, or null if it goes on. */
export function firstRowEnd(text: string, quotes: Quotes): number | null {
  for (let index = 1; index < quotes.length && quotes[index] < text.length; index += 2) {
    const found = /\r\n?|\n/.exec(text.slice(quotes[index], quotes[index + 1]));
    if (found) return quotes[index] + found.index + found[0].length;
  }
  return endsQuoted(text, quotes) ? null : text.length;
}

/** Where the last whole row of the text ends, or 0. */
export function lastRowEnd(text: string, quotes: Quotes): number {
  if (!endsQuoted(text, quotes)) return text.length;
  for (let index = quotes.length - 2; index >= 0 && quotes[index] >= 0; index -= 2) {
    const start = quotes[index - 1] ?? 0;
    const between = text.slice(start, quotes[index]);
    const lineBreak = Math.max(between.lastIndexOf("\n"), between.lastIndexOf("\r"));
    if (lineBreak >= 0) return start + lineBreak + 1;
  }
  return 0;
}

/** A quoted value that is never closed, or has text after it. */
export interface Fault {
  /** The position of its opening quote. */
  readonly at: number;
  readonly unclosed: boolean;
}

export function faultMessage({ unclosed }: Fault): string {
  return (
    `a quoted value starts here and ${unclosed ? "is never closed" : "has text after its closing quote"}. Pass ` +
    '{ escape: "\\\\" } if quotes are escaped with a backslash, as Spark writes them, ' +
    "or { quotes: false } if they are plain text."
  );
}

function findFault(text: string, quotes: Quotes, dialect: Dialect): Fault | null {
  for (let index = 0; index < quotes.length; index += 2) {
    const unclosed = quotes[index + 1] === text.length;
    if (unclosed || !isBoundary(text[pastSpaces(text, quotes[index + 1] + 1, 1, dialect)], dialect)) {
      return { at: quotes[index], unclosed };
    }
  }
  return null;
}

function trimValues(text: string, dialect: Dialect): string {
  // A line of spaces keeps them, or the CR before it and the LF after it would become one line break.
  return text.replace(/ +/g, (spaces, at: number) => {
    const [before, after] = [text[at - 1], text[at + spaces.length]];
    if (before === "\r" && after === "\n") return spaces;
    return isBoundary(before, dialect) || isBoundary(after, dialect) ? "" : spaces;
  });
}

/** The same rows in RFC 4180's form, line for line. */
function standardised(text: string, quotes: Quotes, dialect: Dialect): string {
  const trim = dialect.trim && dialect.separator !== " ";
  const padded = quotes.some((at, index) => text[at + (index % 2 ? 1 : -1)] === " ");
  if (!trim && !padded && dialect.escape !== "\\") return text;
  let result = "";
  let from = 0;
  for (let index = 0; index < quotes.length; index += 2) {
    const plain = text.slice(from, pastSpaces(text, quotes[index] - 1, -1, dialect) + 1);
    const value = text.slice(quotes[index] + 1, quotes[index + 1]);
    const escaped =
      dialect.escape === "\\" ? value.replace(/\\["\\]/g, (pair) => (pair[1] === '"' ? '""' : "\\")) : value;
    result += `${trim ? trimValues(plain, dialect) : plain}"${escaped}"`;
    from = pastSpaces(text, quotes[index + 1] + 1, 1, dialect);
  }
  return result + (trim ? trimValues(text.slice(from), dialect) : text.slice(from));
}

/** The values of whole rows without a fault. An empty line is a row of one empty value. */
function parseRows(text: string, quotes: Quotes, dialect: Dialect): string[][] {
  const standard = standardised(text, quotes, dialect);
  if (quotes.length === 0) return splitLines(standard).map((line) => line.split(dialect.separator));
  return dsvFormat(dialect.separator).parseRows(standard);
}

/** The text up to the end of its last whole row. */
export function wholeRowsOf(text: string, dialect: Dialect): string {
  return text.slice(0, lastRowEnd(text, findQuotes(text, false, dialect)));
}

/** The rows above the first fault, if there is one, and their quotes. */
export function soundRows(text: string, dialect: Dialect): { rows: string[][]; quotes: Quotes; fault: Fault | null } {
  const quotes = findQuotes(text, false, dialect);
  const fault = findFault(text, quotes, dialect);
  if (!fault) return { rows: parseRows(text, quotes, dialect), quotes, fault };
  return { ...soundRows(wholeRowsOf(text.slice(0, fault.at + 1), dialect), dialect), fault };
}

export function linesIn(row: readonly string[]): number {
  return row.reduce((lines, value) => lines + countLineBreaks(value), 1);
}

export function isBlank(value: string): boolean {
  return value.trim() === "";
}
