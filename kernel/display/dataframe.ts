// A DataFrame as cell output: a table of its first rows, with the type of each column.

import { dataFrameTools, formatCount, type Preview } from "../../engine/host.js";
import type { DataFrame } from "../../engine/index.js";
import type { MimeBundle } from "../protocol/language.js";
import {
  columnsExtent,
  htmlTable,
  MAX_COLUMNS,
  missingCell,
  roundedCell,
  type TableCell,
  textCell,
  textTable,
} from "./html-table.js";
import { clip, roundedText, visibleText } from "./text.js";

const ROWS = 20;
const MAX_TEXT_CHARACTERS = 40;
const MAX_LONE_CHARACTERS = 20_000;
/** A double or a float, or arrays of them. A decimal has the digits that were asked for. */
const FLOATING = /^(array<)*(double|float)>*$/;

/** Runs a query for those rows. The result of a command shows nothing. */
export async function dataFrameBundle(df: DataFrame): Promise<MimeBundle | undefined> {
  const whole = await (await dataFrameTools()).previewOf(df, ROWS);
  if (whole.columns.length === 0) return undefined;
  const text = loneText(whole);
  if (text !== undefined) return { "text/plain": text };
  const preview = {
    ...whole,
    columns: whole.columns.slice(0, MAX_COLUMNS),
    cells: whole.cells.map((row) => row.slice(0, MAX_COLUMNS)),
  };
  const rows = whole.hasMore ? `first ${ROWS} rows` : formatCount(whole.cells.length, "row");
  const columns = columnsExtent(whole.columns.length);
  return { "text/plain": `${asText(preview)}\n${rows}${columns}`, "text/html": asTable(preview, rows + columns) };
}

/** A result that is one text of several lines, such as that of EXPLAIN, is unreadable in a table. */
function loneText({ columns, cells }: Preview): string | undefined {
  const text = columns.length === 1 && cells.length === 1 ? cells[0][0] : null;
  return text?.includes("\n") ? clip(text, MAX_LONE_CHARACTERS) : undefined;
}

function asTable({ columns, cells }: Preview, extent: string): string {
  const body = cells.map((row) => row.map((text, i) => cellOf(text, columns[i].type)));
  return htmlTable(columns, body, extent);
}

function cellOf(text: string | null, type: string): TableCell {
  if (text === null) return missingCell("NULL");
  return FLOATING.test(type) ? roundedCell(text.replace(/\d+\.\d+(E-?\d+)?/g, rounded), text) : textCell(text);
}

/** A number that rounding leaves as it is keeps Spark's spelling, as in 1.0. */
function rounded(digits: string): string {
  const text = roundedText(Number(digits));
  return Number(text) === Number(digits) ? digits : text;
}

function asText({ columns, cells }: Preview): string {
  const heads = [columns.map(({ name }) => name), columns.map(({ type }) => type)];
  const shown = (cell: string | null): string => clip(visibleText(cell ?? "NULL"), MAX_TEXT_CHARACTERS);
  return textTable(
    columns,
    [...heads, ...cells].map((row) => row.map(shown)),
  );
}
