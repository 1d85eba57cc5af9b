// A program gives what it would over plain arrays of independent records, or is refused.

import { join } from "node:path";
import Decimal from "decimal.js";
import moment from "moment";
import { describe, expect, test } from "vitest";
import { ValueMap } from "#engine/values/value-map.js";
import { startCluster } from "../embedded/cluster.js";
import { sharedFolder } from "../support/folders.js";

const { sc } = startCluster({ "spark.master": "local[1]" });
const folder = sharedFolder();

describe("repeated and reused objects", () => {
  const orders = () => sc.parallelize([1, 2, 3].map((order) => ["c", order]));

  test("a reducer may change a value that a join repeated", async () => {
    const addInto = (a, b) => {
      a[0] += b[0];
      return a;
    };
    const joined = orders().join(sc.parallelize([["c", [10]]]));
    const totals = joined.mapValues(([, value]) => value).reduceByKey(addInto);
    expect(await totals.collect()).toEqual([["c", [30]]]);
  });

  test("a save holds the rows that collect gives", async () => {
    const rows = orders()
      .join(sc.parallelize([["c", { name: "n" }]]))
      .map(([, [order, customer]]) => Object.assign(customer, { order }));
    await rows.saveAsJsonLines(join(folder, "rows"));
    const saved = await sc.jsonLines(join(folder, "rows")).collect();
    expect(saved.map(({ order }) => order)).toEqual([1, 2, 3]);
  });

  test("a reused object is a new key each time", async () => {
    const row = { i: 0 };
    const rows = sc.range(0, 4, 1, 1).map((i) => Object.assign(row, { i }));
    expect(await rows.distinct().count()).toBe(4);
    expect((await rows.sortBy((r) => r, false, 2).collect()).map(({ i }) => i)).toEqual([3, 2, 1, 0]);
  });

  test("each draw of a sample with replacement is a record of its own", async () => {
    const counters = sc.parallelize([["k", { n: 0 }]], 1);
    const fractions = new Map([["k", 20]]);
    for (const drawn of [
      counters.sample(true, 20, 1),
      counters.sampleByKey(true, fractions, 1),
      counters.sampleByKeyExact(true, fractions, 1),
    ]) {
      const counts = await drawn.map(([, counter]) => ++counter.n).collect();
      expect([counts.length > 5, new Set(counts)]).toEqual([true, new Set([1])]);
    }
  });

  test("a key stays as it was when its record changes", async () => {
    const moved = sc
      .parallelize([{ at: [1] }, { at: [1] }, { at: [1] }], 1)
      .keyBy((point) => point.at)
      .reduceByKey((a, b) => {
        a.at[0] += b.at[0];
        return a;
      });
    expect(await moved.collect()).toEqual([[[1], { at: [3] }]]);
  });

  test("both halves of a zip are apart, even if they come from one broadcast", async () => {
    const shared = sc.broadcast({ n: 0 });
    const [left, right] = [0, 1].map(() => sc.range(0, 2, 1, 1).map(() => shared.value));
    expect(
      await left
        .zip(right)
        .map(([a, b]) => ++a.n + b.n)
        .collect(),
    ).toEqual([1, 1]);
  });

  test("a captured combiner is not shared between keys", async () => {
    const none = [];
    const append = (list, item) => {
      list.push(item);
      return list;
    };
    const pairs = sc.parallelize(
      [1, 1, 2, 2].map((key) => [key, key]),
      1,
    );
    const lists = await pairs
      .combineByKey(
        () => none,
        append,
        (a, b) => a.concat(b),
      )
      .collectAsMap();
    expect([...lists.values()]).toEqual([[1], [2]]);
  });

  test("what cannot be copied passes from step to step, unless records share it", async () => {
    const urls = sc.parallelize(["a", "b"], 1).flatMap((path) => [new URL(`file:///${path}`)]);
    const withHash = (url) => Object.assign(url, { hash: `${url.hash}x` }).href;
    expect(await urls.map(withHash).collect()).toEqual(["file:///a#x", "file:///b#x"]);
    await expect(
      urls
        .flatMap((url) => [url, url])
        .map(withHash)
        .collect(),
    ).rejects.toThrow("Several records share");
  });
});

