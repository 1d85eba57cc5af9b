import { afterAll } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { durableSuite } from "./durable-suite.js";

const sc = new SparkContext({ "spark.master": "local[1]" });
const spark = new SparkSession(sc);
afterAll(() => sc.stop());

durableSuite(() => spark);
