// Decides where each cached DataFrame lives. A cache is one block: a query may give its rows in another order each
// time, so a part that was missing could not be computed again by itself.

import { join } from "node:path";
import { SQL_PROCESS } from "../../../cache/catalog.js";
import type { EvictionCause, Post } from "../../../plan/events.js";
import type { DataType } from "../../../sql/types/index.js";
import { sum } from "../../../util/collections.js";
import {
  type CacheLease,
  type CacheTarget,
  type Filled,
  newCacheName,
  type SqlCaches,
  type SqlJob,
} from "../../sql-backend.js";
import type { MemoryShare } from "../memory-share.js";
import type { Page, Statement } from "../messages.js";
import type { DuckDbProcess } from "../process.js";
import { statementOf } from "../scans.js";
import { type Copy, DiskCopy, MemoryCopy, numbersIn, type RunSql, runOn } from "./copies.js";
import { MemoryTables } from "./memory-tables.js";

/** What the caches have of the backend. */
export interface BlockHost {
  readonly directory: string;
  /** Starts it if need be. */
  process(): DuckDbProcess;
  complete(job: SqlJob, statement: Statement): Promise<Page>;
}

interface Block extends CacheTarget {
  readonly types: readonly DataType[];
  copy: Copy | undefined;
  /** What it took in memory when it was last there. */
  memoryBytes: number;
}

type Resident = Block & { copy: MemoryCopy };

export class BlockManager implements SqlCaches {
  /** By id, the least recently used first. */
  readonly #blocks = new Map<number, Block>();
  readonly #tables = new MemoryTables();
  readonly #watched = new WeakSet<DuckDbProcess>();

  constructor(
    private readonly memory: MemoryShare,
    private readonly post: Post,
    private readonly host: BlockHost,
  ) {}

  open(id: number): CacheLease | undefined {
    const block = this.#blocks.get(id);
    if (!block?.copy) return undefined;
    if (block.copy.isLost) {
      const isFile = block.copy instanceof DiskCopy;
      this.#lose(block, isFile ? "its file is missing or damaged" : "the SQL process ended");
      return undefined;
    }
    this.#touch(block);
    return block.copy.lease();
  }

  isWorthFilling({ id, level }: CacheTarget): boolean {
    const bytes = this.#blocks.get(id)?.memoryBytes ?? 0;
    if (level.useDisk || bytes <= this.memory.storageBytes(level.useOffHeap)) return true;
    this.post({ type: "blockRefused", ...placeOf(id), bytes });
    return false;
  }

