import { DataFrame, RDD } from "../../engine/index.js";

export interface Chart {
  readonly spec: object;
  readonly text: string;
}

const OWN_CHART = Symbol.for("kindling.vegaLite");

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
  return JSON.parse(JSON.stringify(spec, chartValue));
}

/** JSON would turn a promise, an RDD or a DataFrame into `{}`, and the chart would be empty. */
function chartValue(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // `value` has been through any toJSON method.
  if (this[key] instanceof DataFrame)
    throw new TypeError(`The chart's "${key || "spec"}" is a DataFrame. Give its rows, as with await df.collect().`);
  if (value instanceof Promise)
    throw new TypeError(`The chart's "${key || "spec"}" is a promise. Put await before it.`);
  if (value instanceof RDD)
    throw new TypeError(`The chart's "${key || "spec"}" is an RDD. Give its records, as with await rdd.collect().`);
  return typeof value === "bigint" ? Number(value) : value;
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
