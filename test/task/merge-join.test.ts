import fc from "fast-check";
import { expect, test } from "vitest";
import { StorageLevel } from "#engine/index.js";
import { tableHash } from "#engine/values/key-index.js";
import { poolOf, startCluster } from "../embedded/cluster.js";
import { anyValue, seeded } from "../values/arbitraries.js";

const { sc, observe } = startCluster({ ...poolOf(200_000), "spark.master": "local[1]" });
const roomy = startCluster({ "spark.master": "local[1]" });
const JOINS = ["join", "leftOuterJoin", "rightOuterJoin", "fullOuterJoin"];

/** Different keys that have a hash in common. */
function collidingKeys() {
  const byHash = new Map();
  const found = [];
  for (let i = 0; found.length < 6; i++) {
    const key = i % 2 === 0 ? `key ${i}` : [i, "x"];
    if (byHash.has(tableHash(key))) found.push(byHash.get(tableHash(key)), key);
    byHash.set(tableHash(key), key);
  }
  return found;
}

/** The same pairs in the same partitions, of whose order nothing is known. */
const unordered = (rdd) => rdd.mapPartitions((pairs) => pairs, true);
const copies = (count) => Array.from({ length: count }, (_, i) => (i % 2 === 0 ? i / 2 : `value ${i}`));

test("a merge gives what the table gives, in the same order", async () => {
  const key = fc.oneof(fc.integer({ min: -3, max: 20 }), fc.constantFrom(-0, Number.NaN, ...collidingKeys()), anyValue);
  // Some keys have more values than the first few windows hold.
  const count = fc.oneof({ arbitrary: fc.nat(2), weight: 60 }, { arbitrary: fc.constant(130), weight: 1 });
  const side = fc.array(fc.tuple(key, count), { maxLength: 60, size: "max" });
  const property = fc.asyncProperty(side, side, fc.constantFrom(...JOINS), async (lefts, rights, join) => {
    const [left, right] = [lefts, rights].map((pairs) =>
      sc.parallelize(pairs, 2).reduceByKey(Math.max, 1).flatMapValues(copies),
    );
    expect(await left[join](right).collect()).toEqual(await unordered(left)[join](unordered(right)).collect());
  });
  await fc.assert(property, seeded(60));
});

test("a join of cached aggregations holds no table, however far they pass the pool", async () => {
  const [squares, thirds] = [(i) => [i, i * i], (i) => [3 * i, i]].map((toPair) =>
    sc.range(0, 60_000, 1, 1).map(toPair).reduceByKey(Math.max, 1).persist(StorageLevel.DISK_ONLY),
  );
  await Promise.all([squares.count(), thirds.count()]);
  const right = ([key, [square, third]]) => square === key * key && third === key / 3;
  const costOf = async (joined) => {
    const { value, of } = await observe(() => joined.filter(right).count());
    const [{ metrics, peakExecutionBytes }] = of("taskEnded");
    return { count: value, held: metrics.spillBytes + peakExecutionBytes > 0 };
  };
  expect(await costOf(squares.join(thirds))).toEqual({ count: 20_000, held: false });
  expect(await costOf(squares.join(unordered(thirds)))).toEqual({ count: 20_000, held: true });
});

test("a merge of values that together pass the heap holds few at a time", async () => {
  const ones = sc
    .range(0, 1000, 1, 1)
    .map((i) => [i, 1])
    .reduceByKey(Math.max, 1);
  const large = ones.mapValues((one) => Array.from({ length: 100 }, () => new Array(1250).fill(one / 2)));
  expect(
    await large
      .join(ones)
      .map(([, [rows, one]]) => rows[99][0] + one)
      .sum(),
  ).toBe(1500);
});

test("a chain of joins does not hold every aggregation in it at once", async () => {
  const { sc, observe } = roomy;
  const peakAfter = async (rounds) => {
    const ones = () =>
      sc
        .range(0, 20_000, 1, 1)
        .map((i) => [i, 1])
        .reduceByKey(Math.max, 1);
    let totals = ones();
    for (let round = 0; round < rounds; round++) totals = totals.join(ones()).mapValues(([a, b]) => a + b);
    const { value, of } = await observe(() => totals.values().sum());
    expect(value).toBe(20_000 * (rounds + 1));
    return of("taskEnded").at(-1).peakExecutionBytes;
  };
  expect(await peakAfter(30)).toBeLessThan(1.5 * (await peakAfter(8)));
});

test("a key that is changed in place is refused, and not joined wrongly", async () => {
  const totals = sc
    .range(0, 50)
    .map((i) => [[i], i])
    .reduceByKey(Math.max, 1);
  const changed = totals.filter(([key]) => key.push("more"));
  await expect(changed.join(totals).count()).rejects.toThrow(/changed a key after it was partitioned/);
});
