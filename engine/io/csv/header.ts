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

/** Rows that are passed over are lost, so being narrower than the table is not enough to make them a title. */
function isTitle(above: readonly Row[], header: Row, below: readonly Row[]): boolean {
  const allWords = !header.some(looksLikeValue);
  const setOff = above.some((row) => usedWidth(row) === 0);
  if (setOff && allWords) return true;
  const notes = above.every((row) => usedWidth(row) <= 1 || row[0].startsWith("#"));
  if (!notes || looksLikeValue(header[0])) return false;
  const padded = header.length > 2 && above.every((row) => row.length === header.length);
  return setOff || (allWords && padded) || headsValues(header, below);
}

/**
 * The index of the header among the first rows of a file, which start with one that is not empty: the first row with
 * every wanted column, or else the first as wide as the table if what is above it is plainly a title, or else 0.
 */
export function findHeader(rows: readonly Row[], wanted: readonly string[]): number {
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const width = Math.max(...rows.map(usedWidth));
  const widest = top.findIndex((row) => usedWidth(row) === width);
  const titled = widest > 0 && isTitle(rows.slice(0, widest), rows[widest], rows.slice(widest + 1));
  const byShape = titled ? widest : 0;
  const hasWanted = (row: Row = []): boolean => wanted.every((name) => matchesOf(name, row).length > 0);
  if (hasWanted(rows[byShape])) return byShape;
  const byName = top.findIndex((row) => hasWanted(row));
  return byName < 0 ? byShape : byName;
}
