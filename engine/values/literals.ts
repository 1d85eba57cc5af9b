// Tells at a glance that an object is no more than an object literal makes: no getter, no symbol, no hidden key.
// V8 gives two objects one hidden class only if that is so of both or neither, but for keys that are indexes.

import { compile } from "./compile.js";
import { hasHiddenKeys, haveSameClass, isIndex } from "./own-state.js";

/** V8 keeps a much larger object as a table, and all those have one hidden class. */
const MOST_KEYS = 100;
const MOST_LAYOUTS = 4;
/** Objects that were made in another way never match, so only one in this many misses teaches a layout. */
const MISSES_TO_LEARN = 256;

/** An object with the hidden class of a literal that has these keys, if there is one. */
function twinFor(keys: readonly string[]): object | null {
  if (keys.length > MOST_KEYS || keys.some(isIndex) || keys.includes("__proto__")) return null;
  return JSON.parse(`{${keys.map((key) => `${JSON.stringify(key)}: null`)}}`);
}

/** Makes a quicker `hasHiddenKeys`, for objects whose enumerable keys are `keys`. */
export function hiddenKeysFinder(keys: readonly string[]): (object: object) => boolean {
  const twin = twinFor(keys);
  return (object) => !(twin && haveSameClass(object, twin)) && hasHiddenKeys(object, keys.length);
}

export interface LiteralLayout {
  readonly twin: object;
  readonly keys: readonly string[];
  readonly sortedKeys: readonly string[];
  /** A shallow copy. Unlike a spread, it has this layout too. */
  copy(object: object): object;
}

/** The latest first. */
let layouts: LiteralLayout[] = [];
let misses = 0;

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
  const twin = twinFor(keys);
  if (!twin || !haveSameClass(object, twin)) return;
  const fields = keys.map((key) => JSON.stringify(key)).map((key) => `${key}: object[${key}]`);
  const copy = compile<LiteralLayout["copy"]>(`(object) => ({ ${fields} })`);
  layouts = [{ twin, keys, sortedKeys: keys.toSorted(), copy }, ...layouts].slice(0, MOST_LAYOUTS);
}
