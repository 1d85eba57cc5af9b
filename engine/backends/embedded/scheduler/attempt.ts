import type { BlockRef, TaskRef } from "../../../plan/events.js";
import type { Batch } from "../../../values/batch.js";
import type { ExecutorHandle } from "../cluster/executor-handle.js";
import type { Pieces } from "../messages.js";
import type { Stage } from "./stage.js";

/** One run of a task, from its launch until its executor has finished it or died. */
export class Attempt {
  readonly ref: TaskRef;
  readonly startedAt = performance.now();
  readonly output: Batch[] = [];
  /** The blocks that it set out to compute, and the copies of remote blocks that were made for it. */
  readonly claims: BlockRef[] = [];
  readonly copies: Pieces[] = [];
  ended = false;
  /** Set once it is cancelled, to be told when it has stopped. */
  onStopped: (() => void) | null = null;

  constructor(
    readonly id: number,
    readonly stage: Stage,
    readonly partition: number,
    readonly executor: ExecutorHandle,
  ) {
    const attempt = stage.historyOf(partition).attempts++;
    this.ref = { job: stage.run.job.id, stage: stage.id, partition, attempt, executor: executor.id };
  }
}
