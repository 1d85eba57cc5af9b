// What `sc.status()` returns: plain data that survives JSON. Times are milliseconds, instants are since the epoch,
// sizes are bytes, and null is a figure that is not known. Lists run from oldest to newest.

import type { CacheKind } from "../cache/cache.js";
import type { CallSite } from "../closure/closure.js";
import type { Outcome, QueryOperator } from "../plan/events.js";
import type { Level } from "../plan/plan.js";

/** The cache and the executors. It is cheap to take, since it leaves out lineage and jobs. */
export interface StorageStatus {
  readonly time: number;
  /** Null until executors are first started. */
  readonly backend: { readonly master: string; readonly uiUrl: string | null } | null;
  /** The live executors, and the last few that were lost. */
  readonly executors: readonly ExecutorStatus[];
  /** Every persisted RDD, even if it holds no block, and the last few that were unpersisted. */
  readonly caches: readonly CacheStatus[];
  /** The totals of the caches that are no longer listed. */
  readonly unlisted: CacheTotals;
  readonly evictions: readonly Eviction[];
  /** Use over time. Each sample holds until the next, and old samples are thinned. */
  readonly usage: readonly UsageSample[];
  /** The recent cells. Their code is left out, since it may hold secrets. */
  readonly cells: readonly CellStatus[];
}

export interface Status extends StorageStatus {
  /** Every RDD in use, and those that a listed job or cache refers to. A very old parent may be missing. */
  readonly rdds: readonly RddStatus[];
  readonly jobs: readonly JobStatus[];
  /** How many older jobs are no longer listed. */
  readonly droppedJobs: number;
  /** What still applies, the most valuable first. */
  readonly advice: readonly Advice[];
}

export interface CellStatus {
  readonly cell: number;
  readonly start: number;
  /** Null while it runs. */
  readonly end: number | null;
  /** How many jobs it started, listed or not. */
  readonly jobs: number;
}

export interface ExecutorStatus {
  readonly id: string;
  /** The capacity that execution and storage share. */
  readonly poolBytes: number;
  /** The part of the pool from which execution cannot evict. */
  readonly protectedBytes: number;
  /** The capacity for OFF_HEAP blocks. */
  readonly offHeapBytes: number;
  /** Blocks in the pool. */
  readonly memoryUsed: number;
  readonly offHeapUsed: number;
  readonly diskUsed: number;
  /** The most execution memory that one of its tasks held. */
  readonly peakExecutionBytes: number | null;
  readonly runningTasks: number;
  /** Null while it lives. */
  readonly lost: { readonly time: number; readonly reason: string } | null;
}

/**
 * Where a partition of a persisted RDD is. With a copy in memory anywhere it is in "memory". A "refused" one was
 * computed and did not fit, and an "absent" one has not been computed since the RDD was persisted.
 */
export type PartitionState = "memory" | "disk" | "evicted" | "refused" | "lost" | "absent";

export interface PartitionStatus {
  readonly state: PartitionState;
  /** Over all copies. */
  readonly memoryBytes: number;
  readonly diskBytes: number;
  /** Who holds a copy. */
  readonly executors: readonly string[];
}

/** How caches were used. An RDD's totals take in its earlier caches, as when its level was changed. */
export interface CacheTotals {
  /** Partitions read from a block. */
  readonly hits: number;
  /** Partitions that had to be computed, the first time included. */
  readonly misses: number;
  /** The misses on partitions that had been computed before, and were evicted, refused or lost. */
  readonly recomputed: number;
  /** Blocks that left memory, whether or not they went to disk. */
  readonly evictions: number;
  /** Task time that the hits would have taken to compute, less the time to read them. */
  readonly savedMs: number | null;
  /** The part of `savedMs` that rests on cold runs alone, or on a guess at how much of a DataFrame a query needed. */
  readonly roughlySavedMs: number;
  /** Task time spent on `recomputed`, without that of other caches which they were made from. */
  readonly lostMs: number | null;
}

export interface CacheStatus extends CacheTotals {
  readonly rdd: number;
  readonly kind: CacheKind;
  /** What the user calls the RDD. */
  readonly label: string;
  /** Where the RDD was defined. */
  readonly site: CallSite;
  /** Kindling made it unasked, or keeps it for a cell that may be run again. Its `levelName` is then "automatic". */
  readonly automatic: boolean;
  /** The level asked for. */
  readonly level: Level;
  readonly levelName: string;
  /** The level held, in words such as "memory and disk, 2 copies". Null when no block is held. */
  readonly held: string | null;
  /** The fewest copies that a held partition has, or 0. */
  readonly copies: number;
  /** Null while it is persisted. `automatic` says that it was released because nothing could reach it. */
  readonly unpersisted: { readonly time: number; readonly cell: number | null; readonly automatic: boolean } | null;
  /** Set while it is empty because an equal RDD took its blocks. It `isSuperseded` if no variable holds it either. */
  readonly passedTo: { readonly label: string; readonly isSuperseded: boolean } | null;
  /** Its blocks stand in for its lineage, so unpersisting it loses the data. */
  readonly localCheckpoint: boolean;
  /** Null until the RDD's files are listed. */
  readonly numPartitions: number | null;
  readonly cachedPartitions: number;
  /** By index. Empty when the count is not known, and once it is unpersisted. */
  readonly partitions: readonly PartitionStatus[];
  /** Over all copies, off-heap ones too. */
  readonly memoryBytes: number;
  readonly diskBytes: number;
  readonly byExecutor: readonly {
    readonly executor: string;
    readonly memoryBytes: number;
    readonly diskBytes: number;
  }[];
}

