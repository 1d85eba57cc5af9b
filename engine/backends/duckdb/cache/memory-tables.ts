import { sum } from "../../../util/collections.js";
import { newCacheName } from "../../sql-backend.js";
import type { Page } from "../messages.js";
import type { DuckDbProcess } from "../process.js";
import { MemoryCopy, numbersIn, runOn } from "./copies.js";

const MEASURE = `SELECT CAST(memory_usage_bytes AS BIGINT), CAST(temporary_storage_bytes AS BIGINT)
  FROM duckdb_memory() WHERE tag = 'IN_MEMORY_TABLE'`;

/** The tables that DuckDB holds in memory. It tells only the size of them all, so they change one at a time. */
export class MemoryTables {
  readonly #attached = new Set<MemoryCopy>();
  #last: Promise<unknown> = Promise.resolve();

  /** Runs `change` when the earlier ones have ended. It must not wait for a later one. */
  inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.#last.then(change);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Call it in a turn. `create` runs the statement that makes the table, and `run` any other. */
  async create(
    process: DuckDbProcess,
    { id, compressed }: { readonly id: number; readonly compressed: boolean },
    create: (table: string) => Promise<Page>,
    run: (sql: string) => Promise<Page>,
  ): Promise<{ copy: MemoryCopy; page: Page }> {
    const copy = new MemoryCopy(process, newCacheName(id), (own) => this.inTurn(() => this.#detach(own)));
    try {
      await run(`ATTACH ':memory:' AS ${copy.database} (COMPRESS ${compressed})`);
      const page = await create(copy.table);
      if (compressed) await run(`CHECKPOINT ${copy.database}`);
      const [resident, pagedOut] = numbersIn(await run(MEASURE), 2);
      const others = sum([...this.#attached], (other) => (other.isLost ? 0 : other.bytes));
      copy.bytes = Math.max(0, resident + pagedOut - others);
      this.#attached.add(copy);
      return { copy, page };
    } catch (error) {
      await this.#detach(copy);
      throw error;
    }
  }

  /** Whether DuckDB has moved a part of some table to its spill files, which it does without a word. */
  async arePagedOut(process: DuckDbProcess): Promise<boolean> {
    return numbersIn(await runOn(process, MEASURE), 2)[1] > 0;
  }

  async #detach(copy: MemoryCopy): Promise<void> {
    this.#attached.delete(copy);
    // It fails only if the process has ended, which frees the table too.
    await runOn(copy.process, `DETACH DATABASE IF EXISTS ${copy.database}`).catch(() => {});
  }
}
