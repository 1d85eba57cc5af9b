import { type SaveFormat, save } from "../io/save.js";
import type { ActionCall } from "../lineage/context.js";
import { Lineage } from "../lineage/lineage.js";
import type { Driver } from "./driver.js";

/** Saves an RDD as a directory of part files, or as one file. */
export async function saveLineage(
  driver: Driver,
  lineage: Lineage,
  call: ActionCall,
  path: string,
  format: SaveFormat,
  how: "run" | "runOnly" = "run",
): Promise<void> {
  driver.jobs.stopIfDryRun(lineage, call);
  const run = (on: Lineage, request: unknown): Promise<unknown[][]> =>
    driver.jobs[how](on, call, { action: { kind: "io", request } });
  const empty = (numPartitions: number): Lineage =>
    new Lineage(
      driver,
      { operator: call.action, site: call.site, internal: true },
      {
        edges: [],
        countPartitions: () => numPartitions,
        body: () => ({ kind: "source", splits: Array(numPartitions).fill([]) }),
      },
    );
  await save(
    {
      fs: driver.fileSystem,
      throwIfCancelled: driver.jobs.watchCancellation(),
      run: (request) => run(lineage, request),
      runWithoutRecords: (request, numPartitions) => run(empty(numPartitions), request),
    },
    path,
    format,
  );
}
