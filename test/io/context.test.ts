// Files through a real context: executor processes, retries and the cache.

import { existsSync, readdirSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext } from "#engine/index.js";
import { file, fresh } from "./support.js";

const sc = new SparkContext({ "spark.master": "local[2]", "spark.task.maxFailures": "2" });
afterAll(() => sc.stop());

test("a large CSV file is read in parallel, with line breaks in its values", async () => {
  const path = file(`ID;Note\n${Array.from({ length: 30_000 }, (_, id) => `${id};"a\n${id};b"\n`).join("")}`);
  const rows = sc.csv(path, { minPartitions: 5, columns: { id: "number" } });
  expect(rows.getNumPartitions()).toBe(5);
  expect(await rows.filter((row) => row.Note === `a\n${row.id};b`).count()).toBe(30_000);
});

test("a bad value fails the job with its place", async () => {
  const path = file("a\n1\nx\n");
  await expect(sc.csv(path, { columns: { a: "number" } }).count()).rejects.toThrow(
    `${path}, line 3: "x" in column "a"`,
  );
});

test("three million flights in Zstandard load, cache and aggregate", async () => {
  const path = fileURLToPath(new URL("../../node_modules/vega-datasets/data/flights-3m.parquet", import.meta.url));
  const flights = sc.parquet<{ origin: string; distance: number }>(path).cache();
  const miles = await flights
    .map((flight): [string, number] => [flight.origin, flight.distance])
    .reduceByKey((a, b) => a + b)
    .collect();
  expect([miles.length, miles.reduce((sum, [, distance]) => sum + distance, 0)]).toEqual([229, 2194861208]);
  expect(await sc.getRDDStorageInfo()).toMatchObject([{ numCachedPartitions: flights.getNumPartitions() }]);
  await flights.unpersist();
}, 240_000);

test("a save computes its RDD once, and takes instances of classes", async () => {
  class Point {
    constructor(readonly x: number) {}
  }
  const calls = sc.longAccumulator();
  const points = sc.parallelize([1, 2, 3], 2).map((x) => {
    calls.add(1);
    return new Point(x);
  });
  const [csv, parquet, objects] = [fresh(), fresh(), fresh()];
  await points.saveAsCsv(csv);
  await points.saveAsParquet(parquet);
  await points.saveAsObjectFile(objects);
  expect(calls.value).toBe(9);
  expect(await sc.csv(csv).collect()).toEqual([{ x: "1" }, { x: "2" }, { x: "3" }]);
  expect(await sc.parquet(parquet).collect()).toEqual([{ x: 1 }, { x: 2 }, { x: 3 }]);
  expect(await sc.objectFile(objects).collect()).toStrictEqual([1, 2, 3].map((x) => new Point(x)));
});

test("an executor that dies halfway through a part leaves every record written once", async () => {
  const [marker, path] = [file("", "marker"), fresh()];
  const numbers = sc.range(0, 400_000, 1, 2).map((n) => {
    if (n !== 150_000) return n;
    const fs = process.getBuiltinModule("node:fs");
    if (!fs.existsSync(marker)) return n;
    fs.rmSync(marker);
    return process.kill(process.pid, "SIGKILL");
  });
  await numbers.saveAsTextFile(path);
  expect(existsSync(marker)).toBe(false);
  expect(readdirSync(path).sort()).toEqual(["_SUCCESS", "part-00000", "part-00001"]);
  expect(await sc.textFile(path).map(Number).sum()).toBe((400_000 * 399_999) / 2);
});

test("a failed save and a cancelled one leave no directory", async () => {
  const [path, started] = [fresh(), `${file("")}-started`];
  const failing = sc.parallelize([1, 2], 2).map((n) => (n === 2 ? JSON.parse("{") : n));
  await expect(failing.saveAsJsonLines(path)).rejects.toThrow("JSON");
  expect(existsSync(path)).toBe(false);

  const spinning = sc.parallelize([1], 1).map(() => {
    process.getBuiltinModule("node:fs").writeFileSync(started, "");
    for (;;);
  });
  const outcome = expect(spinning.saveAsCsv(path)).rejects.toThrow(/cancel/i);
  await expect.poll(() => existsSync(started), { timeout: 50_000 }).toBe(true);
  driverOf(sc).cancelJobs();
  await outcome;
  expect(existsSync(path)).toBe(false);
});

test("a file that was rewritten is read afresh, layout and all", async () => {
  const path = file("a,b\n1,2\n");
  const rows = sc.csv(path);
  expect(await rows.collect()).toEqual([{ a: "1", b: "2" }]);
  writeFileSync(path, "b;a\n30;40\n");
  expect(await rows.collect()).toEqual([{ a: "40", b: "30" }]);
});

test("a file renamed into place is a new version, even with the same size and time", async () => {
  const path = file("");
  const put = (text: string) => {
    utimesSync(file(text, "", `${path}~`), 1e9, 1e9);
    renameSync(`${path}~`, path);
  };
  put("20\n");
  const shuffled = sc.textFile(path).map(Number).repartition(2);
  expect(await shuffled.sum()).toBe(20);
  put("30\n");
  expect(await shuffled.sum()).toBe(30);
});

test("an overwrite reads its own destination, and no job then mixes the old data with the new", async () => {
  const path = fresh();
  await sc.parallelize([{ n: 1 }, { n: 2 }], 2).saveAsParquet(path);
  const numbers = () => sc.parquet<{ n: number }>(path).map((row) => row.n);
  const [plain, cached, halfCached] = [numbers(), numbers().cache(), numbers().cache()];
  await Promise.all([plain.count(), cached.count(), halfCached.first()]);
  await plain.map((n) => ({ n: n * 10 })).saveAsParquet(path, { mode: "overwrite" });
  expect(await plain.collect()).toEqual([10, 20]);
  expect(await cached.collect()).toEqual([1, 2]);
  await expect(halfCached.collect()).rejects.toThrow("changed");
  await Promise.all([cached.unpersist(), halfCached.unpersist()]);
});
