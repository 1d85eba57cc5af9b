import type { CallSite } from "../closure/closure.js";
import { objectSource } from "../io/sources/sources.js";
import { saveLineage } from "./file-output.js";
import { ancestry, type Lineage, type Recipe } from "./lineage.js";

/** After a job, writes the marked RDDs nearest to its own. As in Spark, an RDD gets only this one chance. */
export async function writeCheckpoints(root: Lineage, site: CallSite): Promise<void> {
  const reached = ancestry([root], (node) => node.settling !== undefined || node.checkpoint !== undefined);
  for (const node of reached) {
    node.settling ??= node.checkpoint ? writeCheckpoint(node, node.checkpoint, site) : Promise.resolve();
    if (!node.checkpoint) continue;
    try {
      await node.settling;
    } catch (error) {
      node.settling = undefined;
      throw error;
    }
  }
}

async function writeCheckpoint(node: Lineage, mark: NonNullable<Lineage["checkpoint"]>, site: CallSite): Promise<void> {
  const { driver, numPartitions } = node;
  const call = { action: "checkpoint", site };
  let body: Recipe["body"];
  if (mark.directory) {
    await saveLineage(node, call, mark.directory, { kind: "object" }, "runOnly");
    const { fileSystem } = driver.backend;
    const source = objectSource([mark.directory]);
    const splits = source.plan(fileSystem, source.list(fileSystem), 0).map((split) => [split]);
    body = () => ({ kind: "source", splits });
  } else {
    if (driver.store.heldPartitions(node.id) < numPartitions)
      await driver.jobs.runOnly(node, call, { action: { kind: "count" } });
    body = () => ({
      kind: "held",
      whenLost:
        `The local checkpoint of ${driver.store.label(node.id)} is gone, and its lineage was cut. Define the RDD ` +
        "again; checkpoint() survives unpersist and the loss of an executor, and localCheckpoint() does not.",
    });
  }
  node.recipe = { edges: [], countPartitions: () => numPartitions, body };
  mark.done = true;
  driver.post({ type: "rddCheckpointed", rdd: node.id, local: mark.local });
}
