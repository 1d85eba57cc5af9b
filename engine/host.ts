// What a host of the engine, such as the kernel, needs beyond the API that users see.

import type { Driver } from "./driver/driver.js";
import type { SparkContext } from "./rdd/context.js";

export * from "./closure/host.js";
export { redact, type SettingRow } from "./conf/conf.js";
export type { StoppedAction } from "./driver/jobs.js";
export { createContextDirectory, discardSync } from "./local-directory.js";
export * from "./status/index.js";
export type { Driver };

export function driverOf(context: SparkContext): Driver {
  return context.driver;
}
