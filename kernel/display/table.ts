// An array of rows, or a Map, as a table.

import { type InspectOptions, inspect, types } from "node:util";
import { formatCount, timeText, typeOfValue } from "../../engine/host.js";
import {
  columnsExtent,
  type Heading,
  htmlTable,
  MAX_CELL_CHARACTERS,
  MAX_COLUMNS,
  missingCell,
  roundedCell,
  type TableCell,
  textCell,
} from "./html-table.js";
import { roundedText } from "./text.js";

const MAX_ROWS = 50;
const ON_ONE_LINE: InspectOptions = {
  depth: 2,
  maxArrayLength: 10,
  maxStringLength: MAX_CELL_CHARACTERS,
  breakLength: Infinity,
  compact: true,
};
/** `inspect` hands each number that it prints to `stylize`. */
const ROUNDED = {
  ...ON_ONE_LINE,
  stylize: (text: string, style: string) => (style === "number" ? roundedText(Number(text)) : text),
};

type Row = Record<string, unknown>;

/** An array of objects or of arrays, or a Map, as an HTML table of its first rows. Anything else gives null. */
export function tableOf(value: unknown): string | null {
  if (value instanceof Map) {
    const rows: Row[] = [];
    for (const [key, item] of value) if (rows.push({ key, value: item }) === MAX_ROWS) break;
    return rows.length > 0 ? render(rows, value.size) : null;
  }
  if (!Array.isArray(value) || value.length === 0) return null;
  const rows = Array.from(value.slice(0, MAX_ROWS));
  return rows.every(isList) || rows.every(isRecord) ? render(rows as Row[], value.length) : null;
}

function isList(row: unknown): row is ArrayLike<unknown> {
  return Array.isArray(row) || (types.isTypedArray(row) && !Buffer.isBuffer(row));
}

/** Dates, sets, errors and whatever prints itself, such as an RDD, are not their fields. */
function isRecord(row: unknown): boolean {
  return Object.prototype.toString.call(row) === "[object Object]" && !(inspect.custom in (row as object));
}

function render(rows: readonly Row[], total: number): string | null {
  const { columns, width } = columnsOf(rows);
  if (width === 0) return null;
  const typesIn = columns.map((column) => typesOf(rows, column));
  const headings = columns.map((column, i) => headingOf(column, typesIn[i]));
  const body = rows.map((row) => columns.map((column, i) => cellOf(row, column, typesIn[i].length > 1)));
  const shown = rows.length < total ? `first ${rows.length} of ` : "";
  return htmlTable(headings, body, shown + formatCount(total, "row") + columnsExtent(width));
}

function columnsOf(rows: readonly Row[]): { columns: string[]; width: number } {
  if (!isList(rows[0])) {
    const keys = [...new Set(rows.flatMap(Object.keys))];
    // JavaScript puts keys such as "2024" before all others, which would leave a pivot's key columns last.
    const numbered = keys.filter(isIndex).sort((a, b) => Number(a) - Number(b));
    return { columns: [...keys.filter((key) => !isIndex(key)), ...numbered].slice(0, MAX_COLUMNS), width: keys.length };
  }
  const width = Math.max(...rows.map((row) => row.length as number));
  return { columns: Array.from({ length: Math.min(width, MAX_COLUMNS) }, (_, index) => String(index)), width };
}

function isIndex(key: string): boolean {
  return /^(0|[1-9]\d*)$/.test(key);
}

/** The types in a column of the rows that are shown, leaving out what is missing. */
function typesOf(rows: readonly Row[], column: string): string[] {
  const values = rows.map((row) => (Object.hasOwn(row, column) ? row[column] : undefined));
  return [...new Set(values.filter((value) => value !== null && value !== undefined).map(typeOfValue))];
}

function headingOf(name: string, found: readonly string[]): Heading {
  const type = found.map((one) => (one === "Date" ? "Date (UTC)" : one)).join(" | ") || "null";
  return { name, type, isNumeric: found.every((one) => one === "number" || one === "bigint") };
}

/** Among values of other types, text is quoted, so that "1" is not taken for 1. */
function cellOf(row: Row, column: string, isMixed: boolean): TableCell {
  if (!Object.hasOwn(row, column)) return { html: "" };
  const value = row[column];
  if (value === null || value === undefined) return missingCell(String(value));
  if (typeof value === "string") return textCell(isMixed ? `"${value}"` : value);
  if (value instanceof Date && !Number.isNaN(value.getTime())) return textCell(timeText(value.getTime()));
  return roundedCell(inspect(value, ROUNDED), inspect(value, ON_ONE_LINE));
}
