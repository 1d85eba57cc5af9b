// The transformations that work on whole partitions, or arrange them anew.

import { callSite } from "../../../closure/call-site.js";
import { commandEnvironment } from "../../../closure/world/environment.js";
import type { RunJob } from "../../../lineage/context.js";
import { Lineage } from "../../../lineage/lineage.js";
import { checkPartitions, samePartitioner } from "../../../lineage/partitioner.js";
import { changedBetween, type Versions } from "../../../lineage/versions.js";
import { range, sum } from "../../../util/collections.js";
import { captureFunction } from "../checks.js";
import { narrowEdges, pipe, shuffled } from "./lowering.js";

/** Applies `f` to the matching partitions of all the parents. */
export function mapPartitions(name: string, parents: Lineage[], f: unknown, preservesPartitioning: boolean): Lineage {
  const withIndex = name === "mapPartitionsWithIndex";
  const captured = captureFunction(f, name, { arity: parents.length + Number(withIndex), mayBeAsync: true });
  const partitioner = preservesPartitioning ? parents[0].partitioner : undefined;
  const operator = { kind: "mapPartitions", fn: captured.closure.id, withIndex } as const;
  return pipe(name, narrowEdges(parents), operator, { shipped: [captured], partitioner });
}

export function pipeThrough(
  parent: Lineage,
  command: string | readonly string[],
  env: Readonly<Record<string, string>>,
): Lineage {
  const words = typeof command === "string" ? command.trim().split(/\s+/) : [...command];
  const environment = commandEnvironment(parent.context.conf.isEmbedded, env);
  return pipe("pipe", [{ parent }], { kind: "command", command: words, ...environment });
}

export function union(parents: readonly Lineage[]): Lineage {
  const [{ partitioner }] = parents;
  if (parents.every((parent) => samePartitioner(parent.partitioner, partitioner))) {
    return pipe("union", narrowEdges(parents), { kind: "concat" }, { partitioner });
  }
  return rearranged("union", parents, () => sum(parents, (parent) => parent.numPartitions));
}

export function cartesian(left: Lineage, right: Lineage): Lineage {
  return rearranged("cartesian", [left, right], () => left.numPartitions * right.numPartitions);
}

export function coalesce(parent: Lineage, numPartitions: number): Lineage {
  checkPartitions(numPartitions);
  return rearranged("coalesce", [parent], () => Math.min(numPartitions, parent.numPartitions));
}

export function repartition(name: string, parent: Lineage, numPartitions: number): Lineage {
  return pipe(name, [shuffled(parent, checkPartitions(numPartitions))], { kind: "concat" });
}

export function zipWithIndex(parent: Lineage): Lineage {
  let counted: { starts: number[]; versions: Versions } | undefined;
  const prepare = async ({ site }: Lineage, runJob: RunJob): Promise<void> => {
    if (counted && !changedBetween(counted.versions, parent.versions)) return;
    const allButLast = range(0, parent.numPartitions - 1);
    const call = { action: "zipWithIndex", site };
    const counts = await runJob(parent, call, { action: { kind: "count" }, partitions: allButLast });
    const starts = [0];
    for (const [count] of counts as number[][]) starts.push(starts[starts.length - 1] + count);
    counted = { starts, versions: parent.versions };
  };
  const operator = () => ({ kind: "number", starts: counted?.starts ?? [], stride: 1 }) as const;
  return pipe("zipWithIndex", [{ parent }], operator, { prepare });
}

export function zipWithUniqueId(parent: Lineage): Lineage {
  return pipe("zipWithUniqueId", [{ parent }], () => {
    const stride = parent.numPartitions;
    return { kind: "number", starts: range(0, stride), stride };
  });
}

/** An RDD whose partitions do not line up with its parents'. */
function rearranged(
  kind: "union" | "coalesce" | "cartesian",
  parents: readonly Lineage[],
  countPartitions: () => number,
): Lineage {
  const recipe = { edges: narrowEdges(parents), countPartitions, body: () => ({ kind }) };
  return new Lineage(parents[0].context, { operator: kind, site: callSite() }, recipe);
}
