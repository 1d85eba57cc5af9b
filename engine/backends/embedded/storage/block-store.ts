// One executor's cached partitions. It decides where each lives; the driver only hears of it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { BlockHistory } from "../../../cache/eviction/block-history.js";
import { MemoryPool } from "../../../cache/eviction/memory-pool.js";
import { EvictionPolicy } from "../../../cache/eviction/policy.js";
import type { BackendEvent, BlockRef, EvictionCause, EvictionReason } from "../../../plan/events.js";
import { type Level, spillsToDisk } from "../../../plan/plan.js";
import { discardSync } from "../../../util/local-directory.js";
import type { Batch } from "../../../values/batch.js";
import { BLOCK_OVERHEAD, BlockBuilder, type BlockContent, ownCopy } from "./block-builder.js";
import { DamagedFile, type Extent, fileOf, INLINE_BYTES, type Piece, readPieces, writeSequence } from "./pieces.js";

/** What a new block may hold outside the pool while its cost is measured. A task fills one block at a time. */
const TRIAL_BYTES = 32 * 1024 * 1024;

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
  readonly history: BlockHistory;
  close(): void;
}

/** What computing a block has taken so far, and the blocks that it is made from. */
export interface Computation {
  readonly ms: number;
  readonly inputs: readonly BlockHistory[];
}

/** One RDD's part of the store, by partition. */
class StoredRdd {
  readonly blocks = new Map<number, Block>();
  readonly histories = new Map<number, BlockHistory>();
  /** Set by a move. It holds even for a job that was planned before that. */
  level: Level | undefined;
  /** The latest job in which a block found no room, and the RDD that was worth more, if that was why. */
  refusal: { readonly job: number; readonly spared: number | undefined } | undefined;
}

interface Block extends BlockContent {
  rdd: number;
  readonly partition: number;
  readonly history: BlockHistory;
  level: Level;
  /** What it takes while it is in memory. */
  readonly memoryBytes: number;
  readers: number;
}

function diskBytes({ extents }: Block): number {
  return extents ? extents.reduce((sum, { length }) => sum + length, BLOCK_OVERHEAD) : 0;
}

/** Takes each batch out of the array as it gives it. */
function* emptying(batches: Batch[], done: () => void): Generator<Batch, void> {
  batches.reverse();
  for (let batch = batches.pop(); batch; batch = batches.pop()) yield batch;
  done();
}

export class BlockStore {
  /** The pool that tasks share with the blocks. */
  readonly pool: MemoryPool<Block>;
  private readonly offHeapPool: MemoryPool<Block>;
  private readonly rdds = new Map<number, StoredRdd>();
  private readonly policy = new EvictionPolicy();
  private job = 0;
  private files = 0;

  constructor(
    budget: MemoryBudget,
    private readonly directory: string,
    private readonly report: (event: BlockEvent) => void,
  ) {
    const evict = this.evict.bind(this);
    this.pool = new MemoryPool(budget.poolBytes, budget.protectedBytes, this.policy, evict);
    this.offHeapPool = new MemoryPool(budget.offHeapBytes, budget.offHeapBytes, this.policy, evict);
  }

  /** `job` is any number that differs from one job to the next. */
  enterJob(job: number, evictsByCost: boolean): void {
    this.job = job;
    this.policy.enterJob(job, evictsByCost);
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
    this.policy.use(block.history, block.batches !== null);
    return this.lease(block, block.level.useMemory);
  }

  /** Whether a block of an automatic cache is absent, and would be refused to judge by its own or its RDD's past. */
  declines(ref: BlockRef, planned: Level): boolean {
    const stored = this.rdds.get(ref.rdd);
    const level = stored?.level ?? planned;
    if (!level.automatic || !stored?.refusal || this.find(ref)) return false;
    const history = stored.histories.get(ref.partition);
    if (!history) return stored.refusal.job === this.job;
    this.policy.use(history, false);
    return !this.poolOf(level).chooseFor(history.bytes, { rdd: ref.rdd, level, history }).victims;
  }

  /** Starts a block, which `commit` ends. A replica has no `computation`. */
  begin({ rdd, partition }: BlockRef, planned: Level, computation?: Computation): BlockBuilder {
    const stored = this.rddOf(rdd);
    const level = stored.level ?? planned;
    const history = this.historyOf({ rdd, partition });
    const pool = this.poolOf(level);
    this.policy.use(history, false);
    const allowance = {
      trialBytes: this.policy.byCost ? TRIAL_BYTES : 0,
      acquire: (bytes: number, measuredBytes: number) => {
        if (computation) history.measure(measuredBytes, computation.ms, computation.inputs);
        const choice = pool.acquireStorage(bytes, { rdd, level, history });
        if (!choice.victims) stored.refusal = { job: this.job, spared: choice.spared };
        return choice.victims !== null;
      },
      release: (bytes: number) => pool.releaseStorage(bytes),
    };
    return new BlockBuilder(level, allowance, () => this.newPath(`rdd-${rdd}-${partition}`));
  }

