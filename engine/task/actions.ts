// What a result task makes of its partition.

import { twinOf } from "../closure/optimise/twins.js";
import { runIoAction } from "../io/write.js";
import type { Action } from "../plan/operators.js";
import type { Batch } from "../values/batch.js";
import { inBatches } from "../values/batcher.js";
import { encodeBatch, recordCount } from "../values/codec.js";
import { seededRandom } from "../values/random.js";
import { aggregate } from "./aggregate/aggregation.js";
import { restoreCombiners, zeroMaker } from "./aggregate/combiners.js";
import { refusePromise } from "./checks.js";
import { Flow } from "./loop/flow.js";
import { onlyReadsValues } from "./loop/sharing.js";
import type { Meter } from "./metrics/meter.js";
import type { Pair } from "./pairs.js";
import { KeySample } from "./sort/key-sample.js";
import { type Compare, smallest } from "./sort/smallest.js";
import { NO_RECORD, type RunningTask, type UserFunction } from "./task-context.js";

export async function runAction(
  context: RunningTask,
  meter: Meter,
  action: Action,
  input: Flow,
): Promise<Iterable<Batch>> {
  const flow =
    "step" in action && action.step
      ? await input.through(action.step, context.meter("action", meter.rdd, meter.partition, context.task.jobSeed + 1))
      : input;
  switch (action.kind) {
    case "count":
      return [encodeBatch([count(flow, meter)], "number")];
    case "collect":
      if (action.limit === undefined) return flow.encoded ?? flow.batches(meter);
      return inBatches([take(flow.records(meter), action.limit)]);
    case "foreach":
    case "foreachPartition": {
      const { fn, key, effects } = await context.restore(action.fn);
      meter.enter();
      const visited = effects.mutates ? flow.owned(effects) : flow;
      if (action.kind === "foreachPartition") await fn(visited.iterator(meter));
      else visited.run({ key, meter, accept: callEach, state: fn });
      context.scope.assertUnchanged(action.fn);
      return [];
    }
    case "reduce":
    case "fold": {
      const { fn, key, effects } = await context.restore(action.fn);
      const folded = onlyReadsValues(effects) ? flow : flow.owned(effects);
      const total = action.kind === "fold" ? zeroMaker(action.zero)() : NO_RECORD;
      const state: Fold = {
        fn,
        total,
        none: NO_RECORD,
        copy: folded.copier(effects),
        name: action.kind,
        check: refusePromise,
      };
      // The first record of a `reduce` becomes its total.
      const uses =
        action.kind === "fold" ? { reads: action.reads, times: action.times, onlyLooks: onlyReadsValues(effects) } : {};
      const keeps = !effects.mutates || effects.absorbs ? { total: (): unknown => state.total } : {};
      const takeTwins = (): void => {
        state.fn = twinOf(fn);
      };
      folded.run({ key, meter, accept: foldInto, state, takeTwins, ...keeps, ...uses });
      return inBatches(state.total === NO_RECORD ? [] : [[state.total]]);
    }
    case "aggregateByKey": {
      const { values, combiners } = await restoreCombiners(context, action.aggregator);
      return Flow.ofInterim(context, meter, aggregate(context, meter, flow, values, combiners), "shared").batches(
        meter,
      );
    }
    case "ordered": {
      const user = action.fn === undefined ? undefined : await context.restore<Compare>(action.fn);
      const compared = user?.effects.mutates ? flow.owned(user.effects) : flow;
      return inBatches([smallest(compared, meter, { ...action, user, keep: keeperFor(compared) })]);
    }
    case "sketch":
      return inBatches([sketch(flow, meter, action.size)]);
    case "io": {
      const { environment, task } = context;
      meter.enter();
      const { fileSystem } = environment;
      return inBatches([await runIoAction(fileSystem, action.request, flow.chunks(meter), task, flow.batches(meter))]);
    }
  }
}

function count(flow: Flow, meter: Meter): number {
  const state = { total: 0 };
  const { encoded } = flow;
  if (encoded) for (const batch of encoded) state.total += recordCount(batch);
  else flow.run({ meter, reads: [], accept: (_, counter) => counter.total++, state });
  return state.total;
}

/** Pulls no record beyond the last that it gives. `limit` is at least 1. */
function* take(records: Iterable<unknown>, limit: number): Generator<unknown> {
  let taken = 0;
  for (const record of records) {
    yield record;
    taken++;
    if (taken === limit) return;
  }
}

function callEach(record: unknown, fn: UserFunction["fn"]): void {
  if (fn(record) instanceof Promise) {
    throw new TypeError("foreach does not wait for promises. Use foreachPartition, whose function may be async.");
  }
}

interface Fold {
  fn: UserFunction["fn"];
  /** `none` until the first record, which is copied to become the total. */
  total: unknown;
  readonly none: symbol;
  copy(record: unknown): unknown;
  readonly name: string;
  /** No closure, since V8 would throw the loop's code away when it met the next task's. */
  readonly check: typeof refusePromise;
}

function foldInto(record: unknown, state: Fold): void {
  const { total, fn } = state;
  const next = total === state.none ? state.copy(record) : fn(total, record);
  if (typeof next === "object") state.check(next, state.name);
  state.total = next;
}

/** For a sink that holds few of its records, and so does better to copy those than to ask for a stable flow. */
const keeperFor = (flow: Flow): ((value: unknown) => unknown) =>
  flow.sharing === "volatile" ? flow.copier() : (value) => value;

/** Gives the count of pairs, and then a uniform sample of their keys. */
function sketch(flow: Flow, meter: Meter, size: number): unknown[] {
  const state = new KeySample(size, seededRandom(0, meter.partition), keeperFor(flow));
  flow.run({
    meter,
    takesPairs: true,
    ofValues: { reads: [] },
    accept: (pair: Pair, sample) => sample.offer(pair[0]),
    state,
  });
  return [state.seen, ...state.keys];
}
