// All that the engine tells about itself. Times are milliseconds, and null is a figure that a backend cannot give.

import type { CallSite } from "../closure/closure.js";
import type { Level } from "./plan.js";

/** The work of one task on one partition of one RDD. */
export interface PartitionWork {
  readonly rdd: number;
  readonly partition: number;
  /** Time in this RDD's own operator, without its parents', from a sampling profiler. */
  readonly ms: number;
  readonly records: number;
  /** What these records would take in a deserialized block, estimated from a sample. */
  readonly bytes: number;
  readonly changedCapture?: ChangedCapture;
}

/** A captured value that a task's function changed, although each task has its own copy. */
export interface ChangedCapture {
  /** As the user wrote it. */
  readonly variable: string;
  /** A "counter" is an object whose numbers moved on, as those of a seeded generator do. */
  readonly kind: "set" | "counter";
}

/** What the task runtime measures, on either backend. */
export interface ComputeMetrics {
  readonly runMs: number;
  readonly gcMs: number;
  /** The partitions that it computed. One that it read from a block is not here. */
  readonly computed: readonly PartitionWork[];
  /** Time spent decoding persisted partitions, by RDD, and encoding them if they were computed. */
  readonly cacheMs: readonly { readonly rdd: number; readonly ms: number }[];
  readonly shuffleReadBytes: number;
  readonly shuffleReadRecords: number;
  readonly shuffleWriteBytes: number;
  readonly shuffleWriteRecords: number;
  readonly spillBytes: number;
}

export interface BlockRef {
  readonly rdd: number;
  readonly partition: number;
}

export interface BlockRead extends BlockRef {
  readonly from: "memory" | "disk" | "remote" | null;
}

export interface StageInfo {
  readonly id: number;
  /** The RDDs that it computes or reads from the cache, its last RDD first. */
  readonly rdds: readonly number[];
  /** The shuffle that it writes, or null for the job's result stage. */
  readonly shuffle: number | null;
  readonly parents: readonly number[];
  readonly numTasks: number;
  /** Why it need not run: its map output exists, or all that needs it is cached. Its ancestors are left out. */
  readonly skipped: "shuffle" | "cache" | null;
}

export interface TaskRef {
  readonly job: number;
  readonly stage: number;
  readonly partition: number;
  /** 0 for the first. */
  readonly attempt: number;
  readonly executor: string;
}

/** What needed the room: a block of another RDD, or the aggregation or sort of one. */
export interface EvictionCause {
  readonly kind: "block" | "execution";
  readonly rdd: number | null;
}

/** Why a block was evicted rather than another. */
export type EvictionReason =
  /** Nobody asked for its cache. */
  | { readonly kind: "automatic" }
  /** It had gone unused the longest, and no block was much cheaper to get back. */
  | { readonly kind: "leastRecent" }
  /** It served only to compute, again and again, the block that takes its place. */
  | { readonly kind: "superseded" }
  /** Getting it back takes `restoreMs`: far less, for its size and use, than a block of `spared`, which is older. */
  | { readonly kind: "cheapest"; readonly restoreMs: number; readonly spared: number };

/** The size of the functions that one call ships, and the largest value that they capture. */
export interface ClosureSize {
  readonly closureBytes: number;
  readonly largestCapture: { readonly path: string; readonly bytes: number } | null;
}

/** One operator of a SQL engine's own plan. A list of them has each before its inputs. */
export interface QueryOperator {
  readonly name: string;
  /** Such as the type of a join, or the file of a scan. */
  readonly detail: string | null;
  /** 0 for the operator that gives the result, and one more for each step towards the inputs. */
  readonly depth: number;
  readonly rows: number | null;
  readonly ms: number | null;
}

export type Outcome = "succeeded" | "failed" | "cancelled";

