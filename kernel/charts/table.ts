// Tables and notes, each as HTML and as plain text.

import type { MimeBundle } from "../protocol/language.js";

export interface Column<Row> {
  readonly name: string;
  /** Shown when the pointer rests on the name. */
  readonly help?: string;
  readonly numeric?: boolean;
  value(row: Row): string;
  /** Whether the value is bad news, and should stand out. */
  warn?(row: Row): boolean;
}

export function escapeHtml(text: string): string {
  // JupyterLab typesets what lies between dollar signs, unless an element parts them.
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`).replaceAll("$", "<span>$</span>");
}

export function textTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const cells = [columns.map(({ name }) => name), ...rows.map((row) => columns.map((column) => column.value(row)))];
  const widths = columns.map((_, index) => Math.max(...cells.map((line) => line[index].length)));
  const pad = (cell: string, index: number): string =>
    columns[index].numeric ? cell.padStart(widths[index]) : cell.padEnd(widths[index]);
  return cells.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}

export function tableBundle<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): MimeBundle {
  const style = ({ numeric }: Column<Row>): string =>
    numeric ? "text-align:right;white-space:nowrap" : "text-align:left";
  const head = columns.map(
    (column) =>
      `<th style="text-align:${column.numeric ? "right" : "left"}" title="${column.help ?? ""}">${column.name}</th>`,
  );
  const cell = (column: Column<Row>, row: Row, first: boolean): string => {
    const name = first ? ";overflow-wrap:anywhere;min-width:8em" : "";
    const warning = column.warn?.(row) ? ";font-weight:bold;color:var(--jp-warn-color0,#b84a00)" : "";
    return `<td style="${style(column)}${name}${warning}">${escapeHtml(column.value(row))}</td>`;
  };
  const body = rows.map((row) => `<tr>${columns.map((column, index) => cell(column, row, index === 0)).join("")}</tr>`);
  return {
    "text/html": `<table style="width:778px;max-width:100%;margin-left:0;table-layout:auto;font-size:11px"><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`,
    "text/plain": textTable(columns, rows),
  };
}

/** A link to the Spark UI, if the backend has one. */
export function sparkUiBundle(backend: { readonly uiUrl: string | null } | null, page: string): MimeBundle | null {
  if (!backend?.uiUrl || !/^https?:\/\//.test(backend.uiUrl)) return null;
  const url = `${backend.uiUrl.replace(/\/$/, "")}/${page}`;
  const href = escapeHtml(url.replaceAll("$", "%24"));
  return {
    "text/html": `<a href="${href}" target="_blank" rel="noopener">Open in the Spark UI</a>`,
    "text/plain": `Spark UI: ${url}`,
  };
}
