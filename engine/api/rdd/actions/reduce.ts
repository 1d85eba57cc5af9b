// The actions that merge records into one value. Partitions are always merged in order, whichever finishes first.
// The last merge is on the driver, with a copy of the function that sees its variables as the tasks do.

import type { Captured } from "../../../closure/closure.js";
import { fieldsRead } from "../../../closure/optimise/fields-read.js";
import type { JobRequest } from "../../../lineage/context.js";
import { HashPartitioner } from "../../../lineage/partitioner.js";
import type { Action } from "../../../plan/operators.js";
import { decodeBatch } from "../../../values/codec.js";
import { captureMerge, checkCount } from "../checks.js";
import { aggregateWith, encode, pipe } from "../transformations/lowering.js";
import type { Merge } from "../types.js";
import type { ActionRun } from "./action-run.js";
import { onDriver } from "./on-driver.js";

type FoldRequest = JobRequest & { action: Extract<Action, { kind: "fold" }> };

export async function reduce<T>(run: ActionRun, f: Merge<T>, depth = 1): Promise<T> {
  const merge = captureMerge(f, run.action);
  const mergeHere = onDriver(f, run.action);
  const partials = await partialResults<T>(run, reduceRequest(merge), merge, depth);
  if (partials.length === 0) throw run.emptyError();
  return partials.reduce((a, b) => mergeHere(a, b));
}

export async function aggregate<T, U>(
  run: ActionRun,
  zero: U,
  seqOp: (total: U, record: T) => U,
  combOp: Merge<U>,
  depth = 1,
): Promise<U> {
  return aggregateBy(run, foldRequest(run, zero, seqOp), combOp, depth);
}

/** `aggregate` with the engine's own functions. */
export function aggregateInEngine<U>(
  run: ActionRun,
  zero: U,
  seqOp: (total: U, record: never) => U,
  combOp: Merge<U>,
): Promise<U> {
  return aggregateBy(run, engineFoldRequest(run, zero, seqOp), combOp, 1);
}

/**
 * For a function of the engine's whose totals are plain data. Its module is kept out of the job's classes, since a task
 * takes every function of a job that has a module there to do anything to its records.
 */
export function engineFoldRequest(run: ActionRun, zero: unknown, seqOp: unknown): FoldRequest {
  const request = foldRequest(run, zero, seqOp);
  return { ...request, shipped: request.shipped?.map((part) => ({ ...part, classes: [] })) };
}

async function aggregateBy<U>(run: ActionRun, request: FoldRequest, combOp: Merge<U>, depth: number): Promise<U> {
  const merge = captureMerge(combOp, run.action);
  const mergeHere = onDriver(combOp, run.action);
  const start = decodeBatch(request.action.zero)[0] as U;
  const partials = await partialResults<U>(run, request, merge, depth);
  return partials.reduce((a, b) => mergeHere(a, b), start);
}

function foldRequest(run: ActionRun, zero: unknown, seqOp: unknown): FoldRequest {
  const captured = captureMerge(seqOp, run.action);
  const encoded = encode([zero]);
  const action = { kind: "fold", fn: captured.closure.id, zero: encoded.result, ...fieldsRead(seqOp, 1) } as const;
  return { action, shipped: [captured, encoded] };
}

function reduceRequest(merge: Captured): JobRequest {
  return { action: { kind: "reduce", fn: merge.closure.id }, shipped: [merge] };
}

/** Runs an action that gives at most one result a partition, merging neighbours first while there are many. */
function partialResults<U>(run: ActionRun, first: JobRequest, merge: Captured, depth: number): Promise<U[]> {
  const name = run.action;
  let { lineage } = run;
  let request = first;
  const fanIn = Math.max(2, Math.ceil(lineage.numPartitions ** (1 / checkCount("depth", depth, 1))));
  let groups = Math.ceil(lineage.numPartitions / fanIn);
  while (lineage.numPartitions > fanIn + groups) {
    const partial = { kind: "partial", action: request.action, fanIn } as const;
    const keyed = pipe(name, [{ parent: lineage }], partial, { shipped: request.shipped, internal: true });
    const aggregator = { kind: "reduce", fn: merge.closure.id } as const;
    const merged = aggregateWith(name, keyed, new HashPartitioner(groups), aggregator, [merge], false);
    lineage = pipe(name, [{ parent: merged }], { kind: "step", step: { kind: "values" } });
    request = reduceRequest(merge);
    groups = Math.ceil(groups / fanIn);
  }
  return run.gather(request, lineage);
}
