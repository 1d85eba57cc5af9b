import { afterAll, beforeAll, describe } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { learnerTests } from "../ml/learners.js";
import { useCluster } from "./support.js";

const cluster = useCluster();

describe("the learners on Apache Spark", { timeout: 300_000 }, () => {
  let sc: SparkContext;
  let spark: SparkSession;
  beforeAll(() => {
    sc = new SparkContext({ ...cluster.settings, "spark.sql.shuffle.partitions": "2" });
    spark = new SparkSession(sc);
  });
  afterAll(() => sc.stop());

  learnerTests(() => ({ sc, spark }));
});
