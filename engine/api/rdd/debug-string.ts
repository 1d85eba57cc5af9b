// An RDD as text.

import { formatSite } from "../../closure/call-site.js";
import type { Driver } from "../../driver/driver.js";
import type { Lineage } from "../../lineage/lineage.js";
import { formatBytes, formatCount } from "../../util/format.js";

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
export function debugString({ catalog }: Driver, root: Lineage): string {
  const level = `[${catalog.persisted(root.id)?.level.description ?? ""}]`;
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

    const blocks = catalog.persisted(node.id)?.blocks;
    if (blocks?.heldPartitions) {
      const sizes = `MemorySize: ${formatBytes(blocks.memoryBytes)}; DiskSize: ${formatBytes(blocks.diskBytes)}`;
      lines.push(`${indent}    CachedPartitions: ${blocks.heldPartitions}; ${sizes}`);
    }
    if (node.checkpoint?.done)
      lines.push(`${indent}${node.isLocalCheckpoint ? "Local" : "Reliable"}CheckpointRDD[${node.id}] ${at}`);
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

/** One line, which runs no job and lists no file. */
export function summary(driver: Driver, { id, operator, knownPartitions, checkpoint }: Lineage): string {
  driver.nameVariables();
  const label = driver.store.label(id);
  const cache = driver.catalog.persisted(id);
  const facts = [
    !label.startsWith(operator) && operator,
    knownPartitions !== undefined && formatCount(knownPartitions, "partition"),
    cache && `${cache.level}, ${cache.blocks.heldPartitions} cached`,
    checkpoint?.done && "checkpointed",
  ].filter(Boolean);
  return `RDD[${id}] ${label}${facts.length > 0 ? `: ${facts.join(", ")}` : ""}`;
}
