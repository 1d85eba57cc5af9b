// Spark on YARN, with its files on HDFS and on S3. The tests share one cluster, which runs one application at a time.

import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext, SparkSession } from "#engine/index.js";
import { durableSuite } from "../cache/durable-suite.js";
import { evaluate, PATIENCE } from "../spark/support.js";
import { sharedFolder } from "../support/folders.js";
import { startKernel, type TestKernel } from "../support/kernel.js";
import { filesSuite, ROWS } from "./files-suite.js";
import { startS3, startYarn } from "./services.js";

const directory = sharedFolder();
let s3: Awaited<ReturnType<typeof startS3>>;
let yarn: Awaited<ReturnType<typeof startYarn>>;

/** HDFS is the default file system. */
const STORES = [
  ["HDFS", "/lake"],
  ["S3", "s3a://lake"],
];

const SITE = {
  "spark.default.parallelism": "3",
  "spark.driver.maxResultSize": "5m",
  "spark.executor.cores": "2",
  "spark.executor.instances": "1",
  "spark.sql.shuffle.partitions": "2",
};

const SETTINGS = {
  "spark.master": "yarn",
  "kindling.typecheck": "off",
  "kindling.cluster.timeout": "220",
  "kindling.cluster.executorTimeout": "220",
};

beforeAll(async () => {
  s3 = await startS3(directory);
  yarn = await startYarn(directory);
  const { confDirectory } = yarn;
  const lines = Object.entries({ ...s3.settings, ...yarn.settings, ...SITE }).map((entry) => entry.join(" "));
  writeFileSync(join(confDirectory, "spark-defaults.conf"), lines.join("\n"));
  const variables = { HADOOP_CONF_DIR: confDirectory, SPARK_CONF_DIR: confDirectory, SPARK_LOCAL_IP: "127.0.0.1" };
  Object.assign(process.env, variables);
}, PATIENCE.timeout);

afterAll(() => Promise.all([s3?.stop(), yarn?.stop()]));

