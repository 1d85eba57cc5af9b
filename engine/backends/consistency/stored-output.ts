import type { ComputedOutput } from "../../task/checksum.js";

/** The blocks of one RDD, the map output of one shuffle, or the files that a save or a checkpoint made of an RDD. */
export class StoredOutput {
  /** By partition. They outlive the data, until the driver releases it. */
  readonly checksums = new Map<number, Pick<ComputedOutput, "checksum" | "dependsOnMemory">>();
  /** The nearest outputs that it is computed from, and those that are computed from it. */
  readonly parents = new Set<StoredOutput>();
  readonly children = new Set<StoredOutput>();
  /** The ancestors that have changed since some of it was computed. */
  readonly outdatedBy = new Set<StoredOutput>();
  /** It has given other records for the same partition, and a shortage of memory does not explain that. */
  indeterminate = false;
  /** Its blocks changed, and any that are still missing will change too. */
  needsFilling = false;
  /** Its blocks go to disk when they leave memory, whatever its level. */
  keptOnDisk = false;
  /** Two versions of it may be stored. */
  conflicting = false;
  /** It is dropped as soon as no running job uses it. */
  awaitsDrop = false;

  constructor(
    readonly kind: ComputedOutput["kind"] | "files",
    /** The shuffle's, or else the RDD's. */
    public id: number,
    /** The RDD whose records it holds. */
    public rdd: number,
  ) {}

  addParent(parent: StoredOutput): void {
    this.parents.add(parent);
    parent.children.add(this);
    for (const ancestor of parent.outdatedBy) this.outdatedBy.add(ancestor);
  }

  /** Leaves the graph. Its children become its parents' children. */
  detach(): void {
    for (const parent of this.parents) parent.children.delete(this);
    for (const child of this.children) {
      child.parents.delete(this);
      for (const parent of this.parents) {
        child.parents.add(parent);
        parent.children.add(child);
      }
    }
  }

  outdateDescendants(): void {
    const descendants = new Set(this.children);
    for (const descendant of descendants) {
      descendant.outdatedBy.add(this);
      for (const child of descendant.children) descendants.add(child);
    }
  }

  /** A checkpoint cannot be made again, and need not be for an ancestor that was only combined in other parts. */
  acceptRegrouping(): void {
    for (const ancestor of this.outdatedBy) if (!ancestor.indeterminate) this.outdatedBy.delete(ancestor);
  }

  /** For when its data has been dropped. */
  clear(): void {
    this.checksums.clear();
    this.outdatedBy.clear();
    this.conflicting = false;
    this.awaitsDrop = false;
  }
}
