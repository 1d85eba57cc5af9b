// Decides where each cached DataFrame lives. A cache is one block: a query may give its rows in another order each
// time, so a part that was missing could not be computed again by itself.

import { join } from "node:path";
import { type CacheCatalog, SQL_PROCESS } from "../../../cache/catalog.js";
import { EvictionPolicy, isAutomatic, type Victim } from "../../../cache/eviction/policy.js";
import type { EvictionCause, Post } from "../../../plan/events.js";
import { type Level, spillsToDisk } from "../../../plan/plan.js";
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
import { CachedRows } from "./cached-rows.js";
import { type Copy, DiskCopy, MemoryCopy, numbersIn, type RunSql, runOn } from "./copies.js";
import { MemoryTables } from "./memory-tables.js";
import { bytesOf, Room } from "./room.js";

/** What the caches have of the backend. */
export interface BlockHost {
  readonly directory: string;
  readonly catalog?: CacheCatalog;
  evictsByCost?(): boolean;
  /** Starts it if need be. */
  process(): DuckDbProcess;
  complete(job: SqlJob, statement: Statement): Promise<Page>;
}

/** How much the DataFrames in memory may take before automatic ones are evicted, and before the user's are. */
interface Limits {
  readonly automatic: number;
  readonly user: number;
}

export class BlockManager implements SqlCaches {
  /** By id, the least recently used first. */
  readonly #blocks = new Map<number, CachedRows>();
  readonly #tables = new MemoryTables();
  readonly #watched = new WeakSet<DuckDbProcess>();
  readonly #policy = new EvictionPolicy();
  readonly #room: Room;
  #lookups = 0;

  constructor(
    private readonly memory: MemoryShare,
    private readonly post: Post,
    private readonly host: BlockHost,
  ) {
    this.#room = new Room(memory, host.catalog, this.#policy);
  }

  open(id: number): CacheLease | undefined {
    const block = this.#touch(id);
    if (block.copy?.isLost) {
      this.#lose(block, block.copy instanceof DiskCopy ? "its file is missing or damaged" : "the SQL process ended");
    }
    this.#lookups++;
    this.#followSetting();
    this.#policy.use(block.history, block.copy !== undefined);
    block.missedAt = performance.now();
    return block.copy?.lease();
  }

