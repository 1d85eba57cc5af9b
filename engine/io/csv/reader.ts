import { listed, quoted } from "../errors.js";
import type { InputFile } from "../file-system.js";
import { inMebibytes, MAX_RECORD_BYTES } from "../limits.js";
import { type Rows, rowMaker } from "../rows.js";
import type { CsvSplit, Projection, ReadChunks } from "../source.js";
import { type Block, countLineBreaks, splitLines, TextInput } from "../text/input.js";
import { CellError } from "./cell-error.js";
import { cellReaderOf } from "./cells.js";
import { usedWidth } from "./header.js";
import type { CsvLayout } from "./layout.js";
import { PlainRows } from "./plain-rows.js";
import { endsQuoted, faultMessage, findQuotes, firstRowEnd, lastRowEnd, linesIn, soundRows } from "./rows.js";

/** Whether a split ends inside a quoted value, if it starts outside one and if it starts inside one. */
export type QuoteSurvey = readonly [fromOutside: boolean, fromInside: boolean];

/** A part of a block, from its character `start`. */
interface Piece {
  readonly block: Block;
  readonly start: number;
  readonly text: string;
}

function pieceOf(block: Block, start: number, end?: number): Piece {
  return { block, start, text: block.text.slice(start, end) };
}

function errorIn(file: TextInput, { block, start }: Piece, lines: number, problem: string): Error {
  return file.errorAt(block.offset, countLineBreaks(block.text.slice(0, start)) + lines, problem);
}

/** The lines of a split, without the title and the header. */
function* dataOf(file: TextInput, split: CsvSplit): Generator<Piece> {
  let skip = split.start === 0 ? split.layout.skip : 0;
  for (const block of file.blocksOf(split)) {
    if (skip < block.text.length) yield pieceOf(block, skip);
    skip = Math.max(0, skip - block.text.length);
  }
}

export function surveyQuotes(file: TextInput, split: CsvSplit): QuoteSurvey {
  let [outside, inside] = [false, true];
  for (const { text } of dataOf(file, split)) {
    const after = (before: boolean): boolean => endsQuoted(text, findQuotes(text, before, split.layout.dialect));
    const agreed = outside === inside;
    outside = after(outside);
    inside = agreed ? outside : after(inside);
  }
  return [outside, inside];
}

/** The rows that start in a split, in runs of whole rows. The last may reach into the splits that follow. */
function* wholeRows(file: TextInput, split: CsvSplit): Generator<Piece> {
  const { dialect } = split.layout;
  let inEarlierRow = split.startsQuoted === true;
  let open: Piece | null = null;
  const extended = (row: Piece, more: string): Piece => {
    if (row.text.length <= MAX_RECORD_BYTES) return { ...row, text: row.text + more };
    const problem = `this row is longer than the limit of ${inMebibytes(MAX_RECORD_BYTES)}. Is a quote left open?`;
    throw errorIn(file, row, 0, problem);
  };
  for (let piece of dataOf(file, split)) {
    if (inEarlierRow) {
      const end = firstRowEnd(piece.text, findQuotes(piece.text, true, dialect));
      if (end === null) continue;
      inEarlierRow = false;
      piece = pieceOf(piece.block, piece.start + end);
    }
    const end = lastRowEnd(piece.text, findQuotes(piece.text, open !== null, dialect));
    if (end > 0) {
      const text = piece.text.slice(0, end);
      yield open ? extended(open, text) : { ...piece, text };
      open = null;
    }
    if (end < piece.text.length) open = open ? extended(open, piece.text) : pieceOf(piece.block, piece.start + end);
  }
  if (!open) return;
  for (const { text } of file.blocksAfter(split)) {
    const end = firstRowEnd(text, findQuotes(text, true, dialect));
    open = extended(open, text.slice(0, end ?? undefined));
    if (end !== null) break;
  }
  yield open;
}

