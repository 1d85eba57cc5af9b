import type { StoredType } from "../io/parquet/types.js";
import type { QueryOperator } from "../plan/events.js";
import type { Level } from "../plan/plan.js";
import type { Plan } from "../sql/tree/index.js";
import type { Value } from "../sql/types/index.js";
import { sum } from "../util/collections.js";
import { type Chunk, rowCountOf } from "./rows/chunk.js";
import type { ChunkRange } from "./rows/chunk-file.js";

/** Rows that are in chunks: those that the driver holds, and then those in files of the exchange folder. */
export interface ChunkScan {
  readonly kind: "chunks";
  readonly chunks: readonly Chunk[];
  readonly ranges: readonly ChunkRange[];
}

/** A table for a scan without columns, such as the answer to a command. Both engines have `range`. */
export function withoutColumns({ chunks, ranges }: ChunkScan): string {
  return `range(${sum(chunks, rowCountOf) + sum(ranges, ({ rows }) => rows)})`;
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

export interface CacheScan {
  readonly kind: "cache";
  readonly lease: CacheLease;
  /** Whether it has one more column, which rises with the order of the rows. Only an ordered cache can. */
  readonly numbered: boolean;
}

/** Where the rows of a plan come from, if the engine does not compute them. */
export type Scan = ChunkScan | ParquetScan | CacheScan;

export interface SqlJob {
  /** What `sc.setJobDescription` had set. */
  readonly description?: string;
  readonly id: number;
  readonly plan: Plan;
  /** It has every relation that the plan reads, and every call of the user's functions. */
  readonly scans: ReadonlyMap<Plan, Scan>;
  /** The session's time zone, and its settings that affect only speed, by their `spark.sql.` names. */
  readonly settings: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
  /** If given, the query is profiled, and this hears of its operators before it ends. */
  readonly profiled?: (operators: readonly QueryOperator[]) => void;
}

export interface CacheTarget {
  /** What block events call `rdd`. */
  readonly id: number;
  readonly level: Level;
  /** Whether its rows have an order that later queries may rely on. */
  readonly isOrdered: boolean;
}

/** A cache that a query reads. Its rows last until `close`, even if it is evicted or dropped meanwhile. */
export interface CacheLease {
  /** Text that may follow FROM. Throws `SqlEngineLost` if the rows went with the engine's process. */
  table(numbered: boolean): string;
  close(): void;
}

export interface Filled {
  /** It reads the rows even if they did not fit. Undefined if they were so many that the fill was given up. */
  readonly lease: CacheLease | undefined;
  readonly rows: number;
}

/** Holds the rows of cached plans, and reports where they are by block events. */
export interface SqlCaches {
  /** Undefined if it has to be filled first. */
  open(id: number): CacheLease | undefined;
  /** False if its rows are known not to fit, so that a query had better compute only those that it needs. */
  isWorthFilling(target: CacheTarget): boolean;
  /** Stores the job's rows. */
  fill(job: SqlJob, target: CacheTarget): Promise<Filled>;
  /** Files the rows of one cache under an equal one, or only changes their level. Neither is being filled. */
  move(from: number, to: number, level: Level): void;
  /** Takes effect at once, also on a fill that is running, and posts nothing. Settles when the memory is free. */
  drop(id: number): Promise<void>;
}

let lastCacheName = 0;

/** A new name for a table or a file of a cache. */
export function newCacheName(id: number): string {
  return `kindling_cache_${id}_${++lastCacheName}`;
}

/** The cache whose table or file an engine's text names. */
export function cacheNamedIn(text: string): number | undefined {
  const id = /kindling_cache_(\d+)_/.exec(text)?.[1];
  return id === undefined ? undefined : Number(id);
}

/** The plans of a job that `printPlan` is to call numbered. */
export function numberedPlans({ scans }: SqlJob): Set<Plan> {
  return new Set([...scans].filter(([, scan]) => scan.kind === "cache" && scan.numbered).map(([plan]) => plan));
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
  readonly caches: SqlCaches;
  /** The rows in order. It keeps only a little ahead of its reader, and stops when the reader does. */
  rows(job: SqlJob): AsyncIterable<Chunk>;
  /** Writes the rows to a new folder, and gives where each chunk lies, in order. */
  writeChunks(job: SqlJob, directory: string): Promise<ChunkRange[]>;
  writeParquet(job: SqlJob, output: ParquetOutput): Promise<void>;
  stop(): Promise<void>;
}
