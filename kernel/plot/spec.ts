// Writes a figure as a Vega-Lite spec. Its data has the fields x, y and color, whatever the columns are called, so no
// name of the user's is ever read as a field's path or as an expression.

import { SHOWN_AS_SVG } from "../charts/figure.js";
import { clip, visibleText } from "../display/text.js";
import type { PlotSpec } from "./plot.js";

/** With its axes and legend. It fits an output of JupyterLab in a 1,000-pixel window with a side panel open. */
const WIDTH = 500;
const HEIGHT = 320;
const ROW_HEIGHT = 13;
const LONGEST_TITLE = 30;
/** How many characters of labels fit side by side under a chart. */
const LABEL_ROOM = 50;
/** What is left of the width beside an axis of numbers and a legend, about. */
const AXIS_WIDTH = 340;
/** This few labels stay level even if they must be cut, and of more than many, only some are written. */
const FEW_LABELS = 3;
const MANY_LABELS = 40;
/** A line of no more points than this marks each. */
const FEW_POINTS = 60;

export type ChannelName = "x" | "y" | "color";

/** What an axis or a legend shows. */
export interface Guide {
  readonly title: string;
  readonly type: "quantitative" | "temporal" | "nominal";
  /** Of a nominal guide, in order. */
  readonly labels?: readonly string[];
  /** Its marks run from one place to another. With `isOneValue`, that is half a unit each side of a whole number. */
  readonly isBinned?: boolean;
  readonly isOneValue?: boolean;
  /** Whole numbers of up to four digits, which may be years. */
  readonly isWhole?: boolean;
  /** It shows the figure that was worked out for each mark, which may be a count of rows. */
  readonly isAmount?: boolean;
  readonly isCount?: boolean;
}

export type Mark = Partial<Record<ChannelName, string | number | readonly [number, number]>>;

export interface Figure {
  readonly mark: "bar" | "line" | "circle" | "rect";
  readonly title: string;
  readonly notes: readonly string[];
  readonly guides: Partial<Record<ChannelName, Guide>>;
  readonly marks: readonly Mark[];
  /** Whether bars of several colours may stand on each other, as sums may and means may not. */
  readonly isStacked?: boolean;
}

type Spec = Record<string, unknown>;

export function titleOf({ name }: { readonly name: string }): string {
  return clip(visibleText(name), LONGEST_TITLE);
}

/** `text` is what the chart is called where it cannot be drawn. */
export function specOf(figure: Figure, title = figure.title, text?: string): PlotSpec {
  const notes = [...new Set(figure.notes)].filter((note) => note !== "");
  const guides = Object.entries(figure.guides) as [ChannelName, Guide][];
  const rowsOfLabels = Math.max(figure.guides.y?.labels?.length ?? 0, figure.guides.color?.labels?.length ?? 0);
  const spec = {
    $schema: "https://vega.github.io/schema/vega-lite/v5.json",
    title: { text: title, subtitle: notes, anchor: "start", frame: "bounds", limit: WIDTH - 10, subtitleFontSize: 11 },
    width: WIDTH,
    height: Math.max(HEIGHT, 120 + ROW_HEIGHT * rowsOfLabels) + ROW_HEIGHT * notes.length,
    autosize: { type: "fit", contains: "padding" },
    // The last label of an axis may stand out beyond the plot.
    padding: { left: 5, top: 5, right: 15, bottom: 5 },
    usermeta: SHOWN_AS_SVG,
    data: { values: figure.marks.map(datumOf) },
    mark: { ...markOf(figure), tooltip: { expr: tooltipOf(guides) }, aria: false },
    encoding: Object.assign({}, ...guides.map(([name, guide]) => encodingOf(name, guide, figure))),
  };
  const summary = text ?? [`Vega-Lite chart: ${title}`, ...notes].join("\n");
  return Object.defineProperties(spec, {
    [Symbol.for("kindling.vegaLite")]: { value: () => spec },
    toString: { value: () => summary },
  });
}

function datumOf(mark: Mark): Record<string, string | number> {
  const fields = Object.entries(mark).flatMap(([name, place]) =>
    typeof place === "object" ? place.map((end, i) => [i === 0 ? name : `${name}2`, end]) : [[name, place]],
  );
  return Object.fromEntries(fields);
}

