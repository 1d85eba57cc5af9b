import { sum } from "../../util/collections.js";
import type { Partitions } from "./partitions.js";
import { datumOf, fieldNamesOf } from "./record-fields.js";
import { groupValues, keysOfSample, leadersOf, mergeCells, tallyPartition } from "./record-groups.js";
import { mergeSummaries, summarisePartition } from "./record-summary.js";
import type { Axis, Cell, ColumnSummary, Field, Measure, Ranking, Summary, Survey } from "./survey.js";

/** How many records of each partition are asked for their fields. */
const FIRST_RECORDS = 100;

export function firstFieldNames(records: Iterable<unknown>): string[] {
  const names = new Set<string>();
  let seen = 0;
  for (const record of records) {
    for (const name of fieldNamesOf(record)) names.add(name);
    if (names.size > 0) seen++;
    if (seen === FIRST_RECORDS) break;
  }
  return [...names];
}

/** Surveys records, wherever they are. The functions that it hands to `partitions` must not use `this`. */
export class RecordSurvey implements Survey {
  constructor(private readonly partitions: Partitions<unknown>) {}

  async fieldNames(): Promise<string[]> {
    return [...new Set((await this.partitions.each(firstFieldNames)).flat())];
  }

  async summarise(fields?: readonly Field[]): Promise<Summary> {
    return mergeSummaries(await this.partitions.each((records) => summarisePartition(records, fields)), fields);
  }

  async rank(columns: readonly ColumnSummary[], limit: number, measure?: Measure): Promise<Ranking[]> {
    const parts = await this.partitions
      .group((records, room) => groupValues(records, columns, measure, room / columns.length))
      .each((groups) => leadersOf(groups, columns.length, limit, measure));
    const candidates = parts.flat().flatMap(({ top }) => top);
    return leadersOf(candidates, columns.length, limit, measure).map(({ top }, i) => ({
      distinct: sum(parts, (part) => part[i].distinct),
      top: top.map(([[, identity], { rows }]) => ({ ...datumOf(identity, columns[i]), rows })),
    }));
  }

  async tally(groupings: readonly (readonly Axis[])[], measure?: Measure): Promise<Cell[][]> {
    const parts = await this.partitions.each((records) => tallyPartition(records, groupings, measure));
    return groupings.map((_, i) => mergeCells(parts.flatMap((part) => part[i])));
  }

  async keysOfRows(axes: readonly Axis[], fraction: number): Promise<number[][]> {
    return (await this.partitions.each((records) => keysOfSample(records, axes, fraction))).flat();
  }
}
