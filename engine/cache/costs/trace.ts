// The order in which tasks needed cached partitions, which is all that a replay with other memory has to know.

import type { BlockCost } from "./block-cost.js";

/** When there are this many steps, the older half is forgotten. */
const MOST_STEPS = 20_000;

export type TraceStep =
  /** `blocks` leaves out those that the task needed only in order to compute others. */
  | {
      readonly kind: "task";
      readonly job: number;
      readonly executor: string;
      readonly blocks: readonly BlockCost[];
      readonly executionBytes: number;
    }
  /** A job that would have read them took an earlier result instead, which it does only while all are held. */
  | { readonly kind: "spared"; readonly job: number; readonly blocks: readonly BlockCost[] }
  /** Their cache passed between the user and Kindling, or they passed to another cache. */
  | { readonly kind: "owned"; readonly blocks: readonly BlockCost[]; readonly isAutomatic: boolean }
  /** They were unpersisted, which is for good, or lost with their executor. */
  | { readonly kind: "dropped"; readonly blocks: readonly BlockCost[]; readonly isForGood: boolean };

export class CacheTrace {
  steps: TraceStep[] = [];
  /** Whether it reaches back to the start of the executors. */
  isWhole = true;
  /** The task time that has really gone on partitions that were evicted or did not fit. */
  lostMs = 0;

  add(step: TraceStep): void {
    if (step.kind !== "task" && step.blocks.length === 0) return;
    if (this.steps.push(step) < MOST_STEPS) return;
    this.steps = this.steps.slice(MOST_STEPS / 2);
    this.isWhole = false;
  }

  clear(): void {
    this.steps = [];
    this.isWhole = true;
    this.lostMs = 0;
  }
}
