import { existsSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { HashPartitioner, StorageLevel } from "#engine/index.js";
import { range, startCluster, until } from "./cluster.js";

const { sc, driver, observe, marker } = startCluster();
const skips = ({ of }) => of("stagesPlanned").flatMap(({ stages }) => stages.map(({ skipped }) => skipped));
const sums = (rdd) => rdd.map((x) => [x % 3, x]).reduceByKey((a, b) => a + b, 2);
const SUMS_OF_TEN = new Map([
  [0, 18],
  [1, 12],
  [2, 15],
]);

/** Passes records on once the file `gate` exists, having said that it waits by making the file `waiting`. */
const gated = (rdd, gate, waiting) =>
  rdd.mapPartitions(async (records) => {
    const fs = process.getBuiltinModule("node:fs");
    fs.writeFileSync(waiting, "");
    while (!fs.existsSync(gate)) await new Promise((resolve) => setTimeout(resolve, 5));
    return records;
  });

describe("stages", () => {
  test("a finished map stage is skipped", async () => {
    const reduced = sums(sc.parallelize(range(10), 4));
    const first = await observe(() => reduced.collect());
    const second = await observe(() => reduced.collect());
    expect([new Map(first.value), new Map(second.value)]).toEqual([SUMS_OF_TEN, SUMS_OF_TEN]);
    expect([skips(first), first.of("taskEnded").length]).toEqual([[null, null], 6]);
    expect([skips(second), second.of("taskEnded").length]).toEqual([["shuffle", null], 2]);
  });

  test("so is one that a cache covers", async () => {
    const reduced = sums(sc.parallelize(range(10), 4)).cache();
    await reduced.count();
    const again = await observe(() => reduced.count());
    expect([skips(again), again.reads()]).toEqual([
      ["cache", null],
      ["memory", "memory"],
    ]);
  });

  test("parents are numbered before their children", async () => {
    const inner = sums(sc.parallelize(range(10), 2)).map(([key, sum]) => [sum, key]);
    const seen = await observe(() => inner.groupByKey(3).join(inner, 2).count());
    const [{ stages }] = seen.of("stagesPlanned");
    expect(stages.map(({ id }) => id - stages[0].id)).toEqual(range(5));
    for (const { id, parents } of stages) expect(Math.max(-1, ...parents)).toBeLessThan(id);
  });

  test("a shuffle of no partitions needs no stage", async () => {
    expect(await sums(sc.emptyRDD()).collect()).toEqual([]);
  });

  test("a lineage of 5,000 steps works", async () => {
    let rdd = sc.parallelize([0, 1], 2);
    for (let i = 0; i < 5000; i++) rdd = rdd.map((x) => x + 1);
    expect(await rdd.collect()).toEqual([5000, 5001]);
  });

  test("a job of 1,000 shuffles works", async () => {
    let rdd = sc.parallelize([[0, 1]], 1);
    for (let i = 0; i < 1000; i++) rdd = rdd.map(([key, n]) => [key + 1, n]).reduceByKey((a, b) => a + b, 1);
    const { value, of } = await observe(() => rdd.collect());
    expect([value, of("stageStarted").length]).toEqual([[[1000, 1]], 1001]);
  });
});

describe("jobs side by side", () => {
  test("one finishes while another waits", async () => {
    const [gate, waiting] = [marker(), marker()];
    const slow = gated(sc.parallelize([1], 1), gate, waiting).collect();
    await until(() => existsSync(waiting));
    expect(await sc.parallelize(range(10), 4).cache().count()).toBe(10);
    writeFileSync(gate, "");
    expect(await slow).toEqual([1]);
  });

  test("they share a running map stage", async () => {
    const reduced = sums(sc.parallelize(range(10), 4));
    const { value, of } = await observe(() => Promise.all([reduced.count(), reduced.values().sum()]));
    expect([value, of("taskEnded").length]).toEqual([[3, 45], 4 + 2 + 2]);
  });

  test("one takes over the map stage of another that is cancelled", async () => {
    const [gate, waiting] = [marker(), marker()];
    const reduced = sums(gated(sc.parallelize(range(10), 2), gate, waiting));
    const { value } = await observe(async ({ of }) => {
      const jobs = Promise.allSettled([reduced.count(), reduced.collect()]);
      await until(() => existsSync(waiting) && of("stagesPlanned").length === 2);
      driver.cancelJob(of("jobStarted")[0].job);
      writeFileSync(gate, "");
      return jobs;
    });
    expect([value[0].status, new Map(value[1].value)]).toEqual(["rejected", SUMS_OF_TEN]);
  });

  test("a block that one is computing is not computed by the other", async () => {
    const [gate, waiting] = [marker(), marker()];
    const cached = gated(sc.parallelize(range(10), 1), gate, waiting).cache();
    const seen = await observe(async ({ of }) => {
      const jobs = Promise.all([cached.count(), cached.sum()]);
      await until(() => of("taskStarted").length === 2);
      writeFileSync(gate, "");
      return jobs;
    });
    expect([seen.value, seen.computed(cached), seen.reads()]).toEqual([[10, 45], [0], ["remote"]]);
  });

  test("an RDD unpersisted just after an action is called is not stored", async () => {
    const cached = sc.parallelize(range(10), 2).cache();
    const seen = await observe(() => Promise.all([cached.count(), cached.unpersist()]));
    expect([seen.value[0], seen.of("blockStored")]).toEqual([10, []]);
  });

  test("an RDD unpersisted under a running job is not stored again", async () => {
    const [gate, waiting] = [marker(), marker()];
    const cached = gated(sc.parallelize(range(10), 6), gate, waiting).cache();
    const seen = await observe(async () => {
      const job = cached.count();
      await until(() => existsSync(waiting));
      cached.unpersist();
      writeFileSync(gate, "");
      return job;
    });
    expect([seen.value, seen.of("blockStored")]).toEqual([10, []]);
    expect((await observe(() => cached.cache().count())).computed(cached)).toEqual(range(6));
  });
});

describe("locality", () => {
  test("co-partitioned RDDs line up, so their join reads locally", async () => {
    const partitioner = new HashPartitioner(2);
    const [left, right] = [1, 2].map((n) =>
      sc
        .parallelize(range(100), 3)
        .map((x) => [x, n])
        .partitionBy(partitioner)
        .cache(),
    );
    await left.count();
    await right.count();
    const seen = await observe(() => left.join(right).count());
    expect([seen.value, seen.reads()]).toEqual([100, Array(4).fill("memory")]);
  });

  test.each(["MEMORY_ONLY", "DISK_ONLY"])("a %s block on another executor is fetched, not computed", async (level) => {
    const cached = sc.parallelize(range(100_000), 2).persist(StorageLevel[level]);
    await cached.count();
    const seen = await observe(() => cached.coalesce(1).sum());
    expect([seen.value, seen.computed(cached)]).toEqual([4_999_950_000, []]);
    expect(seen.reads()).toContain("remote");
  });

  test("an idle executor takes a task whose block is on a busy one", async () => {
    const [gate, waiting] = [marker(), marker()];
    const cached = sc.parallelize(range(10), 1).cache();
    await cached.count();
    const busy = gated(cached, gate, waiting).count();
    await until(() => existsSync(waiting));
    const seen = await observe(() => cached.sum());
    writeFileSync(gate, "");
    expect([seen.value, seen.reads(), await busy]).toEqual([45, ["remote"], 10]);
  });
});
