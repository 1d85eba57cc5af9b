import type { BlockRef } from "../../../plan/events.js";
import type { Level, Plan } from "../../../plan/plan.js";
import type { BlockEvent } from "../storage/block-store.js";
import type { ExecutorHandle } from "./executor-handle.js";

/** The size of a block on each executor that holds it. */
export type Copies = ReadonlyMap<ExecutorHandle, number>;

const NONE: Copies = new Map();

/** Where blocks are, as their executors last said. */
export class BlockTracker {
  private readonly rdds = new Map<number, Map<number, Map<ExecutorHandle, number>>>();
  /** The level at which each RDD's blocks were stored. */
  readonly levels = new Map<number, Level>();

  copies({ rdd, partition }: BlockRef): Copies {
    return this.rdds.get(rdd)?.get(partition) ?? NONE;
  }

  copiesOf(rdd: number): { partition: number; executor: string }[] {
    return [...(this.rdds.get(rdd) ?? [])].flatMap(([partition, copies]) =>
      [...copies.keys()].map(({ id }) => ({ partition, executor: id })),
    );
  }

  cachedPartitions(rdd: number): number {
    return this.rdds.get(rdd)?.size ?? 0;
  }

  update(executor: ExecutorHandle, event: BlockEvent): void {
    if (event.type === "blockStored") this.add(executor, event, event.memoryBytes || event.diskBytes);
    if (event.type === "blockLost" || (event.type === "blockEvicted" && event.diskBytes === 0)) {
      this.remove(executor, event);
    }
  }

  /** Gives the blocks that it held. */
  removeExecutor(executor: ExecutorHandle): BlockRef[] {
    const held: BlockRef[] = [];
    for (const [rdd, partitions] of this.rdds) {
      for (const [partition, copies] of partitions) if (copies.has(executor)) held.push({ rdd, partition });
    }
    for (const block of held) this.remove(executor, block);
    return held;
  }

  removeRdd(rdd: number): void {
    this.rdds.delete(rdd);
    this.levels.delete(rdd);
  }

  /** Takes up the levels to which a local checkpoint has added disk, and gives their RDDs. */
  adoptLevels(plan: Plan): number[] {
    const changed: number[] = [];
    for (const [rdd, stored] of this.levels) {
      const level = plan.get(rdd)?.level;
      if (stored.useDisk || !level?.useDisk) continue;
      this.levels.set(rdd, level);
      changed.push(rdd);
    }
    return changed;
  }

  private add(executor: ExecutorHandle, { rdd, partition }: BlockRef, bytes: number): void {
    const partitions = this.rdds.get(rdd) ?? new Map();
    this.rdds.set(rdd, partitions.set(partition, (partitions.get(partition) ?? new Map()).set(executor, bytes)));
  }

  private remove(executor: ExecutorHandle, { rdd, partition }: BlockRef): void {
    const partitions = this.rdds.get(rdd);
    const copies = partitions?.get(partition);
    copies?.delete(executor);
    if (copies?.size === 0) partitions?.delete(partition);
    if (partitions?.size === 0) this.rdds.delete(rdd);
  }
}
