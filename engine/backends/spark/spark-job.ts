import type { EngineEvent, Outcome, Post, TaskRef } from "../../plan/events.js";
import type { Batch } from "../../values/batch.js";
import { type Job, type ResultListener, TaskAborted } from "../backend.js";
import type { ClusterState } from "./cluster-state.js";
import type { DefinedJob } from "./fragment-registry.js";
import { JobStages } from "./job-stages.js";
import type { EventOf, FragmentReport } from "./messages.js";
import { summarize, type TaskSummary } from "./task-summary.js";

/** How long a failed job waits for its tasks to stop, so that none writes a file after the job has been tidied. */
const STOP_GRACE_MS = 1500;

export interface JobHost {
  readonly cluster: ClusterState;
  readonly post: Post;
  cancel(): void;
}

/** One job on Spark. It turns Spark's events into the engine's, and settles once they are all posted. */
export class SparkJob {
  readonly done: Promise<void>;
  /** Null until Spark has taken the job. */
  stages: JobStages | null = null;
  private resolve: () => void = () => {};
  private reject: (error: unknown) => void = () => {};
  private missingResults: number;
  private sparkEnded = false;
  private settled = false;
  private failure: { error: unknown } | null = null;
  private grace: NodeJS.Timeout | undefined;
  private readonly openStages = new Set<number>();
  private readonly openTasks = new Map<number, { ref: TaskRef; start: number }>();
  /** By stage and partition. */
  private readonly attempts = new Map<string, number>();
  /** The latest failure of the partition that has failed most. */
  private worst: TaskAborted | null = null;

