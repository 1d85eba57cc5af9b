// What an object holds, in the places that a quick look would miss.

import { setFlagsFromString } from "node:v8";
import { compile } from "./compile.js";
import { layoutOf } from "./value-layout.js";
import { Uncopyable } from "./value-path.js";
import { BINARY_TYPES } from "./value-tags.js";

type Key = string | symbol;

const NONE: readonly Key[] = [];

function compileNative<F>(source: string): F {
  setFlagsFromString("--allow-natives-syntax");
  return compile(source);
}

// JavaScript can list an array's named properties only along with all its indexes, which takes longer than storing it.
// But V8 gives two objects one hidden class only if they have the same properties, and can be asked whether it did.
export let haveSameClass = (a: object, b: object): boolean => {
  haveSameClass = compileNative("(a, b) => %HaveSameMap(a, b)");
  return haveSameClass(a, b);
};

/** What `this` is as a constructor begins, in the hidden class that V8 gives it. `Class` must be declared by `class`. */
export let blankInstance = (Class: object): object => {
  blankInstance = compileNative("(Class) => %NewObject(Class, Class)");
  return blankInstance(Class);
};

/** An array in each of V8's usual layouts: of small integers, doubles or anything, with room for holes or not. */
const layoutsOf = (item: unknown): unknown[][] => [
  // A `new Array` in the code would remember what its last array came to hold, and start with that layout.
  Reflect.construct<[number], unknown[]>(Array, [1]).fill(item),
  JSON.parse(`[${item}]`),
];
const NUMBER_ARRAYS = [...layoutsOf(0.5), ...layoutsOf(0)];
const BARE_ARRAYS = [...NUMBER_ARRAYS, ...layoutsOf(null)];
const BARE_VIEWS = BINARY_TYPES.map((name): object => {
  if (name === "Buffer") return Buffer.alloc(0);
  return name === "ArrayBuffer" ? new ArrayBuffer(0) : Reflect.construct(globalThis[name], [new ArrayBuffer(0)]);
});
const BARE_OBJECTS: readonly object[] = [...BARE_ARRAYS, new Date(0), ...BARE_VIEWS];

export const isIndex = (key: Key): boolean =>
  typeof key === "string" && /^(0|[1-9]\d*)$/.test(key) && +key < 2 ** 32 - 1;

/**
 * Makes a function that gives the properties of an array, a date or binary data, beside its items and its length.
 * Each is quickest for objects that are laid out like the last that it met.
 */
export function namedKeysFinder(): (object: object) => readonly Key[] {
  let lastTwin = BARE_OBJECTS[0];
  const search = (object: object): readonly Key[] => {
    const twin = BARE_OBJECTS.find((bare) => haveSameClass(object, bare));
    lastTwin = twin ?? lastTwin;
    if (twin) return NONE;
    const keys = Reflect.ownKeys(object);
    if (Array.isArray(object)) return keys.slice(keys.lastIndexOf("length") + 1);
    return ArrayBuffer.isView(object) ? keys.filter((key) => !isIndex(key)) : keys;
  };
  return (object) => (haveSameClass(object, lastTwin) ? NONE : search(object));
}

export const namedKeysOf = namedKeysFinder();

/** Below this length, looking at each item is as quick as asking V8. */
const SHORT_ARRAY = 8;

/** True only for an array of nothing but numbers and holes. It looks at no item, and so misses some such arrays. */
export function isKnownNumeric(array: readonly unknown[]): boolean {
  return array.length >= SHORT_ARRAY && NUMBER_ARRAYS.some((numbers) => haveSameClass(array, numbers));
}

/** Whether `object` has more than its `visible` enumerable string keys: a symbol, or one that is not enumerable. */
export function hasHiddenKeys(object: object, visible: number): boolean {
  return Object.getOwnPropertyNames(object).length !== visible || Object.getOwnPropertySymbols(object).length > 0;
}

export function hasHoles(array: readonly unknown[]): boolean {
  for (let i = 0; i < array.length; i++) if (!(i in array)) return true;
  return false;
}

const bases = new WeakMap<object, string | null>();

/** The name of the built-in type that holds an object's state, or null if some of that state is out of reach. */
export function baseOf(object: object): string | null {
  const prototype = Object.getPrototypeOf(object);
  if (prototype === Array.prototype) return "Array";
  if (prototype === Object.prototype || prototype === null) return "Object";
  if (!bases.has(prototype)) {
    try {
      bases.set(prototype, layoutOf(object, prototype).base);
    } catch (error) {
      if (!(error instanceof Uncopyable)) throw error;
      bases.set(prototype, null);
    }
  }
  return bases.get(prototype) as string | null;
}

export const isCopyable = (object: object): boolean => baseOf(object) !== null;

/** The values that an object holds directly. Only an array's getters are run. */
export function heldValues(object: object): unknown[] {
  const stored = (keys: readonly Key[]): unknown[] =>
    keys.map((key) => Object.getOwnPropertyDescriptor(object, key)?.value);
  if (Array.isArray(object)) return [...Object.values(object), ...stored(namedKeysOf(object))];
  if (ArrayBuffer.isView(object)) return stored(namedKeysOf(object));
  const own = stored(Reflect.ownKeys(object));
  if (object instanceof Map) return [...Map.prototype.keys.call(object), ...Map.prototype.values.call(object), ...own];
  return object instanceof Set ? [...Set.prototype.values.call(object), ...own] : own;
}

/** `root`, and every object that it leads to. */
export function objectsIn(root: object): Set<object> {
  const objects = new Set([root]);
  for (const object of objects) {
    if (Array.isArray(object) && isKnownNumeric(object)) continue;
    for (const member of heldValues(object)) if (typeof member === "object" && member !== null) objects.add(member);
  }
  return objects;
}
