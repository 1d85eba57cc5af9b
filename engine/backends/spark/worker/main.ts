// The entry point of a Node worker beside a Spark executor. Worker.java starts it.

import { inspect } from "node:util";
import { serialize } from "node:v8";
import { Worker } from "node:worker_threads";
import { relocateModules } from "../../../closure/modules.js";
import { runTask } from "../../../task/run-task.js";
import type { FragmentReport, JobScope, TaskOrder } from "../messages.js";
import { nextOrder, notify } from "./channel.js";
import { CodeStore } from "./code-store.js";
import { SparkEnvironment, type WorkerState } from "./environment.js";
import type { WatchdogData } from "./watchdog.js";

/** An interval that throws would otherwise fill the notebook. */
const MAX_UNCAUGHT = 3;

const [mirror, spillDirectory, limits] = process.argv.slice(2);
const worker: WorkerState = { ...JSON.parse(limits), spillDirectory, code: new CodeStore() };
let current: SparkEnvironment | null = null;
/** Errors from tasks' timers. One that comes between tasks waits for the next, as only a task can reach the driver. */
const uncaught: string[] = [];
let uncaughtInTask = 0;

function errorOf(report: FragmentReport): string | null {
  if (report.kind === "succeeded") return null;
  return report.kind === "fatal" ? report.reason : `${report.failure.name}: ${report.failure.message}`;
}

async function serve({ fragment: key, scope: json, ...order }: TaskOrder): Promise<void> {
  const { partition, attempt, attemptNumber, stageId } = order;
  const scope: JobScope = JSON.parse(json);
  const fragment = worker.code.begin(key, scope);
  const { plan, rdd, output } = fragment;
  const task = {
    plan,
    rdd,
    output,
    partition,
    attempt,
    attemptNumber,
    stageId,
    classes: scope.classes,
    jobSeed: scope.seed,
  };
  current = new SparkEnvironment(worker, fragment, scope.job);
  showUncaught();
  uncaughtInTask = 0;
  const outcome = await runTask(task, current);
  const report = current.conclude(outcome, partition);
  current = null;
  notify({ type: "report", error: errorOf(report) }, [serialize(report)]);
}

function showUncaught(): void {
  for (const line of current ? uncaught.splice(0) : []) current?.log("stderr", line);
}

relocateModules((path) => mirror + path);
const workerData: WatchdogData = { executorPid: process.ppid, residentLimit: worker.residentLimit };
new Worker(new URL("./watchdog.js", import.meta.url), { workerData, execArgv: [] });
process.on("uncaughtException", (error) => {
  if (uncaughtInTask++ < MAX_UNCAUGHT) uncaught.push(`Uncaught ${inspect(error).split("\n")[0]}\n`);
  showUncaught();
});

try {
  for (;;) await serve(await nextOrder());
} catch (error) {
  process.stderr.write(`${inspect(error)}\n`);
  process.exit(1);
}
