import { afterAll, beforeAll } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { durableSuite } from "../cache/durable-suite.js";
import { useCluster } from "./support.js";

const cluster = useCluster();
let spark: SparkSession;

beforeAll(() => {
  spark = new SparkSession(new SparkContext({ ...cluster.settings, "spark.sql.shuffle.partitions": "2" }));
});
afterAll(() => spark.stop());

durableSuite(() => spark);
