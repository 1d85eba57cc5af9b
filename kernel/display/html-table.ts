// The HTML of a table of values. Whatever tells one value from another is text or an element, and never a style alone,
// since an untrusted notebook loses its styles.

import { formatCount } from "../../engine/host.js";
import { escapeHtml, escapeOutput, MUTED_STYLE } from "../html.js";
import { clip, HIDDEN, signFor } from "./text.js";

export const MAX_COLUMNS = 30;
export const MAX_CELL_CHARACTERS = 200;
const MAX_TYPE_CHARACTERS = 40;
/** More may not fit, and a scroll bar may not show until it is used. */
const FEW_COLUMNS = 6;
const UNBROKEN_CHARACTERS = 24;

export interface Heading {
  readonly name: string;
  readonly type?: string;
  readonly isNumeric?: boolean;
}

export interface TableCell {
  readonly html: string;
  /** Without this it stays on one line, so that a wide table scrolls within its output and does not squeeze. */
  readonly wraps?: boolean;
  /** The value in full, if what is shown was rounded. */
  readonly exact?: string;
}

export function muted(html: string): string {
  return `<span style="font-weight:normal;${MUTED_STYLE}">${html}</span>`;
}

/** `word` is what the language calls a missing value. Italics tell it from the same word as text. */
export function missingCell(word: string): TableCell {
  return { html: `<i>${muted(word)}</i>` };
}

export function textCell(whole: string, most = MAX_CELL_CHARACTERS): TableCell {
  if (whole === "") return missingCell('""');
  const text = clip(whole, most);
  let html = "";
  let position = 0;
  for (const { 0: hidden, index } of text.matchAll(HIDDEN)) {
    html += escapeOutput(text.slice(position, index)) + muted(signFor(hidden)) + (hidden === "\n" ? "<br>" : "");
    position = index + hidden.length;
  }
  return { html: html + escapeOutput(text.slice(position)), wraps: text.length > UNBROKEN_CHARACTERS };
}

export function roundedCell(rounded: string, exact: string): TableCell {
  return { ...textCell(rounded), exact: rounded === exact ? undefined : clip(exact, MAX_CELL_CHARACTERS) };
}

/** What follows the number of rows below a table, such as ", first 30 of 45 columns". */
export function columnsExtent(count: number): string {
  if (count <= FEW_COLUMNS) return "";
  return `, ${count > MAX_COLUMNS ? `first ${MAX_COLUMNS} of ` : ""}${formatCount(count, "column")}`;
}

/** `extent` goes below, to say how much is shown. */
export function htmlTable(
  headings: readonly Heading[],
  rows: readonly (readonly TableCell[])[],
  extent: string,
  style = "",
): string {
  const aligned = headings.map(({ isNumeric }) => `text-align:${isNumeric ? "right" : "left"}`);
  const head = headings.map(({ name, type }, i) => {
    const below =
      type === undefined ? "" : `<br>${muted(`<small>${escapeOutput(clip(type, MAX_TYPE_CHARACTERS))}</small>`)}`;
    return `<th style="${aligned[i]}">${textCell(name).html}${below}</th>`;
  });
  const body = rows.map((cells) => `<tr>${cells.map((cell, i) => dataCell(cell, aligned[i])).join("")}</tr>`);
  const isRounded = rows.some((cells) => cells.some(({ exact }) => exact !== undefined));
  const note = isRounded ? ". Numbers are rounded; point at one for all its digits" : "";
  // The class keeps MathJax from reading two dollar signs in the data as a formula.
  const table = `<table class="tex2jax_ignore mathjax_ignore" style="margin:0;${style}"><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`;
  return `<div style="overflow-x:auto">${table}</div><p>${muted(`<small>${escapeOutput(extent)}${note}</small>`)}</p>`;
}

function dataCell({ html, wraps, exact }: TableCell, aligned: string): string {
  const wrapping = wraps ? "min-width:8em;overflow-wrap:anywhere" : "white-space:nowrap";
  const title = exact === undefined ? "" : ` title="${escapeHtml(exact)}"`;
  return `<td style="${aligned};${wrapping}"${title}>${html}</td>`;
}

/** The same rows for a terminal, with two spaces between columns. */
export function textTable(headings: readonly Heading[], rows: readonly (readonly string[])[]): string {
  const widths = headings.map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const padded = (cell: string, i: number): string =>
    headings[i].isNumeric ? cell.padStart(widths[i]) : cell.padEnd(widths[i]);
  return rows.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}