function markOf({ mark, marks, guides, isStacked }: Figure): Spec {
  if (mark === "line") return { type: mark, strokeWidth: 1.5, point: marks.length <= FEW_POINTS };
  if (mark === "circle") return { type: mark, ...(marks.length > 500 ? { size: 16 } : { size: 35 }) };
  if (mark === "rect") return { type: mark };
  const isBinned = guides.x?.isBinned || guides.y?.isBinned;
  return { type: mark, binSpacing: marks.length > 75 ? 0 : 1, ...(isBinned && !isStacked ? { opacity: 0.6 } : {}) };
}

function encodingOf(name: ChannelName, guide: Guide, figure: Figure): Spec {
  const { title, type, labels } = guide;
  const scale = { ...(labels ? { domain: labels } : {}), ...(type === "temporal" ? { type: "utc" } : {}) };
  const field = { field: name, type, ...(labels ? { sort: null } : {}) };
  if (name === "color") return colorEncoding(field, scale, guide, figure);

  const axis = { title, labelFlush: false, gridOpacity: 0.5, ...ticksOf(name, guide) };
  if (guide.isBinned && figure.mark !== "line") {
    return { [name]: { ...field, bin: "binned", scale, axis }, [`${name}2`]: { field: `${name}2` } };
  }
  if (figure.mark === "bar" && guide.isAmount)
    return { [name]: { ...field, axis, stack: figure.isStacked ? "zero" : null } };
  return { [name]: { ...field, axis, scale: type === "quantitative" ? { zero: guide.isCount === true } : scale } };
}

function colorEncoding(field: Spec, scale: Spec, guide: Guide, { mark, guides, isStacked }: Figure): Spec {
  const { title, labels, isBinned, type } = guide;
  const legend = { title, labelLimit: 110, titleLimit: 110, symbolOpacity: 1 };
  const scheme = !labels ? "viridis" : labels.length > 10 ? "tableau20" : "tableau10";
  // Bins of colour are drawn as shades, each with its own line or part of a bar.
  const detail = isBinned ? { detail: { field: "color2", type } } : {};
  const along = (["x", "y"] as const).find((name) => guides[name]?.labels);
  const sideBySide =
    mark === "bar" && !isStacked && along ? { [`${along}Offset`]: { field: "color", type: "nominal", scale } } : {};
  return { color: { ...field, scale: { ...scale, scheme }, legend }, ...detail, ...sideBySide };
}

function ticksOf(name: ChannelName, { labels, isWhole, isCount }: Guide): Spec {
  if (isWhole || isCount) return { tickMinStep: 1, ...(isWhole ? { format: "d" } : {}) };
  if (!labels) return {};
  if (name === "y") return { labelLimit: 130 };
  const longest = Math.max(0, ...labels.map((label) => label.length));
  if (labels.length <= FEW_LABELS || (longest + 1) * labels.length <= LABEL_ROOM) {
    return { labelAngle: 0, labelLimit: Math.max(90, Math.floor(AXIS_WIDTH / Math.max(1, labels.length))) };
  }
  const isCrowded = labels.length > MANY_LABELS;
  return { labelAngle: -90, labelLimit: 90, labelOverlap: isCrowded, ticks: !isCrowded };
}

/** An expression for an object with a line for each guide. Vega-Lite's own would not escape the titles. */
function tooltipOf(guides: readonly (readonly [ChannelName, Guide])[]): string {
  const lines = guides.map(([name, guide], i) => {
    // The same column may be on two channels, and an object takes a key only once.
    const isRepeated = guides.slice(0, i).some(([, other]) => other.title === guide.title);
    const key = isRepeated || guide.title in Object.prototype ? `${guide.title} (${name})` : guide.title;
    return `${JSON.stringify(key)}: ${tipOf(name, guide)}`;
  });
  return `{${lines.join(", ")}}`;
}

function tipOf(name: ChannelName, { type, isBinned, isOneValue, isWhole }: Guide): string {
  const text = (value: string): string => {
    if (type === "nominal") return value;
    return type === "temporal"
      ? `utcFormat(${value}, '%Y-%m-%d %H:%M:%S')`
      : `format(${value}, '${isWhole ? "" : ","}')`;
  };
  if (isOneValue) return text(`datum.${name} + 0.5`);
  return isBinned ? `${text(`datum.${name}`)} + ' up to ' + ${text(`datum.${name}2`)}` : text(`datum.${name}`);
}
