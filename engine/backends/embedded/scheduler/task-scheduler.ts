// Runs the tasks of stages on executors. It owns placement, and the retry of a task that failed or whose
// executor died. A task whose input is lost goes back to the DAG scheduler, which may have to run a parent again.

import type { Conf } from "../../../conf/conf.js";
import type { Outcome, Post } from "../../../plan/events.js";
import { discard } from "../../../util/local-directory.js";
import type { Batch } from "../../../values/batch.js";
import type { ExecutorHandle } from "../cluster/executor-handle.js";
import type { ExecutorPool } from "../cluster/executor-pool.js";
import type { Death } from "../cluster/executor-process.js";
import type { FinishedReport, InputLoss, TaskReport, TaskSuccess } from "../messages.js";
import { mapOutputPath } from "../storage/map-output.js";
import type { ActiveJob } from "./active-job.js";
import { Attempt } from "./attempt.js";
import type { InputServer } from "./input-server.js";
import { afterDeath, afterFailure, afterLostInput } from "./retry-policy.js";
import type { Stage } from "./stage.js";
import { LOCALITY_WAIT_MS, TaskQueue } from "./task-queue.js";

export interface TaskListener {
  succeeded(stage: Stage, partition: number, success: TaskSuccess, output: Batch[]): void;
  inputLost(stage: Stage, loss: InputLoss): void;
  fail(run: ActiveJob, error: unknown): void;
  usesClosure(closure: number): boolean;
}

export class TaskScheduler {
  private readonly attempts = new Map<ExecutorHandle, Attempt>();
  /** In the order of their jobs: the first job submitted gets the first free executor. */
  private queues: { readonly stage: Stage; readonly queue: TaskQueue }[] = [];
  private launched = 0;
  private localityTimer: NodeJS.Timeout | null = null;

  constructor(
    private readonly conf: Conf,
    private readonly post: Post,
    private readonly pool: ExecutorPool,
    private readonly inputs: InputServer,
    private readonly listener: TaskListener,
  ) {}

  /** Queues those of the stage's remaining partitions that are not running, in place of any queued before. */
  submit(stage: Stage): void {
    this.suspend(stage);
    const running = new Set(this.attemptsOf((other) => other === stage).map(({ partition }) => partition));
    const persists = [...stage.cut.nodes.values()].some(({ level }) => level);
    const queue = new TaskQueue();
    for (const partition of [...stage.remaining].reverse()) {
      if (running.has(partition)) continue;
      queue.push(
        partition,
        persists
          ? this.inputs.preferenceOf(stage, partition, this.conf.executors)
          : this.inputs.groupPreferenceOf(stage, partition, this.conf.executors),
      );
    }
    const next = this.queues.findIndex((entry) => entry.stage.run.job.id > stage.run.job.id);
    this.queues.splice(next < 0 ? this.queues.length : next, 0, { stage, queue });
  }

  /** Launches no more of the stage's tasks. Those that are running go on. */
  suspend(stage: Stage): void {
    this.queues = this.queues.filter((entry) => entry.stage !== stage);
  }

  /** Stops a job's running tasks. Each promise resolves when one has stopped. */
  cancel(run: ActiveJob): Promise<void>[] {
    return this.attemptsOf((stage) => stage.run === run).map((attempt) => {
      attempt.executor.cancel(attempt.id);
      this.postEnded(attempt, "cancelled", null);
      return new Promise((resolve) => {
        attempt.onStopped = resolve;
      });
    });
  }

  /** Gives every free executor a task, if there is one for it. */
  dispatch(): void {
    for (const executor of this.pool.executors) this.offer(executor, (queue) => queue.take(executor.slot));
    if (!this.queues.some(({ queue }) => queue.size > 0)) return;
    for (const executor of this.pool.executors) this.offer(executor, (queue) => queue.steal(performance.now()));
    if (this.localityTimer || !this.pool.executors.some(({ available }) => available)) return;
    this.localityTimer = setTimeout(() => {
      this.localityTimer = null;
      this.dispatch();
    }, LOCALITY_WAIT_MS / 4).unref();
  }

  runOn(executor: ExecutorHandle): ActiveJob | undefined {
    return this.attempts.get(executor)?.stage.run;
  }

