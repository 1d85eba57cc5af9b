import { afterAll, beforeAll } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { dataFrameSuite } from "../dataframe/suite/index.js";
import { sqlConformanceTests } from "../sql/conformance-suite.js";
import { sharedFolder } from "../support/folders.js";
import { useCluster } from "./support.js";

const cluster = useCluster();
const folder = sharedFolder();
let spark: SparkSession;

beforeAll(() => {
  spark = new SparkSession(new SparkContext({ ...cluster.settings, "spark.sql.shuffle.partitions": "2" }));
});
afterAll(() => spark.stop());

dataFrameSuite(() => spark, folder);
// A query takes Spark a good part of a second. SQL_EVERY=1 runs them all.
sqlConformanceTests(() => spark, Number(process.env.SQL_EVERY ?? 10));
