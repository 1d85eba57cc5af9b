import { DataFrame } from "../../engine/index.js";
import { showLater } from "../cells/late-output.js";
import { currentOwner } from "../cells/owner.js";
import { VEGA_LITE } from "../charts/bundle.js";
import { histogramChart } from "../plot/histogram-result.js";
import type { MimeBundle } from "../protocol/language.js";
import { bundleOf, drawChart, plainBundle } from "./bundle.js";
import { asJson, type Chart, chartFor, chartOf } from "./chart.js";
import { dataFrameBundle } from "./dataframe.js";
import { mimeData, ownBundle } from "./own-bundle.js";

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

const WAITING: MimeBundle = { "text/plain": "…" };

function showChart({ spec: live, text }: Chart): void {
  const spec = asJson(live);
  // The spec goes first, for front ends that ignore updates.
  showLater({ [VEGA_LITE]: spec, "text/plain": text }, (output) => drawChart({ spec, text }, output));
}

function show(value: unknown): void {
  const chart = chartOf(histogramChart(value) ?? value);
  const own = ownBundle(value);
  if (own instanceof Promise) showLater(WAITING, () => own);
  else if (own) currentOwner()?.output.display(own);
  else if (chart) showChart(chart);
  else if (value instanceof Promise) showLater(WAITING, async (output) => bundleOf(await value, output));
  else if (value instanceof DataFrame) showLater(plainBundle(value), () => dataFrameBundle(value));
  else currentOwner()?.output.display(plainBundle(value));
}

function raw(contentType: string, content: string | Uint8Array | object): void {
  currentOwner()?.output.display({ [contentType]: mimeData(content) });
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
