// What a rule is given and what it gives, and the wording that rules share.

import type { CostModel } from "../../cache/costs/model.js";
import type { RddCosts, Repeats } from "../../cache/costs/rdd-costs.js";
import type { RepeatedWork } from "../../cache/costs/repeated-work.js";
import { formatSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import type { StorageLevel } from "../../plan/storage-level.js";
import { sum } from "../../util/collections.js";
import { formatCount, formatDuration } from "../../util/format.js";
import type { JobRecord } from "../history/job-log.js";
import type { RddLog } from "../history/rdd-log.js";
import type { RddRecord } from "../history/rdd-record.js";
import type { StageMetrics } from "../snapshot.js";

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
  /** What those jobs spent on an RDD's own operator, when they first computed its partitions. */
  readonly timeIn: (rdd: number) => readonly Spent[];
  /** The stage of theirs that wrote a shuffle, and what it spent on that. */
  readonly writerOf: (shuffle: number | null) => { readonly totals: StageMetrics; readonly spent: Spent } | undefined;
}

export interface Spent {
  readonly cell: number | null;
  readonly wallMs: number;
  readonly taskMs: number;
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
  /** The work that the change avoids, by the cell that did it. */
  readonly wasted?: readonly Pick<Spent, "cell" | "wallMs">[];
  /** Given if the change would harm other RDDs that the same line serves, as a line in a helper function does. */
  readonly only?: {
    /** The RDDs that the change is right for. */
    readonly rdds: readonly { readonly id: number }[];
    /** The line that the change would touch, if that is not `site`. */
    readonly line?: CallSite;
    /** The change as the caller can make it, given the variable that holds the RDD. */
    readonly atCaller?: (variable: string) => string;
  };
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

/** Such as "1.2 s of wall time (2.3 s of task time)". `%storage` gives the second figure. */
export function describeTime({ wallMs, taskMs }: Pick<Spent, "wallMs" | "taskMs">): string {
  const [wall, task] = [formatDuration(wallMs), formatDuration(taskMs)];
  return `${wall} of wall time${wall === task ? "" : ` (${task} of task time)`}`;
}

export function totalTime(spent: readonly Spent[]): Pick<Spent, "wallMs" | "taskMs"> {
  return { wallMs: sum(spent, ({ wallMs }) => wallMs), taskMs: sum(spent, ({ taskMs }) => taskMs) };
}

/** The latest of some repeated work, as far as a change that saves `savingMs` of it all avoids it. */
export function wasteIn({ repeats, wallMs }: RepeatedWork, savingMs = wallMs): Finding["wasted"] {
  return repeats.map(({ latest }) => ({ cell: latest.cell, wallMs: (latest.wallMs * savingMs) / wallMs }));
}

/** A new level for the RDDs of one call. Where a helper persists them, their caller has to unpersist them first. */
export function levelOnlyFor(rdds: readonly RddCosts[], level: StorageLevel): Finding["only"] {
  return {
    rdds,
    atCaller: (variable) =>
      `Call \`${variable}.unpersist()\` and \`${variable}${persistCall(level)}\` before its first action.`,
  };
}

/** The name of the RDDs that one call made, without the number that tells one iteration's from another's. */
export function nameOf({ lineage }: HistoryView, rdd: { readonly id: number }): string {
  const record = lineage.get(rdd.id);
  return lineage.name(record) ?? `${record.created.operator} (${formatSite(record.created.site)})`;
}

export function persistCall(level: StorageLevel): string {
  return `.persist(StorageLevel.${level})`;
}
