// Moves blocks between executors. The holder writes a copy to a file and the reader streams it from there, so
// neither the driver nor the reader needs room for a whole block.

import type { CacheCatalog } from "../../../cache/catalog.js";
import type { BlockRef } from "../../../plan/events.js";
import type { Level, Plan } from "../../../plan/plan.js";
import { discard } from "../../../util/local-directory.js";
import type { Pieces } from "../messages.js";
import { fileOf } from "../storage/pieces.js";
import type { ExecutorHandle } from "./executor-handle.js";

/** The promise of a task that is computing a block. Others wait for it, rather than compute the block too. */
interface Claim {
  readonly executor: ExecutorHandle;
  readonly waiters: (() => void)[];
}

/** The size of a block on each executor that holds it. */
export type Copies = ReadonlyMap<ExecutorHandle, number>;

const keyOf = ({ rdd, partition }: BlockRef): string => `${rdd} ${partition}`;

export async function discardCopy(pieces: Pieces): Promise<void> {
  const file = fileOf(pieces ?? []);
  if (file) await discard(file);
}

export class BlockExchange {
  private readonly claims = new Map<string, Claim>();
  /** The level at which executors were told to store each RDD. */
  private readonly levels = new Map<number, Level>();

  constructor(
    private readonly catalog: CacheCatalog,
    private readonly executors: readonly ExecutorHandle[],
  ) {}

  copies(block: BlockRef): Copies {
    const copies = new Map<ExecutorHandle, number>();
    for (const [id, { memoryBytes, diskBytes }] of this.catalog.copies(block)) {
      const executor = this.executors.find((candidate) => candidate.id === id);
      if (executor) copies.set(executor, memoryBytes || diskBytes);
    }
    return copies;
  }

  /** Takes up the levels to which a plan has added disk, as a local checkpoint does. */
  adoptLevels(plan: Plan): void {
    for (const [rdd, stored] of this.levels) {
      const level = plan.get(rdd)?.level;
      if (!stored.useDisk && level?.useDisk) this.move(rdd, rdd, level);
    }
  }

  move(from: number, to: number, level: Level): void {
    if (from !== to) this.levels.delete(from);
    this.levels.set(to, level);
    for (const executor of this.executors) void executor.change([{ kind: "move", rdd: from, to, level }]);
  }

  release(rdds: readonly number[]): void {
    for (const rdd of rdds) this.levels.delete(rdd);
  }

  /**
   * Gets a block for the task on `reader`, from another executor. If there is none, `missed` is called before
   * any other reader can find the same, so that it may `claim` the block. Claims nest along lineage, so waiting
   * for one cannot deadlock.
   */
  async fetch(block: BlockRef, reader: ExecutorHandle, missed: () => void): Promise<Pieces> {
    const tried = new Set([reader]);
    for (;;) {
      const holder = [...this.copies(block).keys()].find((executor) => !tried.has(executor));
      if (holder) {
        tried.add(holder);
        const pieces = await holder.exportBlock(block);
        if (pieces) return pieces;
        continue;
      }
      const claim = this.claims.get(keyOf(block));
      if (!claim || claim.executor === reader) break;
      await new Promise<void>((resolve) => claim.waiters.push(resolve));
      tried.delete(claim.executor);
    }
    if (!this.copies(block).has(reader)) missed();
    return null;
  }

  /** Notes that the task on `executor` is about to compute a block and store it at `level`. */
  claim(block: BlockRef, level: Level, executor: ExecutorHandle): void {
    if (!this.claims.has(keyOf(block))) this.claims.set(keyOf(block), { executor, waiters: [] });
    if (!this.levels.has(block.rdd)) this.levels.set(block.rdd, level);
  }

  /** Ends the executor's claim on a block, and says whether it had one. */
  settle(block: BlockRef, executor: ExecutorHandle): boolean {
    const claim = this.claims.get(keyOf(block));
    if (claim?.executor !== executor) return false;
    this.claims.delete(keyOf(block));
    for (const wake of claim.waiters) wake();
    return true;
  }

  /** Copies a block to the executors after its holder, until it has as many copies as its level asks for. */
  async replicate(block: BlockRef): Promise<void> {
    const level = this.levels.get(block.rdd);
    const [holder] = this.copies(block).keys();
    const wanted = (): boolean =>
      this.levels.has(block.rdd) && this.copies(block).size < Math.min(level?.replication ?? 0, this.executors.length);
    if (!level || !holder || !wanted()) return;
    const pieces = await holder.exportBlock(block);
    for (let step = 1; pieces && step < this.executors.length && wanted(); step++) {
      const peer = this.executors[(holder.slot + step) % this.executors.length];
      if (!this.copies(block).has(peer)) await peer.importBlock(block, level, pieces);
    }
    await discardCopy(pieces);
  }

  /** Makes up for the copies that were lost with an executor, one at a time. */
  async restore(lost: readonly BlockRef[]): Promise<void> {
    for (const block of lost) await this.replicate(block);
  }
}
