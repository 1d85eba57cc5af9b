// The SQL backend for one machine: DuckDB, in a process of its own so that a crash spares the driver.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Conf } from "../../conf/conf.js";
import { folderName } from "../../io/partitions/names.js";
import type { Post } from "../../plan/events.js";
import { DUCKDB_SETUP, duckIdentifier, duckString, fromDuckDbError } from "../../sql/types/index.js";
import { formatBytes } from "../../util/format.js";
import { createContextDirectory, discard, discardSync } from "../../util/local-directory.js";
import type { BackendHost } from "../backend.js";
import type { Chunk } from "../rows/chunk.js";
import type { ChunkRange } from "../rows/chunk-file.js";
import { type ParquetOutput, type SqlBackend, SqlEngineLost, type SqlJob } from "../sql-backend.js";
import { BlockManager } from "./cache/block-manager.js";
import { MemoryShare } from "./memory-share.js";
import type { Page, Statement } from "./messages.js";
import { DuckDbError, DuckDbProcess, ProcessLost } from "./process.js";
import { takeProfile } from "./profile.js";
import { statementOf } from "./scans.js";

/** A shorter query has not paged a cache out, and looking would cost it a share of its time. */
const LONG_QUERY_MS = 100;

export class DuckDbBackend implements SqlBackend {
  readonly exchangeDirectory: string;
  readonly caches: BlockManager;
  private readonly conf: Conf;
  private readonly post: Post;
  readonly #memory: MemoryShare;
  readonly #removeFiles = (): void => discardSync(this.exchangeDirectory);
  #process: DuckDbProcess | undefined;
  #stopped = false;

  constructor({ conf, post, catalog }: Pick<BackendHost, "conf" | "post" | "catalog">, evictsByCost: () => boolean) {
    this.conf = conf;
    this.post = post;
    // Spark's setting may list several folders, one for each disk.
    this.exchangeDirectory = createContextDirectory(conf.localDirectory.split(",")[0]);
    this.#memory = new MemoryShare(conf, catalog);
    this.caches = new BlockManager(this.#memory, post, {
      directory: this.exchangeDirectory,
      catalog,
      evictsByCost,
      process: () => this.#runningProcess(),
      complete: (job, statement) => this.#complete(job, statement),
    });
    process.on("exit", this.#removeFiles);
  }

  async *rows(job: SqlJob): AsyncGenerator<Chunk> {
    for await (const page of this.#execute(job, statementOf(job))) yield* page.chunks;
  }

  async writeChunks(job: SqlJob, directory: string): Promise<ChunkRange[]> {
    return (await this.#complete(job, { ...statementOf(job), file: join(directory, "chunks") })).ranges;
  }

  async writeParquet(job: SqlJob, output: ParquetOutput): Promise<void> {
    const { directory, scratch, folderColumns, compression, metadata } = output;
    const { sql, inputs } = statementOf(job);
    const names = job.plan.output.map(({ name }) => name);
    const folders = names.splice(names.length - folderColumns);
    const columns = names.map((name, i) => `c${i} AS ${duckIdentifier(name)}`);
    const pairs = Object.entries(metadata).map(([key, value]) => `${duckString(key)}: ${duckString(value)}`);
    const format = `FORMAT parquet, COMPRESSION '${compression}', KV_METADATA {${pairs.join(", ")}}`;
    const copy = (items: readonly string[], rest: string, target: string, options: string): Promise<Page> => {
      const query = `SELECT ${items.join(", ")} FROM (${sql}) ${rest}`;
      return this.#complete(job, { sql: `COPY (${query}) TO ${duckString(target)} (${options})`, inputs });
    };

    mkdirSync(directory);
    const onlyPart = join(directory, "part-00000.parquet");
    if (folders.length === 0) {
      await copy(columns, "", onlyPart, format);
      return;
    }
    // A letter before each value keeps NULL apart from any text.
    const keys = folders.map((_, i) => `__p${i}`);
    const values = keys.map((key, i) => `coalesce('v' || c${names.length + i}, 'n') AS ${key}`);
    await copy([...columns, ...values], "", scratch, `${format}, PARTITION_BY (${keys.join(", ")})`);
    moveParts(scratch, directory, folders);
    if (readdirSync(directory).length === 0) await copy(columns, "LIMIT 0", onlyPart, format);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.caches.stop();
    await this.#process?.kill();
    await discard(this.exchangeDirectory);
    process.off("exit", this.#removeFiles);
  }

  /** Runs a statement whose result is one page. */
  async #complete(job: SqlJob, statement: Statement): Promise<Page> {
    let last!: Page;
    for await (const page of this.#execute(job, statement)) last = page;
    return last;
  }

  async *#execute({ id, signal, profiled }: SqlJob, statement: Statement): AsyncGenerator<Page> {
    const progress = (fraction: number): void => this.post({ type: "queryProgressed", job: id, fraction });
    const profileFile = profiled && join(this.exchangeDirectory, `profile-${randomUUID()}.json`);
    const memoryBytes = this.#memory.engineBytes;
    const start = performance.now();
    try {
      const pages = this.#runningProcess().execute({ ...statement, profileFile, memoryBytes }, { signal, progress });
      for await (const page of pages) {
        if (page.done && profileFile) profiled(takeProfile(profileFile));
        yield page;
      }
      if (performance.now() - start > LONG_QUERY_MS) this.caches.evictPagedOut();
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ProcessLost) throw new SqlEngineLost(`The SQL process ${error.message}`);
      throw error instanceof DuckDbError ? this.#explain(error) : error;
    }
  }

  #runningProcess(): DuckDbProcess {
    if (this.#stopped) throw new Error("The SQL process has been stopped");
    if (this.#process?.alive) return this.#process;
    // One that was killed leaves its spills.
    discardSync(join(this.exchangeDirectory, "spill"));
    this.#process = new DuckDbProcess({
      directory: this.exchangeDirectory,
      threads: this.conf.executors,
      memoryBytes: this.#memory.engineBytes,
      setup: DUCKDB_SETUP,
    });
    return this.#process;
  }

  #explain(error: DuckDbError): Error {
    if (error.message.startsWith("Out of Memory Error")) {
      return new RangeError(
        `The query needs more than the ${formatBytes(this.#memory.engineBytes)} of memory that SQL has, for something that ` +
          "cannot be spilled, such as collect_list or a percentile over large groups. Raise spark.executor.memory.",
        { cause: error },
      );
    }
    // What follows quotes the translated query, which the user never wrote.
    return fromDuckDbError(error.message) ?? new DuckDbError(error.message.replace(/\n+LINE \d+:.*/s, ""));
  }
}

/** Moves the files of DuckDB's partition folders into folders that are named as Spark names them. */
function moveParts(from: string, to: string, [column, ...inner]: readonly string[]): void {
  for (const [index, name] of readdirSync(from).entries()) {
    if (column === undefined) {
      mkdirSync(to, { recursive: true });
      renameSync(join(from, name), join(to, `part-${String(index).padStart(5, "0")}.parquet`));
      continue;
    }
    const value = decodeURIComponent(name.slice(name.indexOf("=") + 1));
    moveParts(join(from, name), join(to, folderName(column, value === "n" ? null : value.slice(1))), inner);
  }
}
