import type { CallSite } from "../closure/closure.js";
import type { Conf } from "../conf/conf.js";
import type { FileSystem } from "../io/file-system.js";
import type { Recall } from "../io/source.js";
import type { Post } from "../plan/events.js";
import type { Action } from "../plan/operators.js";
import type { Lineage, Shipped } from "./lineage.js";
import type { VersionPin } from "./versions.js";

/** What lineage needs from the SparkContext that it belongs to. */
export interface LineageContext {
  readonly conf: Conf;
  readonly defaultParallelism: number;
  readonly fileSystem: FileSystem;
  readonly post: Post;
  readonly recall: Recall;
  nextId(kind: "rdd" | "shuffle"): number;
  /** Has its blocks and shuffle output released once nothing can reach it. */
  track(lineage: Lineage): void;
}

/** The method that the user called, and where. It is taken before the first `await`, while the stack shows it. */
export interface ActionCall {
  readonly action: string;
  readonly site: CallSite;
  /** What `sc.setJobDescription` had set, for an action that waits before it starts a job. */
  readonly description?: string;
}

export interface JobRequest {
  readonly action: Action;
  readonly shipped?: readonly Shipped[];
  /** All of them, if not given. */
  readonly partitions?: readonly number[];
  /** After this long the job is stopped, and the partitions that had not finished are left as holes. */
  readonly timeoutMs?: number;
  /** Shared by the jobs of one action, which must all see the same version of each source file. */
  readonly pin?: VersionPin;
  /** It is run for the sake of another job, as a sort's sampling is. */
  readonly isPreparation?: boolean;
}

/** Gives the records that the action made of each partition, in the order of the request's `partitions`. */
export type RunJob = (lineage: Lineage, call: ActionCall, request: JobRequest) => Promise<unknown[][]>;
