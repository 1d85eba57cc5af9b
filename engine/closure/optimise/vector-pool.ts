// Each typed array has memory of its own outside the heap, which takes longer to get and to free than 128 numbers take
// to compute. So in a loop where no code could tell, a task's `new Float64Array(n)` is cut from a larger block.

import type { AnyNode } from "acorn";
import type { Parents } from "../syntax.js";

const BLOCK_BYTES = 64 * 1024;
/** V8 keeps an array of up to 64 bytes on the heap, and a long one pays for its own memory. */
const FEWEST_BYTES = 65;
const MOST_BYTES = BLOCK_BYTES / 4;

let isOpen = false;
let block = new ArrayBuffer(0);
let usedBytes = 0;

/** It may be open only while no code that runs looks at an array's buffer, and none keeps the arrays afterwards. */
export function openVectorPool(open: boolean): void {
  isOpen = open;
}

/** The offset in `block` of room for `length` items, or -1. No byte is ever given twice, so all are zero. */
function roomFor(length: unknown, itemBytes: number): number {
  if (!isOpen || !Number.isInteger(length)) return -1;
  const bytes = (length as number) * itemBytes;
  if (bytes < FEWEST_BYTES || bytes > MOST_BYTES) return -1;
  if (usedBytes + bytes > block.byteLength) [block, usedBytes] = [new ArrayBuffer(BLOCK_BYTES), 0];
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
