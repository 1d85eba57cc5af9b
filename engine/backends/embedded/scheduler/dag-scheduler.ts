// Runs jobs as stages, each once its parents' map output exists. It owns stage resubmission: when output or a
// block that a stage relied on is lost, the stage waits while its parents run again. Task retry is not its concern.

import type { CacheCatalog } from "../../../cache/catalog.js";
import type { Outcome, Post } from "../../../plan/events.js";
import { nodeOf, type PlanNode } from "../../../plan/plan.js";
import { type ShuffleInput, StagePlanner, type StoredData } from "../../../plan/stages.js";
import type { Batch } from "../../../values/batch.js";
import type { Job, ResultListener } from "../../backend.js";
import type { MapOutputTracker } from "../cluster/map-output-tracker.js";
import type { InputLoss, TaskSuccess } from "../messages.js";
import { withDeadline } from "../with-deadline.js";
import { ActiveJob } from "./active-job.js";
import type { Stage } from "./stage.js";
import type { TaskListener, TaskScheduler } from "./task-scheduler.js";

/** A job that has failed waits this long for its other tasks to stop, so that they write nothing afterwards. */
const STOP_WAIT_MS = 1000;

export class DagScheduler implements TaskListener {
  private readonly runs = new Set<ActiveJob>();
  /** For each shuffle being written, the stage of whichever job got there first, and the stages that wait for it. */
  private readonly writers = new Map<number, { readonly stage: Stage; readonly waiters: Set<Stage> }>();
  private stageCount = 0;

  constructor(
    private readonly post: Post,
    private readonly catalog: CacheCatalog,
    private readonly mapOutputs: MapOutputTracker,
    private readonly tasks: TaskScheduler,
  ) {}

  async runJob(job: Job, listener: ResultListener): Promise<void> {
    let cancel = (): void => {};
    try {
      await new Promise<void>((resolve, reject) => {
        const run = new ActiveJob(job, listener, this.storedData(job), () => this.stageCount++, resolve, reject);
        // Later, since a job may be cancelled by whoever is being told of one of its events.
        cancel = () => queueMicrotask(() => this.fail(run, job.signal.reason));
        job.signal.addEventListener("abort", cancel);
        this.runs.add(run);
        if (run.resultStage.cut.inputs.length > 0) this.announceStages(run);
        this.submit([run.resultStage]);
        this.tasks.dispatch();
      });
    } finally {
      job.signal.removeEventListener("abort", cancel);
    }
  }

  succeeded(stage: Stage, partition: number, { accumulated, mapOutput }: TaskSuccess, output: Batch[]): void {
    const { run, shuffle } = stage;
    try {
      if (shuffle && mapOutput) this.mapOutputs.register(shuffle.id, partition, mapOutput);
      else run.listener.result(partition, output);
      for (const updates of accumulated) run.listener.accumulated(stage.rdd, partition, updates);
    } catch (error) {
      this.fail(run, error);
      return;
    }
    stage.remaining.delete(partition);
    if (stage.remaining.size > 0) return;
    this.submit(this.retire(stage, "succeeded"));
    if (shuffle) return;
    if (run.replicas.size === 0) this.succeed(run);
    else void Promise.all(run.replicas).then(() => this.succeed(run));
  }

  inputLost(stage: Stage, { files }: InputLoss): void {
    const damaged = new Set(files);
    for (const { shuffle } of stage.cut.inputs) this.mapOutputs.invalidate(shuffle.id, damaged);
    if (stage.state !== "running" || this.missingParents(stage).length === 0) return;
    this.leave(stage, "failed");
    this.submit([stage]);
  }

  fail(run: ActiveJob, error: unknown): void {
    if (!this.runs.has(run)) return;
    const { aborted, reason } = run.job.signal;
    const stopping = this.end(run, aborted ? "cancelled" : "failed");
    void withDeadline(Promise.all(stopping), STOP_WAIT_MS).then(() => run.reject(aborted ? reason : error));
  }

  failAll(error: Error): void {
    // The last first, so that no job takes over a stage from one that is ending.
    for (const run of [...this.runs].reverse()) this.fail(run, error);
  }

  usesClosure(closure: number): boolean {
    for (const { job } of this.runs) if (job.closures.has(closure)) return true;
    return false;
  }

  unpersisted(rdds: readonly number[]): void {
    for (const { job, unpersisted } of this.runs) {
      for (const rdd of rdds) if (job.plan.get(rdd)?.level) unpersisted.push(rdd);
    }
  }

