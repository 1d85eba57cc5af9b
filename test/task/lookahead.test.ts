import fc from "fast-check";
import { expect, test } from "vitest";
import { poolOf, startCluster } from "../embedded/cluster.js";
import { anyNumber, seeded } from "../values/arbitraries.js";

const { sc } = startCluster({ "spark.master": "local[1]" });
const tight = startCluster({ ...poolOf(2_000_000), "spark.master": "local[1]" });

/** Enough keys for a table to look ahead, with a few that keep coming back. */
const manyKeys = (i) => [i % 3 === 0 ? i % 5 : i, i];
const COUNT = 150_000;

test("a large table of integer keys gives what a Map gives, whatever comes after them", async () => {
  const key = fc.oneof(fc.nat(2 * COUNT), fc.nat(5), fc.constantFrom(-0, -1, 2 ** 31 - 1));
  const odd = fc.oneof(fc.tuple(fc.constantFrom(0.5, "a", null), anyNumber), fc.tuple(key, fc.constant("7")));
  const pair = fc.oneof({ arbitrary: fc.tuple(key, anyNumber), weight: 600 }, { arbitrary: odd, weight: 1 });
  const dependsOnOrder = (a, b) => a / 2 + b;
  const property = fc.asyncProperty(fc.array(pair, { maxLength: 1500, size: "max" }), async (tail) => {
    const pairs = [...Array.from({ length: COUNT }, (_, i) => manyKeys(i)), ...tail];
    const model = new Map();
    for (const [key, value] of pairs) model.set(key, model.has(key) ? dependsOnOrder(model.get(key), value) : value);
    const reduced = await sc.parallelize(pairs, 1).reduceByKey(dependsOnOrder, 1).collect();
    expect(reduced.length).toBe(model.size);
    expect(reduced.find(([key, value]) => !Object.is(value, model.get(key)))).toBeUndefined();
  });
  await fc.assert(property, seeded(10));
});

test("no queued pair is lost when the table spills", async () => {
  const sums = tight.sc
    .range(0, 3 * COUNT, 1, 1)
    .map(manyKeys)
    .reduceByKey((a, b) => a + b, 1);
  const { value, of } = await tight.observe(() => sums.values().sum());
  expect(value).toBe((3 * COUNT * (3 * COUNT - 1)) / 2);
  expect(of("taskEnded").at(-1).metrics.spillBytes).toBeGreaterThan(0);
});

test("an error blames the queued pair", async () => {
  const refuse = (a, b) => {
    if (b === 140_001) throw new Error("refused");
    return a + b;
  };
  const sums = sc.range(0, COUNT, 1, 1).map(manyKeys).reduceByKey(refuse, 1);
  await expect(sums.count()).rejects.toMatchObject({ message: "refused", record: "[ 1, 140001 ]" });
});
