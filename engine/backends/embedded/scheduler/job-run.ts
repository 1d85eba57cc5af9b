import type { Job, JobListener } from "../../backend.js";
import type { Stage } from "./stage.js";

/** A job from its submission until it has succeeded, failed or been cancelled. */
export class JobRun {
  /** Its map stages by shuffle, made as they are met. */
  readonly mapStages = new Map<number, Stage>();
  /** RDDs released since it was planned, which its tasks must not store again. */
  readonly unpersisted: number[] = [];
  /** Shuffles released while it uses them, which go when it ends. */
  readonly releasedShuffles: number[] = [];
  /** Replicas on their way, which it waits for before it succeeds. */
  readonly replicas = new Set<Promise<void>>();

  constructor(
    readonly job: Job,
    readonly listener: JobListener,
    readonly resolve: () => void,
    readonly reject: (error: unknown) => void,
  ) {}
}
