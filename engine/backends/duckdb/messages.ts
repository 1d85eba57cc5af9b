// What the driver and the DuckDB process say to each other. Each request has one reply, but for `cancel`.

import type { Chunk } from "../rows/chunk.js";
import type { ChunkRange } from "../rows/chunk-file.js";

export interface ProcessOptions {
  /** For spills and temporary files. The process removes it if the driver dies. */
  readonly directory: string;
  readonly threads: number;
  readonly memoryBytes: number;
  /** Statements that each new connection runs first. */
  readonly setup: readonly string[];
}

/** The table function by which a statement reads one of its inputs: `kindling_chunks(ID)`, with columns c0, c1... */
export const CHUNKS_FUNCTION = "kindling_chunks";

export interface ChunkInput {
  readonly id: number;
  /** DuckDB's name for the type of each column. */
  readonly types: readonly string[];
  readonly chunks: readonly Chunk[];
  readonly ranges: readonly ChunkRange[];
}

export interface Statement {
  readonly sql: string;
  readonly inputs?: readonly ChunkInput[];
  /** If given, the rows go to this file, and the reply tells where they lie. */
  readonly file?: string;
  /** If given, DuckDB writes a profile of the statement to this file, in JSON, before the last page is sent. */
  readonly profileFile?: string;
  /** If given, DuckDB's limit on memory from now on. */
  readonly memoryBytes?: number;
}

export type Request =
  | { readonly type: "start"; readonly id: number; readonly statement: Statement }
  | { readonly type: "continue"; readonly id: number }
  | { readonly type: "cancel"; readonly id: number };

/** Some of a statement's rows. Unless it is `done`, the statement waits for `continue` or `cancel`. */
export interface Page {
  readonly chunks: Chunk[];
  readonly ranges: ChunkRange[];
  readonly done: boolean;
}

export type Report =
  | { readonly type: "page"; readonly id: number; readonly page: Page }
  | { readonly type: "failed"; readonly id: number; readonly message: string }
  | { readonly type: "progress"; readonly id: number; readonly fraction: number }
  /** The statement has stopped, whether it succeeded, failed or was cancelled. */
  | { readonly type: "ended"; readonly id: number };
