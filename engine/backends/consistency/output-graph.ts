import type { Plan, PlanNode } from "../../plan/plan.js";
import { cutStage } from "../../plan/stages.js";
import type { ComputedOutput } from "../../task/checksum.js";
import type { Job, Resources } from "../backend.js";
import { StoredOutput } from "./stored-output.js";

/** A checkpoint that was made from records which an RDD no longer gives. It cannot be computed again. */
export interface OutdatedCheckpoint {
  readonly rdd: number;
  readonly cause: StoredOutput;
}

/** Every stored output that jobs have planned, with what each is computed from. Unlike a plan, it sees past checkpoints. */
export class OutputGraph {
  private readonly outputs = {
    block: new Map<number, StoredOutput>(),
    shuffle: new Map<number, StoredOutput>(),
    files: new Map<number, StoredOutput>(),
  };

  find({ kind, id }: Pick<ComputedOutput, "kind" | "id">): StoredOutput | undefined {
    return this.outputs[kind].get(id);
  }

  /** Takes in a job's caches and shuffles, and gives those that it could compute, parents first. */
  add({ plan }: Job): StoredOutput[] {
    const outputs: StoredOutput[] = [];
    for (const node of parentsFirst(plan)) {
      this.checkpointOf(node)?.acceptRegrouping();
      for (const { rdd, shuffle } of node.dependencies) {
        if (shuffle) outputs.push(this.link(this.obtain("shuffle", shuffle.id, rdd), plan));
      }
      if (node.level && node.kind !== "held") outputs.push(this.link(this.obtain("block", node.id, node.id), plan));
    }
    return outputs;
  }

  /** Notes what a save is made from, since its files may become the RDD's checkpoint. */
  addFiles({ plan, rdd }: Job): void {
    if (plan.get(rdd)?.dependencies.length === 0) return;
    const files = this.obtain("files", rdd, rdd);
    files.clear();
    this.link(files, plan);
    this.forgetIfOrphaned(files);
  }

  /**
   * The outputs of which a job could combine two versions: every shuffle, since each reducer reads all its map
   * output, and the caches that the job reaches in more than one way.
   */
  sharedIn({ plan, rdd }: Job): Set<StoredOutput> {
    const shared = new Set<StoredOutput | undefined>();
    const uses = new Map([[rdd, 1]]);
    for (const node of parentsFirst(plan).reverse()) {
      const ownUses = uses.get(node.id) ?? 0;
      if (node.level && ownUses > 1) shared.add(this.outputs.block.get(node.id));
      // A cache or a shuffle has checksums of its own, so it uses its parent once however often it is read.
      const usesOfParent = node.kind === "cartesian" ? 2 : node.level ? 1 : Math.min(ownUses, 2);
      for (const { rdd: parent, shuffle } of node.dependencies) {
        if (shuffle) shared.add(this.outputs.shuffle.get(shuffle.id));
        uses.set(parent, (uses.get(parent) ?? 0) + (shuffle ? 1 : usesOfParent));
      }
    }
    shared.delete(undefined);
    return shared as Set<StoredOutput>;
  }

  /** A checkpoint in the plan that was made from an earlier version of one of `outputs`. */
  outdatedCheckpoint(plan: Plan, outputs: readonly StoredOutput[]): OutdatedCheckpoint | undefined {
    for (const node of plan.values()) {
      for (const cause of this.checkpointOf(node)?.outdatedBy ?? []) {
        if (cause.indeterminate && outputs.includes(cause)) return { rdd: node.id, cause };
      }
    }
    return undefined;
  }

  release({ rdds = [], shuffles = [] }: Resources): void {
    for (const id of rdds) this.forget(this.outputs.block.get(id));
    for (const id of shuffles) this.forget(this.outputs.shuffle.get(id));
  }

  moveBlocks(from: number, to: number): void {
    const { block } = this.outputs;
    const output = block.get(from);
    this.forget(block.get(to));
    block.delete(from);
    if (output) block.set(to, Object.assign(output, { id: to, rdd: to }));
  }

  private obtain(kind: StoredOutput["kind"], id: number, rdd: number): StoredOutput {
    const output = this.outputs[kind].get(id) ?? new StoredOutput(kind, id, rdd);
    // An equal lineage may have taken a shuffle over.
    output.rdd = rdd;
    this.outputs[kind].set(id, output);
    return output;
  }

  /** Done for every job, since an ancestor may have been persisted since the last. */
  private link(output: StoredOutput, plan: Plan): StoredOutput {
    const isParent = ({ id, level }: PlanNode): boolean =>
      level !== null && (id !== output.rdd || output.kind === "shuffle");
    const { nodes, inputs } = cutStage(plan, output.rdd, isParent);
    const parents = inputs.map(({ shuffle }) => this.outputs.shuffle.get(shuffle.id));
    for (const node of nodes.values()) {
      if (isParent(node)) parents.push(this.outputs.block.get(node.id));
      if (node.dependencies.length === 0) parents.push(this.outputs.files.get(node.id));
    }
    for (const parent of parents) if (parent) output.addParent(parent);
    return output;
  }

  /** What holds the records of a node whose lineage was cut. */
  private checkpointOf({ id, kind, dependencies }: PlanNode): StoredOutput | undefined {
    return dependencies.length > 0 ? undefined : this.outputs[kind === "held" ? "block" : "files"].get(id);
  }

  private forget(output: StoredOutput | undefined): void {
    if (!output) return;
    this.outputs[output.kind].delete(output.id);
    output.detach();
    for (const child of output.children) this.forgetIfOrphaned(child);
  }

  /** Nothing releases files. They matter only while something that they were made from can change. */
  private forgetIfOrphaned(output: StoredOutput): void {
    if (output.kind === "files" && output.parents.size === 0) this.forget(output);
  }
}

/** An RDD is made after its parents. */
function parentsFirst(plan: Plan): PlanNode[] {
  return [...plan.values()].sort((a, b) => a.id - b.id);
}
