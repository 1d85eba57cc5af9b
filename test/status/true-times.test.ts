// The times that the views give, against a clock that the work itself reads. A busy machine slows both alike.

import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext, StorageLevel } from "#engine/index.js";
import { jobsView } from "#kernel/charts/dag/flow.js";
import { iterationTimes } from "#kernel/charts/dag/iteration-times.js";
import { storageView } from "#kernel/charts/storage/view.js";
import { MB, pause } from "./support.js";

// One executor with a pool of 10 MB.
const sc = new SparkContext({
  "spark.master": "local[1]",
  "spark.executor.memory": "500m",
  "spark.memory.fraction": "0.05",
  "kindling.cache": "manual",
});
const driver = driverOf(sc);
const unpersistAll = () => Promise.all([...sc.getPersistentRDDs().values()].map((rdd) => rdd.unpersist()));
/** So that no timed job waits for the executor to start. */
const warmUp = () => sc.range(0, 1, 1, 1).map(pause).count();
beforeAll(warmUp);
afterEach(unpersistAll);
afterAll(() => sc.stop());

const cacheOf = ({ id }) => sc.status().caches.find(({ rdd }) => rdd === id);
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** The truth lies between the work's own clock and the wait for its job. Only a busy machine parts those. */
function expectNear(figure: number, { innerMs, outerMs }: { innerMs: number; outerMs: number }) {
  expect(figure).toBeGreaterThan(0.75 * innerMs);
  expect(figure).toBeLessThan(1.25 * outerMs);
}

async function timed(work: Promise<unknown>) {
  const start = performance.now();
  await work;
  return performance.now() - start;
}

/** A function that pauses, and the time that its pauses have taken. */
function clocked() {
  const clock = sc.accumulator(0);
  const work = (ms: number) => {
    const start = performance.now();
    pause(ms);
    clock.add(performance.now() - start);
  };
  return { clock, work };
}

describe("time saved", () => {
  test.each([
    ["slow partitions after quick ones", [1, 1, 150, 150]],
    ["a slow partition first", [300, 1, 1, 1]],
  ])("follows %s", async (_, times) => {
    const { clock, work } = clocked();
    const rdd = sc.parallelize(times, times.length).map(work).cache();
    const fillMs = await timed(rdd.count());
    for (let i = 0; i < 3; i++) await rdd.count();
    expectNear(cacheOf(rdd).savedMs, { innerMs: 3 * clock.value, outerMs: 3 * fillMs });
  });

  test("leaves out a cold start, once equal work has run warm, in however quick a job", async () => {
    const { work } = clocked();
    const load = () =>
      sc.range(0, 1, 1, 1).map(() => {
        work(Reflect.has(globalThis, "isWarm") ? 30 : 300);
        return Reflect.set(globalThis, "isWarm", true);
      });
    const [cached, uncached] = [load().cache(), load()];
    for (let i = 0; i < 5; i++) await cached.count();
    let outerMs = 0;
    for (let i = 0; i < 4; i++) outerMs += await timed(uncached.count());
    expectNear(cacheOf(cached).savedMs, { innerMs: 4 * 30, outerMs });
  });
});

test("a change of level, and a cache that is no longer listed, stay in the totals", async () => {
  const { clock, work } = clocked();
  const rdd = sc.range(0, 4, 1, 4).map(() => [work(25), new Uint8Array(2 * MB)]);
  await rdd.cache().count();
  clock.reset();
  const rival = sc.range(0, 4, 1, 4).map(() => new Uint8Array(2 * MB));
  await rival.cache().count();
  await rival.unpersist();
  await rdd.count();
  const { evictions, recomputed, lostMs } = cacheOf(rdd);
  expect([evictions, recomputed]).toEqual([4, 4]);
  expect(lostMs).toBeGreaterThan(0.75 * clock.value);
  const totals = () => storageView(sc.status()).totals;
  const before = totals();

  await rdd.unpersist();
  rdd.persist(StorageLevel.MEMORY_AND_DISK);
  expect(cacheOf(rdd)).toMatchObject({ levelName: "MEMORY_AND_DISK", evictions, recomputed, lostMs });
  await rdd.unpersist();
  for (let i = 0; i < 25; i++) await sc.range(0, 1).cache().unpersist();
  expect(cacheOf(rdd)).toBeUndefined();
  expect(totals()).toMatchObject({ evictions: before.evictions, lostMs: expect.closeTo(before.lostMs) });
});

