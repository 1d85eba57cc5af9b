import type { StageInfo } from "../../../plan/events.js";
import { nodeOf, type PlanNode } from "../../../plan/plan.js";
import { cutStage, type StageCut } from "../../../plan/stages.js";
import type { BlockTracker } from "../cluster/block-tracker.js";
import type { MapOutputTracker } from "../cluster/map-output-tracker.js";
import type { JobRun } from "./job-run.js";
import { Stage } from "./stage.js";

/** Makes a job's stages, and works out from the blocks and map output that exist which of them must run. */
export class StagePlanner {
  private stages = 0;
  private readonly nextId = (): number => this.stages++;

  constructor(
    private readonly blocks: BlockTracker,
    private readonly mapOutputs: MapOutputTracker,
  ) {}

  resultStage(run: JobRun): Stage {
    const stage = new Stage(this.nextId, run, run.job.rdd, null);
    stage.remaining = new Set(run.job.partitions);
    return stage;
  }

  /** The map stages whose output `stage` needs, and lacks. */
  missingParents(stage: Stage): Stage[] {
    const lacks = ({ shuffle }: StageCut["inputs"][number]): boolean => !this.mapOutputs.isComplete(shuffle.id);
    if (!stage.cut.inputs.some(lacks)) return [];
    // A shuffle of no partitions is complete as soon as its stage is made.
    const inputs = this.uncachedCut(stage).inputs.map((input) => ({ input, parent: this.mapStage(stage.run, input) }));
    return inputs.filter(({ input }) => lacks(input)).map(({ parent }) => parent);
  }

  /** A stage that is about to run. */
  describe(stage: Stage, numTasks: number): StageInfo {
    const parents = new Set(stage.cut.inputs.map((input) => this.mapStage(stage.run, input).id));
    return this.infoOf(stage, { parents: [...parents], numTasks, skipped: null });
  }

  /** Every stage of a job as things stand, parents first. `isTaken` tells what another job is computing. */
  survey(result: Stage, isTaken: (shuffle: number) => boolean): StageInfo[] {
    const { run } = result;
    const toRun = new Set([result]);
    const skipped = new Map<Stage, "shuffle" | "cache">();
    for (const stage of toRun) {
      if (stage.cut.inputs.length === 0) continue;
      const needed = new Set(this.uncachedCut(stage).inputs.map(({ shuffle }) => shuffle.id));
      for (const input of stage.cut.inputs) {
        const parent = this.mapStage(run, input);
        const { id } = input.shuffle;
        if (!needed.has(id)) skipped.set(parent, skipped.get(parent) ?? "cache");
        else if (this.mapOutputs.isComplete(id) || isTaken(id)) skipped.set(parent, "shuffle");
        else toRun.add(parent);
      }
    }
    // An RDD is made after its parents, so this order is topological.
    const stages = [result, ...run.mapStages.values()].sort((a, b) => a.rdd - b.rdd);
    return stages.map((stage) => {
      if (toRun.has(stage)) return this.describe(stage, this.partitionsToRun(stage).length);
      const { numPartitions } = nodeOf(run.job.plan, stage.rdd);
      return this.infoOf(stage, { parents: [], numTasks: numPartitions, skipped: skipped.get(stage) ?? null });
    });
  }

  partitionsToRun(stage: Stage): number[] {
    return stage.shuffle ? this.mapOutputs.missingPartitions(stage.shuffle.id) : [...stage.remaining];
  }

  private infoOf(stage: Stage, rest: Pick<StageInfo, "parents" | "numTasks" | "skipped">): StageInfo {
    return {
      id: stage.id,
      rdds: [...this.uncachedCut(stage).nodes.keys()],
      shuffle: stage.shuffle?.id ?? null,
      ...rest,
    };
  }

  private mapStage(run: JobRun, { rdd, shuffle }: StageCut["inputs"][number]): Stage {
    const stage = run.mapStages.get(shuffle.id) ?? new Stage(this.nextId, run, rdd, shuffle);
    run.mapStages.set(shuffle.id, stage);
    this.mapOutputs.declare(shuffle.id, nodeOf(run.job.plan, rdd).numPartitions);
    return stage;
  }

  private uncachedCut({ run, rdd }: Stage): StageCut {
    const isCached = ({ id, level, numPartitions }: PlanNode): boolean =>
      level !== null && this.blocks.cachedPartitions(id) === numPartitions;
    return cutStage(run.job.plan, rdd, isCached);
  }
}
