// Learns from the head of a CSV file what every split of it must agree on.

import { locateColumns, matchesOf } from "../column-names.js";
import { FileFormatError, quoted } from "../errors.js";
import type { CsvOptions } from "../options.js";
import type { CellStyle, Column, ColumnType } from "./cells.js";
import { provenOrder } from "./dates.js";
import { unguardFormula } from "./formulas.js";
import { findHeader, usedWidth } from "./header.js";
import { looksLikeNumber, provenMark } from "./numbers.js";
import {
  type Dialect,
  type Fault,
  faultMessage,
  findFault,
  findQuotes,
  lastRowEnd,
  linesIn,
  parseRows,
} from "./rows.js";

export interface CsvLayout extends CellStyle {
  readonly dialect: Dialect;
  /** The characters of the title and the header, which the first split passes over. */
  readonly skip: number;
  readonly columns: readonly Column[];
  readonly shortRows: boolean;
}

/** Of two that fit equally well the earlier wins, since commas also turn up in numbers and prose. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 100;

/** The head of the file as one dialect reads it. */
interface Reading {
  readonly dialect: Dialect;
  /** The rows before the first fault. */
  readonly rows: string[][];
  readonly fault: Fault | null;
  readonly header: number;
  /** How many of the sampled rows are as wide as a header of several columns. */
  readonly fit: number;
  readonly quotedValues: number;
}

function afterLines(text: string, from: number, lines: number): number {
  const lineBreak = /\r\n?|\n/g;
  lineBreak.lastIndex = from;
  for (let count = 0; count < lines; count++) if (!lineBreak.test(text)) return text.length;
  return lineBreak.lastIndex;
}

function readAs(text: string, complete: boolean, dialect: Dialect, options: CsvOptions): Reading {
  const wholeRows = (part: string): string => part.slice(0, lastRowEnd(part, findQuotes(part, false, dialect)));
  let sound = complete ? text : wholeRows(text);
  const fault = findFault(sound, findQuotes(sound, false, dialect), dialect);
  if (fault) sound = wholeRows(`${sound.slice(0, fault.at)}"`);
  const quotes = findQuotes(sound, false, dialect);
  const rows = parseRows(sound, quotes, dialect);
  const quotedValues = quotes.length / 2;
  const first = rows.findIndex((row) => usedWidth(row) > 0);
  if (first < 0) return { dialect, rows, fault, header: rows.length, fit: 0, quotedValues };
  const sample = rows.slice(first, first + SAMPLE_ROWS);
  const search = (options.header ?? true) === true && options.skipLines === undefined;
  const header = first + (search ? findHeader(sample, Object.keys(options.columns ?? {})) : 0);
  const width = rows[header].length;
  const fitting = sample.slice(header - first).filter((row) => row.length === width);
  return { dialect, rows, fault, header, fit: width > 1 ? fitting.length : 0, quotedValues };
}

function linesOf(rows: readonly string[][]): number {
  return rows.reduce((lines, row) => lines + linesIn(row), 0);
}

/** A header with a space after every separator belongs to a file that is padded throughout. */
function isPadded(text: string, { rows, header, dialect }: Reading): boolean {
  const start = afterLines(text, 0, linesOf(rows.slice(0, header)));
  const line = text.slice(start, afterLines(text, start, 1)).replace(/"[^"]*"/g, "x");
  const cells = line.split(dialect.separator).slice(1);
  return cells.length > 0 && cells.every((cell) => cell.startsWith(" "));
}

function better(earlier: Reading, later: Reading): Reading {
  // When nothing fits, the file has one column, and the comma is last.
  if (earlier.fit === 0) return later;
  return (later.fit - earlier.fit || later.quotedValues - earlier.quotedValues) > 0 ? later : earlier;
}