/** Blocks of one RDD that left memory for one cause, during one job. */
export interface Eviction {
  /** When the first of them left. */
  readonly time: number;
  readonly cell: number | null;
  readonly rdd: number;
  readonly label: string;
  readonly blocks: number;
  readonly bytes: number;
  readonly toDisk: boolean;
  /** The RDD whose block, or whose aggregation or sort, needed the room. */
  readonly causeRdd: number | null;
  /** In words that follow "evicted", such as "to make room for edges". Null when the backend does not say. */
  readonly cause: string | null;
  /** Why these blocks went rather than others, in words that follow `cause`. Null under Spark's rules. */
  readonly reason: string | null;
  /** Nobody had asked for their cache. */
  readonly automatic: boolean;
}

export interface UsageSample {
  readonly time: number;
  /** The pools and off-heap budgets of the live executors. */
  readonly capacityBytes: number;
  /** Each RDD that holds a block. */
  readonly rdds: readonly {
    readonly rdd: number;
    readonly label: string;
    readonly memoryBytes: number;
    readonly diskBytes: number;
  }[];
}

export interface RddStatus {
  readonly id: number;
  readonly kind: CacheKind;
  /** Its `setName`, else its variable, else its operator with cell and line. */
  readonly label: string;
  /** Its `setName` or variable, past or present. Null when `label` is made from the operator. */
  readonly name: string | null;
  /** The variable that holds it now. */
  readonly variable: string | null;
  readonly operator: string;
  /** It is a step inside an operator, and no RDD that the user's code was given. */
  readonly internal: boolean;
  readonly detail: string | null;
  readonly site: CallSite;
  /** Equal for the RDDs that one call in the code made, as in a loop. */
  readonly origin: string;
  /** `shuffle` is null on a narrow dependency. `written` says that the shuffle's map output exists. */
  readonly parents: readonly { readonly rdd: number; readonly shuffle: number | null; readonly written: boolean }[];
  readonly numPartitions: number | null;
  /** Null unless it has a cache now, and "automatic" if Kindling made that. */
  readonly levelName: string | null;
  readonly cachedPartitions: number;
  /** Set if it still answers from something that has changed. `cells` are those to run again, in order. */
  readonly stale: { readonly text: string; readonly cells: readonly number[] } | null;
  /** Once it is `done`, jobs no longer go back to the parents. */
  readonly checkpoint: { readonly local: boolean; readonly done: boolean } | null;
  /** No later job can use it. */
  readonly released: boolean;
}

/** What one stage did with one RDD. In an old job, one entry may hold the sums for several RDDs of its origin. */
export interface StageRdd {
  readonly rdd: number;
  /** The level at which it was persisted when the stage was planned. */
  readonly levelName: string | null;
  /** Partitions computed, and how many of those had been computed before. */
  readonly computed: number;
  readonly recomputed: number;
  /** Partitions read from the cache. */
  readonly hits: number;
  /** Task time in its own operator, and the records that it gave. Both are 0 if it was not computed. */
  readonly ms: number;
  readonly records: number;
}

/** A bar of the task timeline: one attempt or, in a large or old stage, several in a row on one executor. */
export interface TaskSpan {
  readonly executor: string;
  readonly start: number;
  readonly end: number;
  readonly tasks: number;
  /** Null when it stands for several tasks. */
  readonly partition: number | null;
  /** The highest among its tasks. 0 is a first try. */
  readonly attempt: number;
  /** The worst among its tasks. */
  readonly outcome: Outcome;
  readonly records: number | null;
  /** Read and written. */
  readonly shuffleBytes: number | null;
  readonly spillBytes: number | null;
  readonly gcMs: number | null;
}

/** Sums over a stage's successful tasks. */
export interface StageMetrics {
  /** The records of its last RDD, where that was computed and not read from the cache. */
  readonly records: number;
  readonly gcMs: number;
  readonly shuffleReadBytes: number;
  readonly shuffleReadRecords: number;
  readonly shuffleWriteBytes: number;
  readonly shuffleWriteRecords: number;
  readonly spillBytes: number;
}

export interface StageProgress {
  readonly id: number;
  /** What it is for, such as "words → reduceByKey" or "counts → collect". */
  readonly label: string;
  readonly state: "pending" | "running" | "skipped" | Outcome;
  /** Why it did not run: its map output exists, or all that needs it is cached. */
  readonly skipped: "shuffle" | "cache" | null;
  readonly numTasks: number;
  readonly succeededTasks: number;
  readonly runningTasks: number;
  /** Attempts that failed. */
  readonly failedTasks: number;
  /** How far a running SQL query has come, from 0 to 1, where it has no tasks to count. */
  readonly fraction: number | null;
  readonly start: number | null;
  readonly end: number | null;
}

