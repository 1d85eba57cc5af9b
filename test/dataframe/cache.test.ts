/** Cached DataFrames on one machine: the memory that they share with RDDs, and what happens to the SQL process. */
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { driverOf } from "#engine/host.js";
import { JobCancelled, SparkContext, SparkSession, StorageLevel } from "#engine/index.js";
import { sharedFolder } from "../support/folders.js";
import { cacheOf } from "./suite/cache.js";

const folder = sharedFolder();
const sc = new SparkContext({
  "spark.master": "local[1]",
  "spark.executor.memory": "450m",
  "spark.memory.fraction": "0.1",
  "spark.local.dir": folder,
  // Under auto, measured times would decide some of what these tests expect.
  "kindling.cache": "manual",
});
const spark = new SparkSession(sc);
const driver = driverOf(sc);
const { poolBytes } = driver.conf;
afterEach(() => spark.sql("CLEAR CACHE").count());
afterAll(() => sc.stop());

/** A DataFrame that takes about this share of the pool, unless it is compressed. */
const taking = (share, level) => spark.range(Math.floor((share * poolBytes) / 8)).persist(level);
const stateOf = (df) => cacheOf(spark, df).partitions[0].state;
const cacheFiles = () =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.includes("kindling_cache_"))
    .map((name) => `${folder}/${name}`);

test("the least recently used is evicted, to disk if its level has disk", async () => {
  const first = taking(0.4, StorageLevel.MEMORY_AND_DISK);
  const [second, third, fourth] = [0.41, 0.42, 0.43].map((share) => taking(share, StorageLevel.MEMORY_ONLY));
  for (const df of [first, second, first, third]) await df.count();
  expect([first, second, third].map(stateOf)).toEqual(["memory", "evicted", "memory"]);
  const last = await first.tail(2);
  for (const df of [third, fourth]) await df.count();
  expect([stateOf(first), await first.tail(2), cacheFiles().length]).toEqual(["disk", last, 1]);
  expect(sc.status().evictions.at(-1)).toMatchObject({ toDisk: true, causeRdd: driver.idOf(fourth) });
  await first.unpersist();
  expect(cacheFiles()).toEqual([]);
});

test("what is larger than memory goes to disk, is compressed, or is refused once", async () => {
  const small = taking(0.1, StorageLevel.MEMORY_ONLY);
  const large = ["MEMORY_AND_DISK", "MEMORY_ONLY_SER", "MEMORY_ONLY", "OFF_HEAP"].map((name, i) =>
    taking(1.1 + i / 100, StorageLevel.fromString(name)),
  );
  for (const df of [small, ...large]) expect(await df.count()).toBe(await df.count());
  expect([small, ...large].map(stateOf)).toEqual(["memory", "disk", "memory", "refused", "disk"]);
  expect(cacheOf(spark, large[2]).misses).toBe(1);
  const endless = spark.range(1e13).persist(StorageLevel.MEMORY_ONLY);
  expect([await endless.first(), stateOf(endless), stateOf(small)]).toEqual([{ id: 0 }, "refused", "memory"]);
});

test("under auto, a costly one that found no room is compressed by its next fill", async () => {
  await driver.configure({ "kindling.cache": "auto" });
  onTestFinished(() => driver.configure({ "kindling.cache": "manual" }));
  const rows = Math.floor((1.1 * poolBytes) / 16);
  const df = spark
    .range(rows)
    .selectExpr("id", "bigint(length(sha2(string(id), 256))) AS digits")
    .persist(StorageLevel.MEMORY_ONLY);
  expect([await df.count(), stateOf(df)]).toEqual([rows, "refused"]);
  expect([await df.filter("digits = 64").count(), stateOf(df)]).toEqual([rows, "memory"]);
  expect(df.storageLevel).toBe(StorageLevel.MEMORY_ONLY);
});

test("one without rows or without columns is cached too", async () => {
  for (const level of [StorageLevel.MEMORY_ONLY_SER, StorageLevel.DISK_ONLY]) {
    const all = [spark.range(0).orderBy("id"), spark.range(3).drop("id")].map((df) => df.persist(level));
    expect([await all[0].groupBy("id").count().collect(), await all[1].collect()]).toEqual([[], [{}, {}, {}]]);
    expect(all.map((df) => cacheOf(spark, df).cachedPartitions)).toEqual([1, 1]);
  }
});

test("DataFrames have the memory that cached RDDs leave", async () => {
  const df = taking(0.6, StorageLevel.MEMORY_AND_DISK);
  await df.count();
  const rdd = sc
    .range(0, 6, 1, 6)
    .map(() => new Uint8Array(poolBytes / 10))
    .cache();
  await rdd.count();
  await vi.waitFor(() => expect(stateOf(df)).toBe("disk"), 20_000);
  expect(sc.status().evictions.at(-1).causeRdd).toBe(rdd.id);
  const other = taking(0.61, StorageLevel.MEMORY_ONLY);
  await other.count();
  expect([stateOf(other), cacheOf(spark, rdd).cachedPartitions]).toEqual(["refused", 6]);
  await rdd.unpersist();
  await other.count();
  expect(stateOf(other)).toBe("memory");
});

test("a reader keeps its rows through an unpersist, and an interrupted fill leaves nothing", async () => {
  const df = taking(0.5, StorageLevel.MEMORY_ONLY);
  const expected = await df.count();
  const size = cacheOf(spark, df).memoryBytes;
  let count = 0;
  for await (const _ of df.toLocalIterator()) if (count++ === 0) await df.unpersist();
  expect(count).toBe(expected);

  for (const level of [StorageLevel.MEMORY_ONLY, StorageLevel.DISK_ONLY]) {
    const endless = spark.range(1e13).filter("sin(id) > 0.999").persist(level);
    const stop = driver.subscribe(() => sc.cancelAllJobs(), ["queryProgressed"]);
    // The second waits for the first's fill, and must not start another.
    const queries = [endless.count(), endless.count()];
    await Promise.all(queries.map((query) => expect(query).rejects.toThrow(JobCancelled)));
    stop();
    expect([stateOf(endless), endless.storageLevel, cacheFiles()]).toEqual(["absent", level, []]);
  }
  await df.cache().count();
  expect(cacheOf(spark, df).memoryBytes).toBe(size);
});

test("blocks that are lost with the process or their file are computed again", async () => {
  const [inMemory, onDisk] = [taking(0.01, StorageLevel.MEMORY_ONLY), taking(0.02, StorageLevel.DISK_ONLY)];
  const counts = [await inMemory.count(), await onDisk.count()];
  const processes = execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const own = processes.find((line) => line.includes("duckdb/child/main.js") && line.includes(folder));
  driver.store.takeLosses();
  process.kill(Number.parseInt(own, 10), "SIGKILL");
  await vi.waitFor(() => expect([inMemory, onDisk].map(stateOf)).toEqual(["lost", "disk"]), 20_000);
  expect(driver.store.takeLosses().reasons).toEqual(["the SQL process was killed by SIGKILL"]);
  rmSync(cacheFiles()[0]);
  expect([await inMemory.count(), await onDisk.count()]).toEqual(counts);
  expect([inMemory, onDisk].map((df) => cacheOf(spark, df).recomputed)).toEqual([1, 1]);
});
