import { matchesOf } from "../column-names.js";
import { looksLikeDate } from "./dates.js";
import { looksLikeNumber } from "./numbers.js";
import { isBlank } from "./rows.js";

type Row = readonly string[];

/** How far down a header may be. */
const MAX_TITLE_ROWS = 50;

export function looksLikeValue(cell: string): boolean {
  return looksLikeNumber(cell.trim()) || looksLikeDate(cell.trim());
}

/** The number of cells up to the last that holds something. */
export function usedWidth(row: Row): number {
  return row.findLastIndex((cell) => !isBlank(cell)) + 1;
}

/** Whether a row has a word above a column that holds only numbers or dates. */
function headsValues(row: Row, below: readonly Row[]): boolean {
  return row.some((cell, column) => {
    const cells = below.map((other) => other[column] ?? "").filter((other) => !isBlank(other));
    return !isBlank(cell) && !looksLikeValue(cell) && cells.length > 0 && cells.every(looksLikeValue);
  });
}

/** A cell that suggests that the supposed header is a record. Years, several dates and 0, 1, 2 often head columns. */
export function firstDataLike(header: Row, next: Row = header): string | null {
  const values = header.filter((cell, column) => looksLikeValue(cell) && looksLikeValue(next[column] ?? ""));
  const areNames =
    values.every((cell) => /^\s*(1[89]|20)\d\d\s*$/.test(cell)) ||
    (values.length > 1 && values.every(looksLikeDate)) ||
    (values.length > 1 && values.every((cell, index) => Number(cell) === index));
  return areNames ? null : values[0];
}

function isComment(row: Row): boolean {
  return /^(#|\/\/)/.test(row[0]) && row[0].trim() !== "#";
}

/** Whether a row could be a line of a title or a comment. */
function isNote(row: Row): boolean {
  return usedWidth(row) <= 1 || row[0].startsWith("#") || isComment(row);
}

/** Rows that are passed over are lost, so being narrower than the table is not enough to make them a title. */
function isTitle(above: readonly Row[], header: Row, below: readonly Row[]): boolean {
  // An empty row sets nothing off in a file that has one after every row.
  const setOff = above.some((row) => usedWidth(row) === 0) && usedWidth(below[0] ?? header) > 0;
  if (!above.every(isNote)) return setOff && !header.some(looksLikeValue) && headsValues(header, below);
  if (looksLikeValue(header[0])) return false;
  const narrowComments = above.every((row) => isComment(row) && row.length < header.length);
  return setOff || narrowComments || headsValues(header, below);
}

/** The row that may be the header if the first is a title or a comment, when the file does not show which it is. */
function rivalOfFirstRow(rows: readonly Row[], width: number): number | null {
  const [first] = rows;
  const rival = rows.findIndex(
    (row, index) => index > 0 && usedWidth(row) >= Math.min(2, width) && !(isComment(row) && isComment(first)),
  );
  if (rival < 0 || firstDataLike(rows[rival]) !== null) return null;
  const below = rows.slice(rival + 1).filter((row) => usedWidth(row) > 0);
  if (below.length === 0) return null;
  const isSpaced = (row: Row): boolean => row.length > 1 && row.slice(1).every((cell) => cell.startsWith(" "));
  const isProse = isSpaced(first) && !isSpaced(rows[rival]);
  const isLoneCell = usedWidth(first) === 1 && first.length > 1 && width > 1;
  const isSetOff = rival > 1 && usedWidth(rows[rival + 1]) > 0;
  const plainlyNote = isLoneCell || (isComment(first) && (isProse || /^(#[#\s]|\/\/)/.test(first[0])));
  const maybeNote = isComment(first) || isProse || isSetOff;
  return plainlyNote || (maybeNote && headsValues(rows[rival], below)) ? rival : null;
}

export interface HeaderChoice {
  readonly header: number;
  /** A lower row that could just as well be the header. */
  readonly rival: number | null;
}

/**
 * The header among the first rows of a file, which start with one that is not empty: the first row with every wanted
 * column, or else the first as wide as the table if what is above it is plainly a title, or else row 0.
 */
export function findHeader(rows: readonly Row[], wanted: readonly string[]): HeaderChoice {
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const width = Math.max(...rows.map(usedWidth));
  const widest = top.findIndex((row) => usedWidth(row) === width);
  const titled = widest > 0 && isTitle(rows.slice(0, widest), rows[widest], rows.slice(widest + 1));
  const byShape = titled ? widest : 0;
  if (wanted.length === 0) {
    const rival = rivalOfFirstRow(rows.slice(byShape), width);
    return { header: byShape, rival: rival === null ? null : byShape + rival };
  }
  const hasWanted = (row: Row): boolean => wanted.every((name) => matchesOf(name, row).length > 0);
  const byName = hasWanted(rows[byShape]) ? byShape : top.findIndex(hasWanted);
  return { header: byName < 0 ? byShape : byName, rival: null };
}
