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

/** Runs a query for those rows. The result of a command shows nothing. */
export async function dataFrameBundle(df: DataFrame): Promise<MimeBundle | undefined> {
  const whole = await (await dataFrameTools()).previewOf(df, ROWS);
  if (whole.columns.length === 0) return undefined;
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

function asTable({ columns, cells }: Preview, extent: string): string {
  const aligned = columns.map(({ isNumeric }) => `style="text-align:${isNumeric ? "right" : "left"}"`);
  const muted = (text: string): string => `<span style="font-weight:normal;${MUTED_STYLE}">${asHtml(text)}</span>`;
  const head = columns.map(({ name, type }, i) => `<th ${aligned[i]}>${asHtml(name)}<br>${muted(type)}</th>`);
  const body = cells.map((row) =>
    row.map((cell, i) => `<td ${aligned[i]}>${cell === null ? `<i>${muted("NULL")}</i>` : asHtml(cell)}</td>`),
  );
  return htmlTable(head, body, extent);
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
