import fc from "fast-check";
import { compile } from "vega-lite";
import { afterAll, expect, test } from "vitest";
import { SparkContext, SparkSession } from "#engine/index.js";
import { chartBundle } from "#kernel/charts/bundle.js";
import { histogramChart } from "#kernel/plot/histogram-result.js";
import { plot } from "#kernel/plot/plot.js";
import { profileOf } from "#kernel/profile/profile.js";
import { profileBundle } from "#kernel/profile/view.js";
import { AWKWARD_NAME, savedBytes } from "../../support/charts.js";
import { lookingSuite, SITE } from "./suite.js";

const sc = new SparkContext({ "spark.master": "local[1]" });
const spark = new SparkSession(sc);
afterAll(() => sc.stop());

lookingSuite(() => spark, ["array", "RDD", "DataFrame"]);

const valuesOf = async (chart: ReturnType<typeof plot.bar>) => (await chart).data.values;

test("Maps, pairs and single values need no field names, and small data keeps its order", async () => {
  const days = new Map([
    ["Mon", 1],
    ["Tue", 5],
  ]);
  const bars = [...days].map(([x, y]) => ({ x, y }));
  expect(await valuesOf(plot.bar(days))).toEqual(bars);
  expect(await valuesOf(plot.bar(sc.parallelize(days, 2)))).toEqual(bars);
  expect(await valuesOf(plot.histogram([1n, 1n]))).toEqual([{ x: 0.5, x2: 1.5, y: 2 }]);
  expect(await valuesOf(plot.scatter([Float64Array.of(1, 2, 3)], { x: 0, y: 2 }))).toEqual([{ x: 1, y: 3 }]);
  const counts = [[["a", "b"], 7]];
  expect(await valuesOf(plot.heatmap(counts, { x: "key.0", y: "key.1", color: "value" }))).toEqual([
    { x: "a", y: "b", color: 7 },
  ]);
});

test("every type of column can be profiled, and a struct's field drawn", async () => {
  const df = spark.sql(`SELECT map('a', 1) AS m, array(1) AS a, X'FF' AS b, true AS t, DATE '1969-12-31' AS d,
    1.50 AS n, float(-0.0) AS f, NULL AS nothing, INTERVAL 1 DAY AS i, named_struct('x', 4) AS s, 1 AS n`);
  const { columns } = await profileOf(df, SITE);
  expect(columns.map(({ distinct }) => distinct)).toEqual([1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1]);
  expect(columns[4].range?.[0]).toMatchObject({ text: "1969-12-31", number: -86_400_000 });
  expect(await valuesOf(plot.bar(df, { x: "F", y: "s.x" }))).toEqual([{ x: "0", y: 4 }]);
});

test("a profile names mixed types, and keeps text as text", async () => {
  const bundle = profileBundle(
    await profileOf([{ [AWKWARD_NAME]: 1 }, { [AWKWARD_NAME]: 2 }, { [AWKWARD_NAME]: "<b>" }, {}], SITE),
  );
  expect(bundle["text/plain"]).toMatch(/number \| string +1, 25% +3 +1 min, 2 max, not finite numbers: 1, /);
  expect(bundle["text/html"]).not.toMatch(/<img|<b>/);
});

test("mistakes are named", async () => {
  const rows = [{ a: "x", b: "y", c: 1 }];
  await expect(plot.bar(rows)).rejects.toThrow("needs a field as x. The data has a, b, c.");
  await expect(plot.bar(rows, { x: "a", y: "b" })).rejects.toThrow('the sum of "b", whose type is string');
  await expect(plot.bar(rows, { x: "constructor" })).rejects.toThrow("found no field");
  await expect(plot.bar(rows, { x: "a", colour: "b" } as never)).rejects.toThrow("Did you mean color?");
  await expect(plot.bar("text", { x: "a" })).rejects.toThrow("needs an array, a Map, an RDD or a DataFrame");
});

test("a histogram counts each finite number in the bin that holds it", async () => {
  const numbers = fc.array(
    fc.oneof(
      fc.double(),
      fc.integer(),
      fc.integer().map((n) => n / 100),
    ),
    { minLength: 1 },
  );
  await fc.assert(
    fc.asyncProperty(numbers, fc.integer({ min: 2, max: 60 }), async (all, bins) => {
      const finite = all.filter((n) => Math.abs(n) < 1e307 || !Number.isFinite(n));
      const values = await valuesOf(plot.histogram(finite, { x: "value", bins }));
      expect(values.length).toBeLessThanOrEqual(bins);
      for (const { x, x2, y } of values) expect(finite.filter((n) => n >= +x && n < +x2)).toHaveLength(+y);
      expect(values.reduce((total, { y }) => total + +y, 0)).toBe(finite.filter(Number.isFinite).length);
    }),
    { seed: 1, numRuns: 150 },
  );
});

const AWKWARD = Array.from({ length: 3000 }, (_, i) => ({
  [AWKWARD_NAME]: `${"語".repeat(40)}${i % 37}`,
  other: `${'"'.repeat(40)}${i % 41}`,
  few: i % 20,
  number: Math.sin(i) * 1e-9,
  time: new Date(i * 1e8),
}));

test("every chart compiles with no warning, over every kind of column", async () => {
  const warnings: unknown[] = [];
  const record = (...words: unknown[]) => warnings.push(words);
  const logger = { level: () => 2, warn: record, error: record, info: () => {}, debug: () => {} };
  for (const kind of ["bar", "line", "scatter", "histogram", "heatmap"] as const) {
    for (const x of [AWKWARD_NAME, "number", "time"]) {
      const color = kind === "heatmap" ? "number" : x;
      const chart = await plot[kind](AWKWARD.slice(0, 50), { x, y: "number", color, aggregate: "mean" } as never);
      compile(chart as never, { logger: logger as never });
    }
  }
  expect(warnings).toEqual([]);
});

test("the fullest chart is under 300 KB with its image, and an empty one is drawn too", async () => {
  const full = await plot.scatter(AWKWARD, { x: AWKWARD_NAME, y: "other", color: AWKWARD_NAME });
  expect(savedBytes([{ data: await chartBundle(full, "") }])).toBeLessThan(300_000);
  const empty = await plot.line([], { x: "a", y: "b" });
  expect(String(empty)).toContain("There are no rows.");
  expect(await chartBundle(empty, "")).toHaveProperty("image/png");
});

test("the result of histogram is a plain array that draws itself, until it is changed", async () => {
  const even = await sc.range(0, 5).histogram(2);
  expect(even).toStrictEqual([
    [0, 2, 4],
    [2, 3],
  ]);
  expect(histogramChart(even)?.data.values).toEqual([
    { x: 0, x2: 2, y: 2 },
    { x: 2, x2: 4, y: 3 },
  ]);
  const uneven = await sc.range(0, 5).histogram([0, 1, Infinity]);
  expect(histogramChart(uneven)?.data.values).toEqual([
    { x: "[0, 1)", y: 1 },
    { x: "[1, Infinity]", y: 4 },
  ]);
  expect(histogramChart(uneven.reverse())).toBeNull();
});
