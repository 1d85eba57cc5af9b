// Finds the dialect of a CSV file by reading its head in each, and keeping the one that makes the best table.

import { matchesOf } from "../column-names.js";
import type { CsvOptions } from "../options.js";
import { findHeader, type HeaderChoice, usedWidth } from "./header.js";
import { looksLikeNumber } from "./numbers.js";
import { type Dialect, type Fault, linesIn, soundRows, wholeRowsOf } from "./rows.js";

/** Of two that fit equally well the earlier wins, since commas also turn up in numbers and prose. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 100;

/** The head of the file as one dialect reads it. */
export interface Reading extends HeaderChoice {
  readonly dialect: Dialect;
  /** The rows before the first fault. */
  readonly rows: string[][];
  readonly fault: Fault | null;
  /** How many of the sampled rows are as wide as a header of several columns. */
  readonly fit: number;
  readonly quotedValues: number;
}

export function afterLines(text: string, from: number, lines: number): number {
  const lineBreak = /\r\n?|\n/g;
  lineBreak.lastIndex = from;
  for (let count = 0; count < lines; count++) if (!lineBreak.test(text)) return text.length;
  return lineBreak.lastIndex;
}

function readAs(text: string, complete: boolean, dialect: Dialect, options: CsvOptions): Reading {
  const { rows, quotes, fault } = soundRows(complete ? text : wholeRowsOf(text, dialect), dialect);
  const quotedValues = quotes.length / 2;
  const first = rows.findIndex((row) => usedWidth(row) > 0);
  if (first < 0) return { dialect, rows, fault, header: rows.length, rival: null, fit: 0, quotedValues };
  const sample = rows.slice(first, first + SAMPLE_ROWS);
  const search = (options.header ?? true) === true && options.skipLines === undefined;
  const choice = search ? findHeader(sample, Object.keys(options.columns ?? {})) : { header: 0, rival: null };
  const header = first + choice.header;
  const rival = choice.rival === null ? null : first + choice.rival;
  const width = rows[header].length;
  const fitting = sample.slice(header - first).filter((row) => row.length === width);
  return { dialect, rows, fault, header, rival, fit: width > 1 ? fitting.length : 0, quotedValues };
}

export function linesOf(rows: readonly string[][]): number {
  return rows.reduce((lines, row) => lines + linesIn(row), 0);
}

export function headerLine(text: string, { rows, header }: Reading): string {
  const start = afterLines(text, 0, linesOf(rows.slice(0, header)));
  return text.slice(start, afterLines(text, start, linesIn(rows[header] ?? [])));
}

/** A header with a space after every separator belongs to a file that is padded throughout. */
function isPadded(text: string, reading: Reading): boolean {
  const line = headerLine(text, reading).replace(/"[^"]*"/g, "x");
  const cells = line.split(reading.dialect.separator).slice(1);
  return cells.length > 0 && cells.every((cell) => cell.startsWith(" "));
}

function better(earlier: Reading, later: Reading): Reading {
  // When nothing fits, the file has one column, and the comma is last.
  if (earlier.fit === 0) return later;
  return (later.fit - earlier.fit || later.quotedValues - earlier.quotedValues) > 0 ? later : earlier;
}

/** `bySpark` makes the backslash the first escape to try, since a file may fit both and mean different things. */
export function bestReading(text: string, complete: boolean, options: CsvOptions, bySpark: boolean): Reading {
  const separators = options.separator ? [options.separator] : SEPARATORS;
  const read = (separator: string): Reading => {
    const escapedWith = (mark: Dialect["escape"]): Reading =>
      readAs(text, complete, { separator, escape: mark, trim: options.trim ?? false }, options);
    if (options.quotes === false) return escapedWith(null);
    const likelier = escapedWith(options.escape ?? (bySpark ? "\\" : '"'));
    if (!likelier.fault || options.escape) return likelier;
    const other = escapedWith(bySpark ? '"' : "\\");
    return other.fault ? likelier : other;
  };
  const readings = separators
    .filter((separator, index) => index === separators.length - 1 || text.includes(separator))
    .map(read);
  const wanted = Object.keys(options.columns ?? {});
  const named = readings.filter(({ rows, header }) =>
    wanted.every((name) => matchesOf(name, rows[header] ?? []).length),
  );
  const best = (named.length > 0 ? named : readings).reduce(better);
  if (best.fit === 0 && separators.length > 1 && best.dialect.separator === ",") {
    // One column of numbers with commas in them, which any other separator leaves whole.
    const wide = best.rows.filter((row) => row.length > 1);
    if (wide.length > 0 && wide.every((row) => looksLikeNumber(row.join(",")))) return read("\t");
  }
  const padded = options.trim === undefined && isPadded(text, best);
  if (!padded) return best;
  // Trimming hides the spaces that may have made the first row look like a sentence.
  const trimmed = readAs(text, complete, { ...best.dialect, trim: true }, options);
  return { ...trimmed, rival: trimmed.rival ?? best.rival };
}
