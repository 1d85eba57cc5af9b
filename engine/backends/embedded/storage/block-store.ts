// One executor's cached partitions. It decides where each lives; the driver only hears of it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BackendEvent, BlockRef, EvictionCause } from "../../../plan/events.js";
import type { Level } from "../../../plan/plan.js";
import { discardSync } from "../../../util/local-directory.js";
import type { Batch } from "../../../values/batch.js";
import { BLOCK_OVERHEAD, BlockBuilder, type BlockContent, ownCopy } from "./block-builder.js";
import { MemoryPool } from "./memory-pool.js";
import { DamagedFile, type Extent, fileOf, INLINE_BYTES, type Piece, readPieces, writeSequence } from "./pieces.js";

export interface MemoryBudget {
  readonly poolBytes: number;
  readonly protectedBytes: number;
  readonly offHeapBytes: number;
}

type WithoutExecutor<Event> = Event extends BlockRef & { type: `block${string}` } ? Omit<Event, "executor"> : never;
export type BlockEvent = WithoutExecutor<BackendEvent>;

/** A block being read, which is not evicted until it is closed or read to the end. */
export interface BlockLease {
  readonly from: "memory" | "disk";
  readonly batches: Iterator<Batch, void>;
  /** What it reads from disk. */
  readonly extents: readonly Extent[];
  close(): void;
}

interface Block extends BlockRef, BlockContent {
  level: Level;
  /** What it takes while it is in memory. */
  readonly memoryBytes: number;
  readers: number;
}

function diskBytes({ extents }: Block): number {
  return extents ? extents.reduce((sum, { length }) => sum + length, BLOCK_OVERHEAD) : 0;
}

export class BlockStore {
  /** The pool that tasks share with the blocks. */
  readonly pool: MemoryPool<Block>;
  private readonly offHeapPool: MemoryPool<Block>;
  private readonly rdds = new Map<number, Map<number, Block>>();
  private files = 0;

  constructor(
    budget: MemoryBudget,
    private readonly directory: string,
    private readonly report: (event: BlockEvent) => void,
  ) {
    const evict = (block: Block, cause: EvictionCause): void => this.evict(block, cause);
    this.pool = new MemoryPool(budget.poolBytes, budget.protectedBytes, evict);
    this.offHeapPool = new MemoryPool(budget.offHeapBytes, budget.offHeapBytes, evict);
  }

  /** Null if the block is not here, or if its file is gone. */
  open(ref: BlockRef): BlockLease | null {
    const block = this.find(ref);
    if (!block) return null;
    const file = block.batches ? null : fileOf(block.extents ?? []);
    if (file && !existsSync(file)) {
      this.lose(block, `${file} is missing`);
      return null;
    }
    return this.lease(block, block.level.useMemory);
  }

  /** Starts a block, which `commit` ends. */
  begin({ rdd, partition }: BlockRef, level: Level): BlockBuilder {
    const pool = this.poolOf(level);
    const allowance = {
      acquire: (bytes: number) => pool.acquireStorage(bytes, rdd),
      release: (bytes: number) => pool.releaseStorage(bytes),
    };
    return new BlockBuilder(level, allowance, () => this.newPath(`rdd-${rdd}-${partition}`));
  }

  /** Stores a block and opens it, or gives null if it did not fit. */
  commit({ rdd, partition }: BlockRef, level: Level, builder: BlockBuilder): BlockLease | null {
    // A replica may have arrived while a task computed the same block.
    const existing = this.find({ rdd, partition });
    if (existing && !builder.refused) {
      builder.abort();
      return this.lease(existing, false);
    }
    if (builder.refused) {
      this.report({ type: "blockRefused", rdd, partition, bytes: builder.measuredBytes });
      return null;
    }
    const block: Block = { rdd, partition, level, ...builder.finish(), memoryBytes: builder.measuredBytes, readers: 0 };
    this.rdds.set(rdd, (this.rdds.get(rdd) ?? new Map()).set(partition, block));
    const lease = this.lease(block, false);
    this.reportStored(block);
    return lease;
  }

