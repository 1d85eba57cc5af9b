// The one way in which a chart becomes output.

import { type CellOutput, METADATA, type MimeBundle } from "../protocol/language.js";

export const VEGA_LITE = "application/vnd.vegalite.v5+json";

/** Where a chart's relative URLs start, even after `process.chdir`. */
const NOTEBOOK_FOLDER = process.cwd();

/** What one chart should add to a saved notebook, at most. Its PNG is made coarser to fit. */
const CHART_BYTES = 250_000;
const MOST_PNG_BYTES = 130_000;
const LARGE_CHART_PNG_BYTES = 500_000;
/** An SVG grows with each mark, and the PNG serves every viewer. */
const MOST_SVG_BYTES = 100_000;

type Mask = <T>(data: T) => T;

let mask: Mask = (data) => data;

/** A secret that is drawn in an image could not be masked afterwards, as other output is. */
export function maskChartsWith(secrets: Mask): void {
  mask = secrets;
}

/**
 * A Vega-Lite spec as cell output. JupyterLab shows only the PNG until a notebook is trusted, and so does a git host.
 * It has no HTML, which JupyterLab would show instead of the chart. Rejects if the spec does not compile, and with a
 * `ChartError` if it would be blank.
 */
export async function chartBundle(given: object, text: string): Promise<MimeBundle> {
  const { drawView } = await import("./images/view.js");
  const json = JSON.stringify(mask(given), (_key, value) => (typeof value === "bigint" ? Number(value) : value));
  const spec = JSON.parse(json);
  const view = await drawView(JSON.parse(json), { folder: NOTEBOOK_FOLDER, mask });
  try {
    if (view.obstacle) return { [VEGA_LITE]: spec, "text/plain": `${text}\nIt has no saved image: ${view.obstacle}.` };
    const room = CHART_BYTES - savedBytes([spec, text]);
    const svg = await view.svg(Math.min(MOST_SVG_BYTES, room - MOST_PNG_BYTES));
    // A spec that is over the budget by itself gains nothing from a poor image.
    const { png, width } = await view.png(room > 0 ? Math.min(room, MOST_PNG_BYTES) : LARGE_CHART_PNG_BYTES);
    return {
      [VEGA_LITE]: spec,
      "image/png": png,
      ...(svg !== null && { "image/svg+xml": svg }),
      "text/plain": text,
      // With no height, an image that is narrowed to fit its pane keeps its shape.
      [METADATA]: { "image/png": { width } },
    };
  } finally {
    view.close();
  }
}

export async function displayChart(output: CellOutput, spec: object, text: string): Promise<void> {
  output.display(await chartBundle(spec, text));
}

/** A notebook file indents each line of an output's data, which lies five levels down. */
function savedBytes(form: unknown): number {
  return Buffer.byteLength(JSON.stringify([[[[[[form]]]]]], null, 1));
}
