import { nodeOf, type Plan, type PlanNode, type Shuffle } from "./plan.js";

/** What one task can compute without waiting for another: an RDD and its narrow ancestors. */
export interface StageCut {
  /** The stage's nodes by id, its last RDD first. */
  readonly nodes: Map<number, PlanNode>;
  /** The shuffles that it reads, each with the RDD whose partitions are the map tasks. */
  readonly inputs: { readonly rdd: number; readonly shuffle: Shuffle }[];
}

/** Walks back from `rdd` to the nearest shuffles, and no further than the nodes that `stopAt` accepts. */
export function cutStage(plan: Plan, rdd: number, stopAt: (node: PlanNode) => boolean = () => false): StageCut {
  const cut: StageCut = { nodes: new Map([[rdd, nodeOf(plan, rdd)]]), inputs: [] };
  for (const node of cut.nodes.values()) {
    if (stopAt(node)) continue;
    for (const { rdd: parent, shuffle } of node.dependencies) {
      if (shuffle) cut.inputs.push({ rdd: parent, shuffle });
      else cut.nodes.set(parent, nodeOf(plan, parent));
    }
  }
  return cut;
}
