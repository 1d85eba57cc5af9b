// Each rule on real jobs. Costs are sleeps, which a busy machine cannot shorten, and every quiet case is quiet for
// a reason other than its timing.

import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext, StorageLevel } from "#engine/index.js";
import { sharedFolder } from "../support/folders.js";
import { pause } from "./support.js";

// One executor with a pool of 20 MB.
const sc = new SparkContext({
  "spark.master": "local[1]",
  "spark.executor.memory": "500m",
  "spark.memory.fraction": "0.1",
  "kindling.cache": "manual",
});
const driver = driverOf(sc);
const folder = sharedFolder();
sc.setCheckpointDir(folder);
let cell = 0;

beforeEach(() => driver.startCell(++cell));
afterEach(() => {
  for (const rdd of sc.getPersistentRDDs().values()) rdd.unpersist();
  driver.endCell(cell);
});
afterAll(async () => {
  await sc.stop();
});

const advice = () => sc.status().advice.filter(({ cells }) => cells.includes(cell));
const rules = () => advice().map(({ rule }) => rule);

let made = 0;
/** A source that is equal to no other, so that `built-twice` has nothing to say. */
const numbers = (count: number, partitions: number) => sc.range(++made, made + count, 1, partitions);

/** Four partitions that take `ms` each to compute, and about `megabytes` in all. */
function slow(ms = 50, megabytes = 0) {
  const records = Math.max(1, megabytes * 32);
  return numbers(4, 4).mapPartitions(() => {
    pause(ms);
    return Array.from({ length: records }, () => new Float64Array(1024).fill(Math.PI));
  });
}

async function countAll(...rdds: { count(): Promise<number> }[]) {
  for (const rdd of rdds) await rdd.count();
}

describe("missing-persist", () => {
  test("names the RDD where two jobs part, across cells, with the time that it took again", async () => {
    const shared = slow().setName("shared");
    await shared.map((row) => row.length).count();
    driver.endCell(cell);
    driver.startCell(++cell);
    const started = performance.now();
    await shared.filter((row) => row.length > 0).count();
    const elapsed = performance.now() - started;
    const [found, ...others] = advice();
    expect([found, others]).toMatchObject([{ rule: "missing-persist", label: "shared", levelName: "MEMORY_ONLY" }, []]);
    expect(found.evidence).toContain("shared was computed 1 more time, for count");
    expect(found.change).toContain("`.persist(StorageLevel.MEMORY_ONLY)` after `mapPartitions(…)`");
    expect(found.savingMs).toBeGreaterThan(120);
    expect(found.savingMs).toBeLessThan(elapsed);
  });

  test("is quiet when the RDD is cached, when a shuffle is reused, and after a look at one record", async () => {
    const cached = slow().cache();
    const shuffled = slow().repartition(1);
    const lazy = numbers(40, 1).map(() => pause(5));
    await lazy.first();
    await countAll(cached, cached, shuffled, shuffled, lazy);
    expect(rules()).toEqual([]);
  });
});

test("unnecessary-persist waits until no later job can read the cache", async () => {
  const [once, twice] = [slow(0, 2).cache(), slow(0, 2).cache()];
  await countAll(once, twice, twice);
  twice.unpersist();
  expect(rules()).toEqual([]);
  once.unpersist();
  expect(advice()).toMatchObject([{ rule: "unnecessary-persist", rdd: once.id }]);
});

test("late-persist fires after a count, and not after a look at one record", async () => {
  const peeked = numbers(40, 1).map(() => pause(5));
  await peeked.first();
  await peeked.cache().count();
  expect(rules()).toEqual([]);
  const late = slow();
  await late.count();
  await late.cache().count();
  expect(advice()).toMatchObject([{ rule: "late-persist", rdd: late.id }]);
});

test("early-unpersist fires when the RDD is needed again, and not for a change of level", async () => {
  const rdd = slow().cache();
  await rdd.count();
  rdd.unpersist();
  await rdd.persist(StorageLevel.MEMORY_AND_DISK).count();
  expect(rules()).toEqual([]);
  rdd.unpersist();
  await rdd.map((row) => row.length).count();
  expect(advice()).toMatchObject([{ rule: "early-unpersist", rdd: rdd.id }]);
});

test.each([
  [false, ["missing-unpersist"]],
  [true, []],
])("missing-unpersist, on a loop whose unpersisting is %s, gives %j", async (tidy, expected) => {
  let current = slow(0, 2);
  for (let i = 0; i < 4; i++) {
    const next = current.map((row) => row).cache();
    await next.count();
    if (tidy) current.unpersist();
    current = next;
  }
  expect(rules()).toEqual(expected);
});

