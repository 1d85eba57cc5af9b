import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext, SparkSession } from "#engine/index.js";
import { runCommand, startCommand } from "../support/command.js";
import { scratchFolder } from "../support/folders.js";
import { startKernel } from "../support/kernel.js";
import { durableSuite, filesIn, flipByte, watch } from "./durable-suite.js";

const sc = new SparkContext({ "spark.master": "local[1]" });
const spark = new SparkSession(sc);
const driver = driverOf(sc);
afterAll(() => sc.stop());

durableSuite(() => spark);

describe("on one machine", () => {
  const store = () => driver.durable.store;

  async function loseExecutor() {
    const [pid] = await sc
      .range(0, 1, 1, 1)
      .map(() => process.pid)
      .collect();
    process.kill(pid, "SIGKILL");
    await vi.waitUntil(() => driver.catalog.list().every(({ blocks }) => blocks.heldPartitions === 0), 30_000);
  }

  test("a lost block is read from the entry, and damage that a job then meets costs only a recomputation", async () => {
    await driver.configure({ "kindling.cache": "auto" });
    const noise = sc
      .range(0, 5000, 1, 3)
      .map((n) => [n % 7, Math.random()])
      .persist("DURABLE", { key: "noise" });
    const sums = noise.reduceByKey((a, b) => a + b);
    const first = await noise.collect();
    await sums.count();
    await loseExecutor();
    expect(await watch(sc, () => noise.collect())).toMatchObject({ value: first, notices: [] });

    await loseExecutor();
    flipByte(filesIn(store().directory, /^object/)[2]);
    const counter = sc.longAccumulator();
    const seen = await watch(sc, () => noise.foreach(() => counter.add(1)));
    expect([counter.value, seen.notices]).toEqual([5000, [expect.stringContaining("damaged or gone")]]);
    expect(await sums.values().sum()).toBeCloseTo(await noise.values().sum(), 6);
    expect(store().list()).toHaveLength(1);
  });

  test("what is made from keyed data is kept by its lineage, for as long as that data is the same", async () => {
    const doubled = () => {
      const noise = sc
        .range(0, 3, 1, 1)
        .map(() => Math.random())
        .persist("DURABLE", { key: "noise" });
      return [noise, noise.map((x) => 2 * x).persist("DURABLE")];
    };
    const first = await doubled()[1].collect();
    const [noise, again] = doubled();
    expect(await watch(sc, () => again.collect())).toMatchObject({ value: first, actions: ["restore", "collect"] });
    await noise.unpersist();
    const [newNoise, newDoubled] = doubled();
    expect(await newDoubled.collect()).toEqual((await newNoise.collect()).map((x) => 2 * x));
  });

  test("an effect that only a task shows is refused too, and a job succeeds whatever is wrong with the store", async () => {
    const counter = sc.longAccumulator();
    const counted = sc
      .range(0, 3, 1, 1)
      .map(() => counter.add(1))
      .persist("DURABLE");
    await expect(counted.count()).rejects.toThrow("adds to an accumulator");
    await counted.unpersist();

    const total = (count) => watch(sc, () => sc.range(0, count, 1, 1).map(Math.sqrt).persist("DURABLE").count());
    await driver.configure({ "kindling.cache.size": "1k" });
    expect(await total(1000)).toMatchObject({ value: 1000, notices: [expect.stringContaining("kindling.cache.size")] });
    expect(store().list()).toEqual([]);
    const file = join(scratchFolder(), "a-file");
    writeFileSync(file, "");
    await driver.configure({ "kindling.cache.dir": file });
    expect(await total(2)).toMatchObject({ value: 2, notices: [expect.stringContaining("Could not keep")] });
  });

  // These entries must read back for ever, so their files never change. The lineages are empty, and so prove the read.
  test("entries of format 1 are read, with their ranges, hashes and order", async () => {
    cpSync(join(import.meta.dirname, "fixtures/durable-1"), store().directory, { recursive: true });
    const pairs = sc.range(0, 0, 1, 2).map((n) => [`k${n}`, { n, day: new Date(n) }]);
    const sorted = pairs.sortByKey().persist("DURABLE", { key: "sorted" });
    const hashed = pairs.reduceByKey((a) => a, 2).persist("DURABLE", { key: "hashed" });
    const columns = "id, CAST(id / 4 AS DECIMAL(9, 2)) AS d, array(concat('é', id), NULL) AS a";
    const df = spark.sql(`SELECT ${columns} FROM range(0) ORDER BY id DESC`).persist("DURABLE", { key: "rows" });
    for (const rdd of [sorted, hashed]) expect(await rdd.lookup("k7")).toEqual([{ n: 7, day: new Date(7) }]);
    const keys = sc.range(0, 10, 1, 2).map((n) => [`k${n}`, n]);
    expect(await hashed.join(keys.reduceByKey((a) => a, 2)).count()).toBe(10);
    expect(await df.selectExpr("id", "CAST(d AS STRING) AS d", "a").first()).toEqual({
      id: 9,
      d: "2.25",
      a: ["é9", null],
    });
  });
});

