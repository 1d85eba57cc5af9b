// The figures of `%profile`.

import { type CallSite, type ColumnSummary, type Ranking, type Summary, surveyOf } from "../../engine/host.js";
import { type Binning, binningOf } from "../plot/bins.js";

const BARS = 16;

export interface ColumnProfile extends ColumnSummary {
  /** Not counting null, which is not among the commonest either. */
  readonly distinct: number;
  readonly textRange: Ranking["textRange"];
  readonly commonest: Ranking["top"];
  /** The rows in each bin of numbers or times, or else of each of the commonest values. */
  readonly bars: readonly number[];
  /** The width of a bin, if the bars are bins. */
  readonly step?: string;
}

export interface Profile extends Summary {
  readonly columns: readonly ColumnProfile[];
}

export async function profileOf(data: unknown, site: CallSite): Promise<Profile> {
  const survey = await surveyOf(data, "%profile", site);
  const summary = await survey.summarise();
  const { columns } = summary;
  const binnings = columns.map((column) => (column.range ? binningOf(column, BARS) : undefined));
  const binned = columns.map((column, i) => ({ ...column, bins: binnings[i]?.bins }));
  // One more than the bars, since it may be null.
  const rankings = columns.length === 0 ? [] : await survey.rank(binned, BARS + 1);
  return { ...summary, columns: columns.map((column, i) => columnProfile(column, rankings[i], binnings[i])) };
}

function columnProfile(column: ColumnSummary, ranking: Ranking, binning: Binning | undefined): ColumnProfile {
  const commonest = ranking.top.filter(({ identity }) => identity !== null).slice(0, BARS);
  const bars = binning
    ? Array.from({ length: binning.count }, (_, bar) => ranking.rowsByBin.get(binning.first + bar) ?? 0)
    : commonest.map(({ rows }) => rows);
  const distinct = ranking.distinct - (column.nulls > 0 ? 1 : 0);
  return { ...column, distinct, textRange: ranking.textRange, commonest, bars, step: binning?.step };
}