  constructor(
    readonly job: Job,
    readonly defined: DefinedJob,
    private readonly listener: ResultListener,
    private readonly host: JobHost,
  ) {
    this.missingResults = job.partitions.length;
    const abort = (): void => this.fail(job.signal.reason);
    job.signal.addEventListener("abort", abort);
    this.done = new Promise<void>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    }).finally(() => job.signal.removeEventListener("abort", abort));
  }

  /** Whether Spark's events about a stage are this job's to report. Jobs that run side by side can share one. */
  runs(stage: number): boolean {
    return !this.settled && this.stages?.has(stage) === true;
  }

  /** The persisted RDDs that this job's tasks on an executor may be storing now. */
  storingOn(executor: string): number[] {
    const tasks = [...this.openTasks.values()].filter(({ ref }) => ref.executor === executor);
    return tasks.flatMap(({ ref }) => (this.stages as JobStages).unfilledCaches(ref.stage));
  }

  started({ stages }: EventOf<"jobStarted">): void {
    if (this.settled) return;
    const targets = stages.flatMap(([handle, stage]) => {
      const target = handle === null ? undefined : this.defined.targets.get(handle);
      return target ? [[stage, target] as const] : [];
    });
    this.stages = new JobStages(this.job, new Map(targets), this.host.cluster);
    this.host.post({ type: "stagesPlanned", job: this.job.id, stages: this.stages.planned() });
  }

  stageStarted({ stage, numTasks }: EventOf<"stageStarted">): void {
    this.openStages.add(stage);
    const info = { ...(this.stages as JobStages).describe(stage), numTasks };
    this.host.post({ type: "stageStarted", job: this.job.id, stage: info });
  }

  stageEnded({ stage, failed }: Pick<EventOf<"stageEnded">, "stage" | "failed">): void {
    if (!this.openStages.delete(stage)) return;
    const outcome: Outcome = !failed ? "succeeded" : this.job.signal.aborted ? "cancelled" : "failed";
    this.host.post({ type: "stageEnded", job: this.job.id, stage, outcome });
  }

  taskStarted({ task, stage, partition, executor, time }: EventOf<"taskStarted">): void {
    const attempt = this.attempts.get(`${stage} ${partition}`) ?? 0;
    this.attempts.set(`${stage} ${partition}`, attempt + 1);
    const ref = { job: this.job.id, stage, partition, attempt, executor };
    this.openTasks.set(task, { ref, start: time });
    this.host.post({ type: "taskStarted", ...ref }, time);
  }

  taskEnded(start: EventOf<"taskStarted">, end: EventOf<"taskEnded">, reports: readonly FragmentReport[]): void {
    const stages = this.stages as JobStages;
    const rdd = stages.rddOf(start.stage);
    const summary = end.outcome === "succeeded" ? summarize(reports) : null;
    if (summary) {
      const shuffle = stages.shuffleOf(start.stage);
      if (shuffle !== null) this.host.cluster.addMapOutput(shuffle, start.partition, start.executor);
      for (const block of summary.computedBlocks) this.host.cluster.blockComputed(block, start.executor);
      for (const updates of summary.accumulated)
        this.tell(() => this.listener.accumulated(rdd, start.partition, updates));
    } else if (end.outcome === "failed") {
      this.noteFailure(start, rdd, end.error ?? "", reports);
    }
    this.closeTask(end, summary);
    this.settleIfOver();
  }

  logged({ stage, partition, stream, text }: EventOf<"log">): void {
    this.host.post({ type: "taskLogged", job: this.job.id, stage, partition, stream, text });
  }

  result(partition: number, batches: readonly Batch[]): void {
    this.missingResults--;
    this.tell(() => this.listener.result(partition, [...batches]));
    this.settleIfOver();
  }

  ended({ error }: EventOf<"jobEnded">): void {
    this.sparkEnded = true;
    if (error !== null) {
      const [reason] = error.replace("Job aborted due to stage failure: ", "").split("\n");
      const outOfAttempts = /^Task \d+ in stage [\d.]+ failed \d+ times/.test(reason);
      this.fail(outOfAttempts && this.worst ? this.worst : new Error(reason));
    }
    this.settleIfOver();
  }

  /** Ends the job with this error, unless it has already failed. */
  fail(error: unknown): void {
    if (this.failure || this.settled) return;
    this.failure = { error };
    if (!this.sparkEnded) this.host.cancel();
    this.grace = setTimeout(() => this.settle(), this.stages ? STOP_GRACE_MS : 0);
  }

  /** Spark is gone, so nothing more will come. */
  abandon(error: Error): void {
    this.fail(error);
    this.settle();
  }

  private tell(call: () => void): void {
    if (this.failure) return;
    try {
      call();
    } catch (error) {
      this.fail(error);
    }
  }

  private noteFailure(
    start: EventOf<"taskStarted">,
    rdd: number,
    message: string,
    reports: readonly FragmentReport[],
  ): void {
    const { stage, partition } = start;
    const report = reports.find((candidate) => candidate.kind !== "succeeded");
    if (report?.kind === "fatal") {
      this.fail(new Error(report.reason));
      return;
    }
    const attempts = this.attempts.get(`${stage} ${partition}`) ?? 1;
    const failure = report?.failure ?? { name: "Error", message, frames: [], rdd, partition, record: null };
    if (attempts >= (this.worst?.attempts ?? 0)) this.worst = new TaskAborted(failure, attempts);
  }

  private closeTask(
    { task, outcome, error, time }: Omit<EventOf<"taskEnded">, "type">,
    summary: TaskSummary | null,
  ): void {
    const open = this.openTasks.get(task);
    if (!open) return;
    this.openTasks.delete(task);
    const ended: EngineEvent = {
      type: "taskEnded",
      ...open.ref,
      outcome,
      durationMs: time - open.start,
      error: outcome === "failed" ? error : null,
      metrics: summary?.metrics ?? null,
      blockReads: summary?.blockReads ?? [],
      peakExecutionBytes: summary?.peakExecutionBytes ?? null,
    };
    this.host.post(ended, time);
  }

  private settleIfOver(): void {
    if (this.sparkEnded && (this.failure ? this.openTasks.size === 0 : this.missingResults === 0)) this.settle();
  }

  private settle(): void {
    if (this.settled) return;
    this.settled = true;
    clearTimeout(this.grace);
    for (const task of this.openTasks.keys())
      this.closeTask({ task, outcome: "cancelled", error: null, time: Date.now() }, null);
    for (const stage of this.openStages) this.stageEnded({ stage, failed: this.failure !== null });
    if (this.failure) this.reject(this.failure.error);
    else this.resolve();
  }
}
