// A DataFrame as cell output: a table of its first rows, with the type of each column.

import { dataFrameTools, formatCount, type Preview } from "../../engine/host.js";
import type { DataFrame } from "../../engine/index.js";
import { MUTED_STYLE } from "../html.js";
import type { MimeBundle } from "../protocol/language.js";
import { asHtml, htmlTable, MAX_COLUMNS } from "./table.js";
import { clip } from "./text.js";

const ROWS = 20;
const MAX_TEXT_CHARACTERS = 40;
const MAX_TYPE_CHARACTERS = 40;
const MAX_LONE_CHARACTERS = 20_000;

/** Runs a query for those rows. The result of a command shows nothing. */
export async function dataFrameBundle(df: DataFrame): Promise<MimeBundle | undefined> {
  const whole = await (await dataFrameTools()).previewOf(df, ROWS);
  if (whole.columns.length === 0) return undefined;
  const text = loneText(whole);
  if (text !== undefined) return { "text/plain": text };
  const preview = {
    ...whole,
    columns: whole.columns
      .slice(0, MAX_COLUMNS)
      .map((column) => ({ ...column, type: clip(column.type, MAX_TYPE_CHARACTERS) })),
    cells: whole.cells.map((row) => row.slice(0, MAX_COLUMNS)),
  };
  const rows = whole.hasMore ? `first ${ROWS} rows` : formatCount(whole.cells.length, "row");
  const columns =
    whole.columns.length > MAX_COLUMNS
      ? `, first ${MAX_COLUMNS} of ${formatCount(whole.columns.length, "column")}`
      : "";
  return { "text/plain": `${asText(preview)}\n${rows}${columns}`, "text/html": asTable(preview, rows + columns) };
}

/** A result that is one text of several lines, such as that of EXPLAIN, is unreadable in a table. */
function loneText({ columns, cells }: Preview): string | undefined {
  const text = columns.length === 1 && cells.length === 1 ? cells[0][0] : null;
  return text?.includes("\n") ? clip(text, MAX_LONE_CHARACTERS) : undefined;
}

function asTable({ columns, cells }: Preview, extent: string): string {
  const aligned = columns.map(({ isNumeric }) => `text-align:${isNumeric ? "right" : "left"}`);
  const head = columns.map(({ name, type }, i) => `<th style="${aligned[i]}">${asHtml(name)}<br>${muted(type)}</th>`);
  const body = cells.map((row) => row.map((cell, i) => tableCell(cell, aligned[i])));
  return htmlTable(head, body, extent);
}

/** Spaces and line breaks show as they are. Only a long text wraps, so a wide table scrolls and does not squeeze. */
function tableCell(text: string | null, aligned: string): string {
  if (text === null) return `<td style="${aligned}"><i>${muted("NULL")}</i></td>`;
  const wrapping = text.length > MAX_TEXT_CHARACTERS ? "white-space:pre-wrap;min-width:20em" : "white-space:pre";
  return `<td style="${aligned};${wrapping}">${asHtml(text)}</td>`;
}

function muted(text: string): string {
  return `<span style="font-weight:normal;${MUTED_STYLE}">${asHtml(text)}</span>`;
}

function asText({ columns, cells }: Preview): string {
  const heads = [columns.map(({ name }) => name), columns.map(({ type }) => type)];
  const rows = [...heads, ...cells].map((row) =>
    row.map((cell) => clip((cell ?? "NULL").replace(/\p{Cc}/gu, " "), MAX_TEXT_CHARACTERS)),
  );
  const widths = columns.map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const padded = (cell: string, i: number): string =>
    columns[i].isNumeric ? cell.padStart(widths[i]) : cell.padEnd(widths[i]);
  return rows.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}
