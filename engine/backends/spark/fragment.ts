// Spark must see every RDD that it stores and every shuffle. All between them is a fragment, which one worker
// evaluates in one go.

import { narrowParents } from "../../plan/partitions.js";
import { nodeOf, type Output, type Plan, type PlanNode } from "../../plan/plan.js";
import { cutStage } from "../../plan/stages.js";
import { type FragmentPlan, keys, type ParentPartitions } from "./messages.js";

/** An RDD and what becomes of its partitions: blocks, map output or a job's results. */
export interface Target {
  readonly rdd: number;
  readonly output: Output;
}

export interface FragmentInput extends Target {
  readonly key: string;
  /** The node that reads it: a persisted RDD's own, or the child of a shuffle. */
  readonly reader: number;
}

export interface Fragment {
  readonly forWorker: FragmentPlan;
  readonly inputs: readonly FragmentInput[];
}

function heldBySpark({ id, numPartitions, level, seed }: PlanNode): PlanNode {
  return { kind: "held", whenLost: "", id, numPartitions, level, seed, dependencies: [], closures: [] };
}

/** `actionClosures` are those that an action needs. */
export function cutFragment(plan: Plan, { rdd, output }: Target, actionClosures: readonly number[]): Fragment {
  const isInput = (node: PlanNode): boolean => node.level !== null && !(node.id === rdd && output.kind === "batches");
  const nodes = new Map<number, PlanNode>();
  const inputs: FragmentInput[] = [];
  for (const [id, node] of cutStage(plan, rdd, isInput).nodes) {
    if (isInput(node)) {
      nodes.set(id, heldBySpark(node));
      inputs.push({ key: keys.rdd(id), reader: id, rdd: id, output: { kind: "batches", level: node.level } });
      continue;
    }
    nodes.set(id, { ...node, level: null, ...(node.kind === "collection" && { slices: [] }) });
    for (const { rdd: parent, shuffle } of node.dependencies) {
      if (!shuffle || shuffle.numPartitions === 0) continue;
      inputs.push({ key: keys.shuffle(shuffle.id), reader: id, rdd: parent, output: { kind: "shuffle", shuffle } });
    }
  }
  const last = output.kind === "shuffle" ? output.shuffle.closures : output.kind === "action" ? actionClosures : [];
  const closures = [...new Set([...[...nodes.values()].flatMap((node) => node.closures), ...last])];
  return { forWorker: { plan: nodes, rdd, output, inputs: inputs.map(({ key }) => key), closures }, inputs };
}

/** For each of the fragment's partitions that reaches a node, the node's partitions that it reads. */
type Reach = Map<number, Set<number>>;

function addReach(reach: Reach, partition: number, parent: number): void {
  reach.set(partition, (reach.get(partition) ?? new Set<number>()).add(parent));
}

/** Which partitions of each input a partition reads, so that Spark can run its task where they are. */
export function parentPartitions({ forWorker: { plan, rdd }, inputs }: Fragment): ParentPartitions[] {
  const nodes = [...plan.values()];
  if (nodes.every(({ kind }) => kind !== "union" && kind !== "coalesce" && kind !== "cartesian")) {
    return inputs.map(() => null);
  }
  const reaches = new Map<number, Reach>(nodes.map(({ id }) => [id, new Map()]));
  const reachOf = (id: number): Reach => reaches.get(id) as Reach;
  const readers = new Set(inputs.map(({ reader }) => reader));
  for (let partition = 0; partition < nodeOf(plan, rdd).numPartitions; partition++) {
    addReach(reachOf(rdd), partition, partition);
  }
  // An RDD is younger than its parents, so a node's reach is whole by its turn.
  for (const node of nodes.sort((a, b) => b.id - a.id)) {
    for (const [partition, read] of reachOf(node.id)) {
      for (const index of read) {
        for (const parent of narrowParents(plan, node, index))
          addReach(reachOf(parent.rdd), partition, parent.partition);
      }
    }
    if (!readers.has(node.id)) reaches.delete(node.id);
  }
  return inputs.map(({ reader }) =>
    Object.fromEntries([...reachOf(reader)].map(([partition, read]) => [partition, [...read]])),
  );
}
