// Each typed array has memory of its own outside the heap, which takes longer to get and to free than 128 numbers take
// to compute. So in a loop where no code could tell, a task's `new Float64Array(n)` is cut from a larger block.

import { types } from "node:util";
import type { AnyNode } from "acorn";
import { namedKeysOf } from "../../values/own-state.js";
import type { Parents } from "../syntax.js";

const BLOCK_BYTES = 64 * 1024;
/** V8 keeps an array of up to 64 bytes on the heap, and a long one pays for its own memory. */
const FEWEST_BYTES = 65;
const MOST_BYTES = BLOCK_BYTES / 4;
const MOST_REUSED_BLOCKS = 128;
/** A total with more parts takes too long to look through. */
const MOST_PARTS = 256;
const NO_BLOCK = new ArrayBuffer(0);

let isOpen = false;
let block = NO_BLOCK;
let usedBytes = 0;
/** The blocks that were taken since the pool was opened, and those that no array shows any more. */
let taken: ArrayBuffer[] = [];
const spare: ArrayBuffer[] = [];

/** It may be open only while no code that runs looks at an array's buffer, or keeps an array but in one total. */
export function openVectorPool(): void {
  isOpen = true;
}

export function closeVectorPool(): void {
  [isOpen, block, taken] = [false, NO_BLOCK, []];
}

/** Takes back the blocks that `total` has no part in, since fresh memory costs more than the arithmetic on it. */
export function reclaimVectors(total: unknown): void {
  const kept = taken.length > 0 && buffersIn(total);
  if (kept) spare.push(...taken.filter((one) => !kept.has(one)));
  closeVectorPool();
}

/** Null unless the value is small, and is made of arrays and plain objects that hide nothing. */
function buffersIn(value: unknown): Set<ArrayBufferLike> | null {
  const buffers = new Set<ArrayBufferLike>();
  const parts = [value];
  for (const part of parts) {
    if (Object(part) !== part) continue;
    const object = part as object;
    if (types.isProxy(object)) return null;
    if (ArrayBuffer.isView(object) && namedKeysOf(object).length === 0) {
      buffers.add(object.buffer);
      continue;
    }
    if (![Array.prototype, Object.prototype].includes(Object.getPrototypeOf(object))) return null;
    if (Array.isArray(object) && object.length > MOST_PARTS) return null;
    const keys = Reflect.ownKeys(object);
    if (parts.length + keys.length > MOST_PARTS) return null;
    for (const key of keys) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
      if (!("value" in descriptor)) return null;
      parts.push(descriptor.value);
    }
  }
  return buffers;
}

function takeBlock(): void {
  const reused = spare.pop();
  if (reused) new Uint8Array(reused).fill(0);
  [block, usedBytes] = [reused ?? new ArrayBuffer(BLOCK_BYTES), 0];
  if (taken.length < MOST_REUSED_BLOCKS) taken.push(block);
}

/** The offset in `block` of room for `length` items, all zero, or -1. */
function roomFor(length: unknown, itemBytes: number): number {
  if (!isOpen || !Number.isInteger(length)) return -1;
  const bytes = (length as number) * itemBytes;
  if (bytes < FEWEST_BYTES || bytes > MOST_BYTES) return -1;
  if (usedBytes + bytes > block.byteLength) takeBlock();
  const offset = usedBytes;
  usedBytes += (bytes + 7) & ~7;
  return offset;
}

/** What a task calls with `new`, in place of each of these. */
export const POOLED_VECTORS = {
  Float64Array: function pooled(given: number): Float64Array {
    const offset = roomFor(given, 8);
    return offset < 0 ? new Float64Array(given) : new Float64Array(block, offset, given);
  },
  Float32Array: function pooled(given: number): Float32Array {
    const offset = roomFor(given, 4);
    return offset < 0 ? new Float32Array(given) : new Float32Array(block, offset, given);
  },
};

/** Whether `name` is only constructed here, from one value. */
export function isPlainConstruction(name: AnyNode, parents: Parents): boolean {
  const call = parents.get(name);
  if (call?.type !== "NewExpression" || call.callee !== name) return false;
  return call.arguments.length === 1 && call.arguments[0].type !== "SpreadElement";
}
