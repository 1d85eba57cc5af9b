// Memory that runs short and processes that die. The tests share one kernel, and the last one kills it.

import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startKernel } from "../support/kernel.js";
import { isRunning } from "../support/processes.js";
import { awaitExecutors, childrenOf, driverJvmOf, evaluate, PATIENCE, useCluster, useKernel } from "./support.js";

const cluster = useCluster();
const session = useKernel(cluster, {
  // A pool of about 20 MiB on each executor.
  "spark.executor.memory": "512m",
  "spark.memory.fraction": "0.1",
  // Otherwise a dead executor's map output is read from its folder, since both are on one host.
  "spark.shuffle.readHostLocalDisk": "false",
});
const run = (code: string) => session.kernel.run(code);
const value = (expression: string) => evaluate(session.kernel, expression);
const cacheOf = (name: string) => value(`sc.status().caches.findLast((cache) => cache.label === "${name}")`);

test("an eviction shows in %storage, with its cause", async () => {
  await run(`
    const blocks = (count: number) => sc.range(0, count * 400_000, 1, count).map(() => Math.random());
    const older = blocks(8).cache();
    const total = await older.sum()`);
  const held = (await cacheOf("older")).cachedPartitions;
  expect(held).toBeGreaterThan(0);
  await run("const newer = blocks(16).cache(); await newer.count()");

  const older = await cacheOf("older");
  const evicted = older.partitions.filter(({ state }: { state: string }) => state === "evicted").length;
  expect(evicted).toBeGreaterThan(0);
  expect(older).toMatchObject({ evictions: evicted, cachedPartitions: held - evicted });
  expect((await cacheOf("newer")).partitions).toContainEqual(expect.objectContaining({ state: "refused" }));
  const storage = (await run("%storage")).displays.map((bundle) => bundle["text/plain"]).join("\n");
  expect(storage).toMatch(/older.*to make room for newer/);
  expect(await value("(await older.sum()) === total")).toBe(true);
  await run("await older.unpersist(); await newer.unpersist()");
});

test("an evicted block goes to disk if its level has disk", async () => {
  await run("const spilled = blocks(8).persist(StorageLevel.MEMORY_AND_DISK); await spilled.count()");
  await run("await blocks(16).cache().count()");
  const spilled = await cacheOf("spilled");
  expect(spilled.evictions).toBeGreaterThan(0);
  expect(spilled.diskBytes).toBeGreaterThan(0);
  expect(spilled.cachedPartitions).toBe(8);
  await run("await spilled.unpersist()");
});

test("a killed executor's map tasks and blocks are computed again, and no others", async () => {
  await run(`
    const mappers = sc.collectionAccumulator<[number, number]>();
    const sums = sc.range(0, 800, 1, 8)
      .mapPartitionsWithIndex((index, numbers) => { mappers.add([index, process.ppid]); return numbers; })
      .map((x) => [x % 4, x] as [number, number])
      .reduceByKey((a, b) => a + b, 2);
    const single = sc.range(0, 80, 1, 8).cache();
    const twice = sc.range(0, 80, 1, 8).persist(StorageLevel.MEMORY_ONLY_2);
    const before = [await sums.collect(), await single.sum(), await twice.sum()]`);
  const mappers: [number, number][] = await value("mappers.value");
  const victim = mappers[0][1];
  process.kill(victim, "SIGKILL");
  await expect.poll(() => value("sc.status().executors.filter(({ lost }) => lost).length"), PATIENCE).toBe(1);
  const lostBlocks = 8 - (await cacheOf("single")).cachedPartitions;

  expect(await value("[await sums.collect(), await single.sum(), await twice.sum()]")).toEqual(await value("before"));
  const again: [number, number][] = (await value("mappers.value")).slice(8);
  const lostMappers = mappers.filter(([, executor]) => executor === victim).map(([index]) => index);
  expect(again.map(([index]) => index).sort()).toEqual(lostMappers.sort());
  expect(await value("sc.status().jobs.at(-3)!.stages[0]")).toMatchObject({ skipped: null, state: "succeeded" });
  expect((await cacheOf("single")).recomputed).toBe(lostBlocks);
  expect((await cacheOf("twice")).recomputed).toBe(0);
});

