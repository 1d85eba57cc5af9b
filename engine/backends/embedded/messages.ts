// What the driver and an executor say to each other, over three pipes.

import type { Closure } from "../../closure/closure.js";
import type { BlockRead, BlockRef, ComputeMetrics } from "../../plan/events.js";
import type { Level, Output, Plan } from "../../plan/plan.js";
import type { ComputedOutput } from "../../task/checksum.js";
import type { TaskFailure } from "../../task/task.js";
import type { Batch } from "../../values/batch.js";
import type { BlockEvent, MemoryBudget } from "./storage/block-store.js";
import type { SharePiece } from "./storage/bundle-runs.js";
import type { MapOutput } from "./storage/map-output.js";
import type { Piece } from "./storage/pieces.js";

/** Carries `Order`s to the main thread, and only while it runs no task. */
export const ORDER_FD = 3;
/** Carries `Report`s. It blocks, so a busy task can report without its event loop. */
export const REPORT_FD = 4;
/** Carries `Signal`s to the watchdog thread, which listens while a task spins, and a byte back for each ping. */
export const SIGNAL_FD = 5;

/** The argument of an executor's process. */
export interface ExecutorOptions {
  readonly budget: MemoryBudget;
  /** The context's folder, which holds map output. */
  readonly contextDirectory: string;
  /** The executor's own folder, which goes when it does. */
  readonly directory: string;
  /** 0 for no limit. */
  readonly maxResultSize: number;
  /** The resident size at which the process ends itself, since buffers escape the heap limit. */
  readonly residentLimit: number;
}

/** What the tasks of a stage have in common. */
export interface StageDefinition {
  readonly id: number;
  readonly plan: Plan;
  readonly rdd: number;
  readonly output: Output;
  readonly classes: readonly number[];
  readonly jobSeed: number;
  readonly evictsByCost?: boolean;
}

/** Data that a task gets through the driver. `id` is a shuffle's or an RDD's. */
export interface InputRef {
  readonly kind: "slice" | "shuffle" | "block";
  readonly id: number;
  readonly partition: number;
}

export function inputKey({ kind, id, partition }: InputRef): string {
  return `${kind} ${id} ${partition}`;
}

export interface RunOrder {
  readonly type: "run";
  /** Rises with each attempt of any task. */
  readonly task: number;
  /** How many attempts at this partition came before, in this stage. */
  readonly attemptNumber?: number;
  readonly partition: number;
  /** Null if it is the stage of the executor's previous task. */
  readonly stage: StageDefinition | null;
  /** Those that the executor lacks. Their bytes, which may be a large broadcast, are the order's attachments. */
  readonly closures: readonly Omit<Closure, "bytes">[];
  readonly forget: readonly number[];
  /** RDDs that were unpersisted after the job was planned. */
  readonly unpersisted: readonly number[];
  /** What the driver expects the task to read, by `inputKey`. The task asks for anything else. */
  readonly inputs: ReadonlyMap<string, readonly SharePiece[]>;
}

/** Drops the blocks of an RDD, or files them under another id or level. */
export type StoreChange =
  | { readonly kind: "remove"; readonly rdd: number }
  | { readonly kind: "move"; readonly rdd: number; readonly to: number; readonly level: Level };

/** Makes the changes in order, and forgets the closures. */
export interface TidyOrder {
  readonly type: "tidy";
  readonly request: number;
  readonly changes: readonly StoreChange[];
  readonly closures: readonly number[];
}

export type Order = RunOrder | TidyOrder;

/** A signal that the main thread handles, when idle or between two batches of a task. */
export type Mail =
  | { readonly type: "answer"; readonly task: number; readonly question: number; readonly pieces: Answer }
  | { readonly type: "export"; readonly request: number; readonly block: BlockRef }
  | {
      readonly type: "import";
      readonly request: number;
      readonly block: BlockRef;
      readonly level: Level;
      readonly pieces: readonly Piece[];
    };

export type Signal = Mail | { readonly type: "cancel"; readonly task: number } | { readonly type: "ping" };

/** Null when the data does not exist. */
export type Pieces = readonly Piece[] | null;
/** Only that for a shuffle is ever more than `Pieces`. */
export type Answer = readonly SharePiece[] | null;

export interface TaskSuccess {
  readonly kind: "succeeded";
  readonly metrics: ComputeMetrics;
  readonly accumulated: Uint8Array[];
  /** The end of a result task's output. The rest came in `output` reports. */
  readonly batches: Batch[];
  readonly mapOutput: MapOutput | null;
  /** Of the map output. */
  readonly checksum: ComputedOutput | null;
}

/** Something that the task read is gone, through no fault of its own. */
export interface InputLoss {
  readonly kind: "inputLost";
  readonly reason: string;
  readonly files: readonly string[];
}

export type TaskResult =
  | TaskSuccess
  | InputLoss
  | { readonly kind: "failed"; readonly failure: TaskFailure }
  /** A failure that no retry can mend. */
  | { readonly kind: "fatal"; readonly reason: string }
  | { readonly kind: "cancelled" };

export interface FinishedReport {
  readonly type: "finished";
  readonly result: TaskResult;
  readonly blockReads: readonly BlockRead[];
  readonly peakExecutionBytes: number;
}

/** About the one task that the executor is running. */
export type TaskReport =
  | FinishedReport
  | { readonly type: "output"; readonly batches: Batch[] }
  | { readonly type: "log"; readonly stream: "stdout" | "stderr"; readonly text: string }
  | { readonly type: "question"; readonly question: number; readonly input: InputRef };

export type Report =
  | TaskReport
  | { readonly type: "ready" }
  | { readonly type: "reply"; readonly request: number; readonly pieces: Pieces }
  | { readonly type: "block"; readonly event: BlockEvent }
  | { readonly type: "computed"; readonly output: ComputedOutput }
  | { readonly type: "blockAccumulated"; readonly block: BlockRef; readonly updates: Uint8Array[] }
  | { readonly type: "uncaught"; readonly error: string };