  /** Stores a copy of another executor's block, if it can. */
  import(ref: BlockRef, level: Level, pieces: readonly Piece[]): void {
    if (this.find(ref)) return;
    const builder = this.begin(ref, level);
    try {
      for (const batch of readPieces(pieces)) {
        if (builder.refused) break;
        builder.add(batch);
      }
      this.commit(ref, level, builder)?.close();
    } catch {
      // The block has one copy fewer, as the events show.
    } finally {
      builder.abort();
    }
  }

  /** A copy for another executor, which no eviction can take from under it. The caller removes its file. */
  export(ref: BlockRef): Piece[] | null {
    const block = this.find(ref);
    if (!block) return null;
    const lease = this.lease(block, false);
    try {
      const batches = { [Symbol.iterator]: () => lease.batches };
      return block.memoryBytes <= INLINE_BYTES ? [...batches] : writeSequence(this.newPath("transfer"), batches);
    } catch (error) {
      if (error instanceof DamagedFile) this.lose(block, error.message);
      return null;
    } finally {
      lease.close();
    }
  }

  /** Forgets a block whose file a reader found damaged. */
  discard(ref: BlockRef, reason: string): void {
    const block = this.find(ref);
    if (block) this.lose(block, reason);
  }

  allowDisk(rdd: number): void {
    for (const block of this.rdds.get(rdd)?.values() ?? []) block.level = { ...block.level, useDisk: true };
  }

  /** Gives the bytes of memory that this freed. */
  removeRdd(rdd: number): number {
    let freed = 0;
    for (const block of this.rdds.get(rdd)?.values() ?? []) {
      if (block.batches) freed += block.memoryBytes;
      this.remove(block);
    }
    return freed;
  }

  private lease(block: Block, promote: boolean): BlockLease {
    let open = true;
    const close = (): void => {
      if (open) block.readers--;
      open = false;
    };
    block.readers++;
    if (block.batches) this.poolOf(block.level).touch(block);
    const extents = block.batches ? [] : (block.extents ?? []);
    return { from: block.batches ? "memory" : "disk", batches: this.read(block, promote, close), extents, close };
  }

  private *read(block: Block, promote: boolean, close: () => void): Generator<Batch, void> {
    if (promote && !block.batches) this.promote(block);
    yield* block.batches ?? readPieces(block.extents ?? []);
    close();
  }

  /** The disk copy stays, so evicting the block again costs no write. */
  private promote(block: Block): void {
    const pool = this.poolOf(block.level);
    if (this.find(block) !== block || !pool.acquireStorage(block.memoryBytes, block.rdd)) return;
    try {
      block.batches = Array.from(readPieces(block.extents ?? []), ownCopy);
    } catch (error) {
      pool.releaseStorage(block.memoryBytes);
      throw error;
    }
    pool.touch(block);
    this.reportStored(block);
  }

  private evict(block: Block, cause: EvictionCause): void {
    const { rdd, partition } = block;
    try {
      if (block.level.useDisk) {
        block.extents ??= writeSequence(this.newPath(`rdd-${rdd}-${partition}`), block.batches ?? []);
      }
    } catch {
      // With a full disk the block is dropped, and computed again when it is needed.
    }
    block.batches = null;
    if (!block.extents) this.remove(block);
    this.report({ type: "blockEvicted", rdd, partition, diskBytes: diskBytes(block), cause });
  }

  private lose(block: Block, reason: string): void {
    this.remove(block);
    this.report({ type: "blockLost", rdd: block.rdd, partition: block.partition, reason });
  }

  private remove(block: Block): void {
    const partitions = this.rdds.get(block.rdd);
    partitions?.delete(block.partition);
    if (partitions?.size === 0) this.rdds.delete(block.rdd);
    this.poolOf(block.level).remove(block);
    const file = fileOf(block.extents ?? []);
    if (file) discardSync(file);
  }

  private reportStored(block: Block): void {
    const { rdd, partition } = block;
    const memoryBytes = block.batches ? block.memoryBytes : 0;
    this.report({ type: "blockStored", rdd, partition, memoryBytes, diskBytes: diskBytes(block) });
  }

  private find({ rdd, partition }: BlockRef): Block | undefined {
    return this.rdds.get(rdd)?.get(partition);
  }

  private poolOf(level: Level): MemoryPool<Block> {
    return level.useOffHeap ? this.offHeapPool : this.pool;
  }

  private newPath(name: string): string {
    return join(this.directory, `${name}.${this.files++}`);
  }
}
