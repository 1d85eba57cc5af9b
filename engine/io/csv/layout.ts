// Learns from the head of a CSV file what every split of it must agree on.

import { locateColumns } from "../column-names.js";
import { FileFormatError, listed, quoted } from "../errors.js";
import { inMebibytes, MAX_HEAD_BYTES } from "../limits.js";
import type { CsvOptions } from "../options.js";
import type { SavedCsv } from "../output/manifest.js";
import { countLineBreaks } from "../text/input.js";
import type { CellStyle, Column } from "./cells.js";
import { provenOrder } from "./dates.js";
import { unguardFormula } from "./formulas.js";
import { firstDataLike, usedWidth } from "./header.js";
import { type DecimalMark, type NumberStyle, provenMark, styleOfFile } from "./numbers.js";
import { type Dialect, faultMessage } from "./rows.js";
import { afterLines, bestReading, headerLine, linesOf, type Reading } from "./sniff.js";

export interface CsvLayout extends CellStyle {
  readonly dialect: Dialect;
  /** The characters of the title and the header, which the first split passes over. */
  readonly skip: number;
  /** The same in lines. */
  readonly skipLines: number;
  readonly columns: readonly Column[];
  readonly shortRows: boolean;
}

export const NO_HEADER_ADVICE =
  'If there is no header, pass { header: false } or the names, as in { header: ["id", "name"] }. ' +
  "If there is, pass { header: true }.";

/** Whether a file is named like Spark's parts, which by default have no header and escape with backslashes. */
export function isSparkPart(path: string): boolean {
  return /[\\/]part-\d{5}-[\da-f-]{36}[-.]c\d{3}\.csv(\.gz)?$/.test(path);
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
function firstProof<T>(rows: readonly string[][], column: number, prove: (cell: string) => T | null): T | null {
  for (const row of rows) {
    const proof = row[column] ? prove(row[column]) : null;
    if (proof) return proof;
  }
  return null;
}

function namesOf({ rows, header }: Reading, options: CsvOptions): string[] {
  if (Array.isArray(options.header)) return [...options.header];
  const cells = rows[header];
  if (options.header === false) return distinctNames(cells.map(() => ""));
  // A separator at the end of every line makes no column.
  const width = rows.slice(header).reduce((most, row) => Math.max(most, usedWidth(row)), 0);
  const unguard = options.guardFormulas ? unguardFormula : String;
  return distinctNames(cells.slice(0, width).map((cell) => unguard(cell.trim())));
}

/** Nothing is left to be found about a file that Kindling saved, though the user's options still come first. */
function withSavedDefaults(options: CsvOptions, saved: SavedCsv): CsvOptions {
  return {
    ...options,
    separator: options.separator ?? saved.separator,
    header: options.header ?? saved.names,
    skipLines: options.skipLines ?? 0,
    guardFormulas: options.guardFormulas ?? saved.guardFormulas,
  };
}

/** Refuses a header that is only a guess. `text` starts below `linesAbove` lines of the file. */
function checkHeader(path: string, text: string, linesAbove: number, reading: Reading, options: CsvOptions): void {
  const { rows, header, rival } = reading;
  const above = (row: number): number => linesAbove + linesOf(rows.slice(0, row));
  if (rival !== null) {
    const problem =
      `this row (${listed(rows[header])}) could be the header, or a title or comment above the header on line ` +
      `${above(rival) + 1} (${listed(rows[rival])}). Pass { skipLines: ${above(header)} } if it is the header, ` +
      `or { skipLines: ${above(rival)} } if it is not.`;
    throw new FileFormatError(path, above(header) + 1, problem);
  }
  if (options.header !== undefined || options.columns) return;
  const value = firstDataLike(rows[header], rows[header + 1]);
  // Quotes around a number say that it is a name.
  if (value === null || headerLine(text, reading).includes(`"${value}"`)) return;
  const problem = `the header holds ${quoted(value)}, which looks like data. ${NO_HEADER_ADVICE}`;
  throw new FileFormatError(path, above(header) + 1, problem);
}

function columnsOf(
  path: string,
  names: readonly string[],
  data: readonly string[][],
  usualMark: DecimalMark,
  options: CsvOptions,
): Column[] {
  const wanted = options.columns ?? {};
  const hint = " If those are not the names, pass the header, separator or skipLines option.";
  const positions = locateColumns(path, Object.keys(wanted), names, hint);
  let fileStyle: NumberStyle | undefined;
  const numbersIn = (position: number): NumberStyle => {
    const decimal = options.decimal ?? firstProof(data, position, provenMark);
    if (decimal) return { decimal, certain: true };
    fileStyle ??= styleOfFile(data, names.length, usualMark);
    return fileStyle;
  };
  const columns = names.map((name): Column => ({ name, type: "string" }));
  Object.entries(wanted).forEach(([name, type], index) => {
    const position = positions[index];
    columns[position] = {
      name,
      type,
      numbers: type === "number" || type === "bigint" ? numbersIn(position) : undefined,
      dateOrder: type === "date" ? (options.dateOrder ?? firstProof(data, position, provenOrder)) : undefined,
    };
  });
  return columns;
}

/** The first lines of a file, and whether they are all. */
export interface Head {
  readonly text: string;
  readonly complete: boolean;
}

/** Null for a file with nothing in it. `saved` is null unless Kindling saved the file. */
export function layoutOf(path: string, head: Head, given: CsvOptions, saved: SavedCsv | null): CsvLayout | null {
  const options = saved ? withSavedDefaults(given, saved) : given;
  const declared = saved ? null : /^"?sep=([^\w"\r\n])"?\1*(?:\r\n?|\n)/i.exec(head.text);
  const linesAbove = Math.max(options.skipLines ?? 0, declared ? 1 : 0);
  const start = afterLines(head.text, 0, linesAbove);
  const text = head.text.slice(start);
  const separator = options.separator ?? declared?.[1];
  const reading = bestReading(text, head.complete, { ...options, separator }, isSparkPart(path));
  const { dialect, rows, header, fault } = reading;
  if (header === rows.length) {
    if (fault) {
      throw new FileFormatError(path, linesAbove + countLineBreaks(text.slice(0, fault.at)) + 1, faultMessage(fault));
    }
    if (head.complete) return null;
    const causes = `Is a quote left open, skipLines too large, or the first row over ${inMebibytes(MAX_HEAD_BYTES)}?`;
    throw new FileFormatError(path, null, `there is no whole row near the start of the file. ${causes}`);
  }
  checkHeader(path, text, linesAbove, reading, options);

  const firstData = (options.header ?? true) === true ? header + 1 : header;
  const skipLines = linesAbove + linesOf(rows.slice(0, firstData));
  const usualMark = dialect.separator === ";" && !saved ? "," : ".";
  return {
    dialect,
    skip: afterLines(head.text, 0, skipLines),
    skipLines,
    columns: columnsOf(path, namesOf(reading, options), rows.slice(firstData), usualMark, options),
    shortRows: options.shortRows ?? false,
    firstYear: options.firstYear ?? null,
    nullValues: options.nullValues ?? [],
    guardFormulas: options.guardFormulas ?? false,
  };
}
