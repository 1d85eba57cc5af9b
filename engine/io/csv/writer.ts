import type { Field } from "../fields.js";
import { jsonValueOf, numberText, toJson } from "../json/stringify.js";
import type { CsvWriteOptions } from "../options.js";
import { checkEncodable, lineBytes } from "../text/writer.js";
import { guardFormula } from "./formulas.js";
import { looksLikeValue } from "./header.js";

/** Every usual separator is quoted, since a spreadsheet in another locale would start a new cell there. */
const NEEDS_QUOTES = /[",;|\t\r\n]|^\s|\s$|^$/;

function cellOf(field: unknown, { separator = ",", guardFormulas = true }: CsvWriteOptions): string {
  const value = jsonValueOf(field);
  if (value === null || value === undefined) return "";
  let text: string;
  if (typeof value === "string") text = guardFormulas ? guardFormula(checkEncodable(value)) : checkEncodable(value);
  else if (typeof value === "number") text = numberText(value);
  else text = toJson(value);
  return NEEDS_QUOTES.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The finished cells of the fields that are to be written. */
export function cellsOf(fields: readonly Field[], options: CsvWriteOptions): [name: string, cell: string][] {
  return fields
    .filter(([name]) => options.columns?.includes(name) ?? true)
    .map(([name, value]) => [name, cellOf(value, options)]);
}

/** Whether a finished cell starts with an apostrophe, as a formula's does. */
export function isGuarded(cell: string): boolean {
  return cell.startsWith("'") || cell.startsWith(`"'`);
}

/** `chunks` hold objects of finished cells. */
export function* csvBytes(
  chunks: Iterable<unknown[]>,
  names: readonly string[],
  options: CsvWriteOptions,
): Generator<Uint8Array> {
  const { separator = ",", header = true } = options;
  // Without quotes, a name that is a number or a date would make the header look like a record.
  const titles = names.map((name) => cellOf(name, options)).map((cell) => (looksLikeValue(cell) ? `"${cell}"` : cell));
  if (header && names.length > 0) yield Buffer.from(`${titles.join(separator)}\n`);
  yield* lineBytes(chunks, (record) => {
    const row = record as Record<string, string>;
    const cells = names.map((name) => (Object.hasOwn(row, name) ? row[name] : ""));
    // Bare separators would be read as an empty row, and the record lost.
    if (cells.every((cell) => cell.length === 0)) cells[0] = '""';
    return cells.join(separator);
  });
}
