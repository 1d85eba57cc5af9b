// What a rule is given and what it gives, and the wording that rules share.

import type { CostModel } from "../../cache/costs/model.js";
import type { RddCosts, Repeats } from "../../cache/costs/rdd-costs.js";
import { formatSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import type { StorageLevel } from "../../plan/storage-level.js";
import { sum } from "../../util/collections.js";
import { formatCount } from "../../util/format.js";
import type { JobRecord } from "../history/job-log.js";
import type { RddLog } from "../history/rdd-log.js";
import type { RddRecord } from "../history/rdd-record.js";

export const MB = 1024 * 1024;
/** No advice is given on fewer bytes than this. */
export const TRIVIAL_BYTES = MB;

export interface HistoryView {
  readonly lineage: RddLog;
  readonly model: CostModel;
  /** The RDDs that are in use or that the last cell to run jobs used, parents before children. */
  readonly rdds: readonly RddRecord[];
  /** What has been measured of each of those. */
  readonly costs: readonly RddCosts[];
  /** The same for any RDD that is remembered. */
  readonly findCosts: (rdd: number) => RddCosts | undefined;
  /** The successful jobs on those RDDs. */
  readonly jobs: readonly JobRecord[];
}

export interface Finding {
  /** The RDD that it is about. */
  readonly rdd: number;
  readonly site: CallSite;
  readonly evidence: string;
  readonly change: string;
  readonly level?: StorageLevel;
  readonly savingMs?: number;
  readonly cells: readonly (number | null)[];
}

export type Rule = (history: HistoryView) => Finding[];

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
export function nameOf({ lineage }: HistoryView, rdd: { readonly id: number }): string {
  const record = lineage.get(rdd.id);
  return lineage.name(record) ?? `${record.created.operator} (${formatSite(record.created.site)})`;
}

export function persistCall(level: StorageLevel): string {
  return `.persist(StorageLevel.${level})`;
}
