import { inspect } from "node:util";
import { MAX_PARTITIONS } from "../plan/plan.js";
import { hashPartition } from "../values/key-hash.js";
import type { Lineage } from "./lineage.js";

export function checkPartitions(count: number): number {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARTITIONS) return count;
  throw new RangeError(
    `The number of partitions must be a whole number from 1 to ${MAX_PARTITIONS}, not ${inspect(count)}`,
  );
}

/** Says which partition each key belongs in. Extend it for a placement of your own. */
export abstract class Partitioner<K = unknown> {
  abstract readonly numPartitions: number;

  /** A whole number from 0 to `numPartitions - 1`, always the same for equal keys. */
  abstract getPartition(key: K): number;

  /** Whether `other` places every key as this does, so that no shuffle is needed between the two. */
  equals(other: Partitioner<never>): boolean {
    return this === other;
  }
}

/** Places keys by their hash. Arrays, objects and dates hash by value. */
export class HashPartitioner extends Partitioner {
  readonly numPartitions: number;

  constructor(numPartitions: number) {
    super();
    this.numPartitions = checkPartitions(numPartitions);
  }

  /** The key's hash, modulo the number of partitions. */
  getPartition(key: unknown): number {
    return hashPartition(key, this.numPartitions);
  }

  /** Hash partitioners with as many partitions are equal. */
  override equals(other: Partitioner<never>): boolean {
    return this === other || (isPlainHash(this) && isPlainHash(other) && other.numPartitions === this.numPartitions);
  }
}

/** A subclass may place keys in its own way. */
export const isPlainHash = (partitioner: object): boolean => partitioner.constructor === HashPartitioner;

/** A plain object with `numPartitions` and `getPartition` will do for a partitioner. */
export type PartitionerLike<K = unknown> = Omit<Partitioner<K>, "equals"> & Partial<Pick<Partitioner<K>, "equals">>;

/** A number of partitions to hash into, or a partitioner. */
export type Partitioning<K = unknown> = number | PartitionerLike<NoInfer<K>>;

export function samePartitioner(a: PartitionerLike<never> | undefined, b: PartitionerLike<never> | undefined): boolean {
  if (!a || !b) return false;
  return a === b || (a.numPartitions === b.numPartitions && (a.equals?.(b as Partitioner<never>) ?? false));
}

/** Spark's rule: reuse the largest partitioner among the inputs unless it is far too small, or else hash. */
export function choosePartitioner(
  given: Partitioning<never> | undefined,
  inputs: readonly Lineage[],
): PartitionerLike<never> {
  if (typeof given === "number") return new HashPartitioner(given);
  if (given !== undefined) {
    if (typeof given?.getPartition !== "function")
      throw new TypeError("Expected a number of partitions or a partitioner");
    checkPartitions(given.numPartitions);
    return given;
  }
  const most = Math.max(...inputs.map((input) => input.numPartitions));
  const fallback = inputs[0].context.conf.defaultParallelism ?? Math.max(1, most);
  const [largest] = inputs
    .flatMap(({ partitioner }) => partitioner ?? [])
    .sort((a, b) => b.numPartitions - a.numPartitions);
  const reusable = largest && (largest.numPartitions * 10 > most || largest.numPartitions > fallback);
  return reusable ? largest : new HashPartitioner(fallback);
}