function bestReading(text: string, complete: boolean, separators: string[], options: CsvOptions): Reading {
  const read = (separator: string): Reading => {
    const escapeWith = options.quotes === false ? null : (options.escape ?? '"');
    const dialect: Dialect = { separator, escape: escapeWith, trim: options.trim ?? false };
    const standard = readAs(text, complete, dialect, options);
    if (!standard.fault || options.escape || !text.includes('\\"')) return standard;
    const asSpark = readAs(text, complete, { ...dialect, escape: "\\" }, options);
    return asSpark.fault ? standard : asSpark;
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
    // One column of numbers with decimal commas.
    const wide = best.rows.filter((row) => row.length > 1);
    if (wide.length > 0 && wide.every((row) => looksLikeNumber(row.join(",")))) return read(";");
  }
  const padded = options.trim === undefined && isPadded(text, best);
  return padded ? readAs(text, complete, { ...best.dialect, trim: true }, options) : best;
}

/** Spark's names for columns that have none, and a number for a name that comes again. */
function distinctNames(cells: readonly string[]): string[] {
  const given = new Set(cells);
  const taken = new Set<string>();
  return cells.map((cell, index) => {
    let name = cell || `_c${index}`;
    while (taken.has(name) || (name !== cell && given.has(name))) name += `_${index}`;
    taken.add(name);
    return name;
  });
}

/** The first answer that some cell proves. A cell that disagrees is an error once it is read. */
function firstProof<T>(rows: readonly string[][], columns: number[], prove: (cell: string) => T | null): T | null {
  for (const row of rows) {
    for (const column of columns) {
      const proof = row[column] ? prove(row[column]) : null;
      if (proof) return proof;
    }
  }
  return null;
}

function namesOf({ rows, header }: Reading, options: CsvOptions): string[] {
  if (Array.isArray(options.header)) return [...options.header];
  const cells = rows[header];
  if (options.header === false) return distinctNames(cells.map(() => ""));
  // A separator at the end of every line makes no column.
  const width = rows.slice(header).reduce((most, row) => Math.max(most, usedWidth(row)), 0);
  const unguard = options.guardFormulas === false ? String : unguardFormula;
  return distinctNames(cells.slice(0, width).map((cell) => unguard(cell.trim())));
}

/** Null for a file with nothing in it. `head` ends at the end of a line. */
export function layoutOf(path: string, head: string, complete: boolean, options: CsvOptions): CsvLayout | null {
  const declared = /^"?sep=([^\w"\r\n])"?\1*(?:\r\n?|\n)/i.exec(head);
  const start = afterLines(head, 0, Math.max(options.skipLines ?? 0, declared ? 1 : 0));
  const separator = options.separator ?? declared?.[1];
  const reading = bestReading(head.slice(start), complete, separator ? [separator] : SEPARATORS, options);
  const { dialect, rows, header, fault } = reading;
  if (header === rows.length) {
    if (fault)
      throw new FileFormatError(path, head.slice(0, start + fault.at).split(/\r\n?|\n/).length, faultMessage(fault));
    if (complete) return null;
    throw new FileFormatError(
      path,
      null,
      `no whole row follows ${quoted(head.slice(start))} near the start of the file. Check its quotes and the skipLines option.`,
    );
  }

  const firstData = (options.header ?? true) === true ? header + 1 : header;
  const data = rows.slice(firstData);
  const names = namesOf(reading, options);
  const wanted = Object.entries(options.columns ?? {});
  const hint = " If those are not the names, pass the header, separator or skipLines option.";
  const positions = locateColumns(
    path,
    wanted.map(([name]) => name),
    names,
    hint,
  );
  const columns = names.map((name): Column => ({ name, type: "string", dateOrder: null }));
  const typed = (...types: ColumnType[]): number[] => positions.filter((_, index) => types.includes(wanted[index][1]));
  wanted.forEach(([name, type], index) => {
    const dateOrder = type === "date" ? (options.dateOrder ?? firstProof(data, [positions[index]], provenOrder)) : null;
    columns[positions[index]] = { name, type, dateOrder };
  });
  const decimal = options.decimal ?? firstProof(data, typed("number", "bigint"), provenMark);
  return {
    dialect,
    skip: afterLines(head, start, linesOf(rows.slice(0, firstData))),
    columns,
    shortRows: options.shortRows ?? false,
    numbers: { decimal: decimal ?? (dialect.separator === ";" ? "," : "."), certain: decimal !== null },
    nullValues: options.nullValues ?? [],
    guardFormulas: options.guardFormulas ?? true,
  };
}
