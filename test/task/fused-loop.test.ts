import { deepStrictEqual } from "node:assert";
import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startCluster } from "../embedded/cluster.js";
import { anyValue, seeded } from "../values/arbitraries.js";

const { sc } = startCluster({ "spark.master": "local[1]" });

test("a function keeps its variables, its own properties and its name through all the chunks of a task", async () => {
  const numbers = sc.range(0, 10_000, 1, 1);
  const seen = { calls: 0 };
  expect(await numbers.map(() => ++seen.calls).max()).toBe(10_000);
  const counting = runInThisContext("(function own() { own.calls = (own.calls ?? 0) + 1; return own.calls; })");
  expect(await numbers.map(counting).max()).toBe(10_000);
  const whereAmI = (n) => n % 9999 === 0 && new Error().stack.includes("whereAmI");
  expect(await numbers.filter(whereAmI).collect()).toEqual([0, 9999]);
});

test("nested flatMaps take arrays, generators and sets, and only as far as needed", async () => {
  const pulled = sc.accumulator();
  const records = sc
    .parallelize([1, 2], 1)
    .flatMap(function* (x) {
      for (let i = 0; ; i++) {
        pulled.add(1);
        yield [x, i];
      }
    })
    .flatMapValues((i) => new Set([i, -i - 1]))
    .flatMap(([x, i]) => [x + i]);
  expect([await records.take(3), pulled.value]).toEqual([[1, 0, 2], 2]);
});

test("a flatMap that gives no iterable says so", async () => {
  const pairs = sc.parallelize([[1, 2]]);
  await expect(pairs.flatMap(() => undefined).count()).rejects.toThrow(/flatMap must give an array .* gave undefined/);
  await expect(pairs.flatMapValues((v) => v + 1).count()).rejects.toThrow(/flatMapValues must give an array .* gave 3/);
});

test("actions that differ only in what takes the records do not share a loop", async () => {
  const pairs = sc.range(0, 6, 1, 1).map((i) => [i % 2, i]);
  expect([await pairs.count(), await pairs.countByKey(), await pairs.count()]).toEqual([
    6,
    new Map([
      [0, 3],
      [1, 3],
    ]),
    6,
  ]);
});

test("records of any shape come through a loop as they were, whether or not it builds them itself", async () => {
  const wide = fc.array(anyValue, { minLength: 60, maxLength: 60 }).map((values) => ({ ...values }));
  const record = fc.oneof({ arbitrary: anyValue, weight: 10 }, { arbitrary: wide, weight: 1 });
  const same = (record) => record;
  let steps = 0;
  const property = fc.asyncProperty(fc.array(record, { maxLength: 12 }), async (records) => {
    const rdd = sc.parallelize(records, 4);
    // A new step gets a loop for each narrow shape. One that has met many reads further ones as arrays.
    const fresh = runInThisContext(`(record) => record /* ${steps++} */`);
    deepStrictEqual(await rdd.map(fresh).collect(), records);
    deepStrictEqual(await rdd.map(same).collect(), records);
  });
  await fc.assert(property, seeded(40));
});

test("an error blames the record that its own step was given", async () => {
  const refuse = (x) => {
    if (x === 21) throw new Error("refused");
    return x;
  };
  const numbers = sc.parallelize([1, 2, 3], 1).flatMap((x) => [10 * x, 10 * x + 1]);
  await expect(numbers.map(refuse).map(String).count()).rejects.toMatchObject({ record: "21" });
  await expect(numbers.map(String).groupByKey().count()).rejects.toMatchObject({ record: "'10'" });
  const late = numbers.flatMap(function* (x) {
    yield "first";
    yield refuse(x);
  });
  await expect(late.map(String).count()).rejects.toMatchObject({ record: "21" });
});
