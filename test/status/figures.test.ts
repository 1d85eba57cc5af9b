// The store's figures for real jobs, against what the jobs' own functions counted.

import { afterAll, afterEach, expect, test } from "vitest";
import { SparkContext, StorageLevel } from "#engine/index.js";

// One executor with a pool of 20 MB.
const sc = new SparkContext({
  "spark.master": "local[1]",
  "spark.executor.memory": "500m",
  "spark.memory.fraction": "0.1",
});
afterEach(() => {
  for (const rdd of sc.getPersistentRDDs().values()) rdd.unpersist();
});
afterAll(() => sc.stop());

const MB = 1024 * 1024;
const cacheOf = ({ id }: { id: number }) => sc.status().caches.find(({ rdd }) => rdd === id);
const lastJob = () => sc.status().jobs.at(-1);

/** Partitions of 3 MB, and a count of how many have been computed. */
function counted(partitions: number) {
  const computed = sc.accumulator(0);
  const rdd = sc.range(0, partitions, 1, partitions).mapPartitions(() => {
    computed.add(1);
    return Array.from({ length: 384 }, () => new Float64Array(1024).fill(Math.PI));
  });
  return { rdd, computed };
}

test("a cache goes from marked, to partly held, to whole, to unpersisted", async () => {
  const { rdd, computed } = counted(3);
  const states = () => cacheOf(rdd)?.partitions.map(({ state }) => state);
  await rdd.cache().take(1);
  expect(states()).toEqual(["memory", "absent", "absent"]);
  await rdd.count();
  await rdd.count();
  expect(cacheOf(rdd)).toMatchObject({
    misses: computed.value,
    hits: 7 - computed.value,
    recomputed: 0,
    held: "memory",
  });
  expect((cacheOf(rdd)?.memoryBytes ?? 0) / (9 * MB)).toBeCloseTo(1, 1);
  expect(sc.status().executors[0].memoryUsed).toBe(cacheOf(rdd)?.memoryBytes);
  rdd.unpersist();
  expect(cacheOf(rdd)).toMatchObject({ unpersisted: { automatic: false }, memoryBytes: 0, cachedPartitions: 0 });
});

test("evictions name the victim and the cause, and match what is then computed again", async () => {
  const [victim, cause] = [counted(4), counted(4)];
  await victim.rdd.setName("victim").cache().count();
  await cause.rdd.setName("cause").cache().count();
  const [eviction] = sc.status().evictions.slice(-1);
  const evicted = cacheOf(victim.rdd)?.partitions.filter(({ state }) => state === "evicted").length;
  cause.rdd.unpersist();
  await victim.rdd.count();
  const again = victim.computed.value - 4;
  expect(again).toBeGreaterThan(0);
  expect(eviction).toMatchObject({ label: "victim", cause: "to make room for cause", toDisk: false, blocks: again });
  expect(cacheOf(victim.rdd)).toMatchObject({
    evictions: again,
    recomputed: again,
    hits: 4 - again,
    misses: 4 + again,
  });
  expect(evicted).toBe(again);
});

test("partitions that do not fit are refused, or go to disk if the level has one", async () => {
  const { rdd, computed } = counted(8);
  await rdd.cache().count();
  await rdd.count();
  const refused = computed.value - 8;
  expect(refused).toBeGreaterThan(0);
  expect(cacheOf(rdd)?.partitions.filter(({ state }) => state === "refused")).toHaveLength(refused);
  expect(cacheOf(rdd)).toMatchObject({ recomputed: refused, cachedPartitions: 8 - refused });
  rdd.unpersist();
  await rdd.persist(StorageLevel.MEMORY_AND_DISK).count();
  expect(cacheOf(rdd)).toMatchObject({ cachedPartitions: 8, held: "memory and disk" });
});

test("stages count the records that passed, and say why they were skipped", async () => {
  const kept = sc.accumulator(0);
  const pairs = sc
    .range(0, 1000, 1, 4)
    .filter((n) => n % 3 === 0)
    .map((n): [number, number] => {
      kept.add(1);
      return [n % 7, n];
    });
  const grouped = pairs.setName("pairs").groupByKey(2).setName("grouped");
  await grouped.count();
  expect(lastJob()?.stages).toMatchObject([
    {
      label: "pairs → groupByKey",
      succeededTasks: 4,
      metrics: { records: kept.value, shuffleWriteRecords: kept.value },
    },
    { label: "grouped → count", succeededTasks: 2, metrics: { records: 7, shuffleReadRecords: kept.value } },
  ]);
  await grouped.cache().count();
  expect(lastJob()?.stages.map(({ skipped }) => skipped)).toEqual(["shuffle", null]);
  await grouped.count();
  expect(lastJob()?.stages.map(({ skipped }) => skipped)).toEqual(["cache", null]);
});

test("a failing task is counted for each attempt", async () => {
  const failing = sc.range(0, 1, 1, 1).map(() => {
    throw new Error("no");
  });
  await expect(failing.count()).rejects.toThrow("no");
  expect(lastJob()).toMatchObject({ state: "failed", stages: [{ failedTasks: 4, retries: 3, succeededTasks: 0 }] });
});

test("the snapshot is plain data", async () => {
  await counted(2).rdd.cache().count();
  const status = sc.status();
  expect(JSON.parse(JSON.stringify(status))).toStrictEqual(status);
});

test("the time saved is known when a task reads a block that it has just computed", async () => {
  const numbers = sc.range(0, 100, 1, 2).cache();
  await numbers.zip(numbers.map((n) => -n)).count();
  expect(cacheOf(numbers)).toMatchObject({ misses: 2, hits: 2, savedMs: expect.any(Number) });
});

test.each([
  ["a number", (x) => Math.sin(x) + Math.cos(x) + Math.tan(x), (y) => y + 1],
  ["a pair", (x) => [x, Math.sin(x) + Math.cos(x) + Math.tan(x)], (y) => y[1]],
])("pure arithmetic that gives %s is charged to its own RDD, not to its neighbours", async (_, costly, cheap) => {
  const heavy = sc
    .range(0, 3e6, 1, 1)
    .map((x) => x + 0.5)
    .map(costly);
  await heavy.map(cheap).sum();
  const [{ rdds, taskMs }] = lastJob().stages;
  expect(rdds.find(({ rdd }) => rdd === heavy.id).ms / taskMs).toBeGreaterThan(0.5);
});
