// Tables and notes, each as HTML and as plain text.

import { escapeHtml, escapeOutput, WARNING_COLOR } from "../html.js";
import type { MimeBundle } from "../protocol/language.js";
import { GUTTER, WIDTH } from "./figure.js";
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
const MAX_WORD_WIDTH = 150;

function textTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const cells = [columns.map(({ name }) => name), ...rows.map((row) => columns.map((column) => column.value(row)))];
  const widths = columns.map((_, index) => Math.max(...cells.map((line) => line[index].length)));
  const pad = (cell: string, index: number): string =>
    columns[index].numeric ? cell.padStart(widths[index]) : cell.padEnd(widths[index]);
  return cells.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}

export function tableBundle<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): MimeBundle {
  const align = ({ numeric }: Column<Row>): string => `text-align:${numeric ? "right" : "left"}`;
  const head = columns.map((column) => `<th style="${align(column)}" title="${column.help ?? ""}">${column.name}</th>`);
  const cell = (column: Column<Row>, row: Row): string => {
    const value = column.value(row);
    const shown = column !== columns[0] ? value : value.replace(/\S+/g, (word) => shorten(word, MAX_WORD_WIDTH, 11));
    const title = shown === value ? "" : ` title="${escapeHtml(value)}"`;
    const warning = column.warn?.(row) ? `;font-weight:bold;color:${WARNING_COLOR}` : "";
    const style = align(column) + (column.numeric ? ";white-space:nowrap" : "") + warning;
    return `<td style="${style}"${title}>${escapeOutput(shown)}</td>`;
  };
  const body = rows.map((row) => `<tr>${columns.map((column) => cell(column, row)).join("")}</tr>`);
  const style = `width:${GUTTER + WIDTH + 28}px;max-width:100%;margin-left:0;table-layout:auto;font-size:11px`;
  return {
    "text/html": `<table style="${style}"><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`,
    "text/plain": textTable(columns, rows),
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
