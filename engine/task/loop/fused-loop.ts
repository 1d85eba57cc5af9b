// Generates the one loop that takes a chunk of records through a run of steps and into a sink. Each loop is
// compiled for its own functions, so every call in it has one target and can be inlined.

import type { Additions } from "../../closure/optimise/additions.js";
import type { FieldReader, LastReader } from "../../plan/fields-used.js";
import type { Step } from "../../plan/operators.js";
import { compile, outOfLine } from "../../values/compile.js";
import { checkIterable, refusePromise } from "../checks.js";
import type { Meter } from "../metrics/meter.js";
import { current } from "../metrics/profiler.js";
import { notAPair } from "../pairs.js";
import type { RunningTask, UserFunction } from "../task-context.js";
import type { Chunk, ChunkForm } from "./chunks.js";
import { leadingFilters } from "./needs.js";

export interface BoundStep extends FieldReader {
  readonly kind: Step["kind"] | "same" | "copy";
  readonly meter: Meter;
  readonly user?: UserFunction;
  readonly additions?: Additions;
  /** For the steps that copy a record, or a key. */
  readonly copy?: (value: unknown) => unknown;
}

/** Where a loop's records go. */
export interface Sink<State, Record = unknown> extends LastReader {
  /** Tells apart the functions that `accept` calls, so that each has a loop of its own. */
  readonly key?: string;
  readonly meter: Meter;
  /** Whether a record that is no pair is refused. */
  readonly takesPairs?: boolean;
  /** Whether it copies each key that it keeps, so that a `keyBy` just before it need not copy them all. */
  readonly copiesKeys?: boolean;
  /** Whether it neither changes a record nor keeps any part of one. */
  readonly onlyLooks?: boolean;
  /** Given if it keeps nothing but this total, which is then encoded, and merges by a function that looks at no buffer. */
  readonly total?: () => unknown;
  /**
   * Its source becomes part of each loop, so that what V8 learns of it in one does not slow another. So it may use
   * nothing but its arguments and globals. In a loop that can pause, true makes the loop yield the record.
   */
  accept(record: Record, state: State): unknown;
  readonly state: State;
  /** Replaces the user's functions in the state by their twins. */
  readonly takeTwins?: () => void;
}

export interface LoopSpec {
  readonly origin: Meter;
  /** Whether the origin's records are counted elsewhere. */
  readonly counted: boolean;
  readonly pauses: boolean;
  readonly steps: readonly BoundStep[];
  readonly sink: Sink<unknown>;
}

/** One that pauses is a generator function. */
export type Loop = (chunk: Chunk, bindings: readonly unknown[], context: RunningTask) => Generator<unknown>;

/**
 * What a loop works with in one task, with each of the user's functions passed through `pick`. It is a flat list, since
 * V8 would throw the loop's code away whenever a step came with a new hidden class.
 */
export function bindingsOf({ origin, steps, sink }: LoopSpec, pick = (fn: UserFunction["fn"]) => fn): unknown[] {
  const ofSteps = steps.flatMap(({ meter, user, additions, copy }) => [
    meter,
    user && pick(user.fn),
    additions && pick(additions.fn),
    copy,
  ]);
  return [sink.state, sink.meter, origin, ...ofSteps];
}

const sample = outOfLine((meter: Meter, record: unknown) => meter.sample(record));

export function compileLoop(spec: LoopSpec, form: ChunkForm): Loop {
  const helpers = {
    current,
    sample,
    notAPair,
    checkIterable,
    refusePromise,
    accept: compile(String(spec.sink.accept)),
  };
  const link = compile<(...helpers: unknown[]) => Loop>(`(${Object.keys(helpers)}) => ${loopSource(spec, form)}`);
  return link(...Object.values(helpers));
}

// In the source, step i takes x<i> to x<i+1> with the function f<i>, its variant add<i> or the copier copy<i>, on
// meter m<i> in slot s<i>.
function loopSource({ counted, pauses, steps, sink }: LoopSpec, form: ChunkForm): string {
  const last = `x${steps.length}`;
  const accept = pauses ? `if (accept(${last}, state)) yield ${last};` : `accept(${last}, state);`;
  const deliver = blaming(last, `${charge("sinkSlot")} ${sink.takesPairs ? checkPair(last) : ""} ${accept}`);
  const lastFilter = leadingFilters(steps) - 1;
  const completion = (i: number): string => (i === lastFilter && form.completionSource?.(`x${i}`)) || "";
  const keys = keysThrough(steps, form.keys);
  const stepAt = (i: number, rest: string): string => stepSource(steps[i], i, rest, completion(i), keys[i]);
  const body = `${counted ? "" : count("origin", "x0")}
    ${steps.reduceRight((rest, _, i) => blaming(`x${i}`, stepAt(i, rest)), deliver)}
    current[0] = originSlot;`;
  const names = ["state", "sinkMeter", "origin", ...steps.flatMap((_, i) => [`m${i}`, `f${i}`, `add${i}`, `copy${i}`])];
  return `function${pauses ? "*" : ""} fusedLoop(chunk, bindings, context) {
    const ${names.map((name, at) => `${name} = bindings[${at}]`)};
    const sinkSlot = sinkMeter.slot | 0, originSlot = origin.slot | 0;
    ${steps.map((_, i) => `const s${i} = m${i}.slot | 0;`).join(" ")}
    ${blaming("context.lastPulled", form.loopSource("chunk", "x0", body))}
  }`;
}

