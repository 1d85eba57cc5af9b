import { afterAll } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { sharedFolder } from "../support/folders.js";
import { dataFrameSuite } from "./suite/index.js";

const folder = sharedFolder();
const spark = new SparkSession(new SparkContext({ "spark.master": "local[2]" }));
afterAll(() => spark.stop());

dataFrameSuite(() => spark, folder);
