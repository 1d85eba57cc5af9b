// A plan is lineage as plain data: one node per RDD, with shuffles as edges. It survives `v8.serialize`.

import type { Split } from "../io/source.js";
import type { Batch } from "../values/batch.js";
import type { Action, MapSide, Operator, Placement } from "./operators.js";

export const MAX_PARTITIONS = 100_000;

/** The five fields of a storage level. */
export interface Level {
  readonly useDisk: boolean;
  readonly useMemory: boolean;
  readonly useOffHeap: boolean;
  readonly deserialized: boolean;
  readonly replication: number;
  /** Nobody asked for the cache, so it takes only spare memory and gives way first. */
  readonly automatic?: true;
}

/** Whether a block that leaves memory, or finds no room there, is written to disk. */
export function spillsToDisk({ useDisk, automatic }: Pick<Level, "useDisk" | "automatic">): boolean {
  return useDisk && !automatic;
}

/** How the records of a parent are dealt out to the partitions of its child. */
export interface Shuffle {
  /** Names the map output, which later jobs reuse until it is released. */
  readonly id: number;
  readonly numPartitions: number;
  readonly placement: Placement;
  readonly mapSide: MapSide;
  /** The RDD that reads this shuffle, which its map-side work is charged to. */
  readonly owner: number;
  /** Every closure that the map side needs. */
  readonly closures: readonly number[];
}

export interface Dependency {
  readonly rdd: number;
  /** Absent on a narrow dependency. */
  readonly shuffle?: Shuffle;
}

export type NodeBody =
  /** Records from the driver. A backend sends a task only the slices that it reads. Other slices need another `edition`. */
  | { readonly kind: "collection"; readonly slices: readonly (readonly Batch[])[]; readonly edition?: number }
  /** Each partition reads its splits in order. */
  | { readonly kind: "source"; readonly splits: readonly (readonly Split[])[] }
  /** Batches that only the backend has: the blocks of a local checkpoint, or what it feeds a worker. */
  | { readonly kind: "held"; readonly whenLost: string }
  /** Partition i is the operator applied to partition i of every dependency. */
  | { readonly kind: "pipe"; readonly operator: Operator }
  | { readonly kind: "union" }
  | { readonly kind: "coalesce" }
  | { readonly kind: "cartesian" };

export type PlanNode = NodeBody & {
  /** The RDD's id. */
  readonly id: number;
  readonly numPartitions: number;
  readonly dependencies: readonly Dependency[];
  /** Null unless the RDD is persisted. */
  readonly level: Level | null;
  /** Every closure that computing this node needs. */
  readonly closures: readonly number[];
  /** Seeds `Math.random` for this RDD, so that a recomputed partition comes back the same. */
  readonly seed: number;
};

/** Nodes by id. It is flat because lineage can be deeper than the call stack. */
export type Plan = ReadonlyMap<number, PlanNode>;

/** What a task does with the records of its partition. */
export type Output =
  | { readonly kind: "action"; readonly action: Action }
  | { readonly kind: "shuffle"; readonly shuffle: Shuffle }
  /** The records themselves, in the form that a block of this level holds. */
  | { readonly kind: "batches"; readonly level: Level | null };

export function nodeOf(plan: Plan, id: number): PlanNode {
  const node = plan.get(id);
  if (!node) throw new Error(`RDD ${id} is not in the plan`);
  return node;
}
