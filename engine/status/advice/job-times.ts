// What some jobs spent on each RDD and shuffle, worked out when a rule first asks.

import { groupBy } from "../../util/collections.js";
import type { JobRecord } from "../history/job-log.js";
import type { HistoryView, Spent } from "./rule.js";

export function jobTimes(jobs: readonly JobRecord[]): Pick<HistoryView, "timeIn" | "writerOf"> {
  const stages = jobs.flatMap(({ cell, stages }) =>
    Array.from(stages.values(), (stage) => {
      return { stage, spending: (taskMs: number): Spent => ({ cell, taskMs, wallMs: taskMs * stage.wallShare }) };
    }),
  );
  const writers = groupBy(
    stages.filter(({ stage }) => stage.totals && stage.info.shuffle !== null),
    ({ stage }) => stage.info.shuffle,
  );
  let byRdd: Map<number, (Spent & { rdd: number })[]> | undefined;
  const firstRuns = (): (Spent & { rdd: number })[] =>
    stages.flatMap(({ stage, spending }) =>
      [...stage.tallies.values()]
        .filter(({ computed, recomputed }) => computed > recomputed)
        .map(({ rdd, ms, computed, recomputed }) => ({ rdd: rdd.id, ...spending(ms * (1 - recomputed / computed)) })),
    );
  return {
    timeIn(id) {
      byRdd ??= groupBy(firstRuns(), ({ rdd }) => rdd);
      return byRdd.get(id) ?? [];
    },
    writerOf(shuffle) {
      const [writer] = writers.get(shuffle) ?? [];
      const totals = writer?.stage.totals;
      return totals ? { totals, spent: writer.spending(writer.stage.outputMs) } : undefined;
    },
  };
}