/** Posted by the driver. */
export type DriverEvent =
  | { type: "cellStarted"; cell: number }
  /** A run of the cell's code as JavaScript, each token on its line. `firstLine` counts from 0. */
  | { type: "cellCompiled"; cell: number; firstLine: number; code: string; declares: readonly string[] }
  | { type: "cellEnded"; cell: number }
  /** All executors are gone, with their blocks and map output, because settings changed. */
  | { type: "backendStopped" }
  | ({
      type: "rddCreated";
      rdd: number;
      operator: string;
      /** Such as the path that it reads. */
      detail: string | null;
      site: CallSite;
      numPartitions?: number;
      parents: readonly { rdd: number; shuffle: number | null }[];
      /** The user's function, for `map` and `mapValues`, as `toString` gives it. It never reaches a snapshot. */
      code?: string;
      /** It is a step on the way to the RDD that the call returned, so the user cannot persist it. */
      internal?: boolean;
      /** It is a DataFrame, or a part of a query, and no RDD. */
      isQuery?: boolean;
    } & ClosureSize)
  /** For a count that was not known at creation. For files it is known when they are first listed. */
  | { type: "rddPartitioned"; rdd: number; numPartitions: number }
  /** `variable` is null once no variable holds the RDD directly. */
  | { type: "rddBound"; rdd: number; variable: string | null }
  | { type: "rddNamed"; rdd: number; name: string }
  | { type: "rddPersisted"; rdd: number; level: Level; levelName: string; site: CallSite }
  /** Its blocks are gone: backends post nothing for them. `site` is null when nothing could reach the RDD. */
  | { type: "rddUnpersisted"; rdd: number; site: CallSite | null }
  | { type: "rddCheckpointMarked"; rdd: number; local: boolean; site: CallSite }
  | { type: "rddCheckpointed"; rdd: number; local: boolean }
  /** A source file changed, so the shuffle that `rdd` reads has a new id and no map output. */
  | { type: "shuffleRenewed"; rdd: number; from: number; to: number }
  /** The shuffle that `rdd` reads as `from` is `to` from now on, which `written` says has its map output. */
  | { type: "shuffleSwapped"; rdd: number; from: number; to: number; written: boolean }
  /** The cache of `to` now has the blocks that the cache of `from` had. Backends post nothing for them. */
  | { type: "blocksMoved"; from: number; to: number }
  /**
   * An equal lineage, `from`, had done this work, so `rdd` need not. For a shuffle, `rdd` is the RDD that reads it.
   * It is posted just before the job starts. `savedMs` is task time.
   */
  | { type: "workReused"; rdd: number; from: number; what: "blocks" | "shuffle" | "result"; savedMs: number | null }
  /** The work of `rdd` could have been reused or cached, were it repeatable. */
  | { type: "reusePrevented"; rdd: number; reason: string; site: CallSite }
  /** RDDs with equal fingerprints do the same work. They have equal records too, unless that has an obstacle. */
  | { type: "rddFingerprinted"; rdd: number; fingerprint: string; hasObstacle?: boolean }
  /**
   * What a job uses of the `columns` of a Parquet source, or null if it may use all. `isWhole` says that its rows are
   * cached or moved on the way, so that they are read with every column all the same.
   */
  | { type: "columnsRead"; rdd: number; columns: readonly string[]; used: readonly string[] | null; isWhole: boolean }
  /** No later job can use these. */
  | { type: "released"; rdds: readonly number[]; shuffles: readonly number[] }
  | ({
      type: "jobStarted";
      job: number;
      action: string;
      /** From `sc.setJobDescription`. */
      description?: string;
      site: CallSite;
      rdd: number;
      numPartitions: number;
    } & Partial<ClosureSize>)
  | { type: "jobEnded"; job: number; outcome: Outcome; resultBytes: number }
  /** A query took `ms`. `key` is equal for equal queries, and `hits` has an estimate for each cache that it read. */
  | {
      type: "queryMeasured";
      key: string;
      ms: number;
      hits: readonly { rdd: number; savedMs: number; isRough: boolean }[];
    }
  /** All that variables and views hold and that is out of date, after a cell. `cells` are those to run again. */
  | { type: "rddsStale"; rdds: readonly { rdd: number; text: string; cells: readonly number[] }[] }
  /** One line that the running cell should show, such as that a cache is stale. */
  | { type: "notice"; text: string };

/** Posted by a backend. */
export type BackendEvent =
  | { type: "backendStarted"; master: string; uiUrl: string | null }
  /** `poolBytes` is shared by execution and storage, and execution cannot evict below `protectedBytes`. */
  | { type: "executorAdded"; executor: string; poolBytes: number; protectedBytes: number; offHeapBytes: number }
  /** Its blocks are lost with it: no block event follows. One that was `released` for being idle is no fault. */
  | { type: "executorLost"; executor: string; reason: string; mapOutputs: number | null; released?: boolean }
  /** A job of one stage may do without it. */
  | { type: "stagesPlanned"; job: number; stages: readonly StageInfo[] }
  /** Posted again when a stage is resubmitted, or when a skipped one is needed after all. */
  | { type: "stageStarted"; job: number; stage: StageInfo }
  | { type: "stageEnded"; job: number; stage: number; outcome: Outcome; operators?: readonly QueryOperator[] }
  | ({ type: "taskStarted" } & TaskRef)
  | ({
      type: "taskEnded";
      outcome: Outcome;
      durationMs: number;
      error: string | null;
      metrics: ComputeMetrics | null;
      /** Cache hits. A miss is a persisted RDD among `metrics.computed`. */
      blockReads: readonly BlockRead[];
      /** The most execution memory that it held. */
      peakExecutionBytes: number | null;
    } & TaskRef)
  /** How far the running stage has come, from 0 to 1, where a SQL engine has no tasks to count. */
  | { type: "queryProgressed"; job: number; fraction: number }
  | { type: "taskLogged"; job: number; stage: number; partition: number; stream: "stdout" | "stderr"; text: string }
  /** The copy on one executor as it now stands: new, replicated or promoted. */
  | ({ type: "blockStored"; executor: string; memoryBytes: number; diskBytes: number } & BlockRef)
  /** It left memory. With `diskBytes` 0, this copy is gone. */
  | ({
      type: "blockEvicted";
      executor: string;
      diskBytes: number;
      cause: EvictionCause | null;
      /** Absent under Spark's rules. */
      reason?: EvictionReason;
    } & BlockRef)
  /** It was not stored. `bytes` is as much as was measured. LRU would have made room by evicting from `spared`. */
  | ({ type: "blockRefused"; executor: string; bytes: number | null; spared?: number } & BlockRef)
  /** Its file is missing or corrupt. */
  | ({ type: "blockLost"; executor: string; reason: string } & BlockRef);

export type EngineEvent = DriverEvent | BackendEvent;

export type EventOf<Type extends EngineEvent["type"]> = Extract<EngineEvent, { type: Type }>;

/** `time` is since the epoch. It is now, unless a backend knows better. */
export type Post = (event: EngineEvent, time?: number) => void;
