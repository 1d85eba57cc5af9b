// What a stage did, in words: the columns of the stage table, which are also the lines of its tooltip.

import { formatBytes, formatCount, formatDuration, type StageMetrics, sum, sumKnown } from "../../../engine/host.js";
import type { Tip } from "../drawing.js";
import type { Column } from "../table.js";
import { type FoldedStage, timeOf } from "./flow.js";

const SKIP_REASONS = { shuffle: "shuffle output reused", cache: "result is cached" };

/** Below this, a slow task is start-up noise. */
const SKEW_FLOOR_MS = 500;

export function metricOf(stage: FoldedStage, name: keyof StageMetrics): number | null {
  return sumKnown(stage.runs, (run) => run.metrics?.[name]);
}

/** The `count` stages that ran longest, in their own order. */
export function longestStages(stages: readonly FoldedStage[], count: number, now: number): FoldedStage[] {
  const timed = stages.map((stage) => ({ stage, ms: timeOf(stage.runs, now) })).sort((a, b) => b.ms - a.ms);
  const longest = new Set(timed.slice(0, count).map(({ stage }) => stage));
  return stages.filter((stage) => longest.has(stage));
}

/** Why the stage, or some of its repeats, did not run. */
export function describeSkip({ instances, runs }: FoldedStage): string | null {
  const last = instances.findLast((stage) => stage.state === "skipped");
  if (!last) return null;
  const reason = last.skipped ? SKIP_REASONS[last.skipped] : "not needed";
  return `skipped${runs.length > 0 ? ` ×${formatCount(instances.length - runs.length)}` : ""}: ${reason}`;
}

/** How it ended, unless it succeeded. */
export function describeTrouble({ runs }: FoldedStage): string | null {
  return runs.find((run) => run.state !== "succeeded" && run.state !== "pending")?.state ?? null;
}

/** The slowest task against the median, over all repeats. It matters when the stage waited long for that task. */
function skewOf(stage: FoldedStage, now: number): { ratio: number; matters: boolean } | null {
  const durations = stage.runs.flatMap((run) => run.durations ?? []);
  if (durations.length === 0) return null;
  const slowest = sum(durations, ({ maxMs }) => Math.max(1, maxMs));
  const ratio = slowest / sum(durations, ({ medianMs }) => Math.max(1, medianMs));
  return {
    ratio,
    matters: ratio >= 4 && slowest >= Math.max(SKEW_FLOOR_MS * durations.length, timeOf(stage.runs, now) / 2),
  };
}

export function stageColumns(now: number): Column<FoldedStage>[] {
  const figure = (
    name: string,
    value: (stage: FoldedStage) => string,
    more: Partial<Column<FoldedStage>> = {},
  ): Column<FoldedStage> => ({
    name,
    numeric: true,
    value: (stage) => (stage.runs.some((run) => run.start !== null) ? value(stage) : "–"),
    ...more,
  });
  /** A SQL engine tells none of these. */
  const ofTasks = (value: (stage: FoldedStage) => string) => (stage: FoldedStage) =>
    stage.isQuery ? "–" : value(stage);
  const bytes = (name: keyof StageMetrics) => ofTasks((stage) => formatBytes(metricOf(stage, name)));
  const retries = (stage: FoldedStage): number => sum(stage.runs, (run) => run.retries);
  const records = (stage: FoldedStage): string =>
    // Records that come straight from the cache are not counted.
    stage.runs.every(({ rdds: [last] }) => last?.hits > 0 && last.computed === 0)
      ? "cached"
      : formatCount(metricOf(stage, "records"));
  const skew = (stage: FoldedStage): string => {
    const ratio = skewOf(stage, now)?.ratio;
    return ratio === undefined ? "unknown" : `${ratio.toFixed(1)}×`;
  };
  return [
    {
      name: "Stage",
      value: (stage) => {
        const remarks = [describeTrouble(stage), describeSkip(stage)].filter((remark) => remark !== null);
        return `${stage.name.replace("Stage ", "")}: ${stage.label}${remarks.length > 0 ? ` (${remarks.join(", ")})` : ""}`;
      },
    },
    figure("Tasks", (stage) => formatCount(sum(stage.runs, (run) => run.succeededTasks))),
    figure("Wall time", (stage) => formatDuration(timeOf(stage.runs, now))),
    figure("Records", (stage) => (stage.isQuery && metricOf(stage, "records") === null ? "–" : records(stage)), {
      help: "Records computed for the last RDD of the stage, without those read from the cache",
    }),
    figure("Shuffle read", bytes("shuffleReadBytes")),
    figure("Shuffle write", bytes("shuffleWriteBytes")),
    figure("Spill", bytes("spillBytes"), { warn: (stage) => (metricOf(stage, "spillBytes") ?? 0) > 0 }),
    figure(
      "GC",
      ofTasks((stage) => formatDuration(metricOf(stage, "gcMs"))),
      { help: "Time in garbage collection" },
    ),
    figure("Retries", (stage) => formatCount(retries(stage)), { warn: (stage) => retries(stage) > 0 }),
    figure("Skew", ofTasks(skew), {
      help: "The slowest task against the median",
      warn: (stage) => skewOf(stage, now)?.matters === true,
    }),
  ];
}

export function stageTip(stage: FoldedStage, now: number): Tip {
  const lines = stageColumns(now).map((column) => [column.numeric ? column.name : "title", column.value(stage)]);
  return {
    ...Object.fromEntries(lines.filter(([, value]) => value !== "–")),
    title: stage.isQuery ? lines[0][1] : `Stage ${lines[0][1]}`,
  };
}
