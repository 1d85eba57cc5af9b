import { describe, expect, test } from "vitest";
import { analyze, call, column, literal, parseColumnName, parseExpression, parseStatement } from "#engine/sql/index.js";
import { INT, STRING } from "#engine/sql/types/index.js";
import { answerOf, catalogOf, connect, planOf, textOf } from "./translate.js";

const catalog = catalogOf({ people: "SELECT * FROM VALUES (1, 'Ann'), (2, 'Bob') AS t(id, name)" });
const duck = await connect();
const rows = async (text, parameters = undefined) =>
  (await answerOf(duck, () => planOf(text, catalog, parameters))).rows;
const string = (value) => literal({ type: STRING, value });

describe("errors", () => {
  test("point at the place, and offer the nearest names", () => {
    expect(() => planOf("SELECT id,\n  upper(nmae)\nFROM people", catalog)).toThrow(
      [
        "[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column with name `nmae` cannot be resolved. Did you mean one of `name`, `id`?",
        "== SQL (line 2, position 9) ==",
        "  upper(nmae)",
        "        ^^^^",
      ].join("\n"),
    );
    expect(() => planOf("SELECT * FROM peple", catalog)).toThrow(/Did you mean `people`\?\n.*position 15/);
    expect(() => planOf("SELECT name, count(*) FROM people GROUP BY id", catalog)).toThrow(
      /MISSING_AGGREGATION.*\n.*position 8/,
    );
    expect(() => planOf("SELECT id FROM people WHERE id = = 1", catalog)).toThrow(/near '='.*\n.*position 34/);
  });

  test.each([
    ["SELECT 1 FROM people WHERE id = 1 && id < 2", "Write AND"],
    ["SELECT 1 FROM people WHERE id === 1", "SQL has no ==="],
    ["SELECT 1 FROM people WHERE name = Bob", "put it in quotes: 'Bob'"],
    ["SELECT * FORM people", "Did you mean FROM?"],
  ])("help with %s", (text, help) => {
    expect(() => planOf(text, catalog)).toThrow(help);
  });

  test.each([
    ["WITH RECURSIVE r AS (SELECT 1) SELECT * FROM r", "WITH RECURSIVE"],
    ["SELECT id FROM people CLUSTER BY id", "CLUSTER BY"],
    ["SELECT name COLLATE UTF8_LCASE FROM people", "COLLATE"],
    ["FROM people |> WHERE id = 1", "The pipe operator"],
    ["SELECT * FROM people VERSION AS OF 1", "Reading a table AS OF"],
    ["SELECT * FROM range(end => 1)", "A named argument"],
    ["SELECT TRANSFORM(id) USING 'cat' FROM people", "SELECT TRANSFORM"],
    [`SELECT '$${"{x}"}'`, "Substituting a variable"],
    ["MERGE INTO a USING b ON true", "MERGE"],
    ["ALTER TABLE a RENAME TO b", "ALTER TABLE"],
    ["CREATE TABLE a (x INT NOT NULL)", "NOT NULL"],
    ["CREATE TABLE a USING parquet LOCATION 'x' AS SELECT 1", "CREATE TABLE with LOCATION"],
    ["INSERT INTO a PARTITION (x = 1) SELECT 1", "INSERT with PARTITION"],
  ])("refuse %s by name", (text, name) => {
    expect(() => planOf(text, catalog)).toThrow(`[NOT_SUPPORTED] ${name}`);
  });
});

describe("deep and large queries", () => {
  const repeat = (count, item, separator) => Array.from({ length: count }, (_, index) => item(index)).join(separator);

  test.each([
    ["parentheses", `SELECT ${"(".repeat(5000)}1${")".repeat(5000)}`],
    ["signs", `SELECT ${"~ ".repeat(5000)}1`],
    ["CASE", `SELECT ${"CASE WHEN true THEN ".repeat(5000)}1${" END".repeat(5000)}`],
    ["a sum", `SELECT ${repeat(20_000, () => "1", " + ")}`],
    ["joins", `SELECT 1 FROM ${repeat(20_000, () => "people", ", ")}`],
    ["WITH", `WITH t0 AS (SELECT 1), ${repeat(2000, (n) => `t${n + 1} AS (SELECT * FROM t${n})`, ", ")} SELECT 1`],
    ["grouping sets", `SELECT 1 FROM people GROUP BY CUBE(${repeat(40, (n) => `id + ${n}`, ", ")})`],
    ["text", `SELECT '${"x".repeat(5_000_000)}'`],
  ])("are refused past a limit: %s", (_, text) => {
    expect(() => textOf(planOf(text, catalog))).toThrow("[NOT_SUPPORTED]");
  });

  test("an expression that doubles at each step is refused", () => {
    let doubled = column("id");
    for (let step = 0; step < 60; step++)
      doubled = { kind: "udf", udf: { id: "f", name: "f", type: INT }, args: [doubled, doubled] };
    const query = { kind: "select", input: { kind: "table", name: ["people"] }, items: [call("abs", doubled)] };
    expect(() => analyze(query, catalog)).toThrow("[NOT_SUPPORTED] A query of more than");
  });

  test("run below the limits", async () => {
    expect(await rows(`SELECT ${repeat(400, () => "id", " + ")} FROM people WHERE id = 2`)).toEqual([["800"]]);
    expect(await rows(`SELECT id FROM people WHERE ${repeat(1200, (n) => `id = ${n + 2}`, " OR ")}`)).toEqual([["2"]]);
    expect(await rows(`${"SELECT * FROM (".repeat(90)}SELECT 1${")".repeat(90)}`)).toEqual([["1"]]);
    expect(await rows(`SELECT count(*) FROM (${repeat(300, (n) => `SELECT ${n}`, " UNION ALL ")})`)).toEqual([["300"]]);
  });
});

