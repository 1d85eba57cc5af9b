import { afterAll } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { sqlConformanceTests } from "./conformance-suite.js";

const spark = new SparkSession(new SparkContext({ "spark.master": "local[2]" }));
afterAll(() => spark.stop());

sqlConformanceTests(() => spark);
