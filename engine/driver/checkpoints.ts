import type { CallSite } from "../closure/closure.js";
import { objectSource } from "../io/object/source.js";
import type { ActionCall } from "../lineage/context.js";
import { ancestry, type CheckpointMark, type Lineage } from "../lineage/lineage.js";
import type { NodeBody } from "../plan/plan.js";
import type { Driver } from "./driver.js";
import { saveLineage } from "./file-output.js";

/** After a job, writes the marked RDDs nearest to its own. As in Spark, an RDD gets only this one chance. */
export async function writeCheckpoints(driver: Driver, root: Lineage, site: CallSite): Promise<void> {
  for (const node of ancestry([root], ({ wasUsed, checkpoint }) => wasUsed || checkpoint !== undefined)) {
    const mark = node.checkpoint;
    node.wasUsed = true;
    if (!mark) continue;
    try {
      mark.writing ??= writeCheckpoint(driver, node, mark, { action: "checkpoint", site });
      await mark.writing;
    } catch (error) {
      // The next job tries again.
      mark.writing = undefined;
      node.wasUsed = false;
      throw error;
    }
  }
}

async function writeCheckpoint(driver: Driver, node: Lineage, mark: CheckpointMark, call: ActionCall): Promise<void> {
  const { numPartitions } = node;
  const body = await (mark.directory ? writeFiles(driver, node, mark.directory, call) : fillCache(driver, node, call));
  node.recipe = { edges: [], countPartitions: () => numPartitions, body };
  mark.done = true;
  driver.post({ type: "rddCheckpointed", rdd: node.id, local: !mark.directory });
}

async function writeFiles(driver: Driver, node: Lineage, directory: string, call: ActionCall): Promise<() => NodeBody> {
  await saveLineage(driver, node, call, directory, { kind: "object" }, "runOnly");
  const { fileSystem } = driver;
  const source = objectSource([directory]);
  // A checkpoint cannot be listed again, so it must outlive a change of its files' owner or permissions.
  const files = source.list(fileSystem).map((file) => ({ ...file, stamp: undefined }));
  const splits = source.plan(fileSystem, files, 0).map((split) => [split]);
  return () => ({ kind: "source", splits });
}

async function fillCache(driver: Driver, node: Lineage, call: ActionCall): Promise<() => NodeBody> {
  if (driver.catalog.heldPartitions(node.id) < node.numPartitions) {
    await driver.jobs.runOnly(node, call, { action: { kind: "count" } });
  }
  return () => ({
    kind: "held",
    whenLost:
      `The local checkpoint of ${driver.store.label(node.id)} is gone, and its lineage was cut. Define the RDD ` +
      "again; checkpoint() survives unpersist and the loss of an executor, and localCheckpoint() does not.",
  });
}
