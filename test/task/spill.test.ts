import { expect, test } from "vitest";
import { poolOf, startCluster } from "../embedded/cluster.js";

const { sc, observe } = startCluster(poolOf(200_000));
const roomy = startCluster({ "spark.master": "local[1]" }).sc;

const COUNT = 120_000;
const pairsIn = (context) => context.range(0, COUNT, 1, 1).map((i) => [`key ${(i * 7919) % 40_000}`, i]);

test.each([
  ["reduceByKey", (pairs) => pairs.reduceByKey((a, b) => a + b, 1)],
  ["groupByKey", (pairs) => pairs.groupByKey(1)],
  [
    "join",
    (pairs) =>
      pairs.join(
        pairs.filter(([, i]) => i % 7 === 0),
        1,
      ),
  ],
  ["sortByKey", (pairs) => pairs.sortByKey(false, 1)],
  [
    "an async generator",
    (pairs) =>
      pairs.mapPartitions(async function* (records) {
        yield* records;
      }),
  ],
])("%s spills one partition many times the pool, and gives the same records in the same order", async (_, operator) => {
  const { value, of } = await observe(() => operator(pairsIn(sc)).collect());
  expect(JSON.stringify(value) === JSON.stringify(await operator(pairsIn(roomy)).collect())).toBe(true);
  expect(Math.max(...of("taskEnded").map(({ metrics }) => metrics.spillBytes))).toBeGreaterThan(200_000);
  expect(Math.max(...of("taskEnded").map(({ peakExecutionBytes }) => peakExecutionBytes))).toBeLessThanOrEqual(200_000);
});

test("a sort of more runs than are merged at once is in order and stable", async () => {
  const sorted = sc
    .range(0, 400_000, 1, 1)
    .map((i) => [(i * 7919) % 1000, `${i}`.padStart(40, "0")])
    .sortByKey(true, 1);
  const inOrder = sorted.mapPartitions((pairs) => {
    let [count, last] = [0, [-1, ""]];
    for (const pair of pairs) {
      if (pair[0] > last[0] || (pair[0] === last[0] && pair[1] > last[1])) count++;
      last = pair;
    }
    return [count];
  });
  expect(await inOrder.first()).toBe(400_000);
});

test("one group larger than the pool is still whole", async () => {
  const groups = sc.range(0, COUNT, 1, 2).groupBy((i) => (i % 10 === 0 ? i : "hot"), 1);
  expect(await groups.mapValues((values) => values.length).lookup("hot")).toEqual([COUNT * 0.9]);
});
