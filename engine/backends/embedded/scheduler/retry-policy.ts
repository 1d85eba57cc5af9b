// Whether an attempt that did not succeed gets another. Each function gives the job's error, or null to retry.

import type { Conf } from "../../../conf/conf.js";
import { FileFormatError } from "../../../io/errors.js";
import type { TaskFailure } from "../../../task/task.js";
import { formatBytes } from "../../../util/format.js";
import { TaskAborted } from "../../backend.js";
import type { Death } from "../cluster/executor-process.js";
import type { Attempt } from "./attempt.js";

/** These are not the task's failures, but a disk that keeps losing files must not hold a job for ever. */
const MAX_LOST_INPUTS = 8;

export function afterFailure({ stage, partition }: Attempt, failure: TaskFailure, maxFailures: number): Error | null {
  const failures = ++stage.historyOf(partition).failures;
  // A malformed file reads the same way every time.
  const mayPass = failure.name !== FileFormatError.name;
  return mayPass && failures < maxFailures ? null : new TaskAborted(failure, failures);
}

export function afterLostInput({ stage, partition }: Attempt, reason: string): Error | null {
  const losses = ++stage.historyOf(partition).lostInputs;
  if (losses < MAX_LOST_INPUTS) return null;
  return new Error(
    `The input of partition ${partition} was lost ${losses} times, the last because ${reason}. Check that the ` +
      "disk is sound and that nothing cleans the folder, or set spark.local.dir to another.",
  );
}

export function afterDeath(attempt: Attempt, death: Death, conf: Conf): Error | null {
  const fail = (advice: string, maxFailures: number): Error | null => {
    const message = `The executor ${death.reason} while it ran this task. ${advice}`;
    const { stage, partition } = attempt;
    const failure = { name: "ExecutorLost", message, frames: [], rdd: stage.rdd, partition, record: null };
    return afterFailure(attempt, failure, maxFailures);
  };
  const lessMemory = `Hold less in one task, use more partitions, or raise spark.executor.memory (now ${formatBytes(conf.executorMemory)}).`;
  if (!attempt.executor.ready) return null;
  switch (death.kind) {
    case "outOfMemory":
      // Another try would take as long, and end the same way.
      return fail(lessMemory, 1);
    case "exited":
      return fail("A task must not call process.exit(): return or throw instead.", conf.maxFailures);
    case "stopped":
      return fail(
        "Check that nothing suspends it, or raise kindling.heartbeat.timeout.",
        Math.max(2, conf.maxFailures),
      );
    case "killed":
      // It may have been killed before the task reached it, so the task always gets a second try.
      return fail(
        "If the machine is short of memory, lower spark.executor.instances or hold less in one task.",
        Math.max(2, conf.maxFailures),
      );
  }
}
