// What the driver, the JVMs and the workers say to each other. The JVMs read the JSON and never the binary parts.

import type { Move } from "../../io/file-system.js";
import type { BlockRead, ComputeMetrics, Outcome } from "../../plan/events.js";
import type { Level, Output, Plan } from "../../plan/plan.js";
import type { ComputedOutput } from "../../task/checksum.js";
import type { TaskFailure } from "../../task/task.js";
import type { QueryCommand, QueryEvent } from "./sql/messages.js";

/** The names under which a worker fetches things. */
export const keys = {
  closure: (id: number): string => `closure/${id}`,
  slice: ({ id, edition = 0 }: { id: number; edition?: number }, partition: number): string =>
    `slice/${id}/${edition}/${partition}`,
  bundle: (index: number): string => `bundle/${index}`,
  /** These two name a fragment's inputs. */
  rdd: (id: number): string => `rdd/${id}`,
  shuffle: (id: number): string => `shuffle/${id}`,
};

/** What a worker needs of a fragment. */
export interface FragmentPlan {
  readonly plan: Plan;
  readonly rdd: number;
  readonly output: Output;
  /** The keys of its inputs, in the order that the JVM knows them by. */
  readonly inputs: readonly string[];
  readonly closures: readonly number[];
}

/** What a worker needs of a job. */
export interface JobScope {
  readonly job: number;
  readonly seed: number;
  readonly classes: readonly number[];
  /** Every broadcast that had not been released when the job started. */
  readonly broadcasts: readonly number[];
}

/** For each partition that reads any, the partitions that it reads of one input. Null means one to one. */
export type ParentPartitions = Readonly<Record<number, readonly number[]>> | null;

/**
 * From the driver to its JVM. A handle names one Spark RDD. Here and in what comes back, a `job` is the handle of its
 * last fragment, since one job of the driver's may be submitted more than once.
 */
export type Command =
  | QueryCommand
  | { type: "put" | "broadcast"; key: string }
  | { type: "remove"; keys: readonly string[] }
  | {
      type: "define";
      handle: number;
      name: string;
      numPartitions: number;
      level: Level | null;
      /** 0 unless it is the map side of a shuffle. */
      reducers: number;
      inputs: readonly { handle: number; parents: ParentPartitions }[];
      /** One for each part: the fragment's plan, and then its closures. */
      keys: readonly string[];
    }
  | { type: "drop"; handle: number }
  | { type: "run"; job: number; partitions: readonly number[]; scope: string; bundles: number; description?: string }
  | { type: "cancel"; job: number };

/** From the driver or a worker to its JVM. */
export type FileRequest =
  | {
      type:
        | "qualify"
        | "status"
        | "list"
        | "glob"
        | "openFile"
        | "createFile"
        | "makeDirectories"
        | "makePrivateDirectory"
        | "removeFile";
      path: string;
    }
  /** It has no deadline, since an object store copies the data. Nor has `removeFile`. */
  | { type: "rename"; moves: readonly Move[] }
  | { type: "readFile"; stream: number; position: number; length: number }
  | { type: "writeFile" | "closeFile"; stream: number };

export interface Reply {
  readonly type: "reply";
  readonly value?: unknown;
  readonly error?: string;
  /** Whether the error is that a file does not exist. */
  readonly missing?: boolean;
}

/** From the driver's JVM. A handle is null once it has been dropped. */
export type BridgeEvent =
  | QueryEvent
  /** The application is on its way to YARN, where it is not ready until it has left the queue. */
  | { type: "queued" }
  | { type: "ready"; uiUrl: string | null }
  /** The last event. */
  | { type: "closed"; reason: string }
  | { type: "executorAdded"; executor: string; poolBytes: number; offHeapBytes: number }
  /** `released` is whether dynamic allocation gave it back for being idle. */
  | { type: "executorRemoved"; executor: string; reason: string; released: boolean }
  /** A size is null where the block is not. */
  | {
      type: "block";
      handle: number | null;
      /** The cached view, if it is a block of a DataFrame. */
      view: string | null;
      partition: number;
      executor: string;
      memoryBytes: number | null;
      diskBytes: number | null;
    }
  | { type: "jobStarted"; job: number; stages: [handle: number | null, stage: number][] }
  | { type: "jobEnded"; job: number; error: string | null }
  | { type: "stageStarted"; stage: number; numTasks: number }
  | { type: "stageEnded"; stage: number; failed: boolean }
  | { type: "taskStarted"; task: number; stage: number; partition: number; executor: string; time: number }
  | { type: "taskEnded"; task: number; outcome: Outcome; error: string | null; time: number }
  // The rest are not listener events, and may overtake those.
  | { type: "result"; job: number; partition: number }
  | { type: "log"; job: number; stage: number; partition: number; stream: "stdout" | "stderr"; text: string }
  /** Its part is a `FragmentReport`. */
  | { type: "report"; task: number };

export type EventOf<Type extends BridgeEvent["type"]> = Extract<BridgeEvent, { type: Type }>;

/** From an executor to a worker that is idle. */
export interface TaskOrder {
  readonly fragment: string;
  readonly partition: number;
  readonly attempt: number;
  readonly attemptNumber: number;
  readonly stageId: number;
  /** A `JobScope` as JSON. */
  readonly scope: string;
}

/** From a worker, with no reply. Cursors are numbered in the order opened. */
export type WorkerNotice =
  | { type: "output"; bucket: number }
  | { type: "open"; input: number; partition: number }
  | { type: "log"; job: number; stream: "stdout" | "stderr"; text: string }
  | { type: "report"; error: string | null };

/** A version of a file on a host's own disk. A JVM opens a `file:` URL whatever its locale. */
export interface LocalVersion {
  readonly url: string;
  readonly size: number;
  readonly inode: number;
  readonly changedMs: number;
}

export type WorkerRequest =
  | FileRequest
  | { type: "isCopy"; listed: LocalVersion; found: LocalVersion }
  | { type: "fetch"; key: string }
  | { type: "read"; cursor: number };

export interface ReadReply {
  readonly more: boolean;
  readonly from: BlockRead["from"];
}

/** How one partition of one fragment went. A Spark task has one more for each persisted parent that it computes. */
export type FragmentReport =
  | {
      readonly kind: "succeeded";
      readonly metrics: ComputeMetrics;
      readonly accumulated: Uint8Array[];
      /** Set by the driver once a stored block has taken the accumulator updates. */
      claimed?: boolean;
      /** Null for an action. */
      readonly computed: ComputedOutput | null;
      readonly reads: readonly BlockRead[];
      /** The partition that it made for Spark to store. */
      readonly block: { readonly rdd: number; readonly partition: number } | null;
      readonly peakExecutionBytes: number;
    }
  | { readonly kind: "failed"; readonly failure: TaskFailure }
  /** Another attempt would fail in the same way. */
  | { readonly kind: "fatal"; readonly reason: string };
