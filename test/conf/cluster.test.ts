import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { sparkProperties } from "#engine/backends/spark/properties.js";
import { Conf } from "#engine/conf/conf.js";
import { parseProperties } from "#engine/conf/site-defaults.js";
import { sharedFolder } from "../support/folders.js";

const home = sharedFolder();
afterEach(() => vi.unstubAllEnvs());

function confAt(site: string, settings: Record<string, string | number> = {}) {
  writeFileSync(join(home, "spark-defaults.conf"), site);
  vi.stubEnv("SPARK_HOME", home);
  vi.stubEnv("SPARK_CONF_DIR", home);
  return new Conf({ "spark.master": "yarn", ...settings });
}

describe("spark-defaults.conf", () => {
  const SITE = `
    spark.master spark://elsewhere:7077
    spark.default.parallelism 7
    spark.driver.maxResultSize=5m
    spark.executor.memory : 32G
    spark.sql.ansi.enabled false
    spark.submit.deployMode cluster
    spark.hadoop.fs.s3a.secret.key hunter2`;

  test("is in force on a cluster, below what the user gives", () => {
    const conf = confAt(SITE, { "spark.executor.memory": "2g" });
    expect([conf.defaultParallelism, conf.maxResultSize, conf.executorMemory]).toEqual([7, 5 * 2 ** 20, 2 ** 31]);
    expect(JSON.parse(sparkProperties(conf).settings["spark.kindling.limits"]).maxResultSize).toBe(5 * 2 ** 20);
  });

  test("is listed as far as it is in force", () => {
    const rows = confAt(SITE).list();
    expect(Object.fromEntries(rows.map(({ key, value, origin }) => [key, `${value} ${origin}`]))).toMatchObject({
      "spark.master": "yarn given",
      "spark.executor.memory": "32G site",
      "spark.driver.memory": "4g default",
      "spark.sql.ansi.enabled": "true fixed",
      "spark.submit.deployMode": "client fixed",
      "spark.hadoop.fs.s3a.secret.key": "*********(redacted) site",
    });
  });

  test("has no say on one machine", () => {
    expect(confAt(SITE, { "spark.master": "local" }).defaultParallelism).toBeUndefined();
  });

  test("is read again only for a new application", () => {
    const conf = confAt("spark.default.parallelism 7");
    expect(conf.defaultParallelism).toBe(7);
    confAt("spark.default.parallelism 9");
    expect(conf.with({ "kindling.typecheck": "off" }).defaultParallelism).toBe(7);
    expect(conf.with({ "spark.executor.cores": 2 }).defaultParallelism).toBe(9);
  });

  test("is named when one of its values cannot be used", () => {
    const conf = confAt("spark.sql.session.timeZone PST");
    expect(conf.list().length).toBeGreaterThan(0);
    expect(() => conf.timeZone).toThrow(/not "PST", which spark-defaults.conf gives/);
  });

  test("is read as Java reads it", () => {
    const text = "# a=1 \\\nb  2 \r\n! c\n\nd = one \\\n    two\ne\\:f:\\u00e9\\t\\\\\ng\nb=3=4";
    expect(Object.fromEntries(parseProperties(text))).toEqual({ b: "3=4", d: "one two", "e:f": "é\t\\", g: "" });
  });
});

// A worker with a heap of 1g may take 2304m.
test.each([
  ["", {}, 384 + 2304],
  ["", { "spark.executor.memory": "32g" }, 3276 + 2304],
  ["spark.executor.memory 10g\nspark.executor.memoryOverheadFactor 0.25", {}, 2560 + 2304],
  ["spark.executor.cores 4", {}, 384 + 4 * 2304],
  ["spark.executor.cores 4", { "spark.task.cpus": 2, "kindling.worker.memory": "256m" }, 384 + 2 * 768],
  ["spark.executor.minMemoryOverhead 1g", {}, 1024 + 2304],
  ["spark.executor.memoryOverhead 700m", {}, 700],
])("the overhead under %j and %j is %i MiB", (site, settings, mebibytes) => {
  expect(sparkProperties(confAt(site, settings)).defaults["spark.executor.memoryOverhead"]).toBe(`${mebibytes}m`);
});

test("a cluster may have no executors or thousands, and one machine may not", () => {
  for (const count of [0, 5000]) {
    expect(confAt("", { "spark.executor.instances": count }).executors).toBe(count);
    expect(() => new Conf({ "spark.executor.instances": count })).toThrow("from 1 to 1024");
  }
});

test("work is not cached unasked where that would keep an idle executor for good", () => {
  const dynamic = new Conf({ "spark.master": "yarn", "spark.dynamicAllocation.enabled": true });
  expect(dynamic.reusesWork).toBe(false);
  expect(dynamic.with({ "kindling.cache": "auto" }).reusesWork).toBe(true);
  expect(dynamic.with({ "spark.dynamicAllocation.cachedExecutorIdleTimeout": "10min" }).reusesWork).toBe(true);
  expect(dynamic.with({ "spark.master": "local" }).reusesWork).toBe(true);
});
