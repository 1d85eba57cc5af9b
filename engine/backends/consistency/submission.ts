import type { Plan } from "../../plan/plan.js";
import type { ComputedOutput } from "../../task/checksum.js";
import type { Job } from "../backend.js";
import type { StoredOutput } from "./stored-output.js";

/** One submission of a job to the scheduler. A job is submitted again if data changes under it. */
export class Submission {
  /** Null if nothing can spoil it. The job's own signal then serves, which spares a small job much of its work. */
  readonly controller: AbortController | null;
  /** Set once it may have combined two versions of this output. */
  spoiledBy: StoredOutput | null = null;
  /** Resolves however it ends. */
  ended: Promise<unknown> = Promise.resolve();
  /** The blocks that any job computed while it ran. */
  private readonly computedBlocks = new Set<string>();

  constructor(
    readonly job: Job,
    /** What the job could compute. */
    readonly outputs: readonly StoredOutput[],
    /** The cache that this submission only fills, ahead of the job's own action. */
    readonly filling: StoredOutput | undefined,
  ) {
    this.controller = isChain(job.plan) ? null : new AbortController();
  }

  /** Notes a block, and says whether it had already been computed while this ran. */
  seesAgain({ id, partition }: ComputedOutput): boolean {
    const { size } = this.computedBlocks;
    return this.computedBlocks.add(`${id} ${partition}`).size === size;
  }

  spoil(cause: StoredOutput): void {
    this.spoiledBy ??= cause;
    this.controller?.abort();
  }
}

/** Whether each RDD is computed from one parent at most, with no shuffle. No two versions can meet in such a plan. */
function isChain(plan: Plan): boolean {
  for (const { kind, dependencies } of plan.values()) {
    if (kind === "cartesian" || dependencies.length > 1 || dependencies[0]?.shuffle) return false;
  }
  return true;
}
