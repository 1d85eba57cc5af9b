import { sum } from "../../util/collections.js";
import type { Partitions } from "./partitions.js";
import { datumOf, fieldNamesOf, widened } from "./record-fields.js";
import { addRows, groupValues, keysOfSample, leadersOf, mergeCells, tallyPartition } from "./record-groups.js";
import { mergeSummaries, summarisePartition } from "./record-summary.js";
import type { Axis, Cell, Field, Measure, RankedColumn, Ranking, Summary, Survey } from "./survey.js";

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

  async rank(columns: readonly RankedColumn[], limit: number, measure?: Measure): Promise<Ranking[]> {
    const parts = await this.partitions
      .group((records, room) => groupValues(records, columns, measure, room / columns.length))
      .each((groups) => leadersOf(groups, columns, limit, measure));
    const candidates = parts.flat().flatMap(({ top }) => top);
    return leadersOf(candidates, columns, limit, measure).map(({ top }, i) => {
      const rowsByBin = new Map<number, number>();
      for (const [bin, rows] of parts.flatMap((part) => [...part[i].rowsByBin])) addRows(rowsByBin, bin, rows);
      return {
        distinct: sum(parts, (part) => part[i].distinct),
        top: top.map(([[, identity], { rows }]) => ({ ...datumOf(identity, columns[i]), rows })),
        rowsByBin,
        textRange: parts.flatMap((part) => part[i].textRange ?? []).reduce<Ranking["textRange"]>(widened, null),
      };
    });
  }

  async tally(axes: readonly Axis[], measure?: Measure): Promise<Cell[]> {
    return mergeCells((await this.partitions.each((records) => tallyPartition(records, axes, measure))).flat());
  }

  async keysOfRows(axes: readonly Axis[], fraction: number): Promise<number[][]> {
    return (await this.partitions.each((records) => keysOfSample(records, axes, fraction))).flat();
  }
}
