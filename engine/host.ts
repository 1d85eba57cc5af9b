// What a host of the engine, such as the kernel, needs beyond the API that users see.

import type { SparkContext } from "./api/context.js";
import type { Survey } from "./api/survey/survey.js";
import type { CallSite } from "./closure/closure.js";
import type { Driver } from "./driver/driver.js";

export type { Preview } from "./api/dataframe/notebook.js";
export { sqlOverVariables } from "./api/dataframe/session.js";
export { edgesOfHistogram } from "./api/rdd/numeric/histogram.js";
export * from "./api/survey/survey.js";
export { callSite, userSites } from "./closure/call-site.js";
export * from "./closure/host.js";
export { redact, type SettingRow } from "./conf/conf.js";
export type { StoppedAction } from "./driver/jobs.js";
export { type Prospects, prospectsOf } from "./driver/reuse/prospects.js";
export * from "./status/index.js";
export { HEAP_LIMIT_BYTES, heapLive, heapUsed, MORE_HEAP_ADVICE } from "./util/heap.js";
export { createContextDirectory, discardSync } from "./util/local-directory.js";
export type { Driver };

/** Loaded on first use, since they bring all of SQL with them. */
export function dataFrameTools(): Promise<typeof import("./api/dataframe/notebook.js")> {
  return import("./api/dataframe/notebook.js");
}

/** Counts and bins an array, a Map, an RDD or a DataFrame where its rows are. Its jobs are listed as `action`. */
export async function surveyOf(data: unknown, action: string, site: CallSite): Promise<Survey> {
  return (await import("./api/survey/index.js")).surveyOf(data, { action, site });
}

export function driverOf(context: SparkContext): Driver {
  return context.driver;
}
