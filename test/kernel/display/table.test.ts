import { expect, test } from "vitest";
import { chartOf } from "#kernel/display/chart.js";
import { tableOf } from "#kernel/display/table.js";
import { textOf } from "#kernel/display/text.js";

const cells = (html: string | null) => Array.from(html?.matchAll(/<t[hd]>(.*?)<\/t[hd]>/g) ?? [], ([, text]) => text);

test("rows with different fields share their columns, and pairs and Maps have two", () => {
  expect(cells(tableOf([{ a: 1 }, { b: null, a: "x" }]))).toEqual(["a", "b", "1", "", "x", "null"]);
  expect(cells(tableOf([["a", [1, 2]]]))).toEqual(["0", "1", "a", "[ 1, 2 ]"]);
  expect(cells(tableOf(new Map([["a", 1n]])))).toEqual(["key", "value", "a", "1n"]);
});

test("other values are not tables", () => {
  for (const value of [[], [1, 2], [{}], [{ a: 1 }, null], [new Date()], new Array(3), { a: 1 }]) {
    expect(tableOf(value)).toBeNull();
  }
});

test("names and data stay text", () => {
  expect(tableOf([{ "<img>": "<script>" }])).not.toMatch(/<img|<script/);
});

test("a table is bounded in rows, columns and text, and says what it left out", () => {
  const html = tableOf(new Array(1_000_000).fill(new Array(1000).fill("x".repeat(5000))));
  expect(cells(html)).toHaveLength(51 * 30);
  expect(cells(html).at(-1)).toHaveLength(200);
  expect(html).toContain("first 50 of 1,000,000 rows, first 30 of 1,000 columns");
});

test("text goes deep when there is room, and is bounded when there is none", () => {
  expect(textOf([[[[[1]]]]]).replace(/\s/g, "")).toBe("[[[[[1]]]]]");
  let wide: unknown = 1;
  for (let depth = 0; depth < 6; depth++) wide = new Array(100).fill(wide);
  expect(textOf(wide).length).toBeLessThanOrEqual(100_000);
});

test("a spec is told from data that shares a field name with one", () => {
  expect(chartOf({ $schema: "https://vega.github.io/schema/vega-lite/v5.json" })).not.toBeNull();
  expect(chartOf({ data: {}, layer: [{ mark: "bar" }] })).not.toBeNull();
  for (const value of [{ mark: 7 }, { layer: [1] }, { layer: [] }, { spec: "a" }, [], null])
    expect(chartOf(value)).toBeNull();
});
