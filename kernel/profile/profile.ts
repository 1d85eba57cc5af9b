// The figures of `%profile`.

import {
  type Axis,
  type CallSite,
  type ColumnSummary,
  type Ranking,
  type Summary,
  type Survey,
  surveyOf,
} from "../../engine/host.js";
import { binningOf } from "../plot/bins.js";

const BARS = 12;

export interface ColumnProfile extends ColumnSummary {
  /** Not counting null, which is not among the commonest either. */
  readonly distinct: number;
  readonly commonest: Ranking["top"];
  /** The rows in each bin of numbers or times, or else of each of the commonest values. */
  readonly bars: readonly number[];
  /** The width of a bin, if the bars are bins. */
  readonly step?: string;
}

export interface Profile extends Summary {
  readonly columns: readonly ColumnProfile[];
}

type Histogram = Pick<ColumnProfile, "bars" | "step">;

export async function profileOf(data: unknown, site: CallSite): Promise<Profile> {
  const survey = await surveyOf(data, "%profile", site);
  const summary = await survey.summarise();
  const [rankings, histograms] = await Promise.all([
    // One more, which may be null.
    survey.rank(summary.columns, BARS + 1),
    histogramsOf(survey, summary.columns),
  ]);
  const columns = summary.columns.map((column, i): ColumnProfile => {
    const commonest = rankings[i].top.filter(({ identity }) => identity !== null).slice(0, BARS);
    const distinct = rankings[i].distinct - (column.nulls > 0 ? 1 : 0);
    return { ...column, distinct, commonest, bars: commonest.map(({ rows }) => rows), ...histograms.get(column) };
  });
  return { ...summary, columns };
}

async function histogramsOf(survey: Survey, all: readonly ColumnSummary[]): Promise<Map<ColumnSummary, Histogram>> {
  const columns = all.filter(({ range }) => typeof range?.[0].number === "number");
  if (columns.length === 0) return new Map();
  const binnings = columns.map((column) => binningOf(column, BARS));
  const tallies = await survey.tally(
    columns.map((column, i): Axis[] => [{ column, by: "bin", bins: binnings[i].bins }]),
  );
  const histograms = binnings.map(({ first, count, step }, i): Histogram => {
    const rowsByBin = new Map(tallies[i].map(({ keys: [bin], rows }) => [bin, rows]));
    return { bars: Array.from({ length: count }, (_, bar) => rowsByBin.get(first + bar) ?? 0), step };
  });
  return new Map(columns.map((column, i) => [column, histograms[i]]));
}
