// Vega-Lite draws a blank chart, and says nothing, when a field is in none of the rows.

import * as vega from "vega";
import { didYouMean } from "../../magics/nearest.js";
import { ChartError } from "../chart-error.js";
import { dataHoldersOf, isObject, transformsOf, type UserSpec, viewsOf } from "../views.js";

/** With no values for another channel, such as a tooltip, the marks are still drawn. */
const DRAWING_CHANNELS = [
  "x",
  "y",
  "x2",
  "y2",
  "theta",
  "radius",
  "latitude",
  "longitude",
  "color",
  "fill",
  "stroke",
  "size",
  "shape",
  "opacity",
  "text",
  "row",
  "column",
  "facet",
  "xOffset",
  "yOffset",
];

/** The fields that a transform makes when it has no `as`. */
const DEFAULT_OUTPUTS: Record<string, string[]> = {
  fold: ["key", "value"],
  density: ["value", "density"],
  quantile: ["prob", "value"],
  regression: ["coef", "rSquared"],
};

const MAX_LISTED = 20;

/** Throws for a field that no data of the spec has and no transform makes. `texts` are the files that it read. */
export function checkFields(spec: UserSpec, texts: ReadonlyMap<string, string>): void {
  const views = viewsOf(spec);
  const transforms = views.flatMap(transformsOf);
  const tables = dataHoldersOf(spec).map(({ data }) => rowsOf(data, spec, texts));
  // A pivot names its fields after values, and a table with no rows tells nothing.
  if (transforms.some((transform) => "pivot" in transform) || tables.some((rows) => rows.length === 0)) return;
  if (tables.length === 0) return;
  const rows = tables.flat().map((row) => (isObject(row) ? row : { data: row }));
  const made = transforms.flatMap(outputsOf);
  const used = new Set([...views.flatMap(drawnFields), ...transforms.flatMap(inputsOf)]);
  for (const field of used) {
    if (typeof field !== "string") continue;
    const path = vega.splitAccessPath(field);
    if (made.includes(field) || made.includes(path[0]) || isBinEnd(field, made)) continue;
    if (!rows.some((row) => hasPath(row, path))) throw missing(field, rows, made);
  }
}

/** Empty for data whose rows cannot be seen here, such as generated data or that at a remote URL. */
function rowsOf(data: UserSpec, spec: UserSpec, texts: ReadonlyMap<string, string>): unknown[] {
  const values = data.values ?? texts.get(data.url) ?? spec.datasets?.[data.name];
  if (values === undefined || Array.isArray(values)) return values ?? [];
  const type = data.format?.type ?? /\.(csv|tsv|dsv|topojson)$/.exec(data.url ?? "")?.[1] ?? "json";
  try {
    return [vega.read(values, { ...data.format, type, parse: undefined })].flat();
  } catch (error) {
    throw new ChartError(`The chart's data is not ${type.toUpperCase()}: ${(error as Error).message}`);
  }
}

function drawnFields({ encoding, facet, repeat }: UserSpec): unknown[] {
  const channels = [...DRAWING_CHANNELS.map((channel) => encoding?.[channel]), facet, facet?.row, facet?.column];
  const repeated = [repeat, repeat?.row, repeat?.column, repeat?.layer].filter(Array.isArray).flat();
  // A count needs no field, and ignores one.
  return [
    ...channels.filter((channel) => channel?.aggregate !== "count").map((channel) => channel?.field),
    ...repeated,
  ];
}

function inputsOf(transform: UserSpec): unknown[] {
  const { field, filter, groupby, fold, density, quantile, regression, loess, on } = transform;
  const summed = operationsOf(transform).flatMap((operation) => (operation.op === "count" ? [] : operation.field));
  return [field, filter?.field, groupby, fold, density, quantile, regression, loess, on, summed].flat();
}

function outputsOf(transform: UserSpec): string[] {
  const defaults = Object.keys(DEFAULT_OUTPUTS).flatMap((kind) => (kind in transform ? DEFAULT_OUTPUTS[kind] : []));
  // An operation with no `as` is named for itself and its field.
  const results = operationsOf(transform).flatMap(({ as, op, field }) => as ?? [op, `${op}_${field}`]);
  // A selection's rows may be looked up under its name.
  return [transform.as, transform.from?.param, defaults, results].flat().filter((name) => typeof name === "string");
}

function operationsOf({ aggregate, joinaggregate, window }: UserSpec): UserSpec[] {
  return [aggregate, joinaggregate, window].flat().filter(isObject);
}

/** A bin, a stack or a unit of time named `a` also makes `a_end`. */
function isBinEnd(field: string, made: readonly string[]): boolean {
  return made.some((name) => field === `${name}_end`);
}

/** A null on the way counts as having it, since then nothing can be told of what lies below. */
function hasPath(value: unknown, [name, ...rest]: readonly string[]): boolean {
  if (name === undefined || value === null) return true;
  return name in Object(value) && hasPath(Object(value)[name], rest);
}

function missing(field: string, rows: readonly UserSpec[], made: readonly string[]): ChartError {
  const names = new Set(made);
  for (const row of rows) for (const name in row) names.add(name);
  const problem = `The chart's data has no field ${JSON.stringify(field)}.`;
  if (names.has(field)) {
    const escaped = JSON.stringify(field.replace(/[.[\]\\'"]/g, "\\$&"));
    return new ChartError(`${problem} Vega-Lite reads that as a path into a row. For the column, write ${escaped}.`);
  }
  const listed = [...names].slice(0, MAX_LISTED).join(", ");
  const more = names.size > MAX_LISTED ? ` and ${names.size - MAX_LISTED} more` : "";
  return new ChartError(`${problem}${didYouMean(field, [...names])} It has ${listed}${more}.`);
}