test("a package's mutable instances are copied, and the machinery that they share is not refused", async () => {
  const days = sc
    .parallelize(["3 April 2024", "4 May 2024"], 1)
    .flatMap((text) => new Array(2).fill(moment.utc(text, "D MMMM YYYY")))
    .map((day) => day.add(1, "day").format("D MMM"));
  expect(await days.collect()).toEqual(["4 Apr", "4 Apr", "5 May", "5 May"]);
});

test("a histogram keeps its holes from task to driver", async () => {
  const count = (counts, x) => Object.assign(counts, { [x]: (counts[x] ?? 0) + 1 });
  const merge = (a, b) => b.reduce((total, n, i) => Object.assign(total, { [i]: (total[i] ?? 0) + n }), a);
  const counts = await sc.parallelize([0, 3, 3], 2).aggregate([], count, merge);
  expect(Object.entries(counts)).toEqual([
    ["0", 1],
    ["3", 2],
  ]);
});

test("a ValueMap finds keys by value as a capture, a broadcast and a record", async () => {
  const fares = new ValueMap([[["LAX", "LAS"], 2]]);
  const shared = sc.broadcast(fares);
  const found = sc.parallelize([fares]).map((own) => [fares, shared.value, own].map((map) => map.get(["LAX", "LAS"])));
  expect(await found.collect()).toEqual([[2, 2, 2]]);
});

describe("valueOf", () => {
  class Money {
    constructor(cents, dollars) {
      Object.assign(this, { cents, dollars });
    }
    valueOf() {
      return this.dollars * 100 + this.cents;
    }
  }
  const amounts = () => sc.parallelize([new Money(99, 1), new Money(0, 5), new Money(100, 1), new Money(0, 2)], 2);

  test("orders every sort", async () => {
    expect([+(await amounts().min()), +(await amounts().max()), +(await amounts().top(2))[1]]).toEqual([199, 500, 200]);
    const sorted = await amounts()
      .sortBy((money) => [money], true, 3)
      .collect();
    expect(sorted.map(({ cents }) => cents)).toEqual([99, 100, 0, 0]);
    const ranged = amounts()
      .map((money) => [money, +money])
      .sortByKey(false, 3);
    expect(await ranged.values().collect()).toEqual([500, 200, 200, 199]);
    expect(await ranged.filterByRange(new Money(0, 2), new Money(0, 3)).count()).toBe(2);
  });

  test("makes no two keys equal", async () => {
    const pairs = amounts().map((money) => [money, money.cents]);
    expect([await amounts().distinct().count(), await pairs.join(pairs).count()]).toEqual([4, 4]);
    expect(await pairs.sortByKey(true, 2).lookup(new Money(100, 1))).toEqual([100]);
  });

  test("orders decimals as numbers, to their last digit", async () => {
    const texts = ["9", "10", "10.00000000000000000001", "-1"];
    const sorted = sc.parallelize(texts.toReversed()).sortBy((digits) => new Decimal(digits), true, 2);
    expect(await sorted.collect()).toEqual(["-1", ...texts.slice(0, 3)]);
  });
});

const later = async (x) => x;

test.each([
  ["filter", (rdd) => rdd.filter((x) => later(x)).count()],
  ["keyBy", (rdd) => rdd.keyBy((x) => later(x)).count()],
  ["flatMap", (rdd) => rdd.flatMap((x) => later([x])).count()],
  ["reduce", (rdd) => rdd.reduce((a, b) => later(a + b))],
  ["an ordering", (rdd) => rdd.max((a, b) => later(a - b))],
  [
    "an aggregation",
    (rdd) =>
      rdd
        .map((x) => [0, x])
        .reduceByKey((a, b) => later(a + b))
        .count(),
  ],
])("a promise from the function of %s is refused", async (name, run) => {
  await expect(run(sc.parallelize([1, 2, 3], 1))).rejects.toThrow(`The function of ${name} gave a promise`);
});

test("promises from map can be awaited in mapPartitions, and cannot be collected", async () => {
  const promises = sc.parallelize([1, 2], 1).map((x) => later(x));
  expect(await promises.mapPartitions((all) => Promise.all(all)).collect()).toEqual([1, 2]);
  await expect(promises.collect()).rejects.toThrow("is a Promise. Await it in mapPartitions");
});
