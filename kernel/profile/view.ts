// A profile as a table with a row for each column. Its histograms are characters that a style turns into bars, so they
// still show where styles are dropped, as in an untrusted notebook.

import { type Datum, formatCount, MOST_COLUMNS } from "../../engine/host.js";
import { type Heading, htmlTable, muted, type TableCell, textCell, textTable } from "../display/html-table.js";
import { clip, roundedText, visibleText } from "../display/text.js";
import { escapeOutput } from "../html.js";
import type { MimeBundle } from "../protocol/language.js";
import type { ColumnProfile, Profile } from "./profile.js";

const HEADINGS: readonly Heading[] = [
  { name: "column" },
  { name: "nulls", isNumeric: true },
  { name: "distinct", isNumeric: true },
  { name: "range and histogram" },
  { name: "commonest" },
];
const COMMONEST_SHOWN = 3;
const LONGEST_VALUE = 32;
const LONGEST_TYPE = 20;
const HEIGHTS = "▁▂▃▄▅▆▇█";
const EMPTY_BAR = "_";
const BAR_PIXELS = 20;
const HISTOGRAM_STYLE =
  "display:inline-block;margin-top:3px;line-height:0;white-space:nowrap;vertical-align:text-bottom";
const BAR_STYLE = "display:inline-block;width:5px;margin-right:1px;font-size:0;vertical-align:bottom";
/** A profile with a column of times then fits a window of 1,000 pixels. */
const FONT_PIXELS = 11.5;

/** A line of a cell: a value, which is the user's text, and a remark of ours. */
interface Line {
  readonly value?: string;
  /** The value before it was rounded or cut. */
  readonly exact?: string;
  readonly remark?: string;
  /** The value as HTML, if it is not shown as text. */
  readonly html?: string;
}

export function profileBundle({ rows, columns, hasMoreColumns }: Profile): MimeBundle {
  const width = hasMoreColumns ? `the first ${MOST_COLUMNS} columns` : formatCount(columns.length, "column");
  const extent = `${formatCount(rows, "row")}, ${width}`;
  if (columns.length === 0) return { "text/plain": extent };
  const table = columns.map((column) => linesOf(column, rows));
  const texts = table.map((cells) => cells.map((lines) => lines.map(lineText).join(", ")));
  return {
    "text/plain": `${textTable(HEADINGS, [HEADINGS.map(({ name }) => name), ...texts])}\n${extent}`,
    "text/html": htmlTable(
      HEADINGS,
      table.map((cells) => cells.map((lines, i) => cellOf(lines, !HEADINGS[i].isNumeric))),
      extent,
      `font-size:${FONT_PIXELS}px`,
    ),
  };
}

function linesOf(column: ColumnProfile, rows: number): Line[][] {
  const { name, type, nulls, distinct } = column;
  return [
    [{ value: name }, { remark: clip(type, LONGEST_TYPE) }],
    [{ value: formatCount(nulls) }, ...(nulls > 0 ? [{ remark: percent(nulls / rows) }] : [])],
    [{ value: formatCount(distinct) }],
    [...rangeOf(column, rows), ...histogramOf(column)],
    commonestOf(column, rows),
  ];
}

function rangeOf(column: ColumnProfile, rows: number): Line[] {
  const { range, textRange, nulls, ordinary, kind } = column;
  const others = rows - nulls - ordinary;
  const what = { number: "not finite numbers", time: "not times", text: "not text", other: "of other types" }[kind];
  const ends = range?.map((end) => valueLine(end, column)) ?? textRange?.map((value) => ({ value })) ?? [];
  const fromTo = ends.map((end, i) => ({ ...end, remark: i === 0 ? "min" : "max" }));
  return [...fromTo, ...(others > 0 ? [{ remark: `${what}: ${formatCount(others)}` }] : [])];
}

function histogramOf({ bars, step }: ColumnProfile): Line[] {
  if (bars.length === 0) return [];
  const highest = Math.max(...bars);
  const shares = bars.map((rows) => rows / highest);
  const html = `<span style="${HISTOGRAM_STYLE}">${shares.map(barHtml).join("")}</span>`;
  return [{ value: shares.map(barText).join(""), html, remark: step ? `bins of ${step}` : `top ${bars.length}` }];
}

function commonestOf(column: ColumnProfile, rows: number): Line[] {
  const { distinct, nulls, commonest } = column;
  if (distinct > COMMONEST_SHOWN && distinct === rows - nulls) return [{ remark: "all different" }];
  const shown = commonest.slice(0, COMMONEST_SHOWN);
  return shown.map((datum) => ({ ...valueLine(datum, column), remark: `×${formatCount(datum.rows)}` }));
}

function valueLine({ text, number }: Datum, { kind, isWhole }: ColumnProfile): Line {
  if (kind !== "number" || number === null) return { value: text ?? "" };
  // The text of a long integer has digits that its number has lost.
  if (isWhole && /^-?\d+$/.test(text ?? "")) return { value: text ?? "" };
  const value = roundedText(number);
  return { value, exact: Number(value) === number ? undefined : (text ?? undefined) };
}

/** A share that is neither none nor all never reads as 0% or 100%. */
function percent(share: number): string {
  if (share < 0.001) return "<0.1%";
  return share < 1 && share > 0.999 ? ">99.9%" : `${Number((100 * share).toFixed(1))}%`;
}

function barText(share: number): string {
  return share === 0 ? EMPTY_BAR : HEIGHTS[Math.ceil(share * HEIGHTS.length) - 1];
}

function barHtml(share: number): string {
  const height = Math.ceil(share * BAR_PIXELS);
  return `<span style="${BAR_STYLE};height:${height}px;background:#4c78a8">${barText(share)}</span>`;
}

function lineText({ value: rounded, exact: value = rounded, remark }: Line): string {
  return [...(value === undefined ? [] : [clip(visibleText(value), LONGEST_VALUE)]), ...(remark ? [remark] : [])].join(
    " ",
  );
}

function cellOf(lines: readonly Line[], wraps: boolean): TableCell {
  const html = lines.map(({ value, remark, html }) => {
    const shown = value === undefined ? [] : [html ?? textCell(value, LONGEST_VALUE).html];
    return [
      ...shown,
      ...(remark ? [muted(`<small>${escapeOutput(remark).replaceAll(" ", "&nbsp;")}</small>`)] : []),
    ].join(" ");
  });
  const isRounded = lines.some(({ exact }) => exact !== undefined);
  const exact = isRounded ? lines.flatMap((line) => line.exact ?? line.value ?? []).join(", ") : undefined;
  return { html: html.join("<br>"), wraps, exact };
}
