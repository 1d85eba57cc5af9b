import type { StageInfo } from "../../plan/events.js";
import { nodeOf } from "../../plan/plan.js";
import { cutStage, type StageCut } from "../../plan/stages.js";
import type { Job } from "../backend.js";
import type { ClusterState } from "./cluster-state.js";
import type { Target } from "./fragment.js";

/** Spark's stages of one job, told in the user's RDDs. They keep Spark's ids, so that they match its UI. */
export class JobStages {
  /** Stage ids by shuffle, and by null for the result. */
  private readonly ids = new Map<number | null, number>();

  constructor(
    private readonly job: Job,
    private readonly targets: ReadonlyMap<number, Target>,
    private readonly cluster: ClusterState,
  ) {
    for (const id of targets.keys()) this.ids.set(this.shuffleOf(id), id);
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

  /** Spark lists every ancestor stage and does not say which it will skip, so that is worked out here. */
  planned(): StageInfo[] {
    const needed = new Set([this.ids.get(null) as number]);
    const stages = new Map<number, StageInfo>();
    for (const id of needed) {
      const shuffle = this.shuffleOf(id);
      const done = shuffle !== null && this.cluster.hasMapOutput(shuffle, this.partitionsOf(id));
      stages.set(id, this.describe(id, done ? "shuffle" : null));
      if (!done) for (const parent of this.parentsOf(this.cutAtCaches(id))) needed.add(parent);
    }
    for (const parent of [...stages.values()].flatMap(({ parents }) => parents)) {
      if (!stages.has(parent)) stages.set(parent, this.describe(parent, "cache"));
    }
    return [...stages.values()].sort((a, b) => a.id - b.id);
  }

  describe(id: number, skipped: StageInfo["skipped"]): StageInfo {
    const shuffle = this.shuffleOf(id);
    return {
      id,
      rdds: [...this.cutAtCaches(id).nodes.keys()],
      shuffle,
      parents: skipped ? [] : this.parentsOf(cutStage(this.job.plan, this.rddOf(id))),
      numTasks: shuffle === null ? this.job.partitions.length : this.partitionsOf(id),
      skipped,
    };
  }

  /** The persisted RDDs that a stage's tasks may have to store. */
  unfilledCaches(stage: number): number[] {
    const nodes = [...this.cutAtCaches(stage).nodes.values()];
    return nodes.filter((node) => node.level?.useMemory && !this.cluster.isCached(node)).map(({ id }) => id);
  }

  private partitionsOf(stage: number): number {
    return nodeOf(this.job.plan, this.rddOf(stage)).numPartitions;
  }

  private cutAtCaches(stage: number): StageCut {
    return cutStage(this.job.plan, this.rddOf(stage), (node) => this.cluster.isCached(node));
  }

  private parentsOf({ inputs }: StageCut): number[] {
    return inputs.flatMap(({ shuffle }) => this.ids.get(shuffle.id) ?? []);
  }
}