  isWorthFilling({ id, level }: CacheTarget): boolean {
    const block = this.#blocks.get(id);
    if (!block?.memoryBytes || spillsToDisk(level)) return true;
    if (this.#policy.byCost && block.startCompressing()) return true;
    const { memoryBytes: bytes, history } = block;
    const room = this.#room.capacity(level) - bytes;
    const choice = this.#room.choose(this.#residents(level.useOffHeap), room, { rdd: id, level, history });
    if (choice.victims) return true;
    this.post({ type: "blockRefused", ...placeOf(id), bytes, spared: choice.spared });
    return false;
  }

  async fill(job: SqlJob, { id, level }: CacheTarget): Promise<Filled> {
    const block = this.#touch(id);
    void block.copy?.retire();
    Object.assign(block, { level, copy: undefined, types: job.plan.output.map(({ type }) => type) });
    // It may have had more, on a cluster.
    this.post({ type: "rddPartitioned", rdd: id, numPartitions: 1 });
    const mayFit = level.useMemory && block.memoryBytes < this.#room.capacity(level);
    if (mayFit || !spillsToDisk(level)) return this.#tables.inTurn(() => this.#fillMemory(job, block));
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

  /** Files the rows of `from` under `to`, which is the same cache or has none, and gives them `level`. */
  move(from: number, to: number, level: Level): void {
    const block = this.#blocks.get(from);
    if (!block) return;
    if (from !== to) this.#blocks.delete(from);
    this.#blocks.set(to, Object.assign(block, { rdd: to, level }));
  }

  /** An RDD has stored a block, and DataFrames may have only the memory that RDDs leave. */
  giveWayTo(rdd: number): void {
    for (const useOffHeap of this.#blocks.has(rdd) ? [] : [false, true]) {
      this.#shrink(useOffHeap, { kind: "block", rdd }, async () => ({
        automatic: this.#room.capacity({ useOffHeap, automatic: true }),
        user: this.#room.capacity({ useOffHeap }),
      }));
    }
  }

  /** Tasks have needed `bytes` between them to aggregate or sort, which automatic caches must leave free. */
  giveWayToTasks(bytes: number): void {
    const automatic = this.memory.storageBytes(false) - bytes;
    if (bytesOf(this.#residents(false)) <= automatic) return;
    this.#shrink(false, { kind: "execution", rdd: null }, async () => ({ automatic, user: Infinity }));
  }

  /** If a query needed the memory of cached tables, evicts those that are not protected, as an executor would. */
  evictPagedOut(): void {
    const { protectedBytes } = this.memory;
    const residents = this.#residents(false);
    if (bytesOf(residents) <= protectedBytes && !residents.some(isAutomatic)) return;
    const { process } = residents[0].copy as MemoryCopy;
    this.#shrink(false, { kind: "execution", rdd: null }, async () => {
      const arePagedOut = await this.#tables.arePagedOut(process);
      return arePagedOut ? { automatic: 0, user: protectedBytes } : { automatic: Infinity, user: Infinity };
    });
  }

  /** The backend is about to end the process and remove the files. */
  stop(): void {
    this.#blocks.clear();
  }

  async #fillMemory(job: SqlJob, block: CachedRows): Promise<Filled> {
    const { rdd: id, level } = block;
    const { sql, inputs } = statementOf(job);
    const run = (statement: string): Promise<Page> =>
      this.host.complete({ ...job, profiled: undefined }, { sql: statement });
    const create = (table: string, tooLarge: AbortSignal): Promise<Page> => {
      const signal = AbortSignal.any([job.signal, tooLarge]);
      return this.host.complete({ ...job, signal }, { sql: `CREATE TABLE ${table} AS ${sql}`, inputs });
    };
    const capacity = this.#room.capacity(level);
    const mostBytes = spillsToDisk(level) ? Infinity : capacity * block.oversize;
    const options = { id, compressed: block.isCompressed, mostBytes };
    const made = await this.#tables.create(this.#watchedProcess(), options, create, run);
    block.measure(made?.copy.bytes ?? capacity + 1);
    if (made) return { lease: await this.#place(block, made.copy, run, job.signal), rows: numbersIn(made.page, 1)[0] };
    this.post({ type: "blockRefused", ...placeOf(id), bytes: null });
    return { lease: undefined, rows: 0 };
  }

  /** Keeps a new table in memory if evicting others makes room for it, and else on disk or only for its lease. */
  async #place(block: CachedRows, copy: MemoryCopy, run: RunSql, signal: AbortSignal): Promise<CacheLease> {
    const { rdd: id, level } = block;
    if (!this.#isWanted(block)) return this.#keep(block, copy);
    const choice = this.#room.choose(this.#residents(level.useOffHeap), this.#room.capacity(level) - copy.bytes, block);
    if (choice.victims) {
      for (const victim of choice.victims) await this.#evict(victim, { kind: "block", rdd: id });
      const lease = this.#keep(block, copy);
      this.#room.reclaim(bytesOf(this.#residents(false)));
      return lease;
    }
    try {
      const file = await this.#toDisk(block, copy, run);
      if (file) return this.#keep(block, file);
      signal.throwIfAborted();
      this.post({ type: "blockRefused", ...placeOf(id), bytes: copy.bytes, spared: choice.spared });
      return copy.lease();
    } finally {
      void copy.retire();
    }
  }

  /** Makes a copy the block's own, unless the cache was dropped while it was written. */
  #keep(block: CachedRows, copy: Copy): CacheLease {
    const lease = copy.lease();
    if (this.#isWanted(block)) {
      block.copy = copy;
      const [memoryBytes, diskBytes] = copy instanceof MemoryCopy ? [copy.bytes, 0] : [0, copy.bytes];
      this.post({ type: "blockStored", ...placeOf(block.rdd), memoryBytes, diskBytes });
    } else {
      void copy.retire();
    }
    return lease;
  }

  /** Undefined if its level has no disk, or the disk is full. */
  async #toDisk(block: CachedRows, from: MemoryCopy, run: RunSql): Promise<DiskCopy | undefined> {
    if (!spillsToDisk(block.level)) return undefined;
    const file = this.#newFile(block);
    const isStored = await file.store(from.query(false), run).catch(() => false);
    return isStored ? file : undefined;
  }

  /** Evicts in the background, even blocks that are being read, until the rest are within the limits. */
  #shrink(offHeap: boolean, cause: EvictionCause, limits: () => Promise<Limits>): void {
    if (this.#residents(offHeap).length === 0) return;
    const evictTo = async (residents: CachedRows[], bytes: number): Promise<void> => {
      const unread = residents.map((block) => ({ ...block, readers: 0, original: block }));
      for (const { block, reason } of this.#room.choose(unread, Math.max(0, bytes)).victims ?? []) {
        await this.#evict({ block: block.original, reason }, cause);
      }
    };
    const evicted = this.#tables.inTurn(async () => {
      const { automatic, user } = await limits();
      const users = this.#residents(offHeap).filter((block) => !isAutomatic(block));
      this.#followSetting();
      await evictTo(this.#residents(offHeap).filter(isAutomatic), automatic - bytesOf(users));
      await evictTo(users, user);
      this.#room.reclaim(bytesOf(this.#residents(false)));
    });
    // It fails only if the process has ended, which frees the memory too.
    evicted.catch(() => {});
  }

  async #evict({ block, reason }: Victim<CachedRows>, cause: EvictionCause): Promise<void> {
    const { copy } = block;
    if (!(copy instanceof MemoryCopy)) return;
    const file = await this.#toDisk(block, copy, (sql) => runOn(copy.process, sql));
    void copy.retire();
    if (this.#isWanted(block) && block.copy === copy) {
      block.copy = file;
      block.history.evicted();
      this.post({ type: "blockEvicted", ...placeOf(block.rdd), diskBytes: file?.bytes ?? 0, cause, reason });
    } else {
      await file?.retire();
    }
  }

  #lose(block: CachedRows, reason: string): void {
    void block.copy?.retire();
    // With no size, it does not pass for one that found no room.
    Object.assign(block, { copy: undefined, memoryBytes: 0 });
    this.post({ type: "blockLost", ...placeOf(block.rdd), reason });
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

  #residents(offHeap: boolean): CachedRows[] {
    return [...this.#blocks.values()].filter(
      ({ copy, level }) => copy instanceof MemoryCopy && level.useOffHeap === offHeap,
    );
  }

  #isWanted(block: CachedRows): boolean {
    return this.#blocks.get(block.rdd) === block;
  }

  /** Makes a cache's record the most recently used. */
  #touch(id: number): CachedRows {
    const block = this.#blocks.get(id) ?? new CachedRows(id);
    this.#blocks.delete(id);
    this.#blocks.set(id, block);
    return block;
  }

  /** To the policy, each time that a query looks for a cache is a job. */
  #followSetting(): void {
    this.#policy.enterJob(this.#lookups, this.host.evictsByCost?.() ?? false);
  }

  #newFile({ rdd, types }: CachedRows): DiskCopy {
    return new DiskCopy(join(this.host.directory, `${newCacheName(rdd)}.parquet`), types);
  }
}

function placeOf(rdd: number): { rdd: number; partition: number; executor: string } {
  return { rdd, partition: 0, executor: SQL_PROCESS };
}