  /** Stores a block and opens it, or gives null if it did not fit. */
  commit({ rdd, partition }: BlockRef, builder: BlockBuilder): BlockLease | null {
    builder.reserveAll();
    const { level, measuredBytes: bytes } = builder;
    const { blocks, refusal } = this.rddOf(rdd);
    // A replica may have arrived while a task computed the same block.
    const existing = blocks.get(partition);
    if (existing && !builder.refused) {
      builder.abort();
      return this.lease(existing, false);
    }
    if (builder.refused) {
      this.report({ type: "blockRefused", rdd, partition, bytes, spared: refusal?.spared });
      return null;
    }
    const history = this.historyOf({ rdd, partition });
    const block: Block = { rdd, partition, level, history, ...builder.finish(), memoryBytes: bytes, readers: 0 };
    blocks.set(partition, block);
    history.isHeld = true;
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
      this.commit(ref, builder)?.close();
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

  /** Files the blocks of `from` under `to`, which is the same RDD or has none, and gives them `level`. */
  moveRdd(from: number, to: number, level: Level): void {
    const stored = this.rddOf(from);
    this.rdds.delete(from);
    if (from !== to) this.removeRdd(to);
    this.rdds.set(to, stored);
    stored.level = level;
    for (const block of stored.blocks.values()) Object.assign(block, { rdd: to, level });
  }

  /** Gives the bytes of memory that this freed. */
  removeRdd(rdd: number): number {
    const stored = this.rddOf(rdd);
    let freed = 0;
    for (const block of stored.blocks.values()) {
      if (block.batches) freed += block.memoryBytes;
      this.remove(block);
    }
    for (const history of stored.histories.values()) history.end();
    this.rdds.delete(rdd);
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
    // An automatic block may be evicted while it is read, and its memory is then freed as the reader goes on.
    const batches = block.batches ? emptying([...block.batches], close) : this.readDisk(block, promote, close);
    return { from: block.batches ? "memory" : "disk", batches, extents, history: block.history, close };
  }

  private *readDisk(block: Block, promote: boolean, close: () => void): Generator<Batch, void> {
    if (promote && !block.batches) this.promote(block);
    yield* block.batches ?? readPieces(block.extents ?? []);
    close();
  }

  /** The disk copy stays, so evicting the block again costs no write. */
  private promote(block: Block): void {
    const pool = this.poolOf(block.level);
    if (this.find(block) !== block || !pool.acquireStorage(block.memoryBytes, block).victims) return;
    try {
      block.batches = Array.from(readPieces(block.extents ?? []), ownCopy);
    } catch (error) {
      pool.releaseStorage(block.memoryBytes);
      throw error;
    }
    pool.touch(block);
    this.reportStored(block);
  }

  private evict(block: Block, cause: EvictionCause, reason: EvictionReason | undefined): void {
    const { rdd, partition } = block;
    try {
      if (spillsToDisk(block.level)) {
        block.extents ??= writeSequence(this.newPath(`rdd-${rdd}-${partition}`), block.batches ?? []);
      }
    } catch {
      // With a full disk the block is dropped, and computed again when it is needed.
    }
    block.batches = null;
    if (!block.extents) this.remove(block);
    this.report({ type: "blockEvicted", rdd, partition, diskBytes: diskBytes(block), cause, reason });
  }

  private lose(block: Block, reason: string): void {
    this.remove(block);
    this.report({ type: "blockLost", rdd: block.rdd, partition: block.partition, reason });
  }

  private remove(block: Block): void {
    this.rdds.get(block.rdd)?.blocks.delete(block.partition);
    block.history.isHeld = false;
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
    return this.rdds.get(rdd)?.blocks.get(partition);
  }

  private rddOf(rdd: number): StoredRdd {
    const stored = this.rdds.get(rdd) ?? new StoredRdd();
    this.rdds.set(rdd, stored);
    return stored;
  }

  private historyOf({ rdd, partition }: BlockRef): BlockHistory {
    const { histories } = this.rddOf(rdd);
    const history = histories.get(partition) ?? new BlockHistory();
    histories.set(partition, history);
    return history;
  }

  private poolOf(level: Level): MemoryPool<Block> {
    return level.useOffHeap ? this.offHeapPool : this.pool;
  }

  private newPath(name: string): string {
    return join(this.directory, `${name}.${this.files++}`);
  }
}
