// Tables and notes, each as HTML and as plain text.

import { escapeHtml, escapeOutput, MUTED_STYLE, WARNING_COLOR } from "../html.js";
import type { MimeBundle } from "../protocol/language.js";
import { andMore } from "./list.js";
import { shorten } from "./text-width.js";

export interface Column<Row> {
  readonly name: string;
  /** Shown when the pointer rests on the name. */
  readonly help?: string;
  readonly numeric?: boolean;
  value(row: Row): string;
  /** Whether the value is bad news, and should stand out. */
  warn?(row: Row): boolean;
}

/** A longer word in the first column, which names the row, is cut, since it cannot wrap. */
const MAX_WORD_WIDTH = 90;
const CELL_STYLE = "padding:3px 4px;max-width:none";

function textTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const cells = [columns.map(({ name }) => name), ...rows.map((row) => columns.map((column) => column.value(row)))];
  const widths = columns.map((_, index) => Math.max(...cells.map((line) => line[index].length)));
  const pad = (cell: string, index: number): string =>
    columns[index].numeric ? cell.padStart(widths[index]) : cell.padEnd(widths[index]);
  return cells.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}

/** A line may break after each underscore, as in MEMORY_AND_DISK, and a number keeps its unit. */
function breakable(text: string, { numeric }: Pick<Column<never>, "numeric">): string {
  const parts = text.split(numeric ? /(?<= )(?=\()/ : /(?<=[A-Z]_)/);
  if (parts.length === 1) return escapeOutput(text);
  return parts
    .map((part) => `<span style="display:inline-block;white-space:pre">${escapeOutput(part)}</span>`)
    .join("");
}

/** `more` is how many rows were left out. */
export function tableBundle<Row>(columns: readonly Column<Row>[], rows: readonly Row[], more = 0): MimeBundle {
  const styleOf = ({ numeric }: Column<Row>): string => `${CELL_STYLE};text-align:${numeric ? "right" : "left"}`;
  const head = columns.map(
    (column) => `<th style="${styleOf(column)}" title="${column.help ?? ""}">${column.name}</th>`,
  );
  const cell = (column: Column<Row>, row: Row): string => {
    const value = column.value(row);
    const isName = column === columns[0];
    const shown = isName ? value.replace(/\S+/g, (word) => shorten(word, MAX_WORD_WIDTH, 11)) : value;
    const title = shown === value ? "" : ` title="${escapeHtml(value)}"`;
    const warning = column.warn?.(row) ? `;font-weight:bold;color:${WARNING_COLOR}` : "";
    const wrapping = column.numeric && !value.includes(" (") ? ";white-space:nowrap" : "";
    return `<td style="${styleOf(column)}${wrapping}${warning}"${title}>${isName ? escapeOutput(shown) : breakable(shown, column)}</td>`;
  };
  const body = rows.map((row) => `<tr>${columns.map((column) => cell(column, row)).join("")}</tr>`);
  const style = "width:100%;max-width:720px;margin-left:0;table-layout:auto;font:11px sans-serif";
  const table = `<table style="${style}"><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`;
  return {
    "text/html": table + (more > 0 ? `<div style="font-size:11px;${MUTED_STYLE}">${andMore(more)}</div>` : ""),
    "text/plain": textTable(columns, rows) + (more > 0 ? `\n${andMore(more)}` : ""),
  };
}

/** A link to the Spark UI, if the backend has one. */
export function sparkUiBundle(backend: { readonly uiUrl: string | null } | null, page: string): MimeBundle | null {
  if (!backend?.uiUrl || !/^https?:\/\//.test(backend.uiUrl)) return null;
  const url = `${backend.uiUrl.replace(/\/$/, "")}/${page}`;
  return {
    "text/html": `<a href="${escapeHtml(url)}" target="_blank" rel="noopener">Open in the Spark UI</a>`,
    "text/plain": `Spark UI: ${url}`,
  };
}