describe("a script", () => {
  let sc: SparkContext;
  let spark: SparkSession;
  let queued: SparkContext;
  let queuedError: Promise<unknown>;

  beforeAll(async () => {
    sc = new SparkContext(SETTINGS);
    spark = new SparkSession(sc);
    await sc.range(0, 1, 1, 1).count();
    // It waits while the other tests run.
    queued = new SparkContext({ ...SETTINGS, "spark.app.name": "second", "kindling.cluster.executorTimeout": "60" });
    queuedError = queued.range(0, 1, 1, 1).count().catch(String);
  }, PATIENCE.timeout);
  afterAll(() => Promise.all([sc?.stop(), queued?.stop()]));

  test("shuffles and caches in YARN's containers", async () => {
    const pairs = sc.parallelize(ROWS).map(({ k, n }) => [k, n]);
    const sums = pairs.reduceByKey((a, b) => a + b).cache();
    expect(await sums.sortByKey().collect()).toEqual(Object.entries({ a: 18, b: 22, c: 26 }));
    expect(driverOf(sc).catalog.heldPartitions(sums.id)).toBe(3);
    expect(await pairs.map(() => process.cwd()).first()).toMatch(/container_\d+/);
  });

  test("follows spark-defaults.conf", async () => {
    expect(sc.parallelize([1]).getNumPartitions()).toBe(3);
    const large = sc.range(0, 1e6).map(() => Math.random());
    await expect(large.collect()).rejects.toThrow(/maxResultSize \(5/);
  });

  describe.each(STORES)("on %s", (_, root) => {
    const newFolder = () => `${root}/${randomUUID()}`;
    describe("files", () => filesSuite(() => spark, newFolder));
    describe("the durable cache", () => durableSuite(() => spark, newFolder));

    test("leaves a durable cache for a later application", async () => {
      await driverOf(sc).configure({ "kindling.cache.dir": `${root}/durable` });
      await sc.parallelize(["a", "b", "a"], 1).saveAsTextFile(`${root}/letters`);
      expect(await sc.textFile(`${root}/letters`, 1).distinct(1).persist("DURABLE").count()).toBe(2);
    });
  });

  test("keeps a second application in the queue, which gives up after the executor timeout and leaves it", async () => {
    expect(await queuedError).toMatch(/in 60 s.*queue.*kindling.cluster.executorTimeout/);
    await expect.poll(() => yarn.applications(), PATIENCE).toEqual({ Kindling: "RUNNING", second: "KILLED" });
  });
});

describe("a later kernel, with dynamic allocation and encryption", () => {
  let kernel: TestKernel;
  const run = (code: string) => kernel.run(code);
  const value = (expression: string) => evaluate(kernel, expression);

  beforeAll(async () => {
    const settings = {
      ...SETTINGS,
      "spark.executor.instances": "0",
      "spark.dynamicAllocation.enabled": "true",
      "spark.dynamicAllocation.maxExecutors": "1",
      "spark.dynamicAllocation.executorIdleTimeout": "2s",
      "spark.dynamicAllocation.shuffleTracking.timeout": "2s",
      "spark.io.encryption.enabled": "true",
      "kindling.worker.memory": "64m",
    };
    kernel = await startKernel({ cwd: directory, settings });
    // A cached block keeps the executor until the last test.
    await run("await sc.range(0, 1, 1, 1).cache().count()");
  }, PATIENCE.timeout);
  afterAll(() => kernel?.shutdown());

  test("shows the settings that are in force, and no secret", async () => {
    const [{ "text/plain": listing }] = (await run("%config")).displays;
    expect(listing).toMatch(/spark.executor.cores +2 \(site default\)/);
    // Spark's own 384 MiB, and 256 MiB and twice the heap for each of two workers.
    expect(listing).toMatch(/spark.executor.memoryOverhead +1152m \(default\)/);
    expect(listing).not.toContain(s3.settings["spark.hadoop.fs.s3a.secret.key"]);
  });

  test.each(STORES)("reads the script's durable cache on %s", async (_, root) => {
    await run(`%config kindling.cache.dir=${root}/durable`);
    await run(`const letters = sc.textFile("${root}/letters", 1).distinct(1).persist("DURABLE")`);
    expect((await value("letters.collect()")).sort()).toEqual(["a", "b"]);
    expect(await value("sc.status().jobs.slice(-2).map(({ action }) => action)")).toEqual(["restore", "collect"]);
  });

  test("undoes an overwrite on S3 that an interrupt ends among its copies", async () => {
    await run(`
      const out = "s3a://lake/interrupted/out";
      await sc.parallelize(["old", "old"], 2).saveAsTextFile(out);
      const fs = sc.driver.fileSystem;
      const { renameAll } = fs;
      fs.renameAll = (moves) => {
        if (!moves[0]?.[0].includes("scratch")) return renameAll(moves);
        fs.renameAll = renameAll;
        renameAll(moves.slice(0, 1));
        console.log("stalled");
        for (;;);
      };`);
    const save = 'await sc.parallelize(["new", "new"], 2).saveAsTextFile(out, { mode: "overwrite" })';
    const stalled = kernel.printed("stalled");
    const cell = kernel.execute(save);
    await stalled;
    await kernel.interrupt();
    expect((await cell).error?.traceback).toMatch(/interrupt/i);
    await expect.poll(() => value('fs.list("s3a://lake/interrupted").length'), PATIENCE).toBe(1);
    expect(await value("sc.textFile(out).collect()")).toEqual(["old", "old"]);
    await run(save);
    expect(await value("sc.textFile(out).collect()")).toEqual(["new", "new"]);
  });

  test("encrypts what a worker spills", async () => {
    // A spill file is unlinked, so the task that has it open looks at it through /proc.
    await run(`
      import { readdirSync, readFileSync, readlinkSync } from "node:fs";
      const isSpill = (path) => { try { return readlinkSync(path).includes("/spill-"); } catch { return false; } };
      const sorted = sc.range(0, 40_000, 1, 1).map((n) => [-n, "confidential".repeat(100) + n]).sortByKey(true, 1);
      const findings = await sorted.mapPartitions(function* (pairs) {
        let count = 0;
        for (const [key] of pairs) {
          if (key !== count++ - 39_999) throw new Error("out of order");
          if (count > 1) continue;
          const spills = readdirSync("/proc/self/fd").map((fd) => "/proc/self/fd/" + fd).filter(isSpill);
          for (const bytes of spills.map((path) => readFileSync(path))) yield [bytes.length > 1e6, bytes.includes("confidential")];
        }
        yield count;
      }).collect();`);
    expect(await value("findings")).toEqual([[true, false], 40_000]);
  });

  test("reports no loss when an idle executor is released", async () => {
    const { stdout, stderr, displays } = await run(`
      for (const rdd of sc.getPersistentRDDs().values()) await rdd.unpersist();
      while (sc.status().executors.some(({ lost }) => !lost)) await new Promise((resolve) => setTimeout(resolve, 200));`);
    expect(await value("sc.status().executors")).toEqual([]);
    expect(JSON.stringify([stdout, stderr, displays])).not.toMatch(/Lost/);
  });
});
