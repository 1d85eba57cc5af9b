// The global `plot`: its signatures and help. The charts are loaded when one is first drawn.

import { type CallSite, callSite, userSites } from "../../engine/host.js";
import type { DataFrame, RDD } from "../../engine/index.js";

/** Records are objects, lists, `[key, value]` pairs such as a Map's, or single values. */
export type PlotData<Row> = Iterable<Row> | RDD<Row> | DataFrame<Row & object>;

/** A column or a field, a place in a list, or "key" or "value" of a pair. An editor offers those that it knows. */
export type PlotField<Row> = (Row extends readonly unknown[] ? never : keyof Row & string) | (string & {}) | number;

export interface PlotOptions<Row = unknown> {
  /** It may be left out where records have one or two fields: it is then the first, and `y` the second. */
  readonly x?: PlotField<Row>;
  readonly y?: PlotField<Row>;
  readonly color?: PlotField<Row>;
  /** How the values of rows that share a mark become one. Bars take the sum, lines and heatmaps the mean. */
  readonly aggregate?: "count" | "sum" | "mean" | "min" | "max";
  /** The most bins on an axis. Their edges are round numbers, so there may be fewer. */
  readonly bins?: number;
  readonly title?: string;
}

/** A Vega-Lite 5 spec with its data. It is drawn when it ends a cell or is given to `display`. */
export interface PlotSpec {
  readonly data: { readonly values: Record<string, string | number>[] };
  readonly [property: string]: unknown;
}

export interface Plot {
  /**
   * A bar for each value of `x`, as high as the sum of `y`, or without `y` as the number of rows.
   * @example plot.bar(flights, { x: "origin", y: "delay", aggregate: "mean" })
   */
  bar<Row>(data: PlotData<Row>, options?: PlotOptions<Row>): Promise<PlotSpec>;
  /** The mean of `y` along `x`, or without `y` the number of rows, with a line for each `color`. */
  line<Row>(data: PlotData<Row>, options?: PlotOptions<Row>): Promise<PlotSpec>;
  /** A point for each row, or for a sample of many. */
  scatter<Row>(data: PlotData<Row>, options?: Omit<PlotOptions<Row>, "aggregate" | "bins">): Promise<PlotSpec>;
  /** How many rows fall in each bin of `x`, stacked by `color`. */
  histogram<Row>(data: PlotData<Row>, options?: PlotOptions<Row>): Promise<PlotSpec>;
  /** A grid over `x` and `y`, coloured by the mean of `color`, or without it by the number of rows. */
  heatmap<Row>(data: PlotData<Row>, options?: PlotOptions<Row>): Promise<PlotSpec>;
}

/** The frames of this file are not the engine's, so they would be taken for the user's. */
function callerSite(): CallSite {
  const here = callSite();
  return [...userSites()].find(({ file }) => file !== here.file) ?? here;
}

function drawing(kind: keyof Plot): (data: unknown, options?: PlotOptions<never> | object) => Promise<PlotSpec> {
  return async (data, options = {}) => {
    const site = callerSite();
    // An array is copied, since the cell goes on while the charts load.
    const rows = Array.isArray(data) ? [...data] : data;
    return (await import("./draw.js")).draw(kind, rows, options, site);
  };
}

export const plot: Plot = {
  bar: drawing("bar"),
  line: drawing("line"),
  scatter: drawing("scatter"),
  histogram: drawing("histogram"),
  heatmap: drawing("heatmap"),
};
