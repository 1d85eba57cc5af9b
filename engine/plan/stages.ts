// The one planner of stages. Both backends and `%%explain` ask it which stages a job has and which are skipped.

import type { StageInfo } from "./events.js";

/** As much of an RDD as decides its stages. A `PlanNode` is one. */
export interface StageNode {
  readonly id: number;
  readonly dependencies: readonly { readonly rdd: number; readonly shuffle?: { readonly id: number } }[];
}

/** A shuffle that a stage reads, with the RDD whose partitions are its map tasks. */
export interface ShuffleInput<Node extends StageNode> {
  readonly rdd: number;
  readonly shuffle: NonNullable<Node["dependencies"][number]["shuffle"]>;
}

/** What one task can compute without waiting for another: an RDD and its narrow ancestors. */
export interface StageCut<Node extends StageNode> {
  /** The stage's nodes by id, its last RDD first. */
  readonly nodes: Map<number, Node>;
  readonly inputs: ShuffleInput<Node>[];
}

/** What a job need not compute. */
export interface StoredData<Node extends StageNode> {
  /** Whether every partition of the RDD can be read without its parents. */
  isCached(node: Node): boolean;
  /** Whether every map task of the shuffle has its output. */
  hasMapOutput(input: ShuffleInput<Node>): boolean;
}

/** A stage as things stand. Stages are known by the shuffle that they write, and the result stage by null. */
export interface StagePlan extends Pick<StageInfo, "rdds" | "shuffle" | "skipped"> {
  /** Its last RDD. */
  readonly rdd: number;
  /** The shuffles that it could read, whatever is cached. Empty if it is skipped. */
  readonly inputs: readonly number[];
}

/** Walks back from `rdd` to the nearest shuffles, and no further than the nodes that `stopAt` accepts. */
export function cutStage<Node extends StageNode>(
  graph: ReadonlyMap<number, Node>,
  rdd: number,
  stopAt: (node: Node) => boolean = () => false,
): StageCut<Node> {
  const cut: StageCut<Node> = { nodes: new Map(), inputs: [] };
  const include = (id: number): void => {
    const node = graph.get(id);
    if (!node) throw new Error(`RDD ${id} is not in the plan`);
    cut.nodes.set(id, node);
  };
  include(rdd);
  for (const node of cut.nodes.values()) {
    if (stopAt(node)) continue;
    for (const { rdd: parent, shuffle } of node.dependencies) {
      if (shuffle) cut.inputs.push({ rdd: parent, shuffle });
      else include(parent);
    }
  }
  return cut;
}

/** Plans the jobs on one lineage. It asks `stored` afresh each time, so its answers follow what is lost and made. */
export class StagePlanner<Node extends StageNode> {
  constructor(
    private readonly graph: ReadonlyMap<number, Node>,
    private readonly stored: StoredData<Node>,
  ) {}

  /** The stages of an action on `rdd`, parents first. The ancestors of a skipped stage are left out. */
  plan(rdd: number): StagePlan[] {
    const toRun = new Map<number | null, number>([[null, rdd]]);
    const skipped = new Map<number, { rdd: number; reason: "shuffle" | "cache" }>();
    for (const last of toRun.values()) {
      const needed = new Set(this.cutAtCaches(last).inputs.map(({ shuffle }) => shuffle.id));
      for (const input of cutStage(this.graph, last).inputs) {
        const { id } = input.shuffle;
        if (!needed.has(id)) skipped.set(id, skipped.get(id) ?? { rdd: input.rdd, reason: "cache" });
        else if (this.stored.hasMapOutput(input)) skipped.set(id, { rdd: input.rdd, reason: "shuffle" });
        else toRun.set(id, input.rdd);
      }
    }
    const stages = [...toRun].map(([shuffle, last]) => this.describe(last, shuffle));
    for (const [shuffle, { rdd: last, reason }] of skipped) {
      // One stage may have it cached while another needs it.
      if (!toRun.has(shuffle)) stages.push(this.describe(last, shuffle, reason));
    }
    // An RDD is made after its parents, so this order is topological.
    return stages.sort((a, b) => a.rdd - b.rdd || (a.shuffle ?? 0) - (b.shuffle ?? 0));
  }

  /** The stage that ends at `rdd`. */
  describe(rdd: number, shuffle: number | null, skipped: StagePlan["skipped"] = null): StagePlan {
    const inputs = skipped ? [] : cutStage(this.graph, rdd).inputs.map((input) => input.shuffle.id);
    return { rdd, shuffle, skipped, rdds: [...this.cutAtCaches(rdd).nodes.keys()], inputs: [...new Set(inputs)] };
  }

  /** The shuffles that must be written before the stage that ends at `rdd` can start. */
  missingInputs(rdd: number): ShuffleInput<Node>[] {
    return this.cutAtCaches(rdd).inputs.filter((input) => !this.stored.hasMapOutput(input));
  }

  /** What the stage that ends at `rdd` computes, and the caches that it reads. */
  cutAtCaches(rdd: number): StageCut<Node> {
    return cutStage(this.graph, rdd, (node) => this.stored.isCached(node));
  }
}
