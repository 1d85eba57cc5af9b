import type { CacheCatalog } from "../../cache/catalog.js";
import type { BlockRef, Post } from "../../plan/events.js";
import type { PlanNode } from "../../plan/plan.js";
import type { Resources } from "../backend.js";
import type { EventOf } from "./messages.js";

const blockKey = ({ rdd, partition }: BlockRef, executor: string): string => `${rdd} ${partition} ${executor}`;

/** Executors and map output, as far as Spark's events tell. It words those events, and those of blocks, as the engine's. */
export class ClusterState {
  readonly executors = new Set<string>();
  /** The executor of each map output, by shuffle and partition. */
  private readonly mapOutputs = new Map<number, Map<number, string>>();
  /** Blocks that were stored by tasks which have not yet ended. */
  private readonly justStored = new Set<string>();

  constructor(
    private readonly storageFraction: number,
    private readonly post: Post,
    private readonly catalog: CacheCatalog,
  ) {}

  isCached({ id, level, numPartitions }: PlanNode): boolean {
    return level !== null && this.catalog.heldPartitions(id) === numPartitions;
  }

  hasMapOutput(shuffle: number, mappers: number): boolean {
    return this.mapOutputs.get(shuffle)?.size === mappers;
  }

  addExecutor({ executor, poolBytes, offHeapBytes }: EventOf<"executorAdded">): void {
    if (this.executors.has(executor)) return;
    this.executors.add(executor);
    const protectedBytes = Math.floor(poolBytes * this.storageFraction);
    this.post({ type: "executorAdded", executor, poolBytes, protectedBytes, offHeapBytes });
  }

  removeExecutor(executor: string, reason: string, released = false): void {
    if (!this.executors.delete(executor)) return;
    if (released) {
      // Spark releases an executor only once its map output is unwanted, or is served by another process.
      this.post({ type: "executorLost", executor, reason: "was released for being idle", mapOutputs: 0, released });
      return;
    }
    for (const outputs of this.mapOutputs.values()) {
      for (const [partition, holder] of outputs) if (holder === executor) outputs.delete(partition);
    }
    // A shuffle service may still serve its map output, and Spark does not say.
    this.post({ type: "executorLost", executor, reason, mapOutputs: null });
  }

  /** `storing` gives the RDDs that tasks on the executor may be storing. */
  updateBlock(rdd: number, event: EventOf<"block">, storing: () => number[]): void {
    const { partition, executor, memoryBytes, diskBytes } = event;
    if (!this.executors.has(executor)) return;
    const block = { rdd, partition };
    const before = this.catalog.copies(block).get(executor);
    if (memoryBytes === null && before?.inMemory) {
      // Spark does not say why, so the cause is named only when there is one candidate.
      const rivals = [...new Set(storing())].filter((other) => other !== rdd);
      const cause = rivals.length === 1 ? ({ kind: "block", rdd: rivals[0] } as const) : null;
      this.post({ type: "blockEvicted", ...block, executor, diskBytes: diskBytes ?? 0, cause });
    } else if (memoryBytes !== null || diskBytes !== null) {
      this.justStored.add(blockKey(block, executor));
      this.post({ type: "blockStored", ...block, executor, memoryBytes: memoryBytes ?? 0, diskBytes: diskBytes ?? 0 });
    } else if (before) {
      this.post({ type: "blockLost", ...block, executor, reason: "Spark could not read its file" });
    }
  }

  /** Spark is silent about a block that did not fit, so one that a task computed and did not store is such a block. */
  blockComputed(block: BlockRef, executor: string): void {
    if (this.justStored.delete(blockKey(block, executor))) return;
    this.post({ type: "blockRefused", ...block, executor, bytes: null });
  }

  addMapOutput(shuffle: number, partition: number, executor: string): void {
    const outputs = this.mapOutputs.get(shuffle) ?? new Map<number, string>();
    this.mapOutputs.set(shuffle, outputs.set(partition, executor));
  }

  release({ shuffles = [] }: Resources): void {
    for (const shuffle of shuffles) this.mapOutputs.delete(shuffle);
  }

  /** For when no job runs. What is left is replicas, and blocks of tasks that failed. */
  sweep(): void {
    this.justStored.clear();
  }
}
