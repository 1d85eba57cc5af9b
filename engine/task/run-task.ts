// The task runtime's entry. Both backends run tasks through it, in a process of their own.

import { userFrames } from "../closure/call-site.js";
import { Reason } from "../closure/identity/reasons.js";
import type { ComputeMetrics, PartitionWork } from "../plan/events.js";
import { nodeOf } from "../plan/plan.js";
import { markUpdates } from "./accumulator-updates.js";
import { runAction } from "./actions.js";
import { noteEffect, watchEffects } from "./effects/watching.js";
import { gcTime, startTimingGc } from "./metrics/gc-time.js";
import type { Meter } from "./metrics/meter.js";
import { startSampling, stopSampling } from "./metrics/profiler.js";
import { openPartition, toBlock } from "./open-partition.js";
import { preview } from "./pairs.js";
import { writeShuffle } from "./shuffle/shuffle-writer.js";
import type { Task, TaskEnvironment, TaskFailure, TaskOutcome } from "./task.js";
import { redirectConsole } from "./task-console.js";
import { NO_RECORD, RunningTask } from "./task-context.js";

let running: RunningTask | undefined;

const unseededRandom = Math.random;

function taskRandom(): number {
  noteEffect(Reason.random);
  return running?.currentMeter?.random() ?? unseededRandom();
}

export async function runTask(task: Task, environment: TaskEnvironment): Promise<TaskOutcome> {
  const started = performance.now();
  const context = new RunningTask(task, environment);
  const meter = outputMeter(context);
  const claimUpdates = markUpdates(context.scope, true);
  running = context;
  startTimingGc(started);
  Math.random = taskRandom;
  watchEffects(context.effects);
  redirectConsole((stream, text) => {
    noteEffect(Reason.log);
    environment.log(stream, text);
  });
  startSampling();
  try {
    await context.scope.installClasses(task.classes);
    for (const id of task.classes) context.effects.watchClosure(id);
    await writeOutput(context, meter).finally(() => context.complete());
    const accumulated = claimUpdates();
    const shares = finish(context);
    return {
      kind: "succeeded",
      metrics: metricsOf(context, shares, performance.now() - started, await gcTime()),
      accumulated,
    };
  } catch (cause) {
    const failure = failureOf(context, cause);
    // What the task left in its modules counts against later tasks.
    if (running === context) context.effects.report(false);
    finish(context);
    return { kind: "failed", failure, cause };
  }
}

/** Cleans up after a task that was terminated, or given up while it awaited. */
export function abandonTask(): void {
  if (running) finish(running);
}

/** Map output and blocks must come back the same in a later job, so only an action draws from the job's seed. */
function outputMeter(context: RunningTask): Meter {
  const { plan, output, rdd, partition, jobSeed } = context.task;
  if (output.kind === "action") return context.meter("action", rdd, partition, jobSeed);
  const { seed } = nodeOf(plan, rdd);
  if (output.kind === "batches") return context.meter("cache", rdd, partition, seed + 1);
  const { owner } = output.shuffle;
  return context.meter("mapSide", owner, partition, seed + 1 + owner);
}

async function writeOutput(context: RunningTask, meter: Meter): Promise<void> {
  const { task, environment } = context;
  const { output } = task;
  const flow = await openPartition(context, task);
  if (output.kind === "shuffle") return writeShuffle(context, meter, output.shuffle, flow);
  const batches =
    output.kind === "action"
      ? await runAction(context, meter, output.action, flow)
      : toBlock(flow, meter, output.level);
  for (const batch of batches) environment.write(0, batch);
}

/** Gives each meter's share of the time. */
function finish(context: RunningTask): number[] {
  context.close();
  // An abandoned task may wake while another is running.
  if (running !== context) return [];
  running = undefined;
  watchEffects(undefined);
  redirectConsole(undefined);
  return stopSampling(context.meters.length);
}

function metricsOf(
  { meters, shuffle, spill, captures }: RunningTask,
  shares: number[],
  runMs: number,
  gcMs: number,
): ComputeMetrics {
  const msOf = ({ slot }: Meter): number => shares[slot] * runMs;
  const totalsOf = (work: Meter["work"]): Map<number, number> => {
    const totals = new Map<number, number>();
    for (const meter of meters)
      if (meter.work === work) totals.set(meter.rdd, (totals.get(meter.rdd) ?? 0) + msOf(meter));
    return totals;
  };
  const computed: PartitionWork[] = meters
    .filter(({ work }) => work === "compute")
    .map((meter) => ({
      rdd: meter.rdd,
      partition: meter.partition,
      ms: msOf(meter),
      records: meter.records,
      bytes: meter.bytes,
      changedCapture: captures.changeBy(meter.rdd),
    }));
  return {
    runMs,
    gcMs,
    computed,
    cacheMs: Array.from(totalsOf("cache"), ([rdd, ms]) => ({ rdd, ms })),
    shuffleReadBytes: shuffle.readBytes,
    shuffleReadRecords: shuffle.readRecords,
    shuffleWriteBytes: shuffle.writeBytes,
    shuffleWriteRecords: shuffle.writeRecords,
    spillBytes: spill.bytes,
  };
}

function failureOf(context: RunningTask, error: unknown): TaskFailure {
  const { meter, record } = context.blame(error, context.lastPulled);
  const { name, message } = error instanceof Error ? error : { name: "Error", message: `${preview(error)} was thrown` };
  return {
    name: String(name),
    message: String(message),
    frames: userFrames(error),
    rdd: meter.rdd,
    partition: meter.partition,
    record: record === NO_RECORD ? null : preview(record),
  };
}
