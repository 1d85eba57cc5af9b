import { formatSite } from "../../closure/call-site.js";
import type { Lineage } from "../../driver/lineage.js";
import { formatBytes } from "../../util/format.js";

/** An RDD is listed once for each path to it, which in a loop of joins is exponential. */
const MOST_LINES = 10_000;
const MOST_INDENT = 120;

const CLASSES: Record<string, string> = {
  parallelize: "ParallelCollectionRDD",
  emptyRDD: "EmptyRDD",
  union: "UnionRDD",
  coalesce: "CoalescedRDD",
  cartesian: "CartesianRDD",
  cogroup: "CoGroupedRDD",
};

function classOf({ operator, recipe }: Lineage): string {
  if (recipe.files) return "HadoopRDD";
  const isShuffled = recipe.edges.length === 1 && recipe.edges[0].shuffle;
  return isShuffled ? "ShuffledRDD" : (CLASSES[operator] ?? "MapPartitionsRDD");
}

/** Spark's layout: `(n)` starts a stage of n partitions, and `+-` crosses a shuffle. */
export function debugString(root: Lineage): string {
  const level = `[${root.level?.description ?? ""}]`;
  const held = new Map(root.driver.store.storageInfo().map((info) => [info.id, info]));
  const lines: string[] = [];
  const pending = [{ node: root, indent: "", starts: "" as string | null }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (lines.length >= MOST_LINES) return `${lines.join("\n")}\n… cut at ${MOST_LINES} lines`;
    const { node, starts } = next;
    const count = `(${node.numPartitions})`;
    const head = starts === null ? next.indent : `${next.indent}${starts}${count} `;
    const margin = `${next.indent}${starts ? "   " : " "}|${" ".repeat(count.length - 1)}`;
    const indent = starts === null ? next.indent : margin.slice(-MOST_INDENT);
    const at = `at ${node.operator} at ${formatSite(node.site)} ${level}`;
    lines.push(`${head}${node.name ? `${node.name} ` : ""}${classOf(node)}[${node.id}] ${at}`);

    const info = held.get(node.id);
    if (info) {
      const sizes = `MemorySize: ${formatBytes(info.memSize)}; DiskSize: ${formatBytes(info.diskSize)}`;
      lines.push(`${indent}    CachedPartitions: ${info.numCachedPartitions}; ${sizes}`);
    }
    if (node.checkpoint?.done)
      lines.push(`${indent}${node.checkpoint.local ? "Local" : "Reliable"}CheckpointRDD[${node.id}] ${at}`);
    for (const { parent, shuffle } of node.recipe.edges.toReversed()) {
      pending.push({
        node: parent,
        indent: shuffle ? indent.replace(/\|\s+$/, "") : indent,
        starts: shuffle ? "+-" : null,
      });
    }
  }
  return lines.join("\n");
}
