// Learns from the head of a CSV file what every split of it must agree on.

import { locateColumns } from "../column-names.js";
import { FileFormatError, quoted } from "../errors.js";
import { inMebibytes, MAX_HEAD_BYTES } from "../limits.js";
import type { CsvOptions } from "../options.js";
import { countLineBreaks } from "../text.js";
import type { CellStyle, Column, ColumnType } from "./cells.js";
import { provenOrder } from "./dates.js";
import { unguardFormula } from "./formulas.js";
import { firstDataLike, usedWidth } from "./header.js";
import { provenMark } from "./numbers.js";
import { type Dialect, faultMessage } from "./rows.js";
import { afterLines, bestReading, headerLine, linesOf, type Reading } from "./sniff.js";

export interface CsvLayout extends CellStyle {
  readonly dialect: Dialect;
  /** The characters of the title and the header, which the first split passes over. */
  readonly skip: number;
  readonly columns: readonly Column[];
  readonly shortRows: boolean;
}

export const NO_HEADER_ADVICE =
  'If there is no header, pass { header: false } or the names, as in { header: ["id", "name"] }. ' +
  "If there is, pass { header: true }.";

/** Whether a file is named like Spark's parts, which by default have no header and escape with backslashes. */
export function isSparkPart(path: string): boolean {
  return /\/part-\d{5}-[\da-f-]{36}[-.]c\d{3}\.csv(\.gz)?$/.test(path);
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
  const text = head.slice(start);
  const reading = bestReading(
    text,
    complete,
    { ...options, separator: options.separator ?? declared?.[1] },
    isSparkPart(path),
  );
  const { dialect, rows, header, fault } = reading;
  const lineAt = (position: number): number => countLineBreaks(head.slice(0, position)) + 1;
  if (header === rows.length) {
    if (fault) throw new FileFormatError(path, lineAt(start + fault.at), faultMessage(fault));
    if (complete) return null;
    const causes = `Is a quote left open, skipLines too large, or the first row over ${inMebibytes(MAX_HEAD_BYTES)}?`;
    throw new FileFormatError(path, null, `there is no whole row near the start of the file. ${causes}`);
  }
  const value = options.header === undefined && !options.columns ? firstDataLike(rows[header], rows[header + 1]) : null;
  // Quotes around a number say that it is a name.
  if (value !== null && !headerLine(text, reading).includes(`"${value}"`)) {
    const line = lineAt(start) + linesOf(rows.slice(0, header));
    throw new FileFormatError(
      path,
      line,
      `the header holds ${quoted(value)}, which looks like data. ${NO_HEADER_ADVICE}`,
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