export interface StageStatus extends StageProgress {
  /** Its last RDD first. */
  readonly rdds: readonly StageRdd[];
  /** The shuffle that it writes, or null for the job's result stage. */
  readonly shuffle: number | null;
  /** Stages of the same job. */
  readonly parents: readonly number[];
  /** Attempts other than a partition's first. */
  readonly retries: number;
  /** The time of all attempts together. */
  readonly taskMs: number;
  /** Null until a task has reported. */
  readonly metrics: StageMetrics | null;
  /** Of the successful tasks. The ratio of `maxMs` to `medianMs` is the stage's skew. */
  readonly durations: { readonly medianMs: number; readonly maxMs: number; readonly slowestPartition: number } | null;
  /** Finished attempts. There are at most a few hundred spans, however many tasks ran. */
  readonly timeline: readonly TaskSpan[];
  /** What the SQL engine ran, each operator before its inputs. Null but for a query in an `%%explain` cell. */
  readonly operators: readonly QueryOperator[] | null;
}

export interface JobProgress {
  readonly id: number;
  readonly action: string;
  /** From `sc.setJobDescription`. */
  readonly description: string | null;
  /** The RDD that the action was called on, and what the user calls it. */
  readonly rdd: number;
  readonly label: string;
  readonly site: CallSite;
  /** The cell that was running, which is not `site.cell` when the action is in an earlier cell's function. */
  readonly cell: number | null;
  readonly state: "running" | Outcome;
  readonly start: number;
  readonly end: number | null;
  /** Parents come before their children. */
  readonly stages: readonly StageProgress[];
}

export interface JobStatus extends JobProgress {
  /** Equal for the jobs that one call in the code started, as in a loop. */
  readonly origin: string;
  readonly resultBytes: number | null;
  readonly stages: readonly StageStatus[];
  readonly reused: readonly ReusedWork[];
  /** The line that keeps its work from being reused or cached unasked. It is known for a job that is not quick. */
  readonly notReused: {
    readonly rdd: number;
    readonly label: string;
    /** Such as "reads the clock". */
    readonly reason: string;
    readonly site: CallSite;
  } | null;
}

/** What a job took over from an equal lineage. A job that took over its result has no stage. */
export interface ReusedWork {
  /** For a shuffle, the RDD that reads it. */
  readonly rdd: number;
  readonly label: string;
  readonly what: "blocks" | "shuffle" | "result";
  /** Where the equal RDD was defined. */
  readonly from: CallSite;
  /** The time that the work had taken. */
  readonly savedMs: number | null;
}

export type RuleName =
  | "missing-persist"
  | "unnecessary-persist"
  | "late-persist"
  | "early-unpersist"
  | "missing-unpersist"
  | "cache-thrash"
  | "wrong-level"
  | "checkpoint-without-cache"
  | "long-lineage"
  | "group-then-reduce"
  | "large-closure"
  | "skew"
  | "large-collect"
  | "small-side-join"
  | "unused-columns"
  | "built-twice"
  | "unshared-state";

export interface Advice {
  readonly rule: RuleName;
  /** The RDD that it is about, and what the user calls it. */
  readonly rdd: number;
  readonly label: string;
  /** The line to change. */
  readonly site: CallSite;
  /** What was measured, in sentences. */
  readonly evidence: string;
  /** What to do, in sentences. Code is between backticks. */
  readonly change: string;
  /** The storage level that the change asks for, if it asks for one. */
  readonly levelName: string | null;
  /** The wall time that the change would have saved, where the rule can tell. */
  readonly savingMs: number | null;
  /** The part of the wall time of the last cell that ran jobs which went on the work that the change avoids. */
  readonly wastedMs: number;
  /** The cells in which the evidence arose. */
  readonly cells: readonly number[];
}

/** A row of `sc.getRDDStorageInfo()`. */
export interface RDDStorageInfo {
  readonly id: number;
  readonly name: string;
  readonly storageLevel: Level;
  readonly numPartitions: number;
  readonly numCachedPartitions: number;
  readonly memSize: number;
  readonly diskSize: number;
}

/** What faults have taken, and what making it again has cost. */
export interface Losses {
  readonly executors: number;
  /** The first few causes, such as "executor 1 was killed". */
  readonly reasons: readonly string[];
  readonly mapOutputs: number | null;
  /** `blocks` counts each partition once, and `missing` those that still have no copy anywhere. */
  readonly blocks: readonly {
    readonly rdd: number;
    readonly label: string;
    readonly blocks: number;
    readonly missing: number;
  }[];
  /** The cached partitions and map tasks that were computed again, and their task time. */
  readonly redone: { readonly partitions: number; readonly mapTasks: number; readonly ms: number };
}
