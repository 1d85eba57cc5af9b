// Turns a partition of a plan node into a flow, choosing at each node between its block and computing it.

import { readerOf, readObjectBatches, type SplitReader } from "../io/read.js";
import type { Split } from "../io/source.js";
import { narrowParents, type PartitionRef } from "../plan/partitions.js";
import { type Level, nodeOf, type PlanNode, type Shuffle } from "../plan/plan.js";
import type { Batch } from "../values/batch.js";
import { decodeBatch, recordCount } from "../values/codec.js";
import { markUpdates } from "./accumulator-updates.js";
import { Flow } from "./loop/flow.js";
import type { Meter } from "./metrics/meter.js";
import { applyOperator, concat } from "./operators.js";
import { BatchBuffer } from "./sort/runs.js";
import type { RunningTask } from "./task-context.js";

export async function openPartition(context: RunningTask, { rdd, partition }: PartitionRef): Promise<Flow> {
  // Unwinds the stack, which a long lineage would overflow.
  await null;
  const node = nodeOf(context.task.plan, rdd);
  const { level } = node;
  if (!level || context.environment.declinesBlock?.(node, partition)) return compute(context, node, partition);
  const meter = context.meter("cache", rdd, partition);
  meter.enter();
  const block = await context.environment.readBlock(node, partition, async () => {
    if (node.kind === "held") throw new Error(node.whenLost);
    const claimUpdates = markUpdates(context.scope);
    return { batches: toBlock(await compute(context, node, partition), meter, level), claimUpdates };
  });
  return Flow.ofInput(context, meter, block, level.deserialized);
}

export function toBlock(flow: Flow, meter: Meter, level: Level | null): Iterable<Batch> {
  return flow.batches(meter, level?.deserialized === false);
}

async function compute(context: RunningTask, node: PlanNode, partition: number): Promise<Flow> {
  const { environment, task } = context;
  const meter = context.meter(node.kind === "held" ? "cache" : "compute", node.id, partition, node.seed);
  const parents = narrowParents(task.plan, node, partition);
  meter.enter();
  switch (node.kind) {
    case "collection":
    case "held":
      return Flow.ofBatches(context, meter, await environment.read(node, partition));
    case "source":
      return openSplits(context, meter, node.splits[partition]);
    case "union":
    case "coalesce":
      return concat(context, meter, await openAll(context, meter, parents));
    case "cartesian": {
      const rights = new BatchBuffer(context, node.id).addAll(
        (await openPartition(context, parents[1])).batches(meter),
      );
      const lefts = await openPartition(context, parents[0]);
      return Flow.ofChunks(context, meter, cartesian(lefts.records(meter), rights));
    }
    case "pipe": {
      const inputs: Flow[] = [];
      for (const { rdd, shuffle } of node.dependencies) {
        inputs.push(
          await (shuffle ? openShuffle(context, meter, shuffle) : openPartition(context, { rdd, partition })),
        );
      }
      meter.enter();
      return applyOperator(context, meter, node.operator, inputs, node.numPartitions);
    }
  }
}

/** All are opened before any is read, so one that may hold its records in memory is moved to a buffer. */
async function openAll(context: RunningTask, meter: Meter, parents: PartitionRef[]): Promise<Flow[]> {
  const flows: Flow[] = [];
  for (const parent of parents) {
    const eagerOpens = context.eagerOpens;
    const flow = await openPartition(context, parent);
    if (parents.length === 1 || context.eagerOpens === eagerOpens) flows.push(flow);
    else flows.push(Flow.ofInput(context, meter, new BatchBuffer(context, meter.rdd).addAll(flow.batches(meter))));
  }
  return flows;
}

async function openSplits(context: RunningTask, meter: Meter, splits: readonly Split[]): Promise<Flow> {
  const { fileSystem } = context.environment;
  if (splits.every((split) => split.format === "object")) {
    const batches = inTurn(context, splits, (split) => readObjectBatches(fileSystem, split));
    return Flow.ofBatches(context, meter, batches, true);
  }
  const readers: SplitReader[] = [];
  for (const split of splits) readers.push(await readerOf(fileSystem, split));
  return Flow.ofReader(context, meter, ({ fields, dates }, leftOut) =>
    inTurn(context, readers, (read) => read({ fields, dates, leftOut })),
  );
}

/** What is read from each file. The task closes whichever file is open when it ends. */
function inTurn<File, T>(context: RunningTask, files: readonly File[], read: (file: File) => Iterable<T>): Iterable<T> {
  function* all(): Generator<T, void> {
    for (const file of files) yield* read(file);
  }
  const items = all();
  context.closeLater(items);
  return items;
}

async function openShuffle(context: RunningTask, meter: Meter, shuffle: Shuffle): Promise<Flow> {
  const batches = await context.environment.readShuffle(shuffle, meter.partition);
  function* counted(): Generator<Batch> {
    for (const batch of batches) {
      context.shuffle.readBytes += batch.length;
      context.shuffle.readRecords += recordCount(batch);
      yield batch;
    }
  }
  return Flow.ofInput(context, meter, counted());
}

function* cartesian(lefts: Iterable<unknown>, rights: Iterable<Batch>): Generator<unknown[]> {
  for (const left of lefts) for (const batch of rights) yield decodeBatch(batch).map((right) => [left, right]);
}
