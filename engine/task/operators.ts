// Applies an operator to the flows of its inputs.

import type { Operator } from "../plan/operators.js";
import { sliceBounds } from "../plan/partitions.js";
import { decodeBatch } from "../values/codec.js";
import { compareKeys, isSameKey } from "../values/key-order.js";
import { seededRandom } from "../values/random.js";
import { runAction } from "./actions.js";
import { aggregate } from "./aggregate/aggregation.js";
import { restoreCombiners } from "./aggregate/combiners.js";
import { awaitRecords } from "./async-records.js";
import { pipeThrough } from "./command.js";
import { cogroup, gather, intersection, join, subtract } from "./join/joins.js";
import { mergeJoin } from "./join/merge-join.js";
import type { Chunk } from "./loop/chunks.js";
import { Flow } from "./loop/flow.js";
import type { Meter } from "./metrics/meter.js";
import { keyOf, type Pair } from "./pairs.js";
import { restoreSampler, sample } from "./sampling.js";
import { sortByKey } from "./sort/sorting.js";
import type { TaskContext } from "./task-context.js";

export async function applyOperator(
  context: TaskContext,
  meter: Meter,
  operator: Operator,
  inputs: Flow[],
  numPartitions: number,
): Promise<Flow> {
  const { partition } = meter;
  const [input] = inputs;
  const chunks = (made: Iterable<Chunk | unknown[]>): Flow => Flow.ofChunks(context, meter, made);
  const records = (made: Iterable<unknown>): Flow => Flow.ofRecords(context, meter, made);
  switch (operator.kind) {
    case "step":
      return input.through(operator.step, meter);
    case "mapPartitions": {
      const { fn } = await context.restore(operator.fn);
      const iterators = inputs.map((flow) => (operator.borrows ? flow.borrowed() : flow).iterator(meter));
      meter.enter();
      return awaitRecords(context, meter, operator.withIndex ? fn(partition, ...iterators) : fn(...iterators));
    }
    case "command":
      return awaitRecords(
        context,
        meter,
        pipeThrough(context, input.chunks(meter), operator.command, operator.env, operator.directory),
      );
    case "concat":
      return concat(context, meter, inputs);
    case "glom":
      return chunks(glom(input.records(meter)));
    case "zip":
      return records(zip(input.records(meter), inputs[1].records(meter)));
    case "range":
      return chunks(range(operator.start, operator.step, ...sliceBounds(operator.length, numPartitions, partition)));
    case "number":
      return records(number(input.records(meter), operator.starts[partition], operator.stride));
    case "sample": {
      const sampler = await restoreSampler(context, operator.sampling, seededRandom(operator.seed, partition));
      return records(sample(input.records(meter), sampler));
    }
    case "keyRange": {
      const [lower, upper] = decodeBatch(operator.bounds);
      const within = (key: unknown): boolean => compareKeys(key, lower) >= 0 && compareKeys(key, upper) <= 0;
      return records(sample(input.records(meter), (record) => Number(within(keyOf(record)))));
    }
    case "lookup": {
      const [key] = decodeBatch(operator.key);
      return records(sample(input.records(meter), (record) => Number(isSameKey(keyOf(record), key))));
    }
    case "aggregate": {
      const { values, combiners } = await restoreCombiners(context, operator.aggregator);
      const entries = aggregate(context, meter, input, operator.combined ? combiners : values, combiners);
      return operator.keysOnly ? Flow.ofOwn(context, meter, entries).through({ kind: "keys" }, meter) : chunks(entries);
    }
    case "partial": {
      const results = [...(await runAction(context, meter, operator.action, input))].flatMap(decodeBatch);
      return records(results.map((result) => [Math.floor(partition / operator.fanIn), result]));
    }
    case "cogroup":
      return chunks(cogroup(gather(context, meter, inputs)));
    case "join":
      if (operator.merges) return chunks(mergeJoin(meter, inputs, operator.type));
      return chunks(join(gather(context, meter, inputs), operator.type));
    case "intersection":
      return chunks(intersection(gather(context, meter, inputs)));
    case "subtract":
      return chunks(subtract(gather(context, meter, inputs), operator.keysOnly));
    case "sort": {
      const sorted = sortByKey(context, meter, input, operator.ascending);
      return operator.valuesOnly
        ? Flow.ofOwn(context, meter, sorted).through({ kind: "values" }, meter)
        : chunks(sorted);
    }
  }
}

export function concat(context: TaskContext, meter: Meter, flows: readonly Flow[]): Flow {
  if (flows.length === 1) return flows[0].countedBy(meter);
  function* all(): Generator<unknown> {
    for (const flow of flows) yield* flow.records(meter);
  }
  return Flow.ofRecords(context, meter, all());
}

function* glom(records: Iterable<unknown>): Generator<unknown[]> {
  yield [[...records]];
}

function* zip(lefts: Iterable<unknown>, rights: Iterator<unknown>): Generator<Pair> {
  const uneven = (): Error => new RangeError("zip needs the same number of records in each partition of both RDDs");
  for (const left of lefts) {
    const right = rights.next();
    if (right.done) throw uneven();
    yield [left, right.value];
  }
  if (!rights.next().done) throw uneven();
}

function* range(first: number, step: number, start: number, end: number): Generator<number[]> {
  for (let at = start; at < end; ) {
    const chunk = new Array<number>(Math.min(4096, end - at));
    for (let i = 0; i < chunk.length; i++) chunk[i] = first + step * at++;
    yield chunk;
  }
}

function* number(records: Iterable<unknown>, start: number, stride: number): Generator<Pair> {
  let count = 0;
  for (const record of records) yield [record, start + stride * count++];
}
