import type { BlockRef, Post } from "../../plan/events.js";
import type { PlanNode } from "../../plan/plan.js";
import type { Resources } from "../backend.js";
import type { EventOf } from "./messages.js";

/** One executor's copy of a block. */
interface Copy {
  readonly inMemory: boolean;
}

const blockKey = ({ rdd, partition }: BlockRef, executor: string): string => `${rdd} ${partition} ${executor}`;

function entry<Key, Inner, Value>(map: Map<Key, Map<Inner, Value>>, key: Key): Map<Inner, Value> {
  return map.get(key) ?? (map.set(key, new Map()).get(key) as Map<Inner, Value>);
}

/** Executors, blocks and map output, as far as Spark's events tell. It words their changes as the engine's events. */
export class ClusterState {
  readonly executors = new Set<string>();
  /** By RDD, partition and executor. */
  private readonly blocks = new Map<number, Map<number, Map<string, Copy>>>();
  /** The executor of each map output, by shuffle and partition. */
  private readonly mapOutputs = new Map<number, Map<number, string>>();
  /** Blocks that were stored by tasks which have not yet ended. */
  private readonly justStored = new Set<string>();

  constructor(
    private readonly storageFraction: number,
    private readonly post: Post,
  ) {}

  isCached({ id, level, numPartitions }: PlanNode): boolean {
    return level !== null && this.blocks.get(id)?.size === numPartitions;
  }

  copiesOf(rdd: number): { partition: number; executor: string }[] {
    return [...(this.blocks.get(rdd) ?? [])].flatMap(([partition, copies]) =>
      [...copies.keys()].map((executor) => ({ partition, executor })),
    );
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

  removeExecutor(executor: string, reason: string): void {
    if (!this.executors.delete(executor)) return;
    for (const [rdd, partitions] of this.blocks) {
      for (const partition of partitions.keys()) this.removeCopy({ rdd, partition }, executor);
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
    const before = this.blocks.get(rdd)?.get(partition)?.get(executor);
    if (memoryBytes === null && diskBytes === null) this.removeCopy(block, executor);
    else entry(entry(this.blocks, rdd), partition).set(executor, { inMemory: memoryBytes !== null });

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
    entry(this.mapOutputs, shuffle).set(partition, executor);
  }

  release({ rdds = [], shuffles = [] }: Resources): void {
    for (const rdd of rdds) this.blocks.delete(rdd);
    for (const shuffle of shuffles) this.mapOutputs.delete(shuffle);
  }

  /** For when no job runs. What is left is replicas, and blocks of tasks that failed. */
  sweep(): void {
    this.justStored.clear();
  }

  private removeCopy({ rdd, partition }: BlockRef, executor: string): void {
    const copies = this.blocks.get(rdd)?.get(partition);
    if (copies?.delete(executor) && copies.size === 0) this.blocks.get(rdd)?.delete(partition);
  }
}
