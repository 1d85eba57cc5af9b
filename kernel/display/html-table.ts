// The HTML of a table of values. Whatever tells one value from another is text or an element, and never a style alone,
// since an untrusted notebook loses its styles.

import { escapeHtml, escapeOutput, MUTED_STYLE } from "../html.js";
import { clip, HIDDEN, signFor } from "./text.js";

export const MAX_COLUMNS = 30;
export const MAX_CELL_CHARACTERS = 200;
const MAX_TYPE_CHARACTERS = 40;
/** Only a longer text wraps, so that a wide table scrolls within its output and does not squeeze. */
const UNBROKEN_CHARACTERS = 24;

export interface Heading {
  readonly name: string;
  readonly type?: string;
  readonly isNumeric?: boolean;
}

export interface TableCell {
  readonly html: string;
  /** How many characters it shows. */
  readonly length: number;
  /** The value in full, if what is shown was rounded. */
  readonly exact?: string;
}

export function muted(html: string): string {
  return `<span style="font-weight:normal;${MUTED_STYLE}">${html}</span>`;
}

/** `word` is what the language calls a missing value. Italics tell it from the same word as text. */
export function missingCell(word: string): TableCell {
  return { html: `<i>${muted(word)}</i>`, length: word.length };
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
  return { html: html + escapeOutput(text.slice(position)), length: text.length };
}

export function roundedCell(rounded: string, exact: string): TableCell {
  return { ...textCell(rounded), exact: rounded === exact ? undefined : clip(exact, MAX_CELL_CHARACTERS) };
}

/** `extent` goes below, to say how much is shown. */
export function htmlTable(
  headings: readonly Heading[],
  rows: readonly (readonly TableCell[])[],
  extent: string,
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
  const table = `<table class="tex2jax_ignore mathjax_ignore" style="margin:0"><thead><tr>${head.join("")}</tr></thead><tbody>${body.join("")}</tbody></table>`;
  return `<div style="overflow-x:auto">${table}</div><p>${muted(`<small>${escapeOutput(extent)}${note}</small>`)}</p>`;
}

function dataCell({ html, length, exact }: TableCell, aligned: string): string {
  const wrapping = length > UNBROKEN_CHARACTERS ? "min-width:12em;overflow-wrap:anywhere" : "white-space:nowrap";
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
