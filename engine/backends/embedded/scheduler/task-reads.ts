// What a task will read, as far as the driver can tell, and so where it should run.

import { narrowParents, type PartitionRef } from "../../../plan/partitions.js";
import { nodeOf, type Plan } from "../../../plan/plan.js";
import type { BlockExchange, Copies } from "../cluster/block-exchange.js";
import type { InputRef } from "../messages.js";
import { ANYWHERE, type Preference } from "./task-queue.js";

export interface TaskReads {
  readonly inputs: InputRef[];
  /** The blocks that it finds. */
  readonly cached: Copies[];
  /** The partition of the first block that it computes, if it computes any. */
  stored: number | null;
}

/** Walks from one partition back to blocks, shuffles and sources. */
export function traceReads(plan: Plan, start: PartitionRef, blocks: Pick<BlockExchange, "copies">): TaskReads {
  const reads: TaskReads = { inputs: [], cached: [], stored: null };
  const seen = new Set<string>();
  const stack = [start];
  for (let ref = stack.pop(); ref; ref = stack.pop()) {
    const { rdd, partition } = ref;
    const key = `${rdd} ${partition}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const node = nodeOf(plan, rdd);
    if (node.level) {
      const copies = blocks.copies(ref);
      if (copies.size > 0) {
        reads.cached.push(copies);
        continue;
      }
      reads.stored ??= partition;
    }
    if (node.kind === "collection") reads.inputs.push({ kind: "slice", id: rdd, partition });
    for (const { shuffle } of node.dependencies) {
      if (shuffle) reads.inputs.push({ kind: "shuffle", id: shuffle.id, partition });
    }
    for (const parent of narrowParents(plan, node, partition)) stack.push(parent);
  }
  return reads;
}

/**
 * The slot that holds most of what a task reads. Failing that, partition i of every persisted RDD has the same
 * home, so that co-partitioned RDDs line up and caches fill evenly.
 */
export function preferenceOf({ cached, stored }: TaskReads, partition: number, slots: number): Preference {
  if (cached.length === 0) return stored === null ? ANYWHERE : { slot: stored % slots, bytes: 0 };
  const bytes = new Map<number, number>();
  for (const copies of cached) {
    const [size] = copies.values();
    for (const { slot } of copies.keys()) bytes.set(slot, (bytes.get(slot) ?? 0) + size);
  }
  let best = partition % slots;
  for (const [slot, held] of bytes) if (held > (bytes.get(best) ?? 0)) best = slot;
  return { slot: best, bytes: bytes.get(best) ?? 0 };
}
