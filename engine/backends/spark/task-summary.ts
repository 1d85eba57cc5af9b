import type { BlockRead, BlockRef, ComputeMetrics } from "../../plan/events.js";
import type { FragmentReport } from "./messages.js";

/** What the fragments of one successful Spark task did, together. */
export interface TaskSummary {
  readonly metrics: ComputeMetrics;
  readonly blockReads: BlockRead[];
  readonly peakExecutionBytes: number;
  readonly computedBlocks: BlockRef[];
  /** The updates that no stored block has claimed. */
  readonly accumulated: Uint8Array[];
}

type Total = { [Key in keyof ComputeMetrics]: ComputeMetrics[Key] extends number ? Key : never }[keyof ComputeMetrics];

export function summarize(reports: readonly FragmentReport[]): TaskSummary {
  const done = reports.filter((report) => report.kind === "succeeded");
  const total = (key: Total): number => done.reduce((sum, { metrics }) => sum + metrics[key], 0);
  const computedBlocks = done.flatMap(({ block }) => block ?? []);
  // The worker that reads a block cannot tell that Spark had another worker compute it just then.
  const misses = new Set(computedBlocks.map(({ rdd, partition }) => `${rdd} ${partition}`));
  return {
    metrics: {
      runMs: total("runMs"),
      gcMs: total("gcMs"),
      computed: done.flatMap(({ metrics }) => metrics.computed),
      cacheMs: done.flatMap(({ metrics }) => metrics.cacheMs),
      shuffleReadBytes: total("shuffleReadBytes"),
      shuffleReadRecords: total("shuffleReadRecords"),
      shuffleWriteBytes: total("shuffleWriteBytes"),
      shuffleWriteRecords: total("shuffleWriteRecords"),
      spillBytes: total("spillBytes"),
    },
    blockReads: done
      .flatMap(({ reads }) => reads)
      .filter(({ rdd, partition, from }) => from !== "remote" || !misses.has(`${rdd} ${partition}`)),
    peakExecutionBytes: done.reduce((peak, report) => Math.max(peak, report.peakExecutionBytes), 0),
    computedBlocks,
    accumulated: done.flatMap(({ accumulated, claimed }) => (claimed ? [] : accumulated)),
  };
}
