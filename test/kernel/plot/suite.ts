// What `plot` and `%profile` must give for every kind of data, on every backend.

import { expect, test } from "vitest";
import type { SparkSession } from "#engine/index.js";
import { plot } from "#kernel/plot/plot.js";
import { profileOf } from "#kernel/profile/profile.js";
import { AWKWARD_NAME } from "../../support/charts.js";

export const SITE = { cell: 1, file: "In[1]", line: 1, column: 0 };
const DAY = 86_400_000;

const ROWS = [
  { [AWKWARD_NAME]: AWKWARD_NAME, "a.b": 0.3, big: 2n ** 60n + 1n, at: new Date("2024-01-31T23:59:59Z") },
  { [AWKWARD_NAME]: AWKWARD_NAME, "a.b": 0.1, big: 2n ** 60n + 1n, at: new Date("2024-02-01") },
  { [AWKWARD_NAME]: "null", "a.b": 0.29, big: 2n ** 60n + 2n, at: new Date("2024-12-01") },
  { [AWKWARD_NAME]: null, "a.b": 0.7, big: -3n, at: null },
  { [AWKWARD_NAME]: null, "a.b": Number.NaN, big: null, at: null },
  { [AWKWARD_NAME]: null, "a.b": -Infinity, big: null, at: null },
  { [AWKWARD_NAME]: null, "a.b": null, big: null, at: null },
];

const MANY = Array.from({ length: 4000 }, (_, i) => ({
  id: `id ${i}`,
  n: i,
  group: i % 30 < 15 ? "common" : `rare ${i % 30}`,
  day: new Date(i * DAY).toISOString().slice(0, 10),
}));

export type Kind = "array" | "RDD" | "DataFrame";

export function lookingSuite(spark: () => SparkSession, kinds: readonly Kind[]) {
  const as = (kind: Kind, rows: object[]): Iterable<never> => {
    const forms = {
      array: () => rows,
      RDD: () => spark().sparkContext.parallelize(rows, 3),
      DataFrame: () => spark().createDataFrame(rows),
    };
    return forms[kind]() as never;
  };

  test.each(kinds)("a bar chart of the %s keeps names as text, and tells null from its name", async (kind) => {
    const chart = await plot.bar(as(kind, ROWS), { x: AWKWARD_NAME, y: "a.b", aggregate: "max" });
    expect(chart.data.values).toEqual([
      { x: expect.stringMatching(/^<img src=x> & "a.b".*…$/), y: 0.3 },
      { x: "null", y: 0.29 },
      { x: "(null)", y: 0.7 },
    ]);
    expect(String(chart)).toContain("Left out: 3 rows with no finite number in a.b.");
  });

  test.each(kinds)("a value on an edge is in the bin that starts there, in the %s", async (kind) => {
    const numbers = await plot.histogram(as(kind, ROWS), { x: "a.b", bins: 7 });
    expect(numbers.data.values).toEqual([0.1, 0.2, 0.3, 0.7].map((x, i) => ({ x, x2: [0.2, 0.3, 0.4, 0.8][i], y: 1 })));
    const times = await plot.histogram(as(kind, ROWS), { x: "at", bins: 12 });
    expect(times.data.values).toEqual(
      [0, 1, 11].map((month) => ({ x: Date.UTC(2024, month), x2: Date.UTC(2024, month + 1), y: 1 })),
    );
  });

  test.each(kinds)("many values of the %s are cut, gathered or sampled, and the chart says so", async (kind) => {
    const data = as(kind, MANY);
    const bars = await plot.bar(data, { x: "id", y: "n" });
    expect(bars.data.values).toEqual(Array.from({ length: 40 }, (_, i) => ({ x: `id ${3999 - i}`, y: 3999 - i })));
    expect(String(bars)).toContain("The 40 largest of 4,000 values of id.");

    const days = await plot.line(data, { x: "day", bins: 11 });
    expect(days.data.values.slice(0, 3).map(({ y }) => y)).toEqual([365, 365, 366]);
    expect(String(days)).toContain("day in bins of 1 year.");

    const points = await plot.scatter(data, { x: "n", y: "n", color: "id" });
    const { values } = points.data;
    expect(String(points)).toContain(`A random sample of ${values.length.toLocaleString("en-US")} of 4,000 rows.`);
    expect(String(points)).toContain("The 9 commonest of 4,000 values of id; the others are (other).");
    expect(values.filter(({ x }) => Number(x) < 2000).length / values.length).toBeCloseTo(0.5, 1);
  });

  test.each(kinds)("a misspelt field of the %s is named", async (kind) => {
    await expect(plot.line(as(kind, MANY), { x: "n", y: "gruop" })).rejects.toThrow(
      'plot.line found no field "gruop". Did you mean group? The data has id, n, group, day.',
    );
  });

  test.each(kinds)("the profile of the %s is exact", async (kind) => {
    const { rows, columns } = await profileOf(as(kind, ROWS), SITE);
    const [text, number, big, time] = columns;
    expect(rows).toBe(7);
    expect(text).toMatchObject({ name: AWKWARD_NAME, type: "string", nulls: 4, distinct: 2, bars: [2, 1] });
    expect(text.textRange).toEqual([AWKWARD_NAME, "null"]);
    expect(number).toMatchObject({ nulls: 1, distinct: 6, ordinary: 4, range: [{ number: 0.1 }, { number: 0.7 }] });
    expect(number.bars).toEqual([1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1]);
    expect(big).toMatchObject({
      type: "bigint",
      distinct: 3,
      range: [{ text: "-3" }, { text: "1152921504606846978" }],
    });
    expect(big.commonest[0]).toMatchObject({ text: "1152921504606846977", rows: 2 });
    expect(time).toMatchObject({ nulls: 4, step: "1 month", bars: [1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1] });
  });
}
