// A short text that changes when a value does, by which a notebook learns that a variable is no longer what a function
// copied. It is taken at every capture and job, so it samples a large value, and holds on to nothing.

import { types } from "node:util";
import { driverOnlyReason } from "../values/value-layout.js";
import { AccumulatorV2 } from "./accumulator.js";
import { builtInExport, isNative } from "./built-ins.js";
import { variablesHolding } from "./classes.js";
import type { Captured, CapturedVariable, Closure } from "./closure.js";
import { isRequire } from "./code.js";
import { exportOf } from "./exports.js";
import { BROADCAST_VALUE, CELL_SCOPE } from "./format.js";
import { identifyClosure } from "./identity/closures.js";
import { digestOf } from "./identity/digest.js";
import { stableName } from "./identity/modules.js";
import { scopesOf } from "./inspector.js";
import { sourceOf } from "./source.js";

/** For one signature, and for one collection in it. */
const MOST_VALUES = 1000;
const MOST_ITEMS = 128;
const MOST_DEPTH = 6;

/** The inspector is slow, so it is asked about each function once. */
const ofFunctions = new WeakMap<object, string>();

const closuresOfHandles = new WeakMap<object, Closure>();
const handles = new WeakMap<Closure, WeakRef<object>>();

/** Says that a function which users hold, such as a udf, stands for a closure. */
export function standFor(handle: object, closure: Closure): void {
  closuresOfHandles.set(handle, closure);
  if (!handles.get(closure)?.deref()) handles.set(closure, new WeakRef(handle));
}

/** The notebook's variables that hold what stands for a closure. */
export function variablesStandingFor(closure: Closure): CapturedVariable[] {
  const handle = handles.get(closure)?.deref();
  return handle
    ? variablesHolding(new Set([handle])).map(({ keys }) => ({ keys, signature: signatureOf(handle) }))
    : [];
}

export function signatureOf(value: unknown): string {
  return new Signature().of(value, 0);
}

/** Items from all over a list. */
function sampleOf<T>(items: ArrayLike<T>): T[] {
  const length = Math.min(items.length, MOST_ITEMS);
  return Array.from({ length }, (_, i) => items[Math.floor((i * (items.length - 1)) / Math.max(1, length - 1))]);
}

function firstOf<T>(items: Iterable<T>): T[] {
  const first: T[] = [];
  for (const item of items) if (first.push(item) === MOST_ITEMS) break;
  return first;
}

class Signature {
  #left = MOST_VALUES;

  of(value: unknown, depth: number): string {
    this.#left--;
    if (typeof value === "string") {
      return value.length <= MOST_VALUES ? `"${value}"` : `${value.length}"${sampleOf(value).join("")}"`;
    }
    if (Object(value) !== value) return String(value);
    const object = value as object;
    if (this.#left < 0 || depth > MOST_DEPTH || types.isProxy(object) || driverOnlyReason(object) !== null) return "…";
    // Jobs change an accumulator, and their functions do not read it.
    if (object instanceof AccumulatorV2) return "accumulator";
    // It leads to every module that has been loaded.
    if (typeof object === "function" && isRequire(object)) return "require";
    const closure = closuresOfHandles.get(object);
    if (closure) return orDestroyed(() => identifyClosure(closure).digest);
    const exported = builtInExport(object) ?? exportOf(object);
    if (exported) return `${stableName(exported.module)} ${exported.path}`;
    if (BROADCAST_VALUE in object) return broadcastSignature(object as { [BROADCAST_VALUE](): Captured });
    return this.#ofContents(object, depth + 1);
  }

  #ofContents(object: object, depth: number): string {
    const listed = (size: number, items: readonly unknown[]): string =>
      `${size}[${items.map((item) => this.of(item, depth))}]`;
    if (Array.isArray(object) || types.isTypedArray(object)) return listed(object.length, sampleOf<unknown>(object));
    if (types.isMap(object) || types.isSet(object)) return listed(object.size, firstOf<unknown>(object));
    if (types.isDate(object) || types.isRegExp(object)) return String(object.valueOf());
    const keys = Object.keys(object);
    const members = sampleOf(keys).map(
      (key) => `${key}:${this.of(Object.getOwnPropertyDescriptor(object, key)?.value, depth)}`,
    );
    const type = typeof object === "function" ? object : Object.getPrototypeOf(object)?.constructor;
    return `${typeof type === "function" && type !== Object ? codeSignature(type) : ""}${keys.length}{${members}}`;
  }
}

function orDestroyed(signature: () => string): string {
  try {
    return signature();
  } catch {
    return "a destroyed broadcast";
  }
}

/** Reading a broadcast once costs less than sending it did. */
function broadcastSignature(handle: { [BROADCAST_VALUE](): Captured }): string {
  return orDestroyed(() => identifyClosure(handle[BROADCAST_VALUE]().closure).digest);
}

/** The text of a function, with what it was made from, as by `scaledBy(3)`. The notebook's variables count apart. */
function codeSignature(fn: object): string {
  let signature = ofFunctions.get(fn);
  if (signature === undefined) {
    const text = Function.prototype.toString.call(fn);
    // It may lead back to itself.
    ofFunctions.set(fn, text);
    const module = exportOf(fn)?.module;
    // Functions share their helpers, so without a digest the text could double at each step.
    signature = module ? stableName(module) : digestOf(text, isNative(fn) ? [] : [...localsOf(fn).values()]);
    ofFunctions.set(fn, signature);
  }
  return signature;
}

/** The signatures of the variables that a function takes from the blocks and functions around it. */
export function localsOf(fn: object, scopes?: readonly Record<string, unknown>[]): Map<string, string> {
  const names = sourceOf(fn)
    .variables.map(({ name }) => name)
    .filter((name) => name !== CELL_SCOPE);
  const around = names.length > 0 ? (scopes ?? scopesOf(fn)) : [];
  return new Map(
    names.flatMap((name) => {
      const scope = around.find((candidate) => Object.hasOwn(candidate, name));
      return scope ? [[name, signatureOf(scope[name])]] : [];
    }),
  );
}
