import duckdb from "@duckdb/node-bindings";
import { localFileSystem } from "../../../io/local-file-system.js";
import { duckString } from "../../../sql/types/duck.js";
import { type Chunk, makeChunk } from "../../rows/chunk.js";
import { ChunkFiles, ChunkFileWriter } from "../../rows/chunk-file.js";
import type { Report, Statement } from "../messages.js";
import { closeInput, openInput } from "./chunk-scan.js";
import { type Database, runSql } from "./database.js";
import { layoutOf, readVector } from "./vectors.js";

const PAGE_BYTES = 2 ** 20;
const WATCH_MS = 100;
const STOP_PROFILING = "RESET enable_profiling; RESET profiling_output";

function startProfiling(file: string): string {
  return `SET enable_profiling = 'json'; SET profiling_output = ${duckString(file)}`;
}

/** One statement, from its start until its last page is sent or it is cancelled. */
export class QueryExecution {
  readonly #files = new ChunkFiles(localFileSystem);
  #connection: duckdb.Connection | undefined;
  #cancelled = false;
  #wasReadToEnd = false;
  #fraction = 0;
  /** Set while the driver has not asked for the next page. */
  #resume: (() => void) | undefined;

  constructor(
    private readonly id: number,
    private readonly statement: Statement,
    private readonly report: (report: Report) => void,
  ) {}

  async run(database: Database): Promise<void> {
    const connection = await database.connect();
    this.#connection = connection;
    const watcher = setInterval(() => this.#watch(connection), WATCH_MS);
    const { inputs = [], sql, profileFile, memoryBytes } = this.statement;
    let prepared: duckdb.PreparedStatement | undefined;
    let result: duckdb.Result | undefined;
    try {
      for (const input of inputs) await openInput(connection, input, this.#files);
      if (memoryBytes !== undefined) await database.limitMemory(connection, memoryBytes);
      if (profileFile !== undefined) await runSql(connection, startProfiling(profileFile));
      prepared = await duckdb.prepare(connection, sql);
      result = await duckdb.execute_prepared_streaming(prepared);
      await this.#sendPages(result);
    } catch (error) {
      this.report({ type: "failed", id: this.id, message: (error as Error).message });
    }
    clearInterval(watcher);
    this.#connection = undefined;
    // A new statement ends one that was left unread, and frees its memory.
    if (!this.#wasReadToEnd) await runSql(connection, "SELECT 1").catch(() => {});
    if (profileFile !== undefined) await runSql(connection, STOP_PROFILING).catch(() => {});
    // Left to the garbage collector, these would block this thread until the connection's next statement had ended,
    // which may be waiting for this thread to give it a chunk.
    if (result) duckdb.destroy_result_sync(result);
    if (prepared) duckdb.destroy_prepare_sync(prepared);
    inputs.forEach(closeInput);
    this.#files.closeAll();
    database.release(connection);
  }

  continue(): void {
    this.#resume?.();
  }

  cancel(): void {
    this.#cancelled = true;
    if (this.#connection) duckdb.interrupt(this.#connection);
    this.#resume?.();
  }

  #watch(connection: duckdb.Connection): void {
    // DuckDB forgets an interrupt that comes just before a statement starts.
    if (this.#cancelled) duckdb.interrupt(connection);
    const fraction = duckdb.query_progress(connection).percentage / 100;
    if (fraction <= this.#fraction) return;
    this.#fraction = fraction;
    this.report({ type: "progress", id: this.id, fraction });
  }

  async #sendPages(result: duckdb.Result): Promise<void> {
    const { id, statement } = this;
    const file = statement.file === undefined ? undefined : new ChunkFileWriter(this.#files, statement.file);
    let chunks: Chunk[] = [];
    let bytes = 0;
    for await (const chunk of this.#chunks(result)) {
      if (file) {
        file.append(chunk);
        continue;
      }
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes < PAGE_BYTES || this.#cancelled) continue;
      await new Promise<void>((resolve) => {
        this.#resume = resolve;
        this.report({ type: "page", id, page: { chunks, ranges: [], done: false } });
      });
      chunks = [];
      bytes = 0;
    }
    if (!this.#cancelled) this.report({ type: "page", id, page: { chunks, ranges: file?.chunks ?? [], done: true } });
  }

  async *#chunks(result: duckdb.Result): AsyncGenerator<Chunk> {
    const length = duckdb.column_count(result);
    const layouts = Array.from({ length }, (_, i) => layoutOf(duckdb.column_logical_type(result, i)));
    while (!this.#cancelled) {
      const data = await duckdb.fetch_chunk(result);
      const rows = data ? duckdb.data_chunk_get_size(data) : 0;
      this.#wasReadToEnd = rows === 0;
      if (!data || rows === 0) return;
      const columns = layouts.map((layout, i) => readVector(duckdb.data_chunk_get_vector(data, i), layout, rows));
      yield makeChunk(rows, columns);
    }
  }
}
