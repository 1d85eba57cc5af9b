/** Queries with the answers that Apache Spark 4.1.2 gave, in ANSI mode and UTC. They run on any backend. */
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";

const read = (name) => JSON.parse(readFileSync(new URL(`../conformance/${name}.json`, import.meta.url), "utf8"));

/** A value as sql.json writes it. Doubles match to nine digits. */
function comparable(value) {
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Map) return comparable(Object.fromEntries(value));
  if (Array.isArray(value)) return value.map(comparable);
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(9));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, comparable(inner)]));
}

/** The rows as arrays, since two columns may have one name. `item` gives what to select for each. */
async function rowsOf(frame, item = (name) => name) {
  const names = frame.columns.map((_, index) => `c${index}`);
  const rows = await frame
    .toDF(...names)
    .selectExpr(...names.map((name) => `${item(name)} AS ${name}`))
    .collect();
  return rows.map((row) => names.map((name) => row[name]));
}

/** `session` gives the SparkSession. With `every`, only one query in so many runs. */
export function sqlConformanceTests(session, every = 1) {
  const chosen = (cases) => cases.filter((_, index) => index % every === 0);
  const expectError = (sql, errorClass) =>
    expect(async () => rowsOf(session().sql(sql))).rejects.toThrow(`[${errorClass}`);

  describe("values, types and errors", () => {
    test.each(chosen(read("sql")))("$name", async ({ sql, columns, rows, error }) => {
      if (error !== undefined) return expectError(sql, error);
      const frame = session().sql(sql);
      expect(frame.dtypes).toEqual(columns);
      expect(comparable(await rowsOf(frame))).toEqual(comparable(rows));
    });
  });

  // Here each value is the text that CAST(value AS STRING) gives.
  describe("relational queries", () => {
    const { views, cases } = read("sql-relational");
    beforeAll(() => {
      for (const [name, sql] of Object.entries(views)) session().sql(sql).createOrReplaceTempView(name);
    });

    test.each(chosen(cases))("$sql", async ({ sql, columns, rows, ordered, error }) => {
      if (error !== undefined) return expectError(sql, error);
      const frame = session().sql(sql);
      expect(frame.dtypes).toEqual(columns);
      const arrange = (list) => (ordered ? list : list.map((row) => JSON.stringify(row)).sort());
      expect(arrange(await rowsOf(frame, (name) => `CAST(${name} AS STRING)`))).toEqual(arrange(rows));
    });
  });
}
