// Suites that both backends must pass. They share one application, since each takes many seconds to start.

import { afterAll, beforeAll, describe, test } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { durableSuite } from "../cache/durable-suite.js";
import { dataFrameSuite } from "../dataframe/suite/index.js";
import { learnerTests } from "../ml/learners.js";
import { checkChains, checkEndings } from "../rdd/chains/properties.js";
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

describe("DataFrames", () => dataFrameSuite(() => spark, folder));

// A query takes Spark a good part of a second. SQL_EVERY=1 runs them all.
describe("SQL", () => sqlConformanceTests(() => spark, Number(process.env.SQL_EVERY ?? 10)));

describe("the learners", { timeout: 300_000 }, () => learnerTests(() => ({ sc: spark.sparkContext, spark })));

describe("RDDs", { timeout: 900_000 }, () => {
  test("a random chain gives what plain arrays give, and the same again from the cache", () =>
    checkChains(spark.sparkContext, [0, 7, 300], 12));

  test("every save and action sees each record as it was given", () =>
    checkEndings(spark.sparkContext, cluster.directory, 1));
});

// Last, since it leaves kindling.cache at manual.
describe("DURABLE", () => durableSuite(() => spark));
