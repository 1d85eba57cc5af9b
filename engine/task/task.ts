// The contract between the task runtime and the backend that hosts it. A worker runs one task at a time.

import type { Closure } from "../closure/closure.js";
import type { FileSystem } from "../io/file-system.js";
import type { ComputeMetrics } from "../plan/events.js";
import type { Output, Plan, PlanNode, Shuffle } from "../plan/plan.js";
import type { Batch } from "../values/batch.js";

export interface Task {
  /** At least the nodes of the task's stage. The `slices` of a collection are never read from here. */
  readonly plan: Plan;
  readonly rdd: number;
  readonly partition: number;
  /** Differs between any two attempts at a partition. */
  readonly attempt: number;
  /** How many attempts at this partition came before, in this stage. */
  readonly attemptNumber?: number;
  readonly stageId?: number;
  readonly output: Output;
  /** Seeds `Math.random` in an action. It is drawn for each job, so only a retry repeats the numbers. */
  readonly jobSeed: number;
  /** The job's `classes`. */
  readonly classes: readonly number[];
}

/** The memory that aggregation and sorting may hold before they spill. */
export interface ExecutionMemory {
  /** Grants all of `bytes` or nothing. It may evict blocks, on behalf of RDD `rdd`. */
  acquire(bytes: number, rdd: number): boolean;
  release(bytes: number): void;
}

type Batches = Iterable<Batch> | Promise<Iterable<Batch>>;

/** A persisted partition that a task has begun to compute. */
export interface NewBlock {
  /** In the form of the node's level. */
  readonly batches: Iterable<Batch>;
  /**
   * Takes from the task the accumulator updates made for these batches. It is for a block that is about to be stored,
   * whose updates count even if the task then fails.
   */
  claimUpdates(): Uint8Array[];
}

/**
 * What a task needs from its backend. A task opens all its inputs before it reads any, so opening should
 * hold little. It may stop reading early, and it never changes a batch.
 */
export interface TaskEnvironment {
  readonly memory: ExecutionMemory;
  readonly fileSystem: FileSystem;
  /** A private folder for spill files, which the runtime removes. */
  readonly spillDirectory: string;
  closure(id: number): Closure;
  /** A partition of a `collection` node, or of a `held` node that is not persisted. */
  read(node: PlanNode, partition: number): Batches;
  /** One reducer's batches: by map partition, then in the order written. */
  readShuffle(shuffle: Shuffle, partition: number): Batches;
  /**
   * A partition of a persisted node: its block, or else what `compute` gives, stored if there is room.
   * For a `held` node, `compute` throws.
   */
  readBlock(node: PlanNode, partition: number, compute: () => Promise<NewBlock>): Batches;
  /** Whether a partition of an automatic cache has no block and no room for one, so that encoding it would be waste. */
  declinesBlock?(node: PlanNode, partition: number): boolean;
  /** Takes the task's output. `bucket` is the reducer for a shuffle, and otherwise 0. */
  write(bucket: number, batch: Batch): void;
  /** Given if the map task's output may be bundles, none of over `mostBytes`. It is then that and nothing else. */
  readonly bundles?: { readonly mostBytes: number; write(group: number, bundle: Batch): void };
  /** Takes console output, which the runtime has already capped. */
  log(stream: "stdout" | "stderr", text: string): void;
}

/** Why an attempt failed, as plain data. */
export interface TaskFailure {
  readonly name: string;
  readonly message: string;
  /** Stack frames in the user's code, innermost first. */
  readonly frames: readonly string[];
  /** The RDD that was being computed, and its partition. */
  readonly rdd: number;
  readonly partition: number;
  /** The record that the user's function was given, in short. */
  readonly record: string | null;
}

export type TaskOutcome =
  | { readonly kind: "succeeded"; readonly metrics: ComputeMetrics; readonly accumulated: Uint8Array[] }
  /** `cause` is what was thrown, so that a backend can tell its own errors, such as a lost shuffle file. */
  | { readonly kind: "failed"; readonly failure: TaskFailure; readonly cause: unknown };
