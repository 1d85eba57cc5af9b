// How much room a value takes.

import { isBinary } from "./binary.js";
import { isKnownNumeric } from "./own-state.js";

/** What an array, object or string takes on the heap beside its contents. */
const HEADER = 32;
/** What holding one more value costs an array or object. */
const SLOT = 8;
/** Past this many objects in one value, each is remembered, so that a cycle ends and a shared part counts once. */
const MOST_UNTRACKED = 64;
/** A longer array with a hole may be nearly all holes. */
const LONGEST_SPARSE = 1 << 16;

let objectsMet = 0;
/** The objects that were met past that count. Each is measured once the root is. */
const tracked = new Set<object>();

/** About the bytes that a value takes on the JavaScript heap. It looks at every part, since any one may be large. */
export function heapSize(value: unknown): number {
  return SLOT + (typeof value === "object" && value !== null ? graphSize(value) : primitiveSize(value));
}

/** The sum of `heapSize` over a list, but that a typed array's numbers take only their own bytes. */
export function heapSizeOfAll(items: Int32Array | Float64Array | readonly unknown[]): number {
  if (ArrayBuffer.isView(items)) return items.byteLength;
  let bytes = 0;
  for (let i = 0; i < items.length; i++) bytes += heapSize(items.at(i));
  return bytes;
}

function primitiveSize(value: unknown): number {
  if (typeof value === "number") return (value | 0) === value ? 0 : 8;
  if (typeof value === "string") return HEADER + value.length;
  return typeof value === "bigint" ? HEADER : 0;
}

function graphSize(root: object): number {
  objectsMet = 0;
  let bytes = objectSize(root);
  if (objectsMet <= MOST_UNTRACKED) return bytes;
  for (const object of tracked) bytes += objectSize(object);
  tracked.clear();
  return bytes;
}

function memberSize(value: unknown): number {
  if (typeof value !== "object" || value === null) return SLOT + primitiveSize(value);
  if (++objectsMet <= MOST_UNTRACKED) return SLOT + objectSize(value);
  tracked.add(value);
  return SLOT;
}

function objectSize(object: object): number {
  if (Array.isArray(object)) return arraySize(object);
  let bytes = HEADER;
  // Rows and their dates are the usual objects, and are spared the tests for the others.
  const { constructor: type } = object;
  if (type === Date) return 3 * HEADER;
  if (type !== Object) {
    if (isBinary(object)) return 4 * HEADER + object.byteLength;
    if (object instanceof Map) for (const [key, value] of object) bytes += SLOT + memberSize(key) + memberSize(value);
    else if (object instanceof Set) for (const value of object) bytes += SLOT + memberSize(value);
  }
  for (const key in object) bytes += memberSize((object as Record<string, unknown>)[key]);
  return bytes;
}

function arraySize(array: readonly unknown[]): number {
  if (isKnownNumeric(array)) return HEADER + SLOT * array.length;
  let bytes = HEADER;
  for (let i = 0; i < array.length; i++) {
    const item = array.at(i);
    const isSparse = item === undefined && array.length > LONGEST_SPARSE && !(i in array);
    if (isSparse) return arraySize(Object.values(array));
    bytes += typeof item === "number" ? SLOT + primitiveSize(item) : memberSize(item);
  }
  return bytes;
}

const MOST_SAMPLED_DEPTH = 8;

/** About the bytes that a value takes in a batch, from a sample of its parts. It is for statistics only. */
export function encodedSize(value: unknown, depth = 0): number {
  if (typeof value === "number") return encodedNumberSize(value);
  if (typeof value === "string") return 1 + value.length;
  if (typeof value === "bigint" || value instanceof Date) return 9;
  if (typeof value !== "object" || value === null || depth === MOST_SAMPLED_DEPTH) return 1;
  if (isBinary(value)) return 4 + value.byteLength;

  // Fewer samples at each level bound the work on deep and cyclic values.
  const samples = Math.max(2, 32 >> (2 * depth));
  const hashed = value instanceof Map || value instanceof Set;
  const items = hashed ? firstOf(value, samples) : Array.isArray(value) ? value : Object.values(value);
  const count = hashed ? value.size : items.length;
  const taken = Math.min(items.length, samples);
  let bytes = 0;
  for (let i = 0; i < taken; i++) bytes += encodedSize(items.at(Math.floor((i * items.length) / taken)), depth + 1);
  return 1 + (taken === 0 ? 0 : count * (bytes / taken));
}

function encodedNumberSize(value: number): number {
  if ((value | 0) !== value) return 8;
  return Math.abs(value) < 0x80 ? 1 : Math.abs(value) < 0x8000 ? 2 : 4;
}

function firstOf(items: Iterable<unknown>, count: number): unknown[] {
  const first: unknown[] = [];
  for (const item of items) {
    first.push(item);
    if (first.length === count) break;
  }
  return first;
}
