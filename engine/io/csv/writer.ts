import { namedKeysOf } from "../../values/own-state.js";
import type { Items } from "../../values/value-list.js";
import { plainTimeOf } from "../iso-dates.js";
import { jsonValueOf, numberText, toJson } from "../json/stringify.js";
import { writeNumber } from "../json/writer.js";
import type { CsvWriteOptions } from "../options.js";
import { checkEncodable } from "../text/encodable.js";
import { TextOutput } from "../text/output.js";
import { guardFormula } from "./formulas.js";
import { looksLikeValue } from "./header.js";

/** Every usual separator is quoted, since a spreadsheet in another locale would start a new cell there. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$|^$/;

export function cellOf(field: unknown, { separator = ",", guardFormulas = true }: CsvWriteOptions): string {
  const value = jsonValueOf(field);
  if (value === null || value === undefined) return "";
  let text: string;
  if (typeof value === "string") text = guardFormulas ? guardFormula(checkEncodable(value)) : checkEncodable(value);
  else if (typeof value === "number") text = numberText(value);
  else text = toJson(value);
  return NEEDS_QUOTES.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Text that is its own cell, unless it holds the separator. */
const PLAIN_TEXT = /^\w(?:[\w .:/-]*\w)?$/;
/** The characters of a number and of a date. */
const IN_NUMBER_OR_DATE = /[\w.:+-]/;

const [YEAR_0, YEAR_10000] = ["0000-01-01", "+010000-01-01"].map(Date.parse);

/** The text of a date in any other year starts with a sign, and is guarded as a formula. */
function isUsualDate(value: unknown): value is Date {
  const millis = plainTimeOf(value);
  return millis >= YEAR_0 && millis < YEAR_10000 && value?.constructor === Date && namedKeysOf(value).length === 0;
}

/** The finished text of a cell, or a number or a date that needs no quotes and is cheaper to stage as it is. */
export type StagedCell = string | number | Date;

/** The usual values skip most of what others go through. */
export function cellStager(options: CsvWriteOptions): (value: unknown) => StagedCell {
  const { separator = "," } = options;
  if (IN_NUMBER_OR_DATE.test(separator)) return (value) => cellOf(value, options);
  return (value) => {
    if (typeof value === "number") return value;
    if (typeof value === "string" && PLAIN_TEXT.test(value) && !value.includes(separator)) return value;
    return isUsualDate(value) ? value : cellOf(value, options);
  };
}

/** Whether a finished cell starts with an apostrophe, as a formula's does. */
export function isGuarded(cell: string): boolean {
  return cell[0] === "'" || (cell[0] === '"' && cell[1] === "'");
}

/** Each chunk has a column of staged cells, or of nulls, for each name. */
export function* csvBytes(
  chunks: Iterable<readonly Items[]>,
  names: readonly string[],
  options: CsvWriteOptions,
): Generator<Uint8Array> {
  const { separator = ",", header = true } = options;
  // Without quotes, a name that is a number or a date would make the header look like a record.
  const titles = names.map((name) => cellOf(name, options)).map((cell) => (looksLikeValue(cell) ? `"${cell}"` : cell));
  if (header && names.length > 0) yield Buffer.from(`${titles.join(separator)}\n`);
  const output = new TextOutput();
  for (const columns of chunks) {
    for (let i = 0; i < columns[0].length; i++) {
      writeRow(output, columns, i, separator);
      if (output.isFull) yield output.take();
    }
  }
  const rest = output.take();
  if (rest.length > 0) yield rest;
}

const isEmpty = (cell: unknown): boolean => cell === null || cell === "";

function writeRow(output: TextOutput, columns: readonly Items[], i: number, separator: string): void {
  // Bare separators would be read as an empty row, and the record lost.
  if (columns.every((column) => isEmpty(column[i]))) output.text('""');
  for (let at = 0; at < columns.length; at++) {
    if (at > 0) output.text(separator);
    const cell = (columns[at][i] ?? "") as StagedCell;
    if (typeof cell === "string") output.text(cell);
    else if (typeof cell === "number") writeNumber(output, cell);
    else output.isoDate(cell.getTime());
  }
  output.text("\n");
}