describe("%dag", () => {
  async function viewOf(work: () => Promise<unknown>) {
    const since = sc.status().jobs.at(-1)?.id ?? -1;
    await work();
    const status = sc.status();
    const jobs = status.jobs.filter(({ id }) => id > since);
    return { view: jobsView(status, "Cell", jobs), jobsMs: sum(jobs.map(({ start, end }) => end - start)) };
  }
  const pairs = () => sc.range(0, 2, 1, 2).keyBy((n) => n);

  test.each([0, 5, 7])("finds slow iteration %i in a loop of joins, and the bars add up to the job", async (slow) => {
    const { clock, work } = clocked();
    const users = pairs();
    let totals = pairs();
    for (let i = 0; i < 8; i++) totals = totals.join(users).map(([k]) => [k, i === slow && work(150)]);
    const { view, jobsMs } = await viewOf(() => totals.count());
    const times = iterationTimes(view, view.flows[0]);
    expect(times).toHaveLength(8);
    expect(sum(times)).toBeCloseTo(jobsMs, 0);
    expect(times[slow]).toBeGreaterThan(0.75 * clock.value);
  });

  test("does not count a stage that later jobs skip, or that a self-join has twice, as more iterations", async () => {
    const { view } = await viewOf(async () => {
      let ranks = pairs();
      for (let i = 0; i < 5; i++) {
        ranks = ranks.map((pair) => pair).reduceByKey((a) => a);
        await ranks.count();
      }
      let squared = pairs();
      for (let i = 0; i < 5; i++) squared = squared.join(squared).map(([k]) => [k, k]);
      await squared.count();
    });
    const labels = view.flows.map(({ stages }) => stages.map(({ name }) => name.split(" ×")[1] ?? "1"));
    expect(labels).toEqual([
      ["5", "5"],
      ["1", "4", "1"],
    ]);
  });

  test("keeps the costliest of too many actions", async () => {
    const quick = sc.range(0, 2, 1, 1);
    const actions = ["count", "sum", "max", "min", "mean", "collect", "first", "variance", "stdev"];
    const { view } = await viewOf(async () => {
      await quick.foreach(() => pause(200));
      for (const action of actions) await quick[action]();
    });
    expect(view.flows).toHaveLength(8);
    expect(view.flows[0].title).toContain("foreach");
    expect(view.notes.join()).toContain("and 2 more took");
  });
});

describe.each(["manual", "auto"])("--what-if under %s", (mode) => {
  const BLOCK_MS = 100;

  /** Three caches, one made from another. Their costs for each byte are so unlike that noise cannot change a victim. */
  async function session(fraction: number) {
    await driver.configure({ "kindling.cache": mode, "spark.memory.fraction": `${fraction}` });
    await warmUp();
    const computed = sc.collectionAccumulator();
    const step = (name: string, megabytes: number) => (partition: number) => {
      pause(BLOCK_MS);
      computed.add(`${name} ${partition}`);
      return Array.from({ length: 16 * megabytes }, () => new Uint8Array(MB / 16));
    };
    const source = sc.range(0, 2, 1, 2);
    const small = source.mapPartitionsWithIndex(step("small", 0.25)).cache();
    const bulky = source.mapPartitionsWithIndex(step("bulky", 4.25)).cache();
    const derived = small.mapPartitionsWithIndex(step("derived", 0.25)).cache();
    const waits = [];
    for (const rdd of [small, derived, bulky, small, derived, bulky]) waits.push(await timed(rdd.count()));
    return { again: computed.value.length - new Set(computed.value).size, longestMs: Math.max(...waits) };
  }
  async function predictFor(pool: number) {
    const { points, measuredMs } = await driver.store.whatIf(mode === "auto", [pool]);
    return { ...points.find(({ poolBytes }) => poolBytes === pool), measuredMs };
  }

  test("foretells a run with less memory, and from there one with more", async () => {
    const roomy = await session(0.075);
    const predicted = await predictFor(8 * MB);
    await unpersistAll();
    const { again, longestMs } = await session(0.04);
    expect([roomy.again, again > 0, predicted.recomputed]).toEqual([0, true, again]);
    const innerMs = again * BLOCK_MS;
    expectNear(predicted.lostMs, { innerMs, outerMs: (again * roomy.longestMs) / 2 });
    const { lostMs, measuredMs } = await predictFor(15 * MB);
    expect(lostMs).toBe(0);
    expectNear(measuredMs, { innerMs, outerMs: again * longestMs });
  });
});

test("--what-if counts on a reused result only with the memory that keeps its caches whole", async () => {
  await driver.configure({ "kindling.cache": "auto", "spark.memory.fraction": "0.05" });
  const rows = sc
    .range(0, 2, 1, 2)
    .map(() => new Uint8Array(MB))
    .cache();
  for (let i = 0; i < 3; i++) await rows.map(() => pause(60)).count();
  expect(sc.status().jobs.at(-1).reused).toMatchObject([{ what: "result" }]);
  const { now, points } = await driver.store.whatIf(true, [0]);
  expect([now.recomputed, points[0].recomputed]).toEqual([0, 4]);
});
