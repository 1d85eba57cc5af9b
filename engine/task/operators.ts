// Applies an operator to the flows of its inputs.

import { NO_EFFECTS } from "../closure/effects.js";
import type { Operator } from "../plan/operators.js";
import { sliceBounds } from "../plan/partitions.js";
import { decodeBatch } from "../values/codec.js";
import { compareKeys, isSameKey } from "../values/key-order.js";
import { runAction } from "./actions.js";
import { aggregate } from "./aggregate/aggregation.js";
import { restoreCombiners } from "./aggregate/combiners.js";
import { awaitRecords } from "./async-records.js";
import { pipeThrough } from "./command.js";
import { cogroup, gather, intersection, join, subtract } from "./join/joins.js";
import { mergeJoin } from "./join/merge-join.js";
import { type Chunks, Flow } from "./loop/flow.js";
import { type Sharing, worstOf } from "./loop/sharing.js";
import type { Meter } from "./metrics/meter.js";
import { keyOf, type Pair } from "./pairs.js";
import { sample } from "./sampling.js";
import { sortByKey } from "./sort/sorting.js";
import type { RunningTask, UserFunction } from "./task-context.js";

export async function applyOperator(
  context: RunningTask,
  meter: Meter,
  operator: Operator,
  inputs: Flow[],
  numPartitions: number,
): Promise<Flow> {
  const { partition } = meter;
  const [input] = inputs;
  /** That of the input's records once they may be held. */
  const stableSharing = input?.sharing === "shared" ? "shared" : "own";
  const chunks = (made: Chunks, sharing: Sharing): Flow => Flow.ofChunks(context, meter, made, sharing);
  const records = (made: Iterable<unknown>, sharing: Sharing): Flow => Flow.ofRecords(context, meter, made, sharing);
  /** One half of each pair. */
  const halves = (pairs: Chunks, sharing: Sharing, kind: "keys" | "values"): Promise<Flow> =>
    Flow.ofInterim(context, meter, pairs, sharing).through({ kind }, meter);
  const withKeys = (accepts: (key: unknown) => boolean): Flow =>
    input.throughOwn("filter", meter, "withKeys", () => (record) => accepts(keyOf(record)));
  switch (operator.kind) {
    case "step":
      return input.through(operator.step, meter);
    case "mapPartitions": {
      const { fn: restored, effects } = await context.restore<unknown>(operator.fn);
      const [fn, ...bound] = (operator.isBound ? restored : [restored]) as [UserFunction["fn"], ...unknown[]];
      const iterators = inputs.map((flow) => {
        if (operator.takesBatches) return flow.offered(meter);
        if (operator.borrows) return flow.borrowed().iterator(meter);
        return (effects.givesNew ? flow : flow.owned(effects)).iterator(meter);
      });
      meter.enter();
      const given = operator.withIndex ? fn(...bound, partition, ...iterators) : fn(...bound, ...iterators);
      if (operator.givesLists) return chunks(given as Chunks, "own");
      return awaitRecords(context, meter, given, effects);
    }
    case "command": {
      const lines = pipeThrough(context, input.chunks(meter), operator.command, operator.env, operator.directory);
      return awaitRecords(context, meter, lines, NO_EFFECTS);
    }
    case "concat":
      return concat(context, meter, inputs);
    case "glom":
      return chunks(glom(input.owned().records(meter)), "own");
    case "zip": {
      const [left, right] = apart(inputs);
      return records(zip(left.records(meter), right.records(meter)), worstOf([left.sharing, right.sharing]));
    }
    case "range": {
      const bounds = sliceBounds(operator.length, numPartitions, partition);
      return chunks(range(operator.start, operator.step, ...bounds), "own");
    }
    case "number": {
      const { starts, stride } = operator;
      let count = 0;
      return input.throughOwn("map", meter, "number", () => (record) => [record, starts[partition] + stride * count++]);
    }
    case "sample":
      return sample(context, meter, input, operator.sampling, operator.seed);
    case "keyRange": {
      const [lower, upper] = decodeBatch(operator.bounds);
      return withKeys((key) => compareKeys(key, lower) >= 0 && compareKeys(key, upper) <= 0);
    }
    case "lookup": {
      const [wanted] = decodeBatch(operator.key);
      return withKeys((key) => isSameKey(key, wanted));
    }
    case "aggregate": {
      const { values, combiners } = await restoreCombiners(context, operator.aggregator);
      const entries = aggregate(context, meter, input, operator.combined ? combiners : values, combiners);
      const sharing = values.effects.usesCaptured ? "shared" : "own";
      return operator.keysOnly ? halves(entries, sharing, "keys") : chunks(entries, sharing);
    }
    case "partial": {
      const results = [...(await runAction(context, meter, operator.action, input))].flatMap(decodeBatch);
      return records(
        results.map((result) => [Math.floor(partition / operator.fanIn), result]),
        "own",
      );
    }
    case "cogroup":
      return chunks(
        cogroup(
          gather(
            context,
            meter,
            inputs.map((flow) => flow.owned()),
          ),
        ),
        "own",
      );
    case "join":
      // A key or a value is in as many rows as it has partners.
      if (operator.merges) return chunks(mergeJoin(meter, apart(inputs), operator.type), "shared");
      return chunks(join(gather(context, meter, apart(inputs)), operator.type), "shared");
    case "intersection":
      return chunks(intersection(gather(context, meter, inputs)), stableSharing);
    case "subtract":
      return chunks(subtract(gather(context, meter, inputs), operator.keysOnly), "shared");
    case "sort": {
      const sorted = sortByKey(context, meter, input, operator.ascending);
      return operator.valuesOnly ? halves(sorted, stableSharing, "values") : chunks(sorted, stableSharing);
    }
  }
}

/** Two inputs whose records may be held, and have no object in common. */
function apart(inputs: readonly Flow[]): Flow[] {
  const [left, right] = inputs.map((flow) => flow.stable());
  return [left, left.sharing === "own" ? right : right.owned()];
}

export function concat(context: RunningTask, meter: Meter, flows: readonly Flow[]): Flow {
  const encoded = flows.map((flow) => flow.encodedFor(meter));
  if (encoded.every((batches) => batches !== undefined)) return Flow.ofBatches(context, meter, inTurn(encoded));
  if (flows.length === 1) return flows[0].countedBy(meter);
  const stable = flows.map((flow) => flow.stable());
  function* all(): Generator<unknown> {
    for (const flow of stable) yield* flow.records(meter);
  }
  return Flow.ofRecords(context, meter, all(), worstOf(stable.map((flow) => flow.sharing)));
}

function* inTurn<T>(lists: readonly Iterable<T>[]): Generator<T> {
  for (const list of lists) yield* list;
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
