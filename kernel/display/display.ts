import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { DataFrame } from "../../engine/index.js";
import { currentOwner } from "../cells/owner.js";
import { VEGA_LITE } from "../charts/bundle.js";
import { histogramChart } from "../plot/histogram-result.js";
import type { CellOutput, MimeBundle } from "../protocol/language.js";
import { drawChart, plainBundle } from "./bundle.js";
import { asJson, type Chart, chartFor, chartOf } from "./chart.js";
import { dataFrameBundle } from "./dataframe.js";

export interface CellDisplay {
  /** Shows a value as if it ended a cell: rows as a table, a Vega-Lite spec as a chart. */
  (value: unknown): void;
  /** Draws a Vega-Lite 5 spec, with a static image for viewers that lack Vega. */
  vegaLite(spec: object): void;
  /** Shows HTML. */
  html(source: string): void;
  /** Shows Markdown. */
  markdown(source: string): void;
  /** Shows LaTeX. */
  latex(source: string): void;
  /** Shows an SVG image. */
  svg(source: string): void;
  /** Runs JavaScript in the browser. */
  javascript(source: string): void;
  /** Shows plain text. */
  text(text: string): void;
  /** Shows a PNG image. */
  png(bytes: Uint8Array): void;
  /** Shows a JPEG image. */
  jpeg(bytes: Uint8Array): void;
  /** Shows a GIF image. */
  gif(bytes: Uint8Array): void;
  /** Shows a PDF document. */
  pdf(bytes: Uint8Array): void;
  /** Shows content of any MIME type. A JSON type takes an object. */
  raw(contentType: string, content: string | Uint8Array | object): void;
  /** Clears the cell's output. With `wait`, not until there is new output, which avoids flicker. */
  clear(wait?: boolean): void;
}

const drawing = new Set<Promise<void>>();

/** Resolves when every chart shown so far has its image, and every DataFrame its rows. */
export async function chartsDrawn(): Promise<void> {
  if (drawing.size === 0) return;
  await Promise.allSettled(drawing);
  // Node reports a failure that nothing handles only after the microtasks have run, and it belongs to this cell.
  await nextTurn();
}

/** `placeholder` takes the value's place in the output at once, and what `draw` gives follows as an update. */
function showLater(placeholder: MimeBundle, draw: (output: CellOutput) => Promise<MimeBundle | undefined>): void {
  const output = currentOwner()?.output;
  if (!output) return;
  const displayId = randomUUID();
  output.display(placeholder, { displayId });
  const drawn = draw(output).then((bundle) => bundle && output.update(displayId, bundle));
  drawing.add(drawn);
  // `finally` passes a failure on to a promise that nothing handles, so it is reported like any other.
  void drawn.finally(() => drawing.delete(drawn));
}

function showChart({ spec: live, text }: Chart): void {
  const spec = asJson(live);
  showLater({ [VEGA_LITE]: spec, "text/plain": text }, (output) => drawChart({ spec, text }, output));
}

function show(value: unknown): void {
  const chart = chartOf(histogramChart(value) ?? value);
  if (chart) showChart(chart);
  else if (value instanceof DataFrame) showLater(plainBundle(value), () => dataFrameBundle(value));
  else currentOwner()?.output.display(plainBundle(value));
}

function raw(contentType: string, content: string | Uint8Array | object): void {
  const data = content instanceof Uint8Array ? Buffer.from(content).toString("base64") : content;
  currentOwner()?.output.display({ [contentType]: data });
}

const showing = (contentType: string) => (content: string | Uint8Array) => raw(contentType, content);

export const display: CellDisplay = Object.assign(show, {
  vegaLite: (spec: object) => showChart(chartOf(spec) ?? chartFor(spec)),
  html: showing("text/html"),
  markdown: showing("text/markdown"),
  latex: showing("text/latex"),
  svg: showing("image/svg+xml"),
  javascript: showing("text/javascript"),
  text: showing("text/plain"),
  png: showing("image/png"),
  jpeg: showing("image/jpeg"),
  gif: showing("image/gif"),
  pdf: showing("application/pdf"),
  raw,
  clear: (wait = false) => currentOwner()?.output.clear(wait),
});
