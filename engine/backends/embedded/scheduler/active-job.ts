import type { StageInfo } from "../../../plan/events.js";
import { nodeOf, type PlanNode } from "../../../plan/plan.js";
import { type ShuffleInput, type StagePlan, StagePlanner, type StoredData } from "../../../plan/stages.js";
import { randomSeed } from "../../../values/random.js";
import type { Job, ResultListener } from "../../backend.js";
import { Stage } from "./stage.js";

/** A job and its stages, from its submission until it has succeeded, failed or been cancelled. */
export class ActiveJob {
  readonly seed = randomSeed();
  readonly planner: StagePlanner<PlanNode>;
  readonly resultStage: Stage;
  /** By shuffle, made as they are met. */
  readonly mapStages = new Map<number, Stage>();
  /** RDDs released since it was planned, which its tasks must not store again. */
  readonly unpersisted: number[] = [];
  /** Shuffles released while it uses them, which go when it ends. */
  readonly releasedShuffles: number[] = [];
  /** Replicas on their way, which it waits for before it succeeds. */
  readonly replicas = new Set<Promise<void>>();

  constructor(
    readonly job: Job,
    readonly listener: ResultListener,
    stored: StoredData<PlanNode>,
    private readonly nextStageId: () => number,
    readonly resolve: () => void,
    readonly reject: (error: unknown) => void,
  ) {
    this.planner = new StagePlanner(job.plan, stored);
    this.resultStage = new Stage(nextStageId, this, job.rdd, null);
    this.resultStage.remaining = new Set(job.partitions);
  }

  mapStage({ rdd, shuffle }: ShuffleInput<PlanNode>): Stage {
    const stage = this.mapStages.get(shuffle.id) ?? new Stage(this.nextStageId, this, rdd, shuffle);
    this.mapStages.set(shuffle.id, stage);
    return stage;
  }

  /** Numbers the stages of a plan, parents first. `numTasks` is asked about those that will run. */
  describeAll(plans: readonly StagePlan[], numTasks: (stage: Stage) => number): StageInfo[] {
    const stageOf = ({ shuffle }: StagePlan): Stage =>
      shuffle === null ? this.resultStage : (this.mapStages.get(shuffle) as Stage);
    // Children first, since a stage is made by the one that reads it.
    for (const plan of plans.toReversed()) if (!plan.skipped) this.parentsOf(stageOf(plan));
    return plans.map((plan) => {
      const stage = stageOf(plan);
      return this.describe(stage, plan, plan.skipped ? nodeOf(this.job.plan, plan.rdd).numPartitions : numTasks(stage));
    });
  }

  describe(stage: Stage, { rdds, shuffle, skipped }: StagePlan, numTasks: number): StageInfo {
    const parents = skipped ? [] : this.parentsOf(stage).map(({ id }) => id);
    return { id: stage.id, rdds, shuffle, parents, numTasks, skipped };
  }

  private parentsOf(stage: Stage): Stage[] {
    return [...new Set(stage.cut.inputs.map((input) => this.mapStage(input)))];
  }
}
