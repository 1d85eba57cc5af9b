import type { Plan, PlanNode, Shuffle } from "../../../plan/plan.js";
import { cutStage, type StageCut } from "../../../plan/stages.js";
import type { StageDefinition } from "../messages.js";
import type { ActiveJob } from "./active-job.js";

/** What has happened to the attempts at one partition. */
export interface TaskHistory {
  attempts: number;
  failures: number;
  lostInputs: number;
}

/** An executor is sent only the slices that its tasks read. */
function withoutSlices(nodes: Plan): Plan {
  const plan = new Map<number, PlanNode>();
  for (const [id, node] of nodes) plan.set(id, node.kind === "collection" ? { ...node, slices: [] } : node);
  return plan;
}

/** The tasks of one job that compute `rdd`, for a shuffle or else for the job's result. */
export class Stage {
  state: "idle" | "waiting" | "running" = "idle";
  /** The partitions that it has yet to finish, whether or not their tasks are running. */
  remaining = new Set<number>();
  /** The shuffles whose map stages it is waiting for. */
  readonly awaited = new Set<number>();
  private readonly histories = new Map<number, TaskHistory>();
  private cachedId: number | undefined;
  private cachedCut: StageCut<PlanNode> | undefined;
  private cachedDefinition: StageDefinition | undefined;

  constructor(
    private readonly nextId: () => number,
    readonly run: ActiveJob,
    readonly rdd: number,
    readonly shuffle: Shuffle | null,
  ) {}

  /** Given when it is first shown, so that parents can be numbered before their children. */
  get id(): number {
    this.cachedId ??= this.nextId();
    return this.cachedId;
  }

  /** All that it could have to compute, whatever is cached. */
  get cut(): StageCut<PlanNode> {
    this.cachedCut ??= cutStage(this.run.job.plan, this.rdd);
    return this.cachedCut;
  }

  get definition(): StageDefinition {
    const { action, classes, evictsByCost } = this.run.job;
    this.cachedDefinition ??= {
      id: this.id,
      plan: withoutSlices(this.cut.nodes),
      rdd: this.rdd,
      output: this.shuffle ? { kind: "shuffle", shuffle: this.shuffle } : { kind: "action", action },
      classes,
      jobSeed: this.run.seed,
      evictsByCost,
    };
    return this.cachedDefinition;
  }

  historyOf(partition: number): TaskHistory {
    const history = this.histories.get(partition) ?? { attempts: 0, failures: 0, lostInputs: 0 };
    this.histories.set(partition, history);
    return history;
  }
}
