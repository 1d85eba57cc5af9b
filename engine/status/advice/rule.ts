// What a rule is given and what it gives, and the wording that rules share.

import { formatSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import { formatCount } from "../../util/format.js";
import { groups, last, sum } from "../collections.js";
import type { BlockLedger } from "../history/block-ledger.js";
import type { JobRecord } from "../history/job-log.js";
import { type Lineage, originKey } from "../history/lineage.js";
import type { RddRecord, Repeats } from "../history/rdd-record.js";

export const MB = 1024 * 1024;
/** No advice is given on less wall time than this, or on fewer bytes. */
export const TRIVIAL_MS = 100;
export const TRIVIAL_BYTES = MB;

export interface HistoryView {
  readonly lineage: Lineage;
  readonly blocks: BlockLedger;
  /** The RDDs that are in use or that the last cell to run jobs used, parents before children. */
  readonly rdds: readonly RddRecord[];
  /** The successful jobs on those RDDs. */
  readonly jobs: readonly JobRecord[];
}

export interface Finding {
  readonly record: RddRecord;
  readonly site: CallSite;
  readonly evidence: string;
  readonly change: string;
  readonly levelName?: string;
  readonly savingMs?: number;
  readonly cells: readonly (number | null)[];
}

export type Rule = (history: HistoryView) => Finding[];

/**
 * The RDDs that one call in the code made, and that one call persisted. Those that a helper function made for
 * different variables are not a loop, and stay apart.
 */
export function byCall(records: readonly RddRecord[]): RddRecord[][] {
  const calls = groups(records, ({ origin, cache }) => (cache ? originKey(origin.key, cache.site) : origin.key));
  return calls.flatMap((group) => (group.every(({ variable }) => variable) ? group.map((one) => [one]) : [group]));
}

/** The RDDs that one call made, and their work that was done again. */
export interface Repeated {
  /** The newest of them. */
  readonly record: RddRecord;
  readonly records: readonly RddRecord[];
  readonly repeats: readonly Repeats[];
  readonly wallMs: number;
  readonly cells: readonly (number | null)[];
}

/** The repeated work that `accept` picks, for each call in the code that has some. */
export function repeatedWork(
  rdds: readonly RddRecord[],
  accept: (repeats: Repeats, record: RddRecord) => boolean,
): Repeated[] {
  const picked = (record: RddRecord): Repeats[] =>
    [...(record.repeats?.values() ?? [])].filter((repeats) => accept(repeats, record));
  const affected = rdds.filter((record) => picked(record).length > 0);
  return byCall(affected).map((records) => {
    const repeats = records.flatMap(picked);
    const cells = repeats.flatMap(({ actions }) => actions.map(({ cell }) => cell));
    return { record: last(records), records, repeats, wallMs: sum(repeats, ({ wallMs }) => wallMs), cells };
  });
}

/** Such as "2 more times, for count (cell 2, line 1) and sum (cell 3, line 4)". */
export function describeRepeats(repeats: readonly Repeats[]): string {
  const passes = sum(repeats, (entry) => entry.passes);
  const callers = repeats.flatMap(({ actions }) =>
    actions.map(({ action, site }) => `${action} (${formatSite(site)})`),
  );
  const list = new Intl.ListFormat("en-GB").format([...new Set(callers)].slice(-4));
  const times = passes < 0.95 ? "again in part" : formatCount(Math.round(passes), "more time");
  return `${times}, for ${list}`;
}

/** The name of the RDDs that one call made, without the number that tells one iteration's from another's. */
export function nameOf({ lineage }: HistoryView, record: RddRecord): string {
  return lineage.name(record) ?? `${record.created.operator} (${formatSite(record.created.site)})`;
}

export function persistCall(levelName: string): string {
  return `.persist(StorageLevel.${levelName})`;
}

/** Tells the user to persist an RDD where it is defined. */
export function persistAtDefinition({ lineage }: HistoryView, record: RddRecord, levelName: string): string {
  const { operator, site } = record.created;
  const variable = lineage.identifier(record);
  const call = variable === null ? `\`${operator}(…)\`` : `the \`${operator}(…)\` that defines \`${variable}\``;
  return `Add \`${persistCall(levelName)}\` after ${call} at ${formatSite(site)}.`;
}
