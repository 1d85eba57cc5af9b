import { SqlEngineLost } from "../../backends/sql-backend.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Driver } from "../driver.js";

/** Runs a job again if the engine's process is lost under it. */
export async function retrying<T>(driver: Driver, { action }: ActionCall, run: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof SqlEngineLost)) throw error;
      // As another kind of error, it is not tried again by the query that waits for this one.
      if (attempt >= driver.conf.maxFailures) throw new Error(error.message, { cause: error });
      driver.notice(`${error.message.split("\n")[0]}, so ${action} is starting again.`);
    }
  }
}
