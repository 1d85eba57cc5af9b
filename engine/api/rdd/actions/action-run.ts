import { callSite } from "../../../closure/call-site.js";
import type { CallSite } from "../../../closure/closure.js";
import type { ActionCall, JobRequest, RunJob } from "../../../lineage/context.js";
import type { Lineage } from "../../../lineage/lineage.js";
import { VersionPin } from "../../../lineage/versions.js";
import { concatenate } from "../../../util/concatenate.js";

/** One call of an action on an RDD, which may take several jobs. Make it before the first `await`. */
export class ActionRun implements ActionCall {
  readonly site: CallSite = callSite();
  readonly #pin = new VersionPin();

  constructor(
    readonly action: string,
    readonly lineage: Lineage,
    readonly runJob: RunJob,
  ) {}

  /** Runs a job on the RDD, or on one derived from it, and gives each partition's results. */
  byPartition<R>(request: JobRequest, target: Lineage = this.lineage): Promise<R[][]> {
    return this.runJob(target, this, { pin: this.#pin, ...request }) as Promise<R[][]>;
  }

  /** Like `byPartition`, with all the results in one array. */
  async gather<R>(request: JobRequest, target: Lineage = this.lineage): Promise<R[]> {
    return concatenate(await this.byPartition<R>(request, target));
  }

  emptyError(): Error {
    return new RangeError(`${this.action} needs at least one record, and the RDD is empty`);
  }
}
