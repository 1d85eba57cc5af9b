import { DataFrame, RDD } from "../../engine/index.js";
import { chartBundle } from "../charts/bundle.js";
import { ChartError } from "../charts/chart-error.js";
import { histogramChart } from "../plot/histogram-result.js";
import type { CellOutput, MimeBundle } from "../protocol/language.js";
import { asJson, type Chart, chartOf } from "./chart.js";
import { dataFrameBundle } from "./dataframe.js";
import { ownBundle } from "./own-bundle.js";
import { tableOf } from "./table.js";
import { textOf } from "./text.js";

/** A value as cell output. */
export async function bundleOf(value: unknown, output: CellOutput): Promise<MimeBundle | undefined> {
  if (value instanceof DataFrame) return dataFrameBundle(value);
  const own = await ownBundle(value);
  if (own) return own;
  const chart = chartOf(histogramChart(value) ?? value);
  return chart ? drawChart({ ...chart, spec: asJson(chart.spec) }, output) : plainBundle(value);
}

/** Output for what is not a chart. It runs no job. */
export function plainBundle(value: unknown): MimeBundle {
  if (value instanceof RDD) return { "text/plain": value.toString() };
  const table = tableOf(value);
  return { "text/plain": textOf(value), ...(table === null ? {} : { "text/html": table }) };
}

/** A spec that does not compile is shown as the data that it is, after the reason. */
export async function drawChart({ spec, text }: Chart, output: CellOutput): Promise<MimeBundle> {
  try {
    return await chartBundle(spec, text);
  } catch (error) {
    if (error instanceof ChartError) throw error;
    output.stream(
      "stderr",
      `This is not a valid Vega-Lite 5 chart: ${String((error as Error).message).slice(0, 500)}\n`,
    );
    return plainBundle(spec);
  }
}
