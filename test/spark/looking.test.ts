// Apart from session.test.ts, since importing Vega-Lite changes Set.prototype, and tasks that use a Set are then refused.

import { afterAll, beforeAll, expect, test } from "vitest";
import { SparkConf, SparkContext, SparkSession, TaskContext } from "#engine/index.js";
import { lookingSuite } from "../kernel/plot/suite.js";
import { useCluster } from "./support.js";

const cluster = useCluster();
let spark: SparkSession;

beforeAll(() => {
  const conf = new SparkConf().setAll(cluster.settings).set("spark.sql.shuffle.partitions", 2);
  spark = SparkSession.builder.config(conf).getOrCreate();
});
afterAll(() => spark.stop());

lookingSuite(() => spark, ["DataFrame"]);

test("a task knows its attempt, and the session its version", async () => {
  const retried = SparkContext.getOrCreate()
    .range(0, 2, 1, 2)
    .map((n) => {
      const task = TaskContext.get();
      if (n === 1 && task.attemptNumber() === 0) throw new Error("once");
      return task.attemptNumber();
    });
  expect(await retried.collect()).toEqual([0, 1]);
  expect(spark.version).toMatch(/^\d+\.\d+\.\d+/);
});