test("cache-thrash fires when two caches evict each other", async () => {
  const a = slow(80, 14).setName("a").cache();
  const b = slow(80, 14).setName("b").cache();
  await countAll(a, b, a, b);
  expect(new Set(rules())).toEqual(new Set(["cache-thrash"]));
  expect(advice().find(({ label }) => label === "a")?.evidence).toContain("competes with b");
});

test("wrong-level fires when a cache does not fit in memory", async () => {
  const large = slow(80, 32).cache();
  await countAll(large, large);
  expect(advice()).toMatchObject([{ rule: "wrong-level", rdd: large.id, levelName: "MEMORY_AND_DISK" }]);
});

test("cache-thrash and wrong-level are quiet when blocks can go to disk", async () => {
  const [a, b] = [14, 32].map((megabytes) => slow(80, megabytes).persist(StorageLevel.MEMORY_AND_DISK));
  await countAll(a, b, a, b);
  expect(sc.status().evictions.filter((eviction) => eviction.cell === cell)).not.toEqual([]);
  expect(rules()).toEqual([]);
});

test.each([
  [false, ["checkpoint-without-cache"]],
  [true, []],
])("checkpoint-without-cache, when cached is %s, gives %j", async (cached, expected) => {
  const rdd = cached ? slow().cache() : slow();
  rdd.checkpoint();
  await rdd.count();
  expect(rules()).toEqual(expected);
});

test.each([
  [false, ["long-lineage"]],
  [true, []],
])("long-lineage, when cut is %s, gives %j", async (cut, expected) => {
  let rdd = numbers(2, 1);
  for (let i = 1; i <= 300; i++) {
    rdd = rdd.map((n) => n + 1);
    if (!cut || i % 75 > 0) continue;
    rdd.localCheckpoint();
    await rdd.count();
  }
  await rdd.count();
  expect(rules()).toEqual(expected);
});

test("group-then-reduce fires on a sum, and not on a median", async () => {
  const pairs = () => numbers(100_000, 1).map((n): [number, number] => [n % 10, n]);
  await pairs()
    .groupByKey()
    .mapValues((values) => values.sort()[values.length >> 1])
    .count();
  expect(rules()).toEqual([]);
  await pairs()
    .groupByKey()
    .mapValues((values) => values.reduce((x, y) => x + y, 0))
    .count();
  expect(advice()).toMatchObject([
    { rule: "group-then-reduce", change: expect.stringContaining("reduceByKey((a, b) => a + b)") },
  ]);
  expect(advice()[0].evidence).toMatch(/shuffled 100,000 records .* into 10\./);
});

test("large-closure fires on a captured table, and not on a broadcast one", async () => {
  const table = new Float64Array(200_000);
  const shared = sc.broadcast(table);
  await countAll(sc.range(0, 2, 1, 1).map((n) => shared.value[n]));
  expect(rules()).toEqual([]);
  await countAll(sc.range(0, 2, 1, 1).map((n) => table[n]));
  expect(advice()).toMatchObject([{ rule: "large-closure", change: expect.stringContaining("sc.broadcast(table)") }]);
});

test("large-closure fires on a table that an action captures", async () => {
  const table = new Float64Array(200_000);
  await sc.range(0, 2, 1, 1).foreach((n) => table[n]);
  expect(advice()).toMatchObject([{ rule: "large-closure", evidence: expect.stringContaining("given to foreach") }]);
});

test("skew fires on a heavy key, and not on a task that is only slow", async () => {
  await countAll(sc.range(0, 4, 1, 4).map((n) => pause(n === 0 ? 300 : 0)));
  expect(rules()).toEqual([]);
  const grouped = sc
    .range(0, 1000, 1, 1)
    .keyBy((n) => (n < 900 ? 0 : n))
    .groupByKey(4);
  await countAll(grouped.mapValues((values) => pause(values[0] === 0 ? 600 : 0)));
  expect(advice()).toMatchObject([{ rule: "skew", rdd: grouped.id }]);
});

test("large-collect fires on collect, and not on an iterator", async () => {
  const rows = () => slow(0, 17).coalesce(1);
  for await (const row of rows().toLocalIterator()) void row;
  expect(rules()).toEqual([]);
  await rows().collect();
  expect(rules()).toEqual(["large-collect"]);
});
