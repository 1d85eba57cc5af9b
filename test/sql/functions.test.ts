// The places where DuckDB's functions on strings, dates and collections differ from Spark's in silence.
// The answers in function-edges.jsonl are those of Apache Spark 4.1.2 in New York's time zone, cast to strings.

import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { answerOf, catalogOf, connect, planOf, textOf } from "./translate.js";

const ZONE = "America/New_York";
const EDGES = readFileSync(new URL("function-edges.jsonl", import.meta.url), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));

let connection: Awaited<ReturnType<typeof connect>>;

beforeAll(async () => {
  connection = await connect();
});

afterAll(() => connection.closeSync());

function answer(sql: string) {
  return answerOf(connection, () => planOf(sql, catalogOf({}, ZONE)), ZONE);
}

function translate(call: string) {
  return textOf(planOf(`SELECT ${call} FROM VALUES ('a', DATE '2024-01-01') AS t(s, d)`));
}

test.each(EDGES)("$call", async ({ call, ...expected }) => {
  const { columns, rows, error } = await answer(`SELECT ${call}`);
  expect(error ? { error } : { type: columns[0][1], text: rows[0][0] }).toEqual(expected);
});

test.each([
  ["s RLIKE s", "not a constant"],
  ["s RLIKE '(a)\\\\1'", "A backreference"],
  ["s RLIKE 'a(?!b)'", "A negative lookahead"],
  ["s RLIKE '(?m)^a'", "the flag m"],
  ["regexp_replace(s, 'a*', '-')", "can match nothing"],
  ["regexp_replace(s, '\\\\s$', '')", "can start with a line break"],
  ["regexp_extract(s, '(a|$)', 1)", "inside the group that is read"],
  ["split(s, '^a')", "Splitting at"],
  ["date_format(d, 'zzzz')", "Writing `zzzz`"],
  ["to_date(s, 'yyyyMd')", "no fixed width"],
  ["to_date(s, '[yyyy-]MM')", "An optional section"],
  ["format_string('%e', 1D)", "The format %e"],
  ["get_json_object(s, '$.*')", "The JSON path"],
  ["from_json(s, 'a DECIMAL(30,2)')", "Reading DECIMAL(30,2)"],
  ["sha2(s, 512)", "512 bits"],
])("%s is refused before it runs", (call, cause) => {
  expect(() => translate(call)).toThrow("[NOT_SUPPORTED]");
  expect(() => translate(call)).toThrow(cause);
});

test("a word boundary fails only for a text where versions of Java disagree", async () => {
  const matching = (text: string) => answer(`SELECT s RLIKE '\\\\bcaf\\\\b' FROM VALUES ('${text}') AS t(s)`);
  expect((await matching("é caf")).rows).toEqual([["true"]]);
  expect((await matching("café")).error).toBe("NOT_SUPPORTED");
});

test("everyday calls are DuckDB's own, so that it can push their filters down", () => {
  expect(translate("s LIKE 'ab%'")).toMatch(/\([\w.]+ LIKE 'ab%'\)/);
  expect(translate("substring(s, 1, 2)")).toMatch(/SELECT substring\([\w.]+, 1, 2\)/);
  expect(translate("split(s, '\\\\.')")).toMatch(/SELECT string_split\([\w.]+, '\.'\)/);
});

test("the text of nested calls grows in step with their depth", () => {
  const nested = (depth: number) => translate(`${"initcap(lower(".repeat(depth)}s${"))".repeat(depth)}`).length;
  expect(nested(8)).toBeLessThan(2.2 * nested(4));
});

test.each([0, 0.07, 0.28, 0.5, 1])("a percentile at %d picks the same value in a window as in a group", async (at) => {
  const ordered = `percentile_disc(${at}) WITHIN GROUP (ORDER BY id DESC)`;
  for (const call of [`percentile_approx(id, ${at})`, ordered]) {
    const grouped = await answer(`SELECT ${call} FROM range(100)`);
    expect((await answer(`SELECT DISTINCT ${call} OVER () FROM range(100)`)).rows).toEqual([grouped.rows[0]]);
  }
});
