// The entry point of the DuckDB process.

import { discardSync } from "../../../util/local-directory.js";
import type { ProcessOptions, Report, Request } from "../messages.js";
import { Database } from "./database.js";
import { QueryExecution } from "./query-execution.js";

const options: ProcessOptions = JSON.parse(process.argv[2]);
const database = Database.open(options);
const executions = new Map<number, QueryExecution>();

function report(message: Report): void {
  // Sending fails only if the driver is gone, which ends this process too.
  process.send?.(message, () => {});
}

function endWithDriver(): void {
  discardSync(options.directory);
  // An ordinary exit would wait for a running query.
  process.kill(process.pid, "SIGKILL");
}

process.on("message", async (request: Request) => {
  const { id } = request;
  if (request.type !== "start") {
    executions.get(id)?.[request.type]();
    return;
  }
  const execution = new QueryExecution(id, request.statement, report);
  executions.set(id, execution);
  await execution.run(await database);
  executions.delete(id);
  report({ type: "ended", id });
});

process.on("disconnect", endWithDriver);
if (!process.connected) endWithDriver();