describe("parameters", () => {
  test("are values, whatever they hold", async () => {
    const text = "'); DROP TABLE people; -- ? :x \\";
    expect(await rows("SELECT :x, ':x', :x || '?'", { x: string(text) })).toEqual([[text, ":x", `${text}?`]]);
    const one = literal({ type: INT, value: 1 });
    expect(await rows("SELECT name FROM people WHERE id > ? AND name <> ? LIMIT ?", [one, string("x"), one])).toEqual([
      ["Bob"],
    ]);
  });

  test("name a table or a column only through IDENTIFIER", async () => {
    expect(
      await rows("SELECT max(IDENTIFIER(:c)) FROM IDENTIFIER(:t)", { c: string("id"), t: string("people") }),
    ).toEqual([["2"]]);
    expect(() => planOf("SELECT * FROM IDENTIFIER(?)", catalog, [string("people WHERE true")])).toThrow(
      "PARSE_SYNTAX_ERROR",
    );
  });

  test("must all have values", () => {
    expect(() => planOf("SELECT ?, ?", catalog, [string("a")])).toThrow("UNBOUND_SQL_PARAMETER");
    expect(() => planOf("SELECT :constructor", catalog, {})).toThrow("UNBOUND_SQL_PARAMETER");
    expect(() => planOf("SELECT :length", catalog, [])).toThrow("UNBOUND_SQL_PARAMETER");
  });
});

test.each([
  [
    "CREATE OR REPLACE TEMP VIEW v (a) AS SELECT 1",
    { kind: "createView", name: ["v"], replace: true, query: { columns: ["a"] } },
  ],
  [
    "CREATE TEMPORARY VIEW v USING csv OPTIONS (path 'a', header true)",
    {
      kind: "createViewUsing",
      options: [
        ["path", "a"],
        ["header", "true"],
      ],
    },
  ],
  [
    "CREATE TABLE IF NOT EXISTS t USING PARQUET PARTITIONED BY (a) AS SELECT 1",
    { ifExists: "ignore", format: "parquet", partitionBy: ["a"] },
  ],
  [
    "CREATE TABLE t (a INT, b ARRAY<STRING>)",
    { kind: "createTable", fields: [{ name: "a", type: INT }, { name: "b" }] },
  ],
  [
    "INSERT OVERWRITE TABLE d.t (a, b) VALUES (1, 2)",
    { kind: "insert", name: ["d", "t"], overwrite: true, columns: ["a", "b"] },
  ],
  [
    "WITH w AS (SELECT 1) INSERT INTO t BY NAME (SELECT * FROM w)",
    { overwrite: false, columns: "by name", query: { kind: "with" } },
  ],
  ["DROP VIEW IF EXISTS `a b`;", { kind: "drop", what: "view", name: ["a b"], ifExists: true }],
  [
    "CACHE LAZY TABLE t OPTIONS('storageLevel' 'DISK_ONLY')",
    { kind: "cache", lazy: true, options: [["storageLevel", "DISK_ONLY"]] },
  ],
  ["cache table t select 1", { kind: "cache", lazy: false, query: { kind: "select" } }],
  ["UNCACHE TABLE IF EXISTS t", { kind: "uncache", ifExists: true }],
  ["CLEAR CACHE", { kind: "clearCache" }],
  ["SHOW TABLES LIKE 'a*'", { kind: "show", what: "tables", pattern: "a*" }],
  ["DESC TABLE t", { kind: "describe", query: { kind: "table", name: ["t"] } }],
  ["EXPLAIN FORMATTED SELECT 1", { kind: "explain", mode: "formatted" }],
  [
    "SET spark.sql.session.timeZone = America/New_York;",
    { key: "spark.sql.session.timeZone", value: "America/New_York" },
  ],
  ["SET TIME ZONE '+02:00'", { kind: "set", key: "spark.sql.session.timeZone", value: "+02:00" }],
])("reads %s", (text, command) => {
  expect(parseStatement(text, catalog)).toMatchObject(command);
});

test("reads the strings of the DataFrame API", () => {
  expect(parseColumnName("t.`a.b`.unit price")).toEqual({ kind: "column", parts: ["t", "a.b", "unit price"] });
  expect(parseColumnName("t.*")).toEqual({ kind: "star", target: ["t"] });
  expect(() => parseColumnName("a..b")).toThrow("INVALID_ATTRIBUTE_NAME_SYNTAX");
  expect(parseExpression("a + 1 total", catalog)).toMatchObject({ kind: "alias", names: ["total"] });
  expect(() => parseExpression("a FROM t", catalog)).toThrow("PARSE_SYNTAX_ERROR");
});
