// The rules on joins, columns, equal lineages and captured state, and advice about a line that a helper shares.

import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext } from "#engine/index.js";
import { sharedFolder } from "../support/folders.js";
import { cellsOf, pause } from "./support.js";

const sc = new SparkContext({ "spark.master": "local[1]", "kindling.cache": "manual" });
const folder = sharedFolder();
const adviceOn = cellsOf(sc);
afterEach(() => Promise.all([...sc.getPersistentRDDs().values()].map((rdd) => rdd.unpersist())));
afterAll(() => sc.stop());

describe("small-side-join", () => {
  const large = sc.range(0, 100_000, 1, 2).map((n) => [n % 1000, n]);
  const small = sc.parallelize([1, 1, 2], 1).map((key) => [key, key * 2]);

  test.each([
    ["join", large, small],
    ["rightOuterJoin", small, large],
  ])("fires on %s, with code that gives the same pairs", async (operator, left, right) => {
    const digest = (rdd) => rdd.map(([k, [a, b]]) => k + 3 * (a ?? -1) + 7 * (b ?? -1)).sum();
    let joined: number;
    const [advice] = await adviceOn("small-side-join", async () => {
      joined = await digest(left[operator](right));
    });
    expect(advice.evidence).toContain("100,000 records");
    const [, declaration, , , , call] = advice.change.split("`");
    const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
    const changed = await AsyncFunction(
      "sc",
      "smallSide",
      "large",
      `${declaration}; return large${call}`,
    )(sc, small, large);
    expect(await digest(changed)).toBe(joined);
  });

  test("is quiet where the small side is the outer one, and where the large side is not shuffled", async () => {
    const advice = await adviceOn("small-side-join", async () => {
      await small.leftOuterJoin(large).count();
      await large.partitionBy(2).join(small).count();
    });
    expect(advice).toEqual([]);
  });
});

test("unused-columns fires on cached rows, until a job needs them whole", async () => {
  const path = join(folder, "wide");
  const row = (n: number) => ({ a: n, b: n + 0.5, c: Math.sin(n), d: Math.cos(n), e: Math.tan(n) });
  await sc.range(0, 50_000, 1, 1).map(row).saveAsParquet(path);
  const total = (rdd) =>
    rdd
      .filter((r) => r.b > 5)
      .map((r) => r.a)
      .sum();
  const columnsAfter = (work) => adviceOn("unused-columns", work);
  expect(await columnsAfter(() => total(sc.parquet(path)))).toEqual([]);
  const rows = sc
    .parquet(path)
    .filter((r) => r.b > 1)
    .cache();
  expect(await columnsAfter(() => Promise.all([rows.count(), rows.first()]))).toEqual([]);
  expect(await columnsAfter(() => total(rows))).toMatchObject([
    { change: expect.stringContaining('{ columns: ["a","b"] }'), wastedMs: 0 },
  ]);
  expect(await columnsAfter(() => rows.map((r) => JSON.stringify(r).length).sum())).toEqual([]);
});

test("built-twice fires on equal lineages, and not where a captured value differs", async () => {
  const load = (ms: number) => sc.range(0, 2, 1, 2).map(() => pause(ms));
  const advice = await adviceOn("built-twice", async () => {
    for (const ms of [80, 81, 80]) await load(ms).count();
  });
  expect(advice).toMatchObject([{ evidence: expect.stringContaining("done 1 more time") }]);
  expect(advice[0].wastedMs).toBeGreaterThan(120);
});

describe("unshared-state", () => {
  const numbers = (partitions = 2) => sc.range(0, 8, 1, partitions);
  class Generator {
    state = 1;
    next() {
      this.state = (this.state * 16807) % 2147483647;
      return this.state;
    }
  }

  test("fires on a Set and on a generator", async () => {
    const [seen, random] = [new Set(), new Generator()];
    const advice = await adviceOn("unshared-state", async () => {
      await numbers()
        .filter((n) => !seen.has(n % 2) && seen.add(n % 2))
        .count();
      await numbers()
        .map(() => random.next())
        .collect();
    });
    expect(advice.map(({ evidence }) => evidence.match(/changes `(\w+)`/)[1])).toEqual(["seen", "random"]);
  });

  test("is quiet on a memo, an accumulator, a Set that is only read, and one partition", async () => {
    const [memo, squares, wanted, seen, calls] = [new Map(), {}, new Set([1]), new Set(), sc.accumulator(0)];
    const advice = await adviceOn("unshared-state", async () => {
      const work = (n: number) => {
        calls.add(1);
        squares[n] ??= n * n;
        return memo.set(n, wanted.has(n)).size;
      };
      await numbers().map(work).count();
      await numbers(1)
        .map((n) => seen.add(n).size)
        .count();
    });
    expect(advice).toEqual([]);
  });
});

describe("a line in a helper", () => {
  test("is left alone where another caller has no need of a cache", async () => {
    const load = (ms: number) => sc.range(0, 2, 1, 2).map(() => pause(ms));
    const [twice, once] = [load(90), load(1)];
    driverOf(sc).variables = () => Object.entries({ twice, once });
    const [advice] = await adviceOn("missing-persist", async () => [
      await once.count(),
      await twice.count(),
      await twice.count(),
    ]);
    driverOf(sc).variables = () => [];
    expect(advice.change).toMatch(/^Call `twice.persist\(StorageLevel.MEMORY_ONLY\)` .* also serves once\.$/);
  });

  test("is to be changed in a copy where another caller needs whole groups", async () => {
    const grouped = (records: number) =>
      sc
        .range(0, records, 1, 1)
        .keyBy((n) => n % 10)
        .groupByKey();
    const sizes = () =>
      grouped(100_000)
        .mapValues((values) => values.length)
        .count();
    expect((await adviceOn("group-then-reduce", sizes))[0].change).not.toContain("helper");
    const [advice] = await adviceOn("group-then-reduce", async () => [await grouped(10).collect(), await sizes()]);
    expect(advice.change).toContain("in a copy of the helper");
  });
});