test("after a kill during a write, two programs that write at once both answer, and leave only whole entries", async () => {
  const folder = scratchFolder();
  const script = join(scratchFolder(), "program.mjs");
  const dist = new URL("../../dist/engine/", import.meta.url);
  // Each waits, between the parts of its write and its manifest, until the other has come as far.
  writeFileSync(
    script,
    `import { existsSync, writeFileSync } from "node:fs";
    import { driverOf } from "${dist}host.js";
    import { SparkContext } from "${dist}index.js";
    const [folder, own, other] = process.argv.slice(2);
    const sc = new SparkContext({ "spark.master": "local[1]", "kindling.cache.dir": folder, "spark.local.dir": folder });
    const actions = [];
    driverOf(sc).subscribe(({ action }) => actions.push(action), ["jobStarted"]);
    driverOf(sc).subscribe(() => {
      if (actions.at(-1) !== "persist") return;
      if (own === "killed") process.kill(process.pid, "SIGKILL");
      writeFileSync(folder + "/" + own, "");
      while (!existsSync(folder + "/" + other)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }, ["jobEnded"]);
    const total = await sc.range(0, 1000, 1, 2).map((n) => 2 * n).persist("DURABLE").sum();
    console.log(total, actions.includes("restore") ? "read" : "computed");
    await sc.stop();`,
  );
  const program = (...roles) => [process.execPath, script, folder, ...roles];
  await driver.configure({ "kindling.cache.dir": folder });
  const { store } = driver.durable;

  await startCommand(program("killed")).ended;
  expect([filesIn(store.directory, /^object/).length, store.list()]).toEqual([2, []]);
  const both = await Promise.all([runCommand(program("a", "b")), runCommand(program("b", "a"))]);
  expect(both.map(({ output }) => output)).toEqual(["999000 computed\n", "999000 computed\n"]);
  expect(store.list()).toHaveLength(readdirSync(store.directory).length);
  expect((await runCommand(program("a", "b"))).output).toBe("999000 read\n");
});

test("a later kernel reads an RDD and a DataFrame from other cells, lists them, and clears them", async () => {
  const folder = scratchFolder();
  const define = `
    class Point { constructor(readonly x: number) {} twice() { return 2 * this.x } }
    const points = sc.range(0, 100, 1, 2).map((x) => new Point(x)).sortBy((p) => -p.x).persist(StorageLevel.DURABLE);
    const rows = points.map((p) => ({ n: p.twice() })).toDF().filter("n > 100").persist("DURABLE");
    console.log((await points.map((p) => p.twice()).take(2)).join(), await rows.count());`;
  const inKernel = async (body) => {
    const kernel = await startKernel({ settings: { "spark.master": "local[1]", "kindling.cache.dir": folder } });
    await body(kernel).finally(() => kernel.shutdown());
  };
  await inKernel(async (kernel) => expect((await kernel.run(define)).stdout).toBe("198,196 49\n"));
  const manifests = filesIn(folder, /^manifest$/);
  await inKernel(async (kernel) => {
    await kernel.run("const other = await sc.range(0, 3).count()");
    expect(await kernel.run(`\n\n${define}`)).toMatchObject({ stdout: "198,196 49\n", stderr: "" });
    expect([manifests.length, filesIn(folder, /^manifest$/)]).toEqual([2, manifests]);
    const listing = (await kernel.run("%storage --durable")).displays.map((data) => data["text/plain"]).join("\n");
    expect(listing).toMatch(/^2 durable caches in .*rows +DataFrame.*points +RDD/s);
    expect((await kernel.execute("%unpersist --durable nothing")).error.message).toContain("No durable cache");
    await kernel.run("%unpersist points");
    expect((await kernel.run("%unpersist --durable")).stdout).toMatch(/^Removed 1 durable cache: /);
    expect([filesIn(folder), (await kernel.run("rows.count()")).text]).toEqual([[], "49"]);
  });
});
