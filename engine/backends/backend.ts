import type { CacheCatalog } from "../cache/catalog.js";
import type { Closure } from "../closure/closure.js";
import type { Conf } from "../conf/conf.js";
import type { FileSystem } from "../io/file-system.js";
import type { BlockRef, Post } from "../plan/events.js";
import type { Action } from "../plan/operators.js";
import type { Level, Plan } from "../plan/plan.js";
import type { ComputedOutput } from "../task/checksum.js";
import type { TaskFailure } from "../task/task.js";
import type { Batch } from "../values/batch.js";
import type { SqlBackend } from "./sql-backend.js";

export interface Job {
  readonly id: number;
  /** The lineage of `rdd`. */
  readonly plan: Plan;
  readonly rdd: number;
  /** Never empty. */
  readonly partitions: readonly number[];
  readonly action: Action;
  /** What `sc.setJobDescription` had set. */
  readonly description?: string;
  /** The closures that the action needs. */
  readonly actionClosures: readonly number[];
  /** The closures that define record classes. Every task of the job needs them. */
  readonly classes: readonly number[];
  /** Every closure that the job names, broadcast values too. A worker needs each one only once. */
  readonly closures: ReadonlyMap<number, Closure>;
  /** The ids among `closures` that are broadcast values, which workers keep until they are released. */
  readonly broadcasts: ReadonlySet<number>;
  /** Whether eviction weighs what blocks cost. Otherwise it is Spark's, by last use alone. */
  readonly evictsByCost?: boolean;
  readonly signal: AbortSignal;
}

/** Whether running it twice would show. A save commits only the files of its last run. */
export function hasEffects({ kind }: Action): boolean {
  return kind === "foreach" || kind === "foreachPartition";
}

export interface ResultListener {
  /** Once for each partition of the job, in any order. If it throws, the job fails with that error. */
  result(partition: number, batches: Batch[]): void;
  /** For a stored block of `rdd`, or for a successful task whose stage ends at `rdd`, map tasks too. */
  accumulated(rdd: number, partition: number, updates: Uint8Array): void;
}

export interface JobListener extends ResultListener {
  /** The job starts over. Its results so far are void, and so are the updates that came with them, for `rdd`. */
  discardResults(rdd: number): void;
}

/** Thrown by `runJob` when a task has used up its attempts. The driver words it for the user. */
export class TaskAborted extends Error {
  constructor(
    readonly failure: TaskFailure,
    readonly attempts: number,
  ) {
    super(failure.message);
  }
}

/** What the driver no longer needs. A released RDD may be persisted again, and a broadcast sent again. */
export interface Resources {
  readonly rdds?: readonly number[];
  readonly shuffles?: readonly number[];
  readonly broadcasts?: readonly number[];
}

/**
 * Runs plans. It owns scheduling, retries, blocks and shuffle output, and reports them as events.
 * While no job runs it keeps no script from exiting, and nothing of it outlives the driver's process.
 */
export interface Backend {
  readonly defaultParallelism: number;
  readonly fileSystem: FileSystem;
  /** Whether a plan may end in "held" nodes that an earlier plan gave in full. */
  readonly takesPartialPlans: boolean;
  /** Its own engine for SQL, if it has one, which stops when it does. */
  readonly sql?: SqlBackend;
  /** Starts executors ahead of the first job. A failure to start is reported by `runJob`. */
  warmUp(): void;
  /** Settles after the job's events are posted. Rejects with `job.signal.reason` when cancelled. */
  runJob(job: Job, listener: JobListener): Promise<void>;
  /** Takes effect before any job submitted later, even when it is not awaited. */
  release(resources: Resources): Promise<void>;
  /**
   * Files the blocks of the RDD `from` under the equal RDD `to`, which has none, and posts nothing. If the two are one
   * it only changes their level, and otherwise no running job uses `from`. It takes effect as `release` does.
   */
  moveBlocks(from: number, to: number, level: Level): void;
  stop(): Promise<void>;
}

/** Hears of blocks and map output as they are computed, whatever becomes of the task and its job. */
export interface OutputListener {
  /** Before any task can read it. */
  outputComputed(output: ComputedOutput): void;
  /** The accumulator updates that computing a stored block made. */
  blockAccumulated(block: BlockRef, updates: readonly Uint8Array[]): void;
}

/** A backend that trusts a partition to come back the same. `ConsistentBackend` checks that it does. */
export interface Scheduler extends Omit<Backend, "runJob" | "takesPartialPlans"> {
  runJob(job: Job, listener: ResultListener): Promise<void>;
}

/** What a backend has of the driver. */
export interface BackendHost {
  readonly conf: Conf;
  readonly post: Post;
  /** Where blocks are. It has taken in a block event by the time that `post` returns. */
  readonly catalog: CacheCatalog;
  /** What the user calls an RDD. */
  label(rdd: number): string;
}

export type BackendFactory = (host: BackendHost) => Backend;
