// The ways in which a column becomes a position or a colour: by its value, by bins, or by categories.

import {
  type Axis,
  type ColumnSummary,
  type Datum,
  formatCount,
  type Measure,
  type Ranking,
  startOfBin,
} from "../../engine/host.js";
import { clip, visibleText } from "../display/text.js";
import { binningOf } from "./bins.js";
import { type Guide, titleOf } from "./spec.js";

/** Each mark repeats its label. */
const MOST_LABEL_BYTES = 36;
const REST = "(other)";

export interface Channel {
  readonly axis: Axis;
  readonly guide: Guide;
  /** How many keys it has, at most. */
  readonly size: number;
  /** What the reader must know of how it was cut or binned. */
  readonly note?: string;
  /** Where the rows with a key are drawn: at one place, or from one to another. */
  place(key: number): string | number | readonly [number, number];
}

export function isContinuous({ kind }: ColumnSummary): boolean {
  return kind === "number" || kind === "time";
}

function continuousGuide(column: ColumnSummary): Guide {
  if (column.kind === "time") return { title: `${titleOf(column)} (UTC)`, type: "temporal" };
  const isSmall = column.range?.every(({ number }) => Math.abs(number ?? 0) < 10_000);
  return { title: titleOf(column), type: "quantitative", isWhole: column.isWhole && isSmall };
}

export function byValue(column: ColumnSummary, size: number): Channel {
  return { axis: { column, by: "number" }, guide: continuousGuide(column), size, place: (key) => key };
}

export function byBins(column: ColumnSummary, most: number): Channel {
  const { bins, count, step } = binningOf(column, most);
  const axis = { column, by: "bin", bins } as const;
  const guide = continuousGuide(column);
  if (column.kind === "number" && column.isWhole && bins.width === 1) {
    return {
      axis,
      guide: { ...guide, isBinned: true, isOneValue: true },
      size: count,
      place: (key) => [key - 0.5, key + 0.5],
    };
  }
  const edge = (bin: number): number => Math.max(-Number.MAX_VALUE, Math.min(startOfBin(bin, bins), Number.MAX_VALUE));
  const note = `${titleOf(column)} in bins of ${step}.`;
  return { axis, guide: { ...guide, isBinned: true }, size: count, note, place: (key) => [edge(key), edge(key + 1)] };
}

/** `shown` are some or all of the ranking's values, in the order to draw them. */
export function byCategory(
  column: ColumnSummary,
  { distinct }: Ranking,
  shown: readonly Datum[],
  { withRest = false, measure }: { readonly withRest?: boolean; readonly measure?: Measure } = {},
): Channel {
  const isCut = shown.length < distinct;
  const labels = distinctLabels([
    ...shown.map((datum) => labelOf(datum, column)),
    ...(isCut && withRest ? [REST] : []),
  ]);
  const which = measure ? "largest" : "commonest";
  const rest = withRest ? `; the others are ${REST}` : "";
  return {
    axis: { column, by: "category", among: shown.map(({ identity }) => identity), withRest: isCut && withRest },
    guide: { title: titleOf(column), type: "nominal", labels },
    size: labels.length,
    note: isCut
      ? `The ${shown.length} ${which} of ${formatCount(distinct)} values of ${titleOf(column)}${rest}.`
      : undefined,
    place: (key) => labels[key],
  };
}

/** Numbers and times ascend, as does text, and what is missing comes last. */
export function inOrder<T extends Datum>(values: readonly T[]): T[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return values.toSorted((a, b) => {
    if (a.text === null || b.text === null) return a.text === null ? 1 : -1;
    if (a.number === null && b.number === null) return compare(a.text, b.text);
    return (a.number ?? Infinity) - (b.number ?? Infinity);
  });
}

function labelOf({ text, number }: Datum, { kind }: ColumnSummary): string {
  if (text === null) return "(null)";
  // SQL writes the double 1 as 1.0, and a long integer has more digits than its number.
  const isPlainNumber = kind === "number" && number !== null && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
  return isPlainNumber && /\.0$|E/.test(text) ? String(number) : shortened(visibleText(text));
}

function shortened(label: string): string {
  let length = Math.min(label.length, MOST_LABEL_BYTES);
  while (Buffer.byteLength(JSON.stringify(clip(label, length))) > MOST_LABEL_BYTES) length--;
  return clip(label, length);
}

/** Two values with one label, as cutting can leave them, would be drawn as one. */
function distinctLabels(labels: readonly string[]): string[] {
  const used = new Set<string>();
  for (const label of labels) {
    let own = label;
    for (let copy = 2; used.has(own); copy++) own = `${label} (${copy})`;
    used.add(own);
  }
  return [...used];
}
