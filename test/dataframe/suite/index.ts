/** What DataFrames must do on any backend. `session` gives the SparkSession, and `folder` is one that it can reach. */
import { cacheSuite } from "./cache.js";
import { filesSuite } from "./files.js";
import { queriesSuite } from "./queries.js";
import { rddsSuite } from "./rdds.js";
import { tablesSuite } from "./tables.js";

export function dataFrameSuite(session, folder) {
  for (const suite of [queriesSuite, filesSuite, tablesSuite, rddsSuite, cacheSuite]) suite(session, folder);
}
