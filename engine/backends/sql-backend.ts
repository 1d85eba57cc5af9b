import type { StoredType } from "../io/parquet/types.js";
import type { Plan } from "../sql/tree/index.js";
import type { Value } from "../sql/types/index.js";
import type { Chunk } from "./rows/chunk.js";
import type { ChunkRange } from "./rows/chunk-file.js";

/** Rows that are in chunks: those that the driver holds, and then those in files of the exchange folder. */
export interface ChunkScan {
  readonly kind: "chunks";
  readonly chunks: readonly Chunk[];
  readonly ranges: readonly ChunkRange[];
}

export interface StoredColumn {
  readonly name: string;
  /** Its place among the columns of the file. */
  readonly position: number;
  readonly type: StoredType;
}

export interface ScannedFile {
  readonly path: string;
  /** Where the file has each of the plan's first columns. Null if it lacks one, whose values are then NULL. */
  readonly columns: readonly (StoredColumn | null)[];
  /** What the file's folders give to the remaining columns. */
  readonly folderValues: readonly Value[];
}

/** The driver has listed the files and settled their schema, so every engine reads the same rows. */
export interface ParquetScan {
  readonly kind: "parquet";
  readonly files: readonly ScannedFile[];
}

/** Where the rows of a plan come from, if the engine does not compute them. */
export type Scan = ChunkScan | ParquetScan;

export interface SqlJob {
  readonly id: number;
  readonly plan: Plan;
  /** It has every relation that the plan reads, and every call of the user's functions. */
  readonly scans: ReadonlyMap<Plan, Scan>;
  /** The session's time zone, and its settings that affect only speed, by their `spark.sql.` names. */
  readonly settings: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
}

export interface ParquetOutput {
  /** Does not exist yet. It becomes a folder of files named `part-N...`, which has one even if there is no row. */
  readonly directory: string;
  /** An empty folder on the same disk, which the driver removes. */
  readonly scratch: string;
  /** How many of the plan's last columns are strings that name folders, as `folderName` spells them. */
  readonly folderColumns: number;
  readonly compression: "uncompressed" | "snappy" | "gzip" | "zstd" | "lz4_raw";
  /** For the footer of each file. */
  readonly metadata: Readonly<Record<string, string>>;
}

/** The engine's process ended under a query. It starts again for the next, so the driver may try once more. */
export class SqlEngineLost extends Error {
  override name = "SqlEngineLost";
}

/**
 * Runs plans of Spark SQL. A query that fails as it would in Spark rejects with a `SqlError`, and one that is
 * cancelled with `job.signal.reason`; either way it has stopped by then. The backend starts with its first query,
 * keeps no script from exiting while none runs, and leaves nothing behind when the driver's process ends.
 */
export interface SqlBackend {
  /** A folder that the engine and every executor can reach, for chunk files. It lasts until `stop`. */
  readonly exchangeDirectory: string;
  /** The rows in order. It keeps only a little ahead of its reader, and stops when the reader does. */
  rows(job: SqlJob): AsyncIterable<Chunk>;
  /** Writes the rows to a new folder, and gives where each chunk lies, in order. */
  writeChunks(job: SqlJob, directory: string): Promise<ChunkRange[]>;
  writeParquet(job: SqlJob, output: ParquetOutput): Promise<void>;
  stop(): Promise<void>;
}
