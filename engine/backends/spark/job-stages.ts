import type { StageInfo } from "../../plan/events.js";
import { nodeOf, type PlanNode } from "../../plan/plan.js";
import { type StagePlan, StagePlanner } from "../../plan/stages.js";
import type { Job } from "../backend.js";
import type { ClusterState } from "./cluster-state.js";
import type { Target } from "./fragment.js";

/** Spark's stages of one job, told in the user's RDDs. They keep Spark's ids, so that they match its UI. */
export class JobStages {
  /** Stage ids by shuffle, and by null for the result. */
  private readonly ids = new Map<number | null, number>();
  private readonly planner: StagePlanner<PlanNode>;

  constructor(
    private readonly job: Job,
    private readonly targets: ReadonlyMap<number, Target>,
    private readonly cluster: ClusterState,
  ) {
    for (const id of targets.keys()) this.ids.set(this.shuffleOf(id), id);
    this.planner = new StagePlanner(job.plan, {
      isCached: (node) => cluster.isCached(node),
      hasMapOutput: ({ rdd, shuffle }) => cluster.hasMapOutput(shuffle.id, nodeOf(job.plan, rdd).numPartitions),
    });
  }

  has(stage: number): boolean {
    return this.targets.has(stage);
  }

  rddOf(stage: number): number {
    return (this.targets.get(stage) as Target).rdd;
  }

  shuffleOf(stage: number): number | null {
    const { output } = this.targets.get(stage) as Target;
    return output.kind === "shuffle" ? output.shuffle.id : null;
  }

  /** Spark lists every ancestor stage and does not say which it will skip. It has none for an empty shuffle. */
  planned(): StageInfo[] {
    const plans = this.planner.plan(this.job.rdd).filter(({ shuffle }) => this.ids.has(shuffle));
    return plans.map((plan) => this.infoOf(plan)).sort((a, b) => a.id - b.id);
  }

  /** A stage that Spark is starting. */
  describe(stage: number): StageInfo {
    return this.infoOf(this.planner.describe(this.rddOf(stage), this.shuffleOf(stage)));
  }

  /** The persisted RDDs that a stage's tasks may have to store. */
  unfilledCaches(stage: number): number[] {
    const nodes = [...this.planner.cutAtCaches(this.rddOf(stage)).nodes.values()];
    return nodes.filter((node) => node.level?.useMemory && !this.cluster.isCached(node)).map(({ id }) => id);
  }

  private infoOf({ rdd, rdds, shuffle, inputs, skipped }: StagePlan): StageInfo {
    return {
      id: this.ids.get(shuffle) as number,
      rdds,
      shuffle,
      parents: inputs.flatMap((input) => this.ids.get(input) ?? []),
      numTasks: shuffle === null ? this.job.partitions.length : nodeOf(this.job.plan, rdd).numPartitions,
      skipped,
    };
  }
}
