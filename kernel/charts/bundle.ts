import type { Loader } from "vega";
import type { TopLevelSpec } from "vega-lite";
import type { CellOutput, MimeBundle } from "../protocol/language.js";
import { textWidth } from "./text-width.js";

export const VEGA_LITE = "application/vnd.vegalite.v5+json";

/** A larger image would weigh the notebook down for the sake of a fallback. */
const MAX_SVG_CHARACTERS = 2_000_000;

/** What one chart should add to a saved notebook, at most. */
const CHART_BYTES = 270_000;

/**
 * A Vega-Lite spec as cell output, with an image for viewers that lack Vega and a text for terminals.
 * It has no HTML, which JupyterLab would show instead of the chart. Rejects if the spec does not compile.
 */
export async function chartBundle(spec: object, text: string): Promise<MimeBundle> {
  const json = JSON.stringify(spec, (_key, value) => (typeof value === "bigint" ? Number(value) : value));
  const svg = await renderSvg(JSON.parse(json));
  const image = svg !== null && svg.length <= MAX_SVG_CHARACTERS ? { "image/svg+xml": svg } : {};
  return { [VEGA_LITE]: JSON.parse(json), ...image, "text/plain": text };
}

/**
 * Displays one of Kindling's own charts. JupyterLab saves a PNG of each chart that it draws, at about five times
 * the size of the SVG, so for a large chart it is asked for a smaller one.
 */
export async function displayChart(output: CellOutput, spec: object, text: string): Promise<void> {
  const bundle = await chartBundle(spec, text);
  const room = Math.max(0, CHART_BYTES - JSON.stringify(bundle).length);
  const png = Math.max(0.5, Math.min(1, room / (5 * String(bundle["image/svg+xml"]).length)));
  output.display(bundle, { metadata: { [VEGA_LITE]: { embed_options: { scaleFactor: { png } } } } });
}

/** Gives null for a spec that needs a URL or a file, which only the viewer may load. */
async function renderSvg(spec: TopLevelSpec): Promise<string | null> {
  const [vega, { compile }] = await Promise.all([import("vega"), import("vega-lite")]);
  // Without a canvas, Vega takes every character to be 0.8 em wide, and so cuts labels that fit.
  Object.assign((vega as unknown as { textMetrics: object }).textMetrics, {
    width: (item: { fontSize?: number }, text: unknown) => textWidth(String(text ?? ""), item.fontSize ?? 11),
  });

  let complete = true;
  const refuse = (_uri: string, options?: { context?: string }): Promise<never> => {
    complete &&= options?.context === "href";
    return Promise.reject(new Error("The kernel loads nothing for a chart"));
  };
  const loader = { load: refuse, sanitize: refuse, http: refuse, file: refuse } as Loader;
  const logger = vega.logger(vega.None);
  const compiled = compile(spec, { logger, config: { aria: false } }).spec;
  const view = new vega.View(vega.parse(compiled), { renderer: "none", loader, logger });
  try {
    const svg = await view.toSVG();
    return complete ? svg : null;
  } finally {
    view.finalize();
  }
}
