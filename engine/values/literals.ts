// Tells at a glance that an object is no more than an object literal or its class makes: no getter, symbol or hidden key.
// V8 gives two objects one hidden class only if that is so of both or neither, but for keys that are indexes.

import { compile } from "./compile.js";
import { blankInstance, hasHiddenKeys, haveSameClass, isIndex } from "./own-state.js";

const MOST_LAYOUTS = 4;
/** Objects that were made in another way never match, so only one in this many misses teaches a layout. */
const MISSES_TO_LEARN = 256;

/** The two usual ways to make an object with these keys: all at once, or one key after another. */
const asLiteral = (keys: readonly string[]): object =>
  JSON.parse(`{${keys.map((key) => `${JSON.stringify(key)}: null`)}}`);
const byAdding = (keys: readonly string[]): object => Object.assign({}, asLiteral(keys));

/** Whether the hidden class of what `make` gives says what it holds. V8 keeps a large object as a table, which does not. */
function showsKeys(make: (keys: readonly string[]) => object, keys: readonly string[]): boolean {
  if (keys.some(isIndex) || keys.includes("__proto__")) return false;
  return !haveSameClass(make(keys), Object.assign(make(keys), { [Symbol()]: null }));
}

const twinsFor = (keys: readonly string[]): object[] =>
  [asLiteral, byAdding].filter((make) => showsKeys(make, keys)).map((make) => make(keys));

/** Makes a test that an object is plain and hides no key, which holds if its enumerable keys prove to be `keys`. */
export function literalTest(keys: readonly string[]): (object: object) => boolean {
  const twins = twinsFor(keys);
  return (object) => {
    for (let i = 0; i < twins.length; i++) if (haveSameClass(object, twins[i])) return true;
    return Object.getPrototypeOf(object) === Object.prototype && !hasHiddenKeys(object, keys.length);
  };
}

/** An instance with these keys that nothing else can reach or change. None of the class's code runs. */
function twinOfInstance(instance: object, keys: readonly string[]): object | undefined {
  const prototype = Object.getPrototypeOf(instance);
  const Class: unknown = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  const isClass = typeof Class === "function" && /^class\b(?!\s*\()/.test(Function.prototype.toString.call(Class));
  if (!isClass || Class.prototype !== prototype) return undefined;
  const make = (): object =>
    Object.defineProperties(blankInstance(Class), Object.getOwnPropertyDescriptors(asLiteral(keys)));
  return showsKeys(make, keys) ? make() : undefined;
}

/** The like of `literalTest` for plain instances of classes. */
export function instanceTest(keys: readonly string[]): (instance: object) => boolean {
  let twin: object | undefined;
  let missed = 0;
  return (instance) => {
    if (twin && haveSameClass(instance, twin)) return true;
    if (missed++ % MISSES_TO_LEARN === 0) twin = twinOfInstance(instance, keys) ?? twin;
    return !hasHiddenKeys(instance, keys.length);
  };
}

export interface LiteralLayout {
  /** From 1 up. */
  readonly id: number;
  readonly twin: object;
  readonly keys: readonly string[];
  readonly sortedKeys: readonly string[];
  /** In the order of `sortedKeys`. */
  sortedValues(object: object): unknown[];
  /** A shallow copy. Unlike a spread, it is a literal too. */
  copy(object: object): object;
  haveSameValues(a: object, b: object): boolean;
  /** Kept here by `hashLiteral`. */
  hash: ((object: object) => number) | null;
}

/** The latest first. */
let layouts: LiteralLayout[] = [];
let misses = 0;
let learnt = 0;

/** The layout of an object that is known to be a mere literal. Null says nothing of it. */
export function literalLayoutOf(object: object): LiteralLayout | null {
  for (const layout of layouts) {
    if (haveSameClass(object, layout.twin)) return Object.keys(object).length === layout.keys.length ? layout : null;
  }
  if (object.constructor === Object && misses++ % MISSES_TO_LEARN === 0) learn(object);
  return null;
}

function learn(object: object): void {
  const keys = Object.keys(object);
  const twin = twinsFor(keys).find((candidate) => haveSameClass(object, candidate));
  if (!twin) return;
  const sortedKeys = keys.toSorted();
  const quoted = keys.map((key) => JSON.stringify(key));
  const methods = compile<Pick<LiteralLayout, "sortedValues" | "copy" | "haveSameValues">>(`{
    sortedValues: (object) => [${sortedKeys.map((key) => `object[${JSON.stringify(key)}]`)}],
    copy: (object) => ({ ${quoted.map((key) => `${key}: object[${key}]`)} }),
    haveSameValues: (a, b) => ${quoted.map((key) => `a[${key}] === b[${key}] && `).join("")} true,
  }`);
  layouts = [{ id: ++learnt, twin, keys, sortedKeys, hash: null, ...methods }, ...layouts].slice(0, MOST_LAYOUTS);
}
