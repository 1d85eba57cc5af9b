import { inspect, types } from "node:util";
import { formatCount } from "../../engine/host.js";
import { escapeOutput } from "../html.js";
import { clip } from "./text.js";

const MAX_ROWS = 50;
export const MAX_COLUMNS = 30;
const MAX_CELL_CHARACTERS = 200;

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
  const head = columns.map((column) => `<th>${asHtml(column)}</th>`);
  const body = rows.map((row) => columns.map((column) => cell(row, column)));
  const extent = [
    part(rows.length, total, "row"),
    ...(width > columns.length ? [part(columns.length, width, "column")] : []),
  ];
  return htmlTable(head, body, extent.join(", "));
}

/** `head` and `body` hold whole cells. `extent` goes below, to say how much is shown. */
export function htmlTable(head: readonly string[], body: readonly (readonly string[])[], extent: string): string {
  const rows = body.map((cells) => `<tr>${cells.join("")}</tr>`).join("");
  // The class keeps MathJax from reading two dollar signs in the data as a formula.
  const table = `<table class="tex2jax_ignore mathjax_ignore"><thead><tr>${head.join("")}</tr></thead><tbody>${rows}</tbody></table>`;
  return `${table}<p>${extent}</p>`;
}

function columnsOf(rows: readonly Row[]): { columns: string[]; width: number } {
  if (!isList(rows[0])) {
    const keys = [...new Set(rows.flatMap(Object.keys))];
    return { columns: keys.slice(0, MAX_COLUMNS), width: keys.length };
  }
  const width = Math.max(...rows.map((row) => row.length as number));
  return { columns: Array.from({ length: Math.min(width, MAX_COLUMNS) }, (_, index) => String(index)), width };
}

function part(shown: number, total: number, noun: string): string {
  return shown < total ? `first ${shown} of ${formatCount(total, noun)}` : formatCount(total, noun);
}

function cell(row: Row, column: string): string {
  if (!Object.hasOwn(row, column)) return "<td></td>";
  const value = row[column];
  const options = {
    depth: 2,
    maxArrayLength: 10,
    maxStringLength: MAX_CELL_CHARACTERS,
    breakLength: Infinity,
    compact: true,
  };
  return `<td>${asHtml(typeof value === "string" ? value : inspect(value, options))}</td>`;
}

export function asHtml(text: string): string {
  return escapeOutput(clip(text, MAX_CELL_CHARACTERS));
}
