import { expect, test } from "vitest";
import { startCluster } from "../embedded/cluster.js";

const { sc } = startCluster({ "spark.master": "local[1]" });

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