function flipByte(path: string) {
  const bytes = readFileSync(path);
  bytes[bytes.length >> 2] ^= 0x55;
  writeFileSync(path, bytes);
}

const damages: Record<string, (path: string) => void> = {
  deleted: (path) => rmSync(path),
  corrupt: flipByte,
  truncated: (path) => truncateSync(path, statSync(path).size >> 1),
};

describe.for([
  ["cache", "persist(StorageLevel.DISK_ONLY)", /\/rdd_[\d_]+$/],
  ["shuffle", "repartition(1)", /\/shuffle_[\d_]+\.data$/],
] as const)("a %s file", ([, operator, name]) => {
  const files = () =>
    readdirSync(cluster.directory, { recursive: true, encoding: "utf8" }).filter((path) => name.test(path));

  test.for(Object.keys(damages))("that is %s is computed again", async (damage) => {
    const others = files();
    // An equal lineage would take over the last test's file.
    const count = 500_000 + Object.keys(damages).indexOf(damage);
    await run(`const stored = sc.range(0, ${count}, 1, 1).${operator}; await stored.count()`);
    const written = files().filter((path) => !others.includes(path));
    expect(written).toHaveLength(1);
    damages[damage](join(cluster.directory, written[0]));
    expect(await value("stored.sum()")).toBe((count * (count - 1)) / 2);
  });
});

test("a cluster with no free resources says so", async () => {
  // No worker is this large.
  const settings = { ...cluster.settings, "spark.executor.memory": "64g", "kindling.cluster.executorTimeout": "2" };
  const kernel = await startKernel({ settings });
  try {
    const { error } = await kernel.execute("await sc.parallelize([1], 1).count()");
    expect(error?.message).toMatch(/gave this application no executor in 2 s.*spark\.executor\.memory/);
    const jvm = driverJvmOf(kernel);
    await kernel.shutdown();
    await expect.poll(() => isRunning(jvm), PATIENCE).toBe(false);
  } finally {
    kernel.client.process.kill("SIGKILL");
  }
});

test("a killed driver fails its job, and the next job starts another", async () => {
  const spinning = session.kernel.printed("spinning");
  const cell = session.kernel.execute(
    'await sc.parallelize([1], 1).foreach(() => { console.log("spinning"); for (;;); })',
  );
  await spinning;
  process.kill(driverJvmOf(session.kernel), "SIGKILL");
  expect((await cell).error?.message).toMatch(/Apache Spark stopped.*SIGKILL/);
  expect(await value("sums.collect()")).toEqual(await value("before[0]"));
});

test("a killed kernel leaves no JVM and no worker, even one that spins", async () => {
  await awaitExecutors(session.kernel);
  await run(`
    import { writeFileSync } from "node:fs";
    const folder = process.cwd();
    void sc.parallelize([0, 1], 2).foreach(() => { writeFileSync(folder + "/executor-" + process.ppid, ""); for (;;); })`);
  await expect.poll(() => readdirSync(session.directory).length, PATIENCE).toBe(2);
  const executors = readdirSync(session.directory).map((name) => Number(name.split("-")[1]));
  const workers = executors.flatMap(childrenOf);
  expect(workers.length).toBeGreaterThanOrEqual(2);
  const all = [driverJvmOf(session.kernel), ...executors, ...workers];

  // One executor gets no chance to end its own worker.
  process.kill(session.kernel.pid, "SIGKILL");
  process.kill(executors[0], "SIGKILL");
  await expect.poll(() => all.filter(isRunning), PATIENCE).toEqual([]);
});
