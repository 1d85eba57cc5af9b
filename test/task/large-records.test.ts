import { join } from "node:path";
import { expect, test } from "vitest";
import { KeySample } from "#engine/task/sort/key-sample.js";
import { seededRandom } from "#engine/values/random.js";
import { poolOf, range, startCluster } from "../embedded/cluster.js";
import { sharedFolder } from "../support/folders.js";

const { sc, observe } = startCluster({ ...poolOf(8_000_000), "spark.master": "local[1]" });
const folder = sharedFolder();

test("a save streams records that together pass the heap", { timeout: 120_000 }, async () => {
  const large = sc.range(0, 70, 1, 1).map(() => new Array(1e6).fill(1));
  await large.saveAsObjectFile(join(folder, "large"));
  expect(await sc.objectFile(join(folder, "large")).count()).toBe(70);
});

test("an executor knows every layout of an array of numbers, and so never lists its indexes", async () => {
  const module = new URL("../../dist/engine/values/own-state.js", import.meta.url).pathname;
  const known = sc.range(0, 1, 1, 1).flatMap(() => {
    const { isKnownNumeric } = process.getBuiltinModule("module").createRequire(module)(module);
    const packed = [1, 0.5].map((item) => JSON.parse(`[${`${item},`.repeat(9)} 1]`));
    return [...packed, ...[1, 0.5].map((item) => Reflect.construct(Array, [10]).fill(item))].map(isKnownNumeric);
  });
  expect(await known.collect()).toEqual([true, true, true, true]);
});

test("a sort by large keys sends the driver few of them", async () => {
  const vectors = sc.range(0, 60, 1, 1).map((i) => new Float64Array(1e5).fill((i * 7) % 60));
  const sample = new KeySample(400, seededRandom(1), (key) => key);
  for (let i = 0; i < 1000; i++) sample.offer([i, new Float64Array(1e5)]);
  expect(sample.keys.length).toBeLessThan(11);
  expect(Math.max(...sample.keys.map(([i]) => i))).toBeGreaterThan(100);
  const sorted = vectors.sortBy((vector) => vector, true, 2).map((vector) => vector[0]);
  expect(await sorted.collect()).toEqual(range(60));
});

const SMALL = 20_000;
const LARGE = 20;

/** Small values, then a burst of large ones whose large part is not where a sample of their items would look. */
const rareLarge = () =>
  sc
    .range(0, SMALL + LARGE, 1, 1)
    .map((i) => [i, i < SMALL ? [] : new Array(100).fill(0).with(1, new Float64Array(1e5))]);

test.each([
  ["a sort", (pairs) => pairs.sortByKey(true, 1).values()],
  ["a grouping", (pairs) => pairs.groupByKey(1).map(([, [value]]) => value)],
  [
    "an aggregation",
    (pairs) =>
      pairs
        .map(([i, value]) => [i % 1000, value])
        .partitionBy(1)
        .reduceByKey((a, b) => (b.length > 0 ? b : a))
        .values(),
  ],
])("%s spills a burst of large records", async (_, operator) => {
  const { value, of } = await observe(() =>
    operator(rareLarge())
      .filter((items) => items.length > 0)
      .count(),
  );
  expect(value).toBe(LARGE);
  expect(of("taskEnded").at(-1).metrics.spillBytes).toBeGreaterThan(0);
});