function widthProblem(row: readonly string[], { columns, dialect }: CsvLayout): string {
  const advice =
    row.length < columns.length
      ? "If the missing ones are empty cells, pass { shortRows: true }"
      : `Put quotes around a value that holds ${quoted(dialect.separator)}`;
  return (
    `this row has ${row.length} ${row.length === 1 ? "value" : "values"} (${listed(row)}) and the header has ` +
    `${columns.length} (${listed(columns.map((column) => column.name))}). ${advice}. ` +
    "If that is not the header, pass the skipLines, separator or header option."
  );
}

function cellProblem(cell: string, column: string, error: CellError): string {
  const problem = `${quoted(cell)} in column ${quoted(column)} ${error.message}.`;
  if (!error.needsAdvice) return problem;
  if (/^\W*(grand |sub)?totals?\W*$/i.test(cell))
    return `${problem} If this is a row of totals, remove it from the file.`;
  // Calling "$12" or "(3.5)" missing would lose a value.
  const asNull = /^#|^\D*$/.test(cell) ? `Pass { nullValues: [${quoted(cell.trim())}] } if it means "missing". ` : "";
  return `${problem} ${asNull}To convert it yourself, read the column as "string".`;
}

/** The columns of a piece, with dates as milliseconds. It takes whatever rows a file may have, and explains any fault. */
function columnsOf(file: TextInput, piece: Piece, layout: CsvLayout): unknown[][] {
  const names = layout.columns.map((column) => column.name);
  const readers = layout.columns.map((column) => cellReaderOf(column, layout));
  // The rows above a faulty quote come first, since one of them may have a fault of its own.
  const { rows, quotes, fault } = soundRows(piece.text, layout.dialect);

  // Lines are counted only when an error or an empty row needs one.
  let lines: string[] | undefined;
  let [counted, line] = [0, 0];
  const lineOf = (index: number): number => {
    while (counted < index) line += linesIn(rows[counted++]);
    return line;
  };
  const columns = names.map((): unknown[] => []);
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const width = usedWidth(row);
    if (width === 0) {
      // An empty row is nothing, but "" says that there is a record whose values are empty.
      if (quotes.length === 0 || (row.length < names.length && !layout.shortRows)) continue;
      lines ??= splitLines(piece.text);
      if (!lines[lineOf(index)]?.includes('"')) continue;
    }
    if (width > names.length || (row.length < names.length && !layout.shortRows)) {
      throw errorIn(file, piece, lineOf(index), widthProblem(row, layout));
    }
    let column = 0;
    try {
      for (; column < names.length; column++) {
        const cell = row[column] ?? "";
        columns[column].push(readers[column](cell, 0, cell.length));
      }
    } catch (error) {
      if (!(error instanceof CellError)) throw error;
      const cellLine = lineOf(index) + linesIn(row.slice(0, column)) - 1;
      throw errorIn(file, piece, cellLine, cellProblem(row[column], names[column], error));
    }
  }
  if (fault) throw errorIn(file, piece, countLineBreaks(piece.text.slice(0, fault.at)), faultMessage(fault));
  return columns;
}

function* records(file: TextInput, split: CsvSplit, projection?: Projection): Generator<Rows> {
  const { layout } = split;
  const plainRows = new PlainRows(layout);
  const rowsOf = rowMaker(
    [
      ...layout.columns.map(({ name, type }) => ({ name, isMillis: type === "date" })),
      ...split.constants.map(([name, constant]) => ({ name, constant })),
    ],
    projection?.dates,
  );
  const starts = layout.columns.map(() => 0);
  for (const piece of wholeRows(file, split)) {
    const columns = plainRows.columnsOf(piece.text) ?? columnsOf(file, piece, layout);
    const count = columns[0]?.length ?? 0;
    if (count > 0) yield rowsOf(columns, starts, count);
  }
}

/** It reads every cell whatever the projection, so that a faulty one is always an error. */
export function readCsv(input: InputFile, split: CsvSplit, projection?: Projection): ReadChunks {
  const file = new TextInput(input, split);
  return split.startsQuoted === null ? [[surveyQuotes(file, split)]] : records(file, split, projection);
}
