import { sum } from "../../../util/collections.js";
import { newCacheName } from "../../sql-backend.js";
import type { Page } from "../messages.js";
import type { DuckDbProcess } from "../process.js";
import { MemoryCopy, numbersIn, type RunSql, runOn } from "./copies.js";

const MEASURE = `SELECT CAST(memory_usage_bytes AS BIGINT), CAST(temporary_storage_bytes AS BIGINT)
  FROM duckdb_memory() WHERE tag = 'IN_MEMORY_TABLE'`;
const WATCH_MS = 250;

interface TableOptions {
  readonly id: number;
  readonly compressed: boolean;
  /** It is given up when it is found to be larger, before any compression. */
  readonly mostBytes: number;
}

/** The tables that DuckDB holds in memory. It tells only the size of them all, so they change one at a time. */
export class MemoryTables {
  readonly #attached = new Set<MemoryCopy>();
  #last: Promise<unknown> = Promise.resolve();
  /** Made apart from `create`, whose arguments lead to a lineage that a copy must not keep reachable. */
  readonly #detachInTurn = (copy: MemoryCopy): Promise<void> => this.inTurn(() => this.#detach(copy));

  /** Runs `change` when the earlier ones have ended. It must not wait for a later one. */
  inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.#last.then(change);
    this.#last = result.catch(() => {});
    return result;
  }

  /**
   * Call it in a turn. `create` runs the statement that makes the table, until its signal says that the table is too
   * large, and `run` runs any other. Undefined if it was too large.
   */
  async create(
    process: DuckDbProcess,
    { id, compressed, mostBytes }: TableOptions,
    create: (table: string, tooLarge: AbortSignal) => Promise<Page>,
    run: RunSql,
  ): Promise<{ copy: MemoryCopy; page: Page } | undefined> {
    const copy = new MemoryCopy(process, newCacheName(id), this.#detachInTurn);
    const tooLarge = new AbortController();
    // DuckDB would page a table out for as long as the disk had room.
    const check = async (): Promise<void> => {
      if ((await this.#newBytes(run)) > mostBytes) tooLarge.abort();
    };
    const watcher = mostBytes < Infinity ? setInterval(() => check().catch(() => {}), WATCH_MS) : undefined;
    try {
      await run(`ATTACH ':memory:' AS ${copy.database} (COMPRESS ${compressed})`);
      const page = await create(copy.table, tooLarge.signal).finally(() => clearInterval(watcher));
      if (compressed) await run(`CHECKPOINT ${copy.database}`);
      copy.bytes = await this.#newBytes(run);
      this.#attached.add(copy);
      return { copy, page };
    } catch (error) {
      clearInterval(watcher);
      await this.#detach(copy);
      if (tooLarge.signal.aborted && error === tooLarge.signal.reason) return undefined;
      throw error;
    }
  }

  /** Whether DuckDB has moved a part of some table to its spill files, which it does without a word. */
  async arePagedOut(process: DuckDbProcess): Promise<boolean> {
    return numbersIn(await runOn(process, MEASURE), 2)[1] > 0;
  }

  /** The size of the table that is being made. */
  async #newBytes(run: RunSql): Promise<number> {
    const [resident, pagedOut] = numbersIn(await run(MEASURE), 2);
    const others = sum([...this.#attached], (other) => (other.isLost ? 0 : other.bytes));
    return Math.max(0, resident + pagedOut - others);
  }

  async #detach(copy: MemoryCopy): Promise<void> {
    this.#attached.delete(copy);
    // It fails only if the process has ended, which frees the table too.
    await runOn(copy.process, `DETACH DATABASE IF EXISTS ${copy.database}`).catch(() => {});
  }
}
