import { crc32 } from "node:zlib";
import type { Output } from "../plan/plan.js";
import type { Batch } from "../values/batch.js";

/** A block or a map task's output as it was computed, whether or not it was then stored. */
export interface ComputedOutput {
  readonly kind: "block" | "shuffle";
  /** The RDD's or the shuffle's. */
  readonly id: number;
  readonly partition: number;
  readonly checksum: number;
  /** A map task that combines sends partial results when memory is short, so equal input may give other bytes. */
  readonly dependsOnMemory: boolean;
}

/** Tells whether two computations of a partition gave the same. Equal records are always cut into equal batches. */
export class Checksum {
  private value = 0;

  add(batch: Batch, reducer = 0): void {
    this.value = crc32(batch, (this.value ^ reducer) >>> 0);
  }

  ofBlock(rdd: number, partition: number): ComputedOutput {
    return { kind: "block", id: rdd, partition, checksum: this.value, dependsOnMemory: false };
  }

  /** Null unless `output` is a shuffle. */
  ofMapTask(output: Output, partition: number, memoryRefused: boolean): ComputedOutput | null {
    if (output.kind !== "shuffle") return null;
    const { id, mapSide } = output.shuffle;
    const dependsOnMemory = memoryRefused && Boolean(mapSide.combine);
    return { kind: "shuffle", id, partition, checksum: this.value, dependsOnMemory };
  }
}
