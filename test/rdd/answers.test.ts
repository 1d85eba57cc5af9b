// Ordinary programs whose answer must be the one that plain arrays give, or a refusal.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { SparkContext } from "#engine/index.js";
import { sharedFolder } from "../support/folders.js";

const sc = new SparkContext({ "spark.master": "local[2]" });
const folder = sharedFolder();
afterAll(() => sc.stop());

describe("sums and means", () => {
  test("of integers are exact, however they are partitioned", async () => {
    const numbers = fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: 1, maxLength: 40 });
    const property = fc.asyncProperty(numbers, fc.integer({ min: 1, max: 5 }), async (all, slices) => {
      const total = all.reduce((a, b) => a + b);
      expect(await sc.parallelize(all, slices).stats()).toMatchObject({ sum: total, mean: total / all.length });
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test.each([1, 2, 3])("keep what rounding would lose, in %i partitions", async (slices) => {
    const numbers = sc.parallelize([1e100, 1, -1e100, 2], slices);
    expect([await numbers.sum(), await numbers.mean()]).toEqual([3, 0.75]);
    expect(await sc.parallelize(Array(10).fill(0.1), slices).sum()).toBe(1);
  });

  test.each([
    [[Number.NEGATIVE_INFINITY, 0, 1], Number.NEGATIVE_INFINITY],
    [[1, Number.POSITIVE_INFINITY, 2], Number.POSITIVE_INFINITY],
    [[Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY], Number.NaN],
    [[1, Number.NaN], Number.NaN],
    [[1.5e308, 0.5e308], 1e308],
    [[0.1, 0.1, 0.1], 0.1],
  ])("the mean of %j is %d", async (numbers, mean) => {
    for (const slices of [1, 2]) expect(await sc.parallelize(numbers, slices).mean()).toBe(mean);
  });
});

describe("a function that waits for an argument that it will not get is refused", () => {
  const words = sc.parallelize(["header", "a"]);
  const pairs = words.keyBy((word) => word);

  test.each<[string, () => unknown]>([
    ["i", () => words.filter((_, i?) => i !== 0)],
    ["position", () => words.map((word, position?) => [word, position])],
    ["index", () => words.flatMap((word, index = 0) => [word, index])],
    ["b", () => words.sortBy((a, b?) => a - b)],
    ["key", () => pairs.mapValues((value, key?) => value + key)],
    ["i", () => words.reduce((a, b, i?) => a + b + i)],
    ["i", () => words.foreach((_, i?) => console.log(i))],
    ["records", () => words.mapPartitions((_index, records?) => records)],
  ])("%s in %s", async (name, call) => {
    await expect(async () => call()).rejects.toThrow(`its parameter ${name} would never be set`);
  });

  test("but not a library's function, an unused parameter or one with a default", async () => {
    const padded = (text, fill = "0") => text.padStart(2, fill);
    const numbers = sc.parallelize(["1", "10"]);
    const parsed = numbers.map(padded).map((text, _unused?) => text);
    expect(await parsed.map(Number.parseInt).map(JSON.stringify).collect()).toEqual(["1", "10"]);
  });
});

test("the driver merges with the variables as they were at the call", async () => {
  const eights = sc.parallelize([8, 8, 8, 8], 2);
  const jobs = [];
  let cap = 0;
  const capped = (a, b) => Math.min(cap, a + b);
  for (cap = 10; cap <= 20; cap += 10) {
    const byKey = eights.keyBy(() => "k").reduceByKeyLocally(capped);
    jobs.push(eights.reduce(capped), eights.fold(0, capped), eights.aggregate(0, capped, capped));
    jobs.push(byKey.then((totals) => totals.get("k")));
  }
  let sign = 1;
  jobs.push(sc.parallelize([1, 2, 3, 4], 2).max((a, b) => sign * (a - b)));
  sign = -1;
  expect(await Promise.all(jobs)).toEqual([10, 10, 10, 10, 20, 20, 20, 20, 4]);
});

test("every Map from an action finds array, object and date keys by value", async () => {
  const keys = () => [["LAX", "LAS"], { day: 1 }, new Date(0)];
  const records = sc.parallelize([...keys(), ...keys()], 2);
  const pairs = records.map((key) => [key, 1]);
  const counts = [records.countByValue(), pairs.countByKey(), pairs.reduceByKeyLocally((a, b) => a + b)];
  for (const map of await Promise.all(counts)) expect(keys().map((key) => map.get(key))).toEqual([2, 2, 2]);
  expect((await pairs.collectAsMap()).has({ day: 1 })).toBe(true);
  expect((await records.countByValueApprox(Number.POSITIVE_INFINITY)).get(new Date(0)).mean).toBe(2);
});

test("a merge that gives a promise on the driver is an error", async () => {
  const later = async (x) => x;
  const numbers = sc.parallelize([1, 2], 2);
  await expect(numbers.reduce((a, b) => later(a + b))).rejects.toThrow("promise");
  await expect(numbers.max((a, b) => later(a - b))).rejects.toThrow("promise");
});

test("an iterator never mixes two versions of a file", async () => {
  const file = join(folder, "ones.txt");
  writeFileSync(file, "1\n".repeat(2000));
  const lines = sc.textFile(file, 4).toLocalIterator();
  await lines.next();
  writeFileSync(file, "2\n".repeat(2001));
  const rest = async () => {
    for await (const line of lines) expect(line).toBe("1");
  };
  await expect(rest()).rejects.toThrow("changed while toLocalIterator was reading it");
});

test("getConf shows the settings, and refuses to change them", () => {
  const conf = sc.getConf();
  expect(conf.get("spark.master")).toBe("local[2]");
  expect(() => conf.set("spark.default.parallelism", "8")).toThrow("%config spark.default.parallelism=");
});
