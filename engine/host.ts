// What a host of the engine, such as the kernel, needs beyond the API that users see.

import type { SparkContext } from "./api/context.js";
import type { Driver } from "./driver/driver.js";

export type { Preview } from "./api/dataframe/notebook.js";
export { sqlOverVariables } from "./api/dataframe/session.js";
export { callSite } from "./closure/call-site.js";
export * from "./closure/host.js";
export { redact, type SettingRow } from "./conf/conf.js";
export type { StoppedAction } from "./driver/jobs.js";
export * from "./status/index.js";
export { createContextDirectory, discardSync } from "./util/local-directory.js";
export type { Driver };

/** Loaded on first use, since they bring all of SQL with them. */
export function dataFrameTools(): Promise<typeof import("./api/dataframe/notebook.js")> {
  return import("./api/dataframe/notebook.js");
}

export function driverOf(context: SparkContext): Driver {
  return context.driver;
}
export { HEAP_LIMIT_BYTES, heapLive, heapUsed, MORE_HEAP_ADVICE } from "./util/heap.js";
