// What a stage did, in words: the columns of the stage table, which are also the lines of its tooltip.

import { formatBytes, formatCount, formatDuration, type StageMetrics } from "../../../engine/host.js";
import { maxBy, sum, sumKnown } from "../collections.js";
import type { Tip } from "../drawing.js";
import type { Column } from "../table.js";
import { durationOf, type FoldedStage } from "./flow.js";

const SKIP_REASONS = { shuffle: "shuffle output reused", cache: "result is cached" };

/** Below this, a slow task is start-up noise. */
const SKEW_FLOOR_MS = 200;

export function metricOf(stage: FoldedStage, name: keyof StageMetrics): number | null {
  return sumKnown(stage.runs, (run) => run.metrics?.[name]);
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

export function timeOf(stage: FoldedStage, now: number): number {
  return sum(stage.runs, (run) => durationOf(run, now));
}

/** The slowest task of any repeat, against the median of that repeat. */
function skewOf(stage: FoldedStage): { ratio: number; maxMs: number } | null {
  const durations = stage.runs.flatMap((run) => run.durations ?? []);
  if (durations.length === 0) return null;
  const { maxMs, medianMs } = maxBy(durations, (duration) => duration.maxMs);
  return { ratio: Math.max(1, maxMs) / Math.max(1, medianMs), maxMs };
}

export function stageColumns(now: number): Column<FoldedStage>[] {
  const figure = (name: string, value: (stage: FoldedStage) => string, more = {}): Column<FoldedStage> => ({
    name,
    numeric: true,
    value: (stage) => (stage.runs.some((run) => run.start !== null) ? value(stage) : "–"),
    ...more,
  });
  const bytes = (name: keyof StageMetrics) => (stage: FoldedStage) => formatBytes(metricOf(stage, name));
  const retries = (stage: FoldedStage): number => sum(stage.runs, (run) => run.retries);
  const records = (stage: FoldedStage): string =>
    // Records that come straight from the cache are not counted.
    stage.runs.every(({ rdds: [last] }) => last?.hits > 0 && last.computed === 0)
      ? "cached"
      : formatCount(metricOf(stage, "records"));
  const skew = (stage: FoldedStage): string => {
    const ratio = skewOf(stage)?.ratio;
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
    figure("Time", (stage) => formatDuration(timeOf(stage, now))),
    figure("Records", records, { help: "Records of the last RDD of the stage" }),
    figure("Shuffle read", bytes("shuffleReadBytes")),
    figure("Shuffle write", bytes("shuffleWriteBytes")),
    figure("Spill", bytes("spillBytes"), { warn: (stage: FoldedStage) => (metricOf(stage, "spillBytes") ?? 0) > 0 }),
    figure("GC", (stage) => formatDuration(metricOf(stage, "gcMs")), { help: "Time in garbage collection" }),
    figure("Retries", (stage) => formatCount(retries(stage)), { warn: (stage: FoldedStage) => retries(stage) > 0 }),
    figure("Skew", skew, {
      help: "The slowest task against the median",
      warn: (stage: FoldedStage) => {
        const found = skewOf(stage);
        return found !== null && found.ratio >= 4 && found.maxMs >= SKEW_FLOOR_MS;
      },
    }),
  ];
}

export function stageTip(stage: FoldedStage, now: number): Tip {
  const lines = stageColumns(now).map((column) => [column.numeric ? column.name : "title", column.value(stage)]);
  return { ...Object.fromEntries(lines.filter(([, value]) => value !== "–")), title: `Stage ${lines[0][1]}` };
}
