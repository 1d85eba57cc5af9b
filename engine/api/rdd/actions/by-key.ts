// The actions that give a result for each key.

import type { JobRequest } from "../../../lineage/context.js";
import { asPair } from "../../../task/pairs.js";
import { KeyIndex } from "../../../values/key-index.js";
import { sortedOrder } from "../../../values/key-sort.js";
import { ValueMap } from "../../../values/value-map.js";
import { captureMerge } from "../checks.js";
import { RangePartitioner } from "../range-partitioner.js";
import { encode, pipe } from "../transformations/lowering.js";
import type { Merge, Pair } from "../types.js";
import type { ActionRun } from "./action-run.js";
import { onDriver } from "./on-driver.js";

/** What is counted: the key of each pair, or each whole record. */
export type Counted = "keys" | "records";

/** Gives each partition's keys with their counts. */
export function countRequest(counted: Counted): JobRequest {
  const step = counted === "records" ? ({ kind: "asKey" } as const) : undefined;
  return { action: { kind: "aggregateByKey", aggregator: { kind: "count" }, step } };
}

export async function countEach<K>(run: ActionRun, counted: Counted): Promise<Map<K, number>> {
  return mergeByKey(await run.byPartition<Pair<K, number>>(countRequest(counted)), (a, b) => a + b);
}

export async function reduceByKeyLocally<K, V>(run: ActionRun, f: Merge<V>): Promise<Map<K, V>> {
  const merge = captureMerge(f, run.action);
  const mergeHere = onDriver(f, run.action);
  const action = { kind: "aggregateByKey", aggregator: { kind: "reduce", fn: merge.closure.id } } as const;
  return mergeByKey(await run.byPartition<Pair<K, V>>({ action, shipped: [merge] }), mergeHere);
}

export async function collectAsMap<K, V>(run: ActionRun): Promise<Map<K, V>> {
  return mergeByKey(await run.byPartition<Pair<K, V>>({ action: { kind: "collect" } }), (_, last) => last);
}

export async function lookup<V>(run: ActionRun, key: unknown): Promise<V[]> {
  const { partitioner } = run.lineage;
  const encoded = encode([key]);
  const operator = { kind: "lookup", key: encoded.result } as const;
  const matches = pipe("lookup", [{ parent: run.lineage }], operator, { shipped: [encoded], internal: true });
  if (partitioner instanceof RangePartitioner) await partitioner.prepare("lookup", run.runJob);
  const partitions = partitioner && [partitioner.getPartition(key as never)];
  const pairs = await run.gather<Pair<unknown, V>>({ action: { kind: "collect" }, partitions }, matches);
  return pairs.map(([, value]) => value);
}

/** Keys are matched by value, so an array key appears once in the Map. They come in sorted order. */
export function mergeByKey<K, V>(partitions: readonly Pair<K, V>[][], merge: Merge<V>): Map<K, V> {
  const index = new KeyIndex();
  const values: V[] = [];
  for (const pairs of partitions) {
    for (const pair of pairs) {
      const [key, value] = asPair(pair) as [K, V];
      const at = index.add(key);
      values[at] = at === values.length ? value : merge(values[at], value);
    }
  }
  return new ValueMap(Array.from(sortedOrder(index.keys, true), (at) => [index.keys.items[at] as K, values[at]]));
}
