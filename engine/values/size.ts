// Estimates of a value's size, from a sample of its parts, so that the cost does not grow with the value.

import { outOfLine } from "./compile.js";

interface Costs {
  /** What an array, object or string costs beside its contents. */
  readonly header: number;
  /** What holding one more value costs an array or object. */
  readonly slot: number;
  readonly number: (value: number) => number;
}

const HEAP: Costs = { header: 32, slot: 8, number: (value) => ((value | 0) === value ? 0 : 8) };

const ENCODED: Costs = {
  header: 1,
  slot: 0,
  number: (value) => ((value | 0) !== value ? 8 : Math.abs(value) < 0x80 ? 1 : Math.abs(value) < 0x8000 ? 2 : 4),
};

const MOST_DEPTH = 8;

const measure = outOfLine(sizeOf);

/** About the bytes that a value takes on the JavaScript heap. */
export const heapSize = (value: unknown): number => measure(value, HEAP, 0) + HEAP.slot;

/** About the bytes that a value takes in a batch. */
export const encodedSize = (value: unknown): number => measure(value, ENCODED, 0);

function sizeOf(value: unknown, costs: Costs, depth: number): number {
  if (typeof value === "number") return costs.number(value);
  if (typeof value === "string") return costs.header + value.length;
  if (typeof value === "bigint" || value instanceof Date) return costs.header + 8;
  if (typeof value !== "object" || value === null) return 1;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return 4 * costs.header + value.byteLength;
  if (depth === MOST_DEPTH) return costs.header;

  // Fewer samples at each level bound the work on deep and cyclic values.
  const samples = Math.max(2, 32 >> (2 * depth));
  const hashed = value instanceof Map || value instanceof Set;
  const items = hashed ? firstOf(value, samples) : Array.isArray(value) ? value : Object.values(value);
  const count = hashed ? value.size : items.length;
  const taken = Math.min(items.length, samples);
  let bytes = 0;
  for (let i = 0; i < taken; i++) bytes += sizeOf(items.at(Math.floor((i * items.length) / taken)), costs, depth + 1);
  return costs.header + (taken === 0 ? 0 : count * (bytes / taken + costs.slot * (hashed ? 3 : 1)));
}

function firstOf(items: Iterable<unknown>, count: number): unknown[] {
  const first: unknown[] = [];
  for (const item of items) if (first.push(item) === count) break;
  return first;
}