  async fill(job: SqlJob, target: CacheTarget): Promise<Filled> {
    const { id, level } = target;
    const types = job.plan.output.map(({ type }) => type);
    const block: Block = { ...target, types, copy: undefined, memoryBytes: this.#blocks.get(id)?.memoryBytes ?? 0 };
    this.#touch(block);
    // It may have had more, on a cluster.
    this.post({ type: "rddPartitioned", rdd: id, numPartitions: 1 });
    const mayFit = level.useMemory && block.memoryBytes < this.memory.storageBytes(level.useOffHeap);
    if (mayFit || !level.useDisk) return this.#tables.inTurn(() => this.#fillMemory(job, block));
    const { sql, inputs } = statementOf(job);
    const copy = this.#newFile(block);
    const page = await copy.store(sql, (statement) => this.host.complete(job, { sql: statement, inputs }));
    return { lease: this.#keep(block, copy), rows: numbersIn(page, 1)[0] };
  }

  async drop(id: number): Promise<void> {
    const block = this.#blocks.get(id);
    this.#blocks.delete(id);
    await block?.copy?.retire();
  }

  /** An RDD has stored a block, and DataFrames may have only the memory that RDDs leave. */
  giveWayTo(rdd: number): void {
    for (const offHeap of this.#blocks.has(rdd) ? [] : [false, true]) {
      this.#shrink(offHeap, async () => this.memory.storageBytes(offHeap), { kind: "block", rdd });
    }
  }

  /** If a query needed the memory of cached tables, evicts those beyond the protected part, as an executor would. */
  evictPagedOut(): void {
    const { protectedBytes } = this.memory;
    const [first] = this.#residents(false);
    if (this.#excess(false, protectedBytes) <= 0) return;
    const limit = async (): Promise<number> =>
      (await this.#tables.arePagedOut(first.copy.process)) ? protectedBytes : Infinity;
    this.#shrink(false, limit, { kind: "execution", rdd: null });
  }

  /** The backend is about to end the process and remove the files. */
  stop(): void {
    this.#blocks.clear();
  }

  async #fillMemory(job: SqlJob, block: Block): Promise<Filled> {
    const { id, level } = block;
    const { sql, inputs } = statementOf(job);
    const run = (statement: string): Promise<Page> =>
      this.host.complete({ ...job, profiled: undefined }, { sql: statement });
    const create = (table: string, tooLarge: AbortSignal): Promise<Page> => {
      const signal = AbortSignal.any([job.signal, tooLarge]);
      return this.host.complete({ ...job, signal }, { sql: `CREATE TABLE ${table} AS ${sql}`, inputs });
    };
    const capacity = this.memory.storageBytes(level.useOffHeap);
    const options = { id, compressed: !level.deserialized, mostBytes: level.useDisk ? Infinity : capacity };
    const made = await this.#tables.create(this.#watchedProcess(), options, create, run);
    block.memoryBytes = made?.copy.bytes ?? capacity + 1;
    if (made) return { lease: await this.#place(block, made.copy, run, job.signal), rows: numbersIn(made.page, 1)[0] };
    this.post({ type: "blockRefused", ...placeOf(id), bytes: null });
    return { lease: undefined, rows: 0 };
  }

  /** Keeps a new table in memory if evicting others makes room for it, and else on disk or only for its lease. */
  async #place(block: Block, copy: MemoryCopy, run: RunSql, signal: AbortSignal): Promise<CacheLease> {
    const { id, level } = block;
    const room = this.memory.storageBytes(level.useOffHeap) - copy.bytes;
    const victims = this.#isWanted(block) ? this.#victims(level.useOffHeap, room, (other) => other.readers === 0) : [];
    if (victims) {
      for (const victim of victims) await this.#evict(victim, { kind: "block", rdd: id });
      return this.#keep(block, copy);
    }
    try {
      const file = await this.#toDisk(block, copy, run);
      if (file) return this.#keep(block, file);
      signal.throwIfAborted();
      this.post({ type: "blockRefused", ...placeOf(id), bytes: copy.bytes });
      return copy.lease();
    } finally {
      void copy.retire();
    }
  }

  /** Makes a copy the block's own, unless the cache was dropped while it was written. */
  #keep(block: Block, copy: Copy): CacheLease {
    const lease = copy.lease();
    if (this.#isWanted(block)) {
      block.copy = copy;
      const [memoryBytes, diskBytes] = copy instanceof MemoryCopy ? [copy.bytes, 0] : [0, copy.bytes];
      this.post({ type: "blockStored", ...placeOf(block.id), memoryBytes, diskBytes });
    } else {
      void copy.retire();
    }
    return lease;
  }

  /** Undefined if its level has no disk, or the disk is full. */
  async #toDisk(block: Block, from: MemoryCopy, run: RunSql): Promise<DiskCopy | undefined> {
    if (!block.level.useDisk) return undefined;
    const file = this.#newFile(block);
    const isStored = await file.store(from.query(false), run).catch(() => false);
    return isStored ? file : undefined;
  }

  /** Evicts in the background, until the blocks in memory take no more than `limit` gives. */
  #shrink(offHeap: boolean, limit: () => Promise<number>, cause: EvictionCause): void {
    if (this.#residents(offHeap).length === 0) return;
    const evicted = this.#tables.inTurn(async () => {
      const victims = this.#victims(offHeap, Math.max(0, await limit()), () => true);
      for (const victim of victims ?? []) await this.#evict(victim, cause);
    });
    // It fails only if the process has ended, which frees the memory too.
    evicted.catch(() => {});
  }

  /** The blocks to evict so that the rest fit in `room`. Undefined if evicting all that may go would not do. */
  #victims(offHeap: boolean, room: number, mayGo: (copy: Copy) => boolean): Resident[] | undefined {
    const victims: Resident[] = [];
    let excess = this.#excess(offHeap, room);
    for (const block of this.#residents(offHeap)) {
      if (excess <= 0 || !mayGo(block.copy)) continue;
      victims.push(block);
      excess -= block.copy.bytes;
    }
    if (excess > 0) return undefined;
    // Blocks differ widely in size, and a large victim may leave room for the small ones before it.
    const needed: Resident[] = [];
    for (const victim of victims.reverse()) {
      if (excess + victim.copy.bytes <= 0) excess += victim.copy.bytes;
      else needed.unshift(victim);
    }
    return needed;
  }

  async #evict(block: Block, cause: EvictionCause): Promise<void> {
    const { copy } = block;
    if (!(copy instanceof MemoryCopy)) return;
    const file = await this.#toDisk(block, copy, (sql) => runOn(copy.process, sql));
    void copy.retire();
    if (this.#isWanted(block) && block.copy === copy) {
      block.copy = file;
      this.post({ type: "blockEvicted", ...placeOf(block.id), diskBytes: file?.bytes ?? 0, cause });
    } else {
      await file?.retire();
    }
  }

  #lose(block: Block, reason: string): void {
    void block.copy?.retire();
    block.copy = undefined;
    this.post({ type: "blockLost", ...placeOf(block.id), reason });
  }

  /** The running process. When it ends, so do the blocks in its memory. Those on disk outlast it. */
  #watchedProcess(): DuckDbProcess {
    const process = this.host.process();
    if (this.#watched.has(process)) return process;
    this.#watched.add(process);
    void process.ended.then((how) => {
      for (const block of this.#blocks.values()) {
        if (block.copy instanceof MemoryCopy && block.copy.isLost) this.#lose(block, `the SQL process ${how}`);
      }
    });
    return process;
  }

  #residents(offHeap: boolean): Resident[] {
    return [...this.#blocks.values()].filter(
      (block): block is Resident => block.copy instanceof MemoryCopy && block.level.useOffHeap === offHeap,
    );
  }

  #excess(offHeap: boolean, room: number): number {
    return sum(this.#residents(offHeap), ({ copy }) => copy.bytes) - room;
  }

  #isWanted(block: Block): boolean {
    return this.#blocks.get(block.id) === block;
  }

  #touch(block: Block): void {
    this.#blocks.delete(block.id);
    this.#blocks.set(block.id, block);
  }

  #newFile({ id, types }: Block): DiskCopy {
    return new DiskCopy(join(this.host.directory, `${newCacheName(id)}.parquet`), types);
  }
}

function placeOf(rdd: number): { rdd: number; partition: number; executor: string } {
  return { rdd, partition: 0, executor: SQL_PROCESS };
}
