import { expect, test } from "vitest";
import { chartOf } from "#kernel/display/chart.js";
import { tableOf } from "#kernel/display/table.js";
import { textOf } from "#kernel/display/text.js";

/** What a reader sees of each cell where styles are stripped: italics are in underscores, and a break is a slash. */
const cells = (html: string | null) =>
  Array.from(html?.matchAll(/<t[hd]\b[^>]*>(.*?)<\/t[hd]>/g) ?? [], ([, cell]) =>
    cell
      .replaceAll("<br>", "/")
      .replace(/<\/?i>/g, "_")
      .replace(/<[^>]*>/g, "")
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(+code)),
  );

test("rows with different fields share their columns, pairs and Maps have two, and each has its types", () => {
  const mixed = tableOf([{ a: 1 }, { b: null, a: "1" }]);
  expect(cells(mixed)).toEqual(["a/number | string", "b/null", "1", "", '"1"', "_null_"]);
  expect(cells(tableOf([["a", [1, 2]]]))).toEqual(["0/string", "1/array", "a", "[ 1, 2 ]"]);
  expect(cells(tableOf(new Map([[new Date(0), 1n]])))).toEqual(["key/Date (UTC)", "value/bigint", "1970-01-01", "1n"]);
});

test("numbers are rounded for reading, never to another whole number, and keep their digits at hand", () => {
  const numbers = [0.1 + 0.2, 2 / 3, 1234567.891, 2 ** 53 - 1, 1e-7 / 3, -0, Number.NaN];
  const html = tableOf([numbers, [[1 / 3, "0.123456789"]]]);
  const rounded = ["0.3", "0.666667", "1234567.89", "9007199254740991", "3.33333e-8", "-0", "NaN"];
  expect(cells(html).slice(7, 15)).toEqual([...rounded, "[ 0.333333, '0.123456789' ]"]);
  expect(html).toContain('title="0.30000000000000004"');
  expect(html).toContain("Numbers are rounded");
  expect(tableOf([[0.5]])).not.toContain("rounded");
});

test("a pivot keeps its key columns first", () => {
  const rows = [
    { city: "Oslo", 2024: 1 },
    { city: "Lima", 2023: 2 },
  ];
  expect(cells(tableOf(rows)).slice(0, 3)).toEqual(["city/string", "2023/number", "2024/number"]);
});

test("spaces, line breaks, empty text and null can be told apart", () => {
  const texts = ["a b", " a  b ", "a\nb\t", "a\u00a0b", "", "null", null];
  const shown = ["a b", "·a··b·", "a↵/b→", "a\\u00a0b", '_""_', "null", "_null_"];
  expect(cells(tableOf(texts.map((text) => ({ "text ": text }))))).toEqual(["text·/string", ...shown]);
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
