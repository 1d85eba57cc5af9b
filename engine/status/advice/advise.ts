import { CostModel } from "../../cache/costs/model.js";
import { sum } from "../../util/collections.js";
import type { CellLog } from "../history/cells.js";
import type { History } from "../history/history.js";
import type { RddLog } from "../history/rdd-log.js";
import type { RddRecord } from "../history/rdd-record.js";
import type { Advice, RuleName } from "../snapshot.js";
import { builtTwice } from "./built-twice.js";
import { cacheThrash } from "./cache-thrash.js";
import { checkpointWithoutCache } from "./checkpoint-without-cache.js";
import { earlyUnpersist } from "./early-unpersist.js";
import { groupThenReduce } from "./group-then-reduce.js";
import { jobTimes } from "./job-times.js";
import { largeClosure } from "./large-closure.js";
import { largeCollect } from "./large-collect.js";
import { latePersist } from "./late-persist.js";
import { longLineage } from "./long-lineage.js";
import { missingPersist } from "./missing-persist.js";
import { missingUnpersist } from "./missing-unpersist.js";
import type { HistoryView, Rule } from "./rule.js";
import { sparingOtherCallers } from "./shared-lines.js";
import { skew } from "./skew.js";
import { smallSideJoin } from "./small-side-join.js";
import { unnecessaryPersist } from "./unnecessary-persist.js";
import { unsharedState } from "./unshared-state.js";
import { unusedColumns } from "./unused-columns.js";
import { wrongLevel } from "./wrong-level.js";

const RULES: Record<RuleName, Rule> = {
  "missing-persist": missingPersist,
  "unnecessary-persist": unnecessaryPersist,
  "late-persist": latePersist,
  "early-unpersist": earlyUnpersist,
  "missing-unpersist": missingUnpersist,
  "cache-thrash": cacheThrash,
  "wrong-level": wrongLevel,
  "checkpoint-without-cache": checkpointWithoutCache,
  "long-lineage": longLineage,
  "group-then-reduce": groupThenReduce,
  "large-closure": largeClosure,
  skew,
  "large-collect": largeCollect,
  "small-side-join": smallSideJoin,
  "unused-columns": unusedColumns,
  "built-twice": builtTwice,
  "unshared-state": unsharedState,
};

/**
 * The rules that hold for DataFrames too. The others go by work that was done twice or by the shape of lineage,
 * and a SQL engine plans each query anew, for only the rows and columns that it needs.
 */
const FOR_DATAFRAMES: ReadonlySet<RuleName> = new Set([
  "unnecessary-persist",
  "missing-unpersist",
  "cache-thrash",
  "wrong-level",
  "large-collect",
]);

/**
 * The RDDs that advice may be about: those that a variable or a cache leads to, and those of the last cell that ran
 * jobs. Waiting for the collector to release the rest would leave advice on code that has since been corrected.
 */
function relevant(lineage: RddLog, { lastWithJobs }: CellLog): RddRecord[] {
  const listed = lineage.listed();
  const inUse = new Set<number>();
  for (const { id, variable, costs, created } of listed.toReversed()) {
    if (variable !== null || costs.persisted?.owner === "user") inUse.add(id);
    if (inUse.has(id)) for (const { rdd } of created.parents) inUse.add(rdd);
  }
  return listed.filter(({ id, lastCell, created }) => {
    return inUse.has(id) || lastCell === lastWithJobs || (created.site.cell ?? -1) >= (lastWithJobs ?? 0);
  });
}

/** Runs every rule, and gives the most valuable advice first. */
export function advise({
  cells,
  lineage,
  jobs,
  storage,
  ledger,
}: Pick<History, "cells" | "lineage" | "jobs" | "storage" | "ledger">): Advice[] {
  const rdds = relevant(lineage, cells);
  const targets = new Set(rdds);
  const succeeded = [...jobs.records.values()].filter(
    ({ state, target }) => state === "succeeded" && targets.has(target),
  );
  const history: HistoryView = {
    lineage,
    model: new CostModel(ledger.catalog, [...storage.caches.keys()]),
    rdds,
    costs: rdds.map(({ costs }) => costs),
    findCosts: (rdd) => lineage.records.get(rdd)?.costs,
    jobs: succeeded,
    ...jobTimes(succeeded),
  };
  const advice = (Object.keys(RULES) as RuleName[]).flatMap((rule) =>
    RULES[rule](history)
      .map((finding) => ({ ...sparingOtherCallers(lineage, finding), record: lineage.get(finding.rdd) }))
      .filter(({ record }) => !record.madeByLibrary && (record.kind === "rdd" || FOR_DATAFRAMES.has(rule)))
      .map(({ record, site, evidence, change, level, savingMs = null, wasted = [], cells: arose }) => ({
        rule,
        rdd: record.id,
        label: lineage.name(record) ?? lineage.label(record),
        site,
        evidence,
        change,
        levelName: level?.toString() ?? null,
        savingMs,
        wastedMs: sum(wasted, ({ cell, wallMs }) => (cell === cells.lastWithJobs ? wallMs : 0)),
        cells: [...new Set(arose)].filter((cell) => cell !== null).sort((a, b) => a - b),
      })),
  );
  return advice.sort((a, b) => (b.savingMs ?? b.wastedMs) - (a.savingMs ?? a.wastedMs));
}
