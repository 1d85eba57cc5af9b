// What the driver and its JVM say to each other about queries. SqlQuery.java is the other half.

import type { QueryOperator } from "../../../plan/events.js";
import type { Level } from "../../../plan/plan.js";
import type { ChunkRange } from "../../rows/chunk-file.js";

/** A temporary view that one query reads. Its columns are named c0, c1 and so on. */
export type View = { readonly name: string } & (
  | {
      /** Parquet files, as Hadoop patterns. */
      readonly paths: readonly string[];
      /** Whether they have the schema of the view before. */
      readonly likeLast: boolean;
    }
  | {
      /** Of its chunks: those from `firstPart` up to `endPart` among the command's parts, and then those in files. */
      readonly schema: string;
      readonly firstPart: number;
      readonly endPart: number;
      readonly ranges: readonly ChunkRange[];
    }
);

export type QueryOutput =
  | { readonly kind: "rows" }
  | { readonly kind: "chunks"; readonly directory: string }
  /** A cached view of this name. An ordered one has one more column, `position`. */
  | { readonly kind: "cache"; readonly name: string; readonly level: Level; readonly isOrdered: boolean }
  | {
      readonly kind: "parquet";
      readonly directory: string;
      readonly partitionBy: readonly string[];
      readonly options: Readonly<Record<string, string>>;
    };

export interface QueryOrder {
  /** For Spark's UI. */
  readonly name: string;
  readonly text: string;
  /** Expressions that give the columns of `text` their final names and types. */
  readonly columns: readonly string[];
  readonly views: readonly View[];
  /** Whether it asks for a few first rows, which the JVM then fetches as Spark's own `take` does. */
  readonly takesFirst: boolean;
  readonly settings: Readonly<Record<string, string>>;
  readonly output: QueryOutput;
}

/** What a query gives apart from its rows. */
export interface QueryResult {
  /** Of the chunks that it wrote. */
  readonly ranges?: ChunkRange[];
  /** Of the cache that it filled. */
  readonly rows?: number;
  readonly numPartitions?: number;
  /** If it was profiled. */
  readonly operators?: QueryOperator[];
}

export type QueryCommand =
  | ({ type: "query"; query: number; profile: boolean } & QueryOrder)
  /** It ends as a query does. */
  | { type: "query"; query: number; dropView: string }
  | { type: "moreRows" | "cancelQuery"; query: number };

export type QueryEvent =
  /** Its parts are chunks. No more come until `moreRows`. */
  | { type: "rows"; query: number }
  /** A listener event, which the other two may overtake. */
  | { type: "queryJobStarted"; query: number; stages: number[] }
  | ({ type: "queryEnded"; query: number; error?: string; errorClass?: string } & QueryResult);