type Keys = readonly string[] | undefined;

/** The keys of each step's input, as far as they are known from those of the first. */
function keysThrough(steps: readonly BoundStep[], first: Keys): Keys[] {
  const all = [first];
  for (const { kind, reads, additions } of steps) {
    const keys = all.at(-1);
    if (keys && additions) all.push([...new Set([...keys, ...additions.keys])]);
    else all.push(kind === "filter" && reads ? keys : undefined);
  }
  return all;
}

/** `{ ...record, ...added }` as a literal. */
function spreadSource(record: string, keys: readonly string[], addedKeys: readonly string[]): string {
  const members = [...new Set([...keys, ...addedKeys])].map((name) => {
    const key = JSON.stringify(name);
    return `${key}: ${addedKeys.includes(name) ? "added" : record}[${key}]`;
  });
  return `{ ${members} }`;
}

/** One handler for each record. One for all, with a variable to say which, would make V8 allocate every record. */
const blaming = (record: string, body: string): string =>
  `try { ${body} } catch (error) { context.blame(error, ${record}); throw error; }`;

/** For before the user's code. V8 moves arithmetic ahead of a bare store, and so charges it to the step before. */
const charge = (slot: string): string => `if (current[0] !== ${slot}) current[0] = ${slot};`;

const isPair = (x: string): string => `(Array.isArray(${x}) && ${x}.length === 2)`;

const checkPair = (x: string): string => `if (!${isPair(x)}) notAPair(${x});`;

/** A pair is sampled as a copy, since V8 would allocate every pair if one of them could leave the loop. */
const count = (meter: string, x: string): string =>
  `if (++${meter}.records === ${meter}.due) {
    if (${isPair(x)}) sample(${meter}, [${x}[0], ${x}[1]]);
    else sample(${meter}, ${x});
  }`;

function stepSource({ kind, additions }: BoundStep, i: number, rest: string, completion: string, keys: Keys): string {
  const [x, y, f] = [`x${i}`, `x${i + 1}`, `f${i}`];
  const enter = charge(`s${i}`);
  const enterPair = enter + checkPair(x);
  const emit = (value: string): string => `const ${y} = ${value}; ${count(`m${i}`, y)} ${rest}`;
  const each = (
    items: string,
    value: string,
  ): string => `const items = ${items}; if (!Array.isArray(items)) checkIterable(items, "${kind}");
    for (const item of items) { ${emit(value)} current[0] = s${i}; }`;
  switch (kind) {
    case "same":
      return emit(x);
    case "copy":
      return `const ${y} = typeof ${x} === "object" ? copy${i}(${x}) : ${x}; ${rest}`;
    case "map":
      if (!additions || !keys) return enter + emit(`${f}(${x})`);
      return `${enter} const added = add${i}(${x}); ${emit(spreadSource(x, keys, additions.keys))}`;
    case "filter":
      return `${enter} const keeps = ${f}(${x});
        if (typeof keeps === "object" ? refusePromise(keeps, "filter") : keeps) { ${completion} ${emit(x)} }`;
    case "flatMap":
      return enter + each(`${f}(${x})`, "item");
    case "keyBy":
      // The key is often a part of the record, and must not change with it.
      return `${enter} let key = ${f}(${x});
        if (typeof key === "object") key = copy${i}(refusePromise(key, "keyBy"));
        ${emit(`[key, ${x}]`)}`;
    case "asKey":
      return enter + emit(`[${x}, null]`);
    case "keys":
      return enterPair + emit(`${x}[0]`);
    case "values":
      return enterPair + emit(`${x}[1]`);
    case "mapValues":
      return enterPair + emit(`[${x}[0], ${f}(${x}[1])]`);
    case "flatMapValues":
      return enterPair + each(`${f}(${x}[1])`, `[${x}[0], item]`);
  }
}