  releaseShuffles(shuffles: readonly number[]): Promise<void> {
    const runs = [...this.runs];
    const unused: number[] = [];
    for (const shuffle of shuffles) {
      (runs.find(({ mapStages }) => mapStages.has(shuffle))?.releasedShuffles ?? unused).push(shuffle);
    }
    return this.mapOutputs.release(unused);
  }

  private storedData({ plan }: Job): StoredData<PlanNode> {
    return {
      isCached: ({ id, level, numPartitions }) => level !== null && this.catalog.heldPartitions(id) === numPartitions,
      hasMapOutput: ({ rdd, shuffle }) => {
        // A shuffle of no partitions is complete as soon as it is declared.
        this.mapOutputs.declare(shuffle.id, nodeOf(plan, rdd).numPartitions);
        return this.mapOutputs.isComplete(shuffle.id);
      },
    };
  }

  /** A shuffle that another job is writing shows as skipped, since this job will only wait for it. */
  private announceStages(run: ActiveJob): void {
    const { job } = run;
    const stored = this.storedData(job);
    const hasMapOutput = (input: ShuffleInput<PlanNode>): boolean =>
      stored.hasMapOutput(input) || this.writers.has(input.shuffle.id);
    const plans = new StagePlanner(job.plan, { ...stored, hasMapOutput }).plan(job.rdd);
    const stages = run.describeAll(plans, (stage) => this.partitionsToRun(stage).length);
    this.post({ type: "stagesPlanned", job: job.id, stages });
  }

  /** The map stages whose output `stage` needs, and lacks. */
  private missingParents({ run, rdd, cut }: Stage): Stage[] {
    if (cut.inputs.length === 0) return [];
    return run.planner.missingInputs(rdd).map((input) => run.mapStage(input));
  }

  private partitionsToRun({ shuffle, remaining }: Stage): number[] {
    return shuffle ? this.mapOutputs.missingPartitions(shuffle.id) : [...remaining];
  }

  /** Starts each stage, or else has it wait for its missing parents, which are submitted in turn. */
  private submit(stages: Stage[]): void {
    for (const stage of stages) {
      const parents = this.missingParents(stage);
      if (parents.length === 0) {
        this.start(stage);
        continue;
      }
      stage.state = "waiting";
      for (const parent of parents) {
        const shuffle = parent.shuffle?.id as number;
        const writer = this.writers.get(shuffle) ?? { stage: parent, waiters: new Set() };
        if (!this.writers.has(shuffle)) stages.push(parent);
        this.writers.set(shuffle, writer);
        writer.waiters.add(stage);
        stage.awaited.add(shuffle);
      }
    }
  }

  private start(stage: Stage): void {
    stage.state = "running";
    stage.remaining = new Set(this.partitionsToRun(stage));
    const { run, rdd, shuffle } = stage;
    const info = run.describe(stage, run.planner.describe(rdd, shuffle?.id ?? null), stage.remaining.size);
    this.post({ type: "stageStarted", job: run.job.id, stage: info });
    this.tasks.submit(stage);
  }

  private leave(stage: Stage, outcome: Outcome): void {
    if (stage.state === "running") {
      this.tasks.suspend(stage);
      this.post({ type: "stageEnded", job: stage.run.job.id, stage: stage.id, outcome });
    }
    for (const shuffle of stage.awaited) this.writers.get(shuffle)?.waiters.delete(stage);
    stage.awaited.clear();
    stage.state = "idle";
  }

  /** Ends a stage, and gives the stages that were waiting for nothing else. */
  private retire(stage: Stage, outcome: Outcome): Stage[] {
    this.leave(stage, outcome);
    const shuffle = stage.shuffle?.id;
    const writer = shuffle === undefined ? undefined : this.writers.get(shuffle);
    if (shuffle === undefined || writer?.stage !== stage) return [];
    this.writers.delete(shuffle);
    return [...writer.waiters].filter(({ awaited }) => awaited.delete(shuffle) && awaited.size === 0);
  }

  private succeed(run: ActiveJob): void {
    if (!this.runs.has(run)) return;
    this.end(run, "cancelled");
    run.resolve();
  }

  /** Another job that was waiting for one of its map stages takes that stage over. */
  private end(run: ActiveJob, outcome: Outcome): Promise<void>[] {
    const stages = [run.resultStage, ...run.mapStages.values()];
    this.runs.delete(run);
    const stopping = this.tasks.cancel(run);
    this.submit(stages.flatMap((stage) => this.retire(stage, outcome)).filter((stage) => stage.run !== run));
    this.tasks.dispatch();
    if (run.releasedShuffles.length > 0) void this.releaseShuffles(run.releasedShuffles);
    return stopping;
  }
}
