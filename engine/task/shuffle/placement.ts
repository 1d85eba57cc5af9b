// Chooses the reducer of each record. These are classes, and not closures, so that optimised code outlives a task.

import type { Shuffle } from "../../plan/plan.js";
import { decodeBatch } from "../../values/codec.js";
import { hashPartition, mix } from "../../values/key-hash.js";
import { rangePartition } from "../../values/key-sort.js";
import { preview } from "../pairs.js";
import type { RunningTask } from "../task-context.js";

export interface Partitioner {
  getPartition(key: unknown): number;
}

class ByHash implements Partitioner {
  constructor(private readonly numPartitions: number) {}

  getPartition(key: unknown): number {
    return hashPartition(key, this.numPartitions);
  }
}

class ByRange implements Partitioner {
  constructor(
    private readonly bounds: readonly unknown[],
    private readonly ascending: boolean,
  ) {}

  getPartition(key: unknown): number {
    return rangePartition(key, this.bounds, this.ascending);
  }
}

class InTurn implements Partitioner {
  constructor(
    private readonly numPartitions: number,
    private turn: number,
  ) {}

  getPartition(): number {
    return this.turn++ % this.numPartitions;
  }
}

class Checked implements Partitioner {
  constructor(
    private readonly numPartitions: number,
    private readonly custom: Partitioner,
  ) {}

  getPartition(key: unknown): number {
    const reducer = this.custom.getPartition(key);
    if (Number.isInteger(reducer) && reducer >= 0 && reducer < this.numPartitions) return reducer;
    throw new RangeError(
      `getPartition must give a whole number from 0 to ${this.numPartitions - 1}, and gave ${preview(reducer)}`,
    );
  }
}

export async function restorePartitioner(
  context: RunningTask,
  { placement, numPartitions }: Shuffle,
  mapPartition: number,
): Promise<Partitioner> {
  switch (placement.kind) {
    case "hash":
      return new ByHash(numPartitions);
    case "range":
      return new ByRange(decodeBatch(placement.bounds), placement.ascending);
    case "roundRobin":
      // Map tasks start at different places, so that short partitions do not all go to the first reducer.
      return new InTurn(numPartitions, mix(mapPartition) >>> 4);
    case "custom":
      return new Checked(numPartitions, (await context.restore<Partitioner>(placement.fn)).fn);
  }
}
