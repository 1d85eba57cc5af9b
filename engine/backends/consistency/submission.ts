import type { ComputedOutput } from "../../task/checksum.js";
import type { Job } from "../backend.js";
import type { StoredOutput } from "./stored-output.js";

/** One submission of a job to the scheduler. A job is submitted again if data changes under it. */
export class Submission {
  readonly controller = new AbortController();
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
  ) {}

  /** Notes a block, and says whether it had already been computed while this ran. */
  seesAgain({ id, partition }: ComputedOutput): boolean {
    const { size } = this.computedBlocks;
    return this.computedBlocks.add(`${id} ${partition}`).size === size;
  }

  spoil(cause: StoredOutput): void {
    this.spoiledBy ??= cause;
    this.controller.abort();
  }
}
