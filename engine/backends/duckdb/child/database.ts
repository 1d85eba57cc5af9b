import { join } from "node:path";
import duckdb from "@duckdb/node-bindings";
import type { ProcessOptions } from "../messages.js";
import { registerChunkScan } from "./chunk-scan.js";

const PROGRESS_SETUP = ["SET enable_progress_bar = true", "SET enable_progress_bar_print = false"];

export async function runSql(connection: duckdb.Connection, sql: string): Promise<void> {
  duckdb.destroy_result_sync(await duckdb.query(connection, sql));
}

/** One database in memory, with a connection for each statement that is running. */
export class Database {
  readonly #idle: duckdb.Connection[] = [];

  private constructor(
    private readonly database: duckdb.Database,
    private readonly setup: readonly string[],
    private memoryBytes: number,
  ) {}

  static async open({ directory, threads, memoryBytes, setup }: ProcessOptions): Promise<Database> {
    const settings = {
      // DuckDB would otherwise download what it lacks.
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_community_extensions: "false",
      allow_persistent_secrets: "false",
      // It knows a file by its time to the second, and so could miss a change.
      enable_external_file_cache: "false",
      temp_directory: join(directory, "spill"),
      memory_limit: `${memoryBytes}B`,
      threads: String(threads),
    };
    const config = duckdb.create_config();
    for (const [name, value] of Object.entries(settings)) duckdb.set_config(config, name, value);
    const database = new Database(await duckdb.open(undefined, config), [...PROGRESS_SETUP, ...setup], memoryBytes);
    const first = await database.connect();
    registerChunkScan(first);
    database.release(first);
    return database;
  }

  async connect(): Promise<duckdb.Connection> {
    const idle = this.#idle.pop();
    if (idle) return idle;
    const connection = await duckdb.connect(this.database);
    await runSql(connection, this.setup.join(";"));
    return connection;
  }

  async limitMemory(connection: duckdb.Connection, bytes: number): Promise<void> {
    if (bytes === this.memoryBytes) return;
    try {
      await runSql(connection, `SET memory_limit = '${bytes}B'`);
      this.memoryBytes = bytes;
    } catch {
      // Another statement holds more than that. The next one tries again.
    }
  }

  release(connection: duckdb.Connection): void {
    this.#idle.push(connection);
  }
}
