import { expect, test } from "vitest";
import { Conf } from "#engine/conf/conf.js";

test("the pool is Spark's for a 1 GiB executor", () => {
  expect(new Conf({ "spark.executor.memory": "1g" }).poolBytes).toBe(455_501_414);
});

test("a local master gives the executors and the attempts", () => {
  const conf = new Conf({ "spark.master": "local[3,2]" });
  expect([conf.isEmbedded, conf.executors, conf.maxFailures]).toEqual([true, 3, 2]);
  expect(new Conf({ "spark.master": "local-cluster[2,1,1024]" }).isEmbedded).toBe(false);
});

test.each([
  ["spark.master", "local[0]", /spark.master must be a whole number/],
  ["spark.master", "local[two]", /spark.master must be local, local\[N\]/],
  ["spark.executor.memory", "64m", /at least 450m; for a smaller cache, lower spark.memory.fraction/],
  ["spark.memory.fraction", "60%", /from 0 to 1/],
  ["kindling.typechek", "off", /There is no setting kindling.typechek/],
])("%s=%s is refused", (key, value, message) => {
  expect(() => new Conf({ [key]: value })).toThrow(message);
});

test("secrets are not listed", () => {
  const conf = new Conf({
    "spark.hadoop.fs.s3a.secret.key": "hunter2",
    "spark.executor.extraJavaOptions": "-Ddb.password=hunter2",
    "spark.some.url": "postgres://me:hunter2@localhost/db",
  });
  expect(JSON.stringify(conf.list())).not.toContain("hunter2");
});

test("only a real change to what executors use needs new ones", () => {
  const conf = new Conf({ "spark.memory.fraction": 0.5 });
  const needs = (settings) => conf.needsRestartFor(conf.with(settings));
  expect(needs({ "spark.memory.fraction": 0.5, "kindling.typecheck": "off", "spark.app.name": "x" })).toBe(false);
  expect(needs({ "spark.memory.fraction": 0.4 })).toBe(true);
});