  taskReported(executor: ExecutorHandle, report: TaskReport): void {
    const attempt = this.attempts.get(executor);
    if (!attempt) return;
    if (report.type === "finished") {
      this.finished(attempt, report);
      this.dispatch();
    } else if (attempt.onStopped) {
      return;
    } else if (report.type === "output") {
      for (const batch of report.batches) attempt.output.push(batch);
    } else if (report.type === "question") {
      void this.inputs.answer(attempt, report.question, report.input);
    } else {
      const { job, stage, partition } = attempt.ref;
      this.post({ type: "taskLogged", job, stage, partition, stream: report.stream, text: report.text });
    }
  }

  executorLost(executor: ExecutorHandle, death: Death): void {
    const attempt = this.attempts.get(executor);
    if (attempt) {
      this.discardOutput(attempt);
      if (this.close(attempt)) {
        this.postEnded(attempt, "failed", `Executor ${executor.id} ${death.reason}`);
        this.retry(attempt, afterDeath(attempt, death, this.conf));
      }
    }
    this.dispatch();
  }

  private offer(executor: ExecutorHandle, pick: (queue: TaskQueue) => number | undefined): void {
    if (!executor.available) return;
    for (const { stage, queue } of this.queues) {
      const partition = pick(queue);
      if (partition === undefined) continue;
      this.launch(new Attempt(++this.launched, stage, partition, executor));
      return;
    }
  }

  private launch(attempt: Attempt): void {
    const { id: task, stage, partition, executor } = attempt;
    const { job, unpersisted } = stage.run;
    try {
      const inputs = this.inputs.inputsOf(attempt);
      const attemptNumber = attempt.ref.attempt;
      const assignment = { task, attemptNumber, job, stage: stage.definition, partition, unpersisted, inputs };
      executor.run(assignment, (closure) => this.listener.usesClosure(closure));
    } catch (error) {
      this.listener.fail(stage.run, error);
      return;
    }
    this.attempts.set(executor, attempt);
    this.post({ type: "taskStarted", ...attempt.ref });
  }

  private finished(attempt: Attempt, report: FinishedReport): void {
    const { stage, partition } = attempt;
    const { result } = report;
    if (!this.close(attempt) || result.kind === "cancelled") {
      this.discardOutput(attempt);
    } else if (result.kind === "succeeded") {
      this.postEnded(attempt, "succeeded", null, report);
      this.listener.succeeded(stage, partition, result, attempt.output.concat(result.batches));
    } else if (result.kind === "failed") {
      this.postEnded(attempt, "failed", `${result.failure.name}: ${result.failure.message}`, report);
      this.retry(attempt, afterFailure(attempt, result.failure, this.conf.maxFailures));
    } else {
      this.postEnded(attempt, "failed", result.reason, report);
      if (result.kind === "inputLost") this.listener.inputLost(stage, result);
      this.retry(attempt, result.kind === "fatal" ? new Error(result.reason) : afterLostInput(attempt, result.reason));
    }
  }

  /** Says whether its job still cares how it ended. */
  private close(attempt: Attempt): boolean {
    this.attempts.delete(attempt.executor);
    this.inputs.close(attempt);
    attempt.onStopped?.();
    return !attempt.onStopped;
  }

  /** In the same slot, so that a task that kills executors costs one cache and not all of them. */
  private retry({ stage, partition, executor }: Attempt, refusal: Error | null): void {
    if (refusal) this.listener.fail(stage.run, refusal);
    else this.queues.find((entry) => entry.stage === stage)?.queue.push(partition, { slot: executor.slot, bytes: 0 });
  }

  private discardOutput({ id, stage }: Attempt): void {
    if (stage.shuffle) void discard(mapOutputPath(this.pool.directory, id));
  }

  /** Those that have not been cancelled. */
  private attemptsOf(matches: (stage: Stage) => boolean): Attempt[] {
    return [...this.attempts.values()].filter(({ stage, onStopped }) => !onStopped && matches(stage));
  }

  private postEnded(attempt: Attempt, outcome: Outcome, error: string | null, report?: FinishedReport): void {
    this.post({
      type: "taskEnded",
      ...attempt.ref,
      outcome,
      durationMs: performance.now() - attempt.startedAt,
      error,
      metrics: report?.result.kind === "succeeded" ? report.result.metrics : null,
      blockReads: report?.blockReads ?? [],
      peakExecutionBytes: report?.peakExecutionBytes ?? null,
    });
  }
}
