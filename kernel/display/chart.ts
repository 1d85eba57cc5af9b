import { DataFrame, RDD } from "../../engine/index.js";
import { dataHoldersOf, type UserSpec, viewsOf } from "../charts/views.js";

export interface Chart {
  readonly spec: object;
  readonly text: string;
}

const OWN_CHART = Symbol.for("kindling.vegaLite");

/** What "container" stands for. With its menu beside it, a chart then fits a window of 1,000 pixels. */
const CONTAINER = { width: 520, height: 300 };

/** The chart that a value stands for: it is a Vega-Lite spec, or it has a method that gives one. */
export function chartOf(value: unknown): Chart | null {
  if (typeof value !== "object" || value === null) return null;
  if (OWN_CHART in value && typeof value[OWN_CHART] === "function")
    return { spec: value[OWN_CHART](), text: String(value) };
  return isSpec(value as Record<string, unknown>) ? chartFor(value) : null;
}

export function chartFor(spec: object): Chart {
  const { title } = spec as { title?: string | { text?: string } };
  const name = typeof title === "object" ? title?.text : title;
  return { spec, text: name ? `Vega-Lite chart: ${name}` : "Vega-Lite chart" };
}

/** A copy of a spec as the browser will get it. */
export function asJson(spec: object): object {
  const copy: UserSpec = JSON.parse(JSON.stringify(spec, chartValue));
  // Rows that stand where `{ values }` belongs.
  for (const holder of dataHoldersOf(copy)) if (Array.isArray(holder.data)) holder.data = { values: holder.data };
  for (const view of viewsOf(copy)) fixSize(view, view === copy);
  return copy;
}

/** In JupyterLab a chart's container takes its size from the chart, so the two would resize each other for ever. */
function fixSize(view: UserSpec, isWhole: boolean): void {
  const sides = (["width", "height"] as const).filter((side) => view[side] === "container");
  for (const side of sides) view[side] = CONTAINER[side];
  if (sides.length === 0 || !isWhole) return;
  // As with "container", the size includes the axes and the legend.
  const type = sides.length === 2 ? "fit" : { width: "fit-x", height: "fit-y" }[sides[0]];
  view.autosize ??= { type, contains: "padding" };
}

/** JSON would turn a promise, an RDD, a DataFrame or a Map into `{}`, and the chart would be empty. */
function chartValue(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // `value` has been through any toJSON method.
  if (this[key] instanceof DataFrame)
    throw new TypeError(`The chart's "${key || "spec"}" is a DataFrame. Give its rows, as with await df.collect().`);
  if (value instanceof Promise)
    throw new TypeError(`The chart's "${key || "spec"}" is a promise. Put await before it.`);
  if (value instanceof RDD)
    throw new TypeError(`The chart's "${key || "spec"}" is an RDD. Give its records, as with await rdd.collect().`);
  if (value instanceof Map) return key === "datasets" ? Object.fromEntries(value) : [...value].map(entryRow);
  // A cell that has imported Vega-Lite has given every Set a toJSON method.
  if (this[key] instanceof Set) return [...this[key]];
  // Such as a typed array, or the entries of a Map.
  if (typeof value === "object" && value !== null && !Array.isArray(value) && Symbol.iterator in value) {
    return [...(value as Iterable<unknown>)];
  }
  return typeof value === "bigint" ? Number(value) : value;
}

function entryRow([key, value]: [unknown, unknown]): object {
  return { key, value };
}

function isSpec(spec: Record<string, unknown>): boolean {
  if (typeof spec.$schema === "string") return spec.$schema.includes("/vega-lite/");
  if ("mark" in spec) return typeof spec.data === "object" && typeof spec.encoding === "object";
  const views = [spec.layer, spec.hconcat, spec.vconcat, spec.concat, [spec.spec]].find(Array.isArray);
  const isView = (view: unknown): boolean =>
    typeof view === "object" &&
    view !== null &&
    ["mark", "layer", "hconcat", "vconcat", "spec"].some((key) => key in view);
  return views !== undefined && views.length > 0 && views.every(isView);
}
