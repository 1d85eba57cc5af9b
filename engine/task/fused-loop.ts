// Generates the one loop that takes a chunk of records through a run of steps and into a sink. Each loop is
// compiled for its own functions, so every call in it has one target and can be inlined.

import type { Step } from "../plan/operators.js";
import { CodeCache, compile } from "../records/code-cache.js";
import type { Meter } from "./meter.js";
import { checkIterable, notAPair } from "./pairs.js";
import { current } from "./profiler.js";
import { NO_RECORD, type TaskContext, type UserFunction } from "./task-context.js";

export interface BoundStep {
  readonly kind: Step["kind"] | "same";
  readonly meter: Meter;
  readonly user?: UserFunction;
}

/**
 * Where a loop's records go. `key` is equal for sinks that run the same code. A hot sink takes its `state` as an
 * argument and is no closure, since V8 drops optimised code once no closure that uses it is alive.
 */
export interface Sink<State = never> {
  readonly key: string;
  readonly meter: Meter;
  /** In a loop that can pause, true makes it yield the record. */
  accept(record: unknown, state: State): unknown;
  readonly state?: State;
}

export interface LoopSpec {
  /** Counts the chunk's own records, unless they are counted already. */
  readonly source: Meter | null;
  /** Whether chunks are iterators that do work as they are pulled, and not arrays. */
  readonly lazy: boolean;
  readonly steps: readonly BoundStep[];
  readonly sink: Sink<unknown>;
}

type Loop<R> = (chunk: Iterable<unknown>) => R;
type CompiledLoop = (chunk: Iterable<unknown>, spec: LoopSpec, context: TaskContext) => unknown;

const loops = new CodeCache<CompiledLoop>();

export const keyOfSteps = (steps: readonly BoundStep[]): string =>
  steps.map(({ kind, user }) => `${kind}:${user?.key ?? ""}`).join(" ");

export const runningLoop = (spec: LoopSpec, context: TaskContext): Loop<void> => bind(spec, context, false);

export const pausingLoop = (spec: LoopSpec, context: TaskContext): Loop<Generator<unknown>> =>
  bind(spec, context, true);

function bind<R>(spec: LoopSpec, context: TaskContext, pauses: boolean): Loop<R> {
  const key = [pauses, spec.lazy, spec.source !== null, spec.sink.key, keyOfSteps(spec.steps)].join(" ");
  const loop = loops.get(key, () =>
    compile<(...helpers: unknown[]) => CompiledLoop>(loopSource(spec, pauses))(
      current,
      notAPair,
      checkIterable,
      NO_RECORD,
    ),
  );
  return (chunk) => loop(chunk, spec, context) as R;
}

// In the source, step i takes x<i> to x<i+1> with the function f<i>, on meter m<i> in slot s<i>.
function loopSource({ source, lazy, steps }: LoopSpec, pauses: boolean): string {
  const last = `x${steps.length}`;
  const deliver = `current[0] = sinkSlot; record = ${last}; ${pauses ? `if (accept(${last}, state)) yield ${last};` : `accept(${last}, state);`}`;
  const body =
    (source ? count("source", "x0") : "") +
    steps.reduceRight((rest, { kind }, i) => stepSource(kind, i, rest), deliver);
  const loop = lazy
    ? `for (const x0 of chunk) { ${body} record = NO_RECORD; ${source ? "current[0] = source.slot;" : ""} }`
    : `for (let i = 0; i < chunk.length; i++) { const x0 = chunk[i]; ${body} }`;
  const bindings = steps.map(
    (_, i) => `const m${i} = steps[${i}].meter, s${i} = m${i}.slot, f${i} = steps[${i}].user?.fn;`,
  );
  return `(current, notAPair, checkIterable, NO_RECORD) => function${pauses ? "*" : ""} fusedLoop(chunk, { source, steps, sink }, context) {
    const accept = sink.accept, state = sink.state, sinkSlot = sink.meter.slot;
    ${bindings.join("\n")}
    let record = NO_RECORD;
    try { ${loop} } catch (error) { context.blame(error, record === NO_RECORD ? context.lastPulled : record); throw error; }
  }`;
}

const count = (meter: string, record: string): string =>
  `if (++${meter}.records === ${meter}.due) ${meter}.sample(${record});`;

function stepSource(kind: BoundStep["kind"], i: number, rest: string): string {
  const [x, y, f] = [`x${i}`, `x${i + 1}`, `f${i}`];
  const enter = `current[0] = s${i}; record = ${x};`;
  const enterPair = `${enter} if (!Array.isArray(${x}) || ${x}.length !== 2) notAPair(${x});`;
  const emit = (value: string): string => `const ${y} = ${value}; ${count(`m${i}`, y)} ${rest}`;
  const each = (
    items: string,
    value: string,
  ): string => `const items = ${items}; if (!Array.isArray(items)) checkIterable(items, "${kind}");
    for (const item of items) { ${emit(value)} ${enter} }`;
  switch (kind) {
    case "same":
      return emit(x);
    case "map":
      return enter + emit(`${f}(${x})`);
    case "filter":
      return `${enter} if (${f}(${x})) { ${emit(x)} }`;
    case "flatMap":
      return enter + each(`${f}(${x})`, "item");
    case "keyBy":
      return enter + emit(`[${f}(${x}), ${x}]`);
    case "asKey":
      return enter + emit(`[${x}, null]`);
    case "keys":
      return enterPair + emit(`${x}.at(0)`);
    case "values":
      return enterPair + emit(`${x}.at(1)`);
    case "mapValues":
      return enterPair + emit(`[${x}.at(0), ${f}(${x}.at(1))]`);
    case "flatMapValues":
      return enterPair + each(`${f}(${x}.at(1))`, `[${x}.at(0), item]`);
  }
}
