// From a call of `plot` to its chart: checks the options, and finds the columns that they name.

import { inspect } from "node:util";
import { type CallSite, type ColumnSummary, type Field, type Survey, surveyOf } from "../../engine/host.js";
import { didYouMean } from "../magics/nearest.js";
import { bar, heatmap, histogram, line, type Request, scatter } from "./charts.js";
import type { Plot, PlotOptions, PlotSpec } from "./plot.js";
import { specOf } from "./spec.js";

const CHARTS = { bar, line, scatter, histogram, heatmap };
const CHANNELS = ["x", "y", "color"] as const;
const OPTIONS = [...CHANNELS, "aggregate", "bins", "title"];
const AGGREGATES = ["count", "sum", "mean", "min", "max"];
const MOST_BINS = 500;
const FIELDS_LISTED = 20;

type Names = Partial<Record<(typeof CHANNELS)[number], string>>;

export async function draw(kind: keyof Plot, data: unknown, options: PlotOptions, site: CallSite): Promise<PlotSpec> {
  const action = `plot.${kind}`;
  checkOptions(action, options);
  const survey = await surveyOf(await data, action, site);
  const names = await namesFor(kind, survey, options);
  const fields = [...new Set(Object.values(names))].map((name): Field => ({ name }));
  let { rows, columns } = await survey.summarise(fields);
  const missing = fields.find((field) => !columns.some(({ name }) => name === field.name));
  if (missing) throw noSuchField(action, missing.name, await survey.fieldNames());

  const along = columns.find(({ name }) => name === names.x) as ColumnSummary;
  if (kind !== "bar" && kind !== "heatmap" && along.kind === "text") {
    const [asTime] = (await survey.summarise([{ name: along.name, textAsTime: true }])).columns;
    if (asTime.kind === "time" && asTime.ordinary > along.ordinary / 2) columns = [asTime, ...columns];
  }

  const [x, y, color] = CHANNELS.map((channel) => columns.find(({ name }) => name === names[channel]));
  const request: Request = { action, survey, rows, x: x as ColumnSummary, y, color, options };
  return specOf(await CHARTS[kind](request), options.title);
}

function checkOptions(action: string, options: PlotOptions): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`${action} takes its fields by name, as in { x: "city" }, not ${inspect(options)}`);
  }
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) {
    throw new TypeError(
      `${action} has no option ${unknown}.${didYouMean(unknown, OPTIONS)} It takes ${OPTIONS.join(", ")}.`,
    );
  }
  for (const channel of CHANNELS) {
    if (["undefined", "string", "number"].includes(typeof options[channel])) continue;
    throw new TypeError(
      `${action} needs the name of a field as ${channel}. To work out a new one, use map or withColumn.`,
    );
  }
  const { aggregate = "count", bins = 1 } = options;
  if (!AGGREGATES.includes(aggregate)) {
    throw new RangeError(`aggregate is one of ${AGGREGATES.join(", ")}, not ${inspect(aggregate)}`);
  }
  if (!Number.isInteger(bins) || bins < 1 || bins > MOST_BINS) {
    throw new RangeError(`bins is a whole number from 1 to ${MOST_BINS}, not ${inspect(bins)}`);
  }
}

/** The fields for each channel. Where none is named, data of one or two fields leaves no doubt. */
async function namesFor(kind: keyof Plot, survey: Survey, options: PlotOptions): Promise<Names> {
  const given = CHANNELS.filter((channel) => options[channel] !== undefined);
  const names: Names = Object.fromEntries(given.map((channel) => [channel, String(options[channel])]));
  const needsY = kind === "scatter" || kind === "heatmap";
  if (names.x !== undefined && (names.y !== undefined || !needsY)) return names;

  const fields = await survey.fieldNames();
  const free = fields.length === 0 ? ["x", "y"] : fields.filter((field) => !Object.values(names).includes(field));
  const open = (["x", "y"] as const).filter((channel) => names[channel] === undefined);
  if (free.length > open.length || free.length < (needsY ? open.length : 1)) {
    throw new TypeError(`plot.${kind} needs a field as ${needsY ? open.join(" and ") : "x"}. ${listed(fields)}`);
  }
  // A histogram of pairs is of their values, as of a Map of counts.
  if (kind === "histogram") return { ...names, x: free.at(-1) };
  return { ...names, ...Object.fromEntries(free.map((field, i) => [open[i], field])) };
}

function noSuchField(action: string, name: string, fields: readonly string[]): Error {
  return new RangeError(
    `${action} found no field ${JSON.stringify(name)}.${didYouMean(name, fields)} ${listed(fields)}`,
  );
}

function listed(fields: readonly string[]): string {
  const more = fields.length > FIELDS_LISTED ? ` and ${fields.length - FIELDS_LISTED} more` : "";
  return `The data has ${fields.slice(0, FIELDS_LISTED).join(", ") || "no field"}${more}.`;
}
