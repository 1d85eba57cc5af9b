// Files that DuckDB and pyarrow wrote, and DuckDB reading ours.

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, describe, expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import { jsonLinesSource } from "#engine/io/json/source.js";
import { Listing } from "#engine/io/listing.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import type { ParquetOptions } from "#engine/io/options.js";
import { mergedParquetSchema } from "#engine/io/parquet/schema.js";
import { parquetSource } from "#engine/io/parquet/source.js";
import { fresh, read, saved } from "./support.js";

const instance = await DuckDBInstance.create(":memory:", { threads: "1", autoinstall_known_extensions: "false" });
const duck = await instance.connect();
afterAll(() => instance.closeSync());

async function written(query: string, options = "format parquet", path = fresh()) {
  mkdirSync(dirname(path), { recursive: true });
  await duck.run(`copy (${query}) to '${path}' (${options})`);
  return path;
}

/** Reads a folder with a Parquet file for each query. */
async function rowsOf(queries: string[], options?: ParquetOptions) {
  const path = fresh();
  for (const [index, query] of queries.entries()) await written(query, "format parquet", `${path}/${index}.parquet`);
  return read(parquetSource(path, options));
}

describe("Parquet values", () => {
  test("times and intervals", async () => {
    expect(await rowsOf(["select time '01:02:03' t, interval '1 month 3 days 2 seconds' i"])).toEqual([
      { t: 3_723_000_000, i: { months: 1, days: 3, micros: 2_000_000 } },
    ]);
  });

  test("pyarrow's times and durations are microseconds, whatever their unit", async () => {
    const path = fileURLToPath(new URL("fixtures/pyarrow-times.parquet", import.meta.url));
    const [time, wait] = [3_723_000_000, 90_000_000];
    expect(await read(parquetSource(path))).toEqual([
      {
        t32: time,
        t64: time + 0.5,
        nested: { n: 7, waits: [wait] },
        byName: new Map([["k", wait]]),
        nothing: null,
        word: "w",
        us: wait,
        ns: wait,
      },
    ]);
  });

  test("nanoseconds on request", async () => {
    const query = "select timestamp_ns '1969-12-31 23:59:59.999998999' t";
    expect(await rowsOf([query], { timestamps: "nanos" })).toEqual([{ t: -1001n }]);
  });

  test("integers stay exact in JSON, lists, maps and decimals", async () => {
    const big = 9007199254740993n;
    expect(await rowsOf([`select '{"n": ${big}}'::json j`])).toEqual([{ j: { n: big } }]);
    const nested = `select [${big}] l, map {${big}: 1} m`;
    await expect(rowsOf([nested])).rejects.toThrow('int64: "bigint"');
    expect(await rowsOf([nested], { int64: "bigint" })).toEqual([{ l: [big], m: new Map([[big, 1]]) }]);
    const money = `select ${big}::decimal(38, 2) d, -0.05::decimal(9, 2) e`;
    await expect(rowsOf([money])).rejects.toThrow('decimals: "string"');
    expect(await rowsOf([money], { decimals: "string" })).toEqual([{ d: `${big}.00`, e: "-0.05" }]);
    expect(await rowsOf([money], { decimals: "number" })).toEqual([{ d: Number(big), e: -0.05 }]);
    expect(await rowsOf(["select 1234567890123.50::decimal(38, 2) d"])).toEqual([{ d: 1234567890123.5 }]);
  });

  test("fields with dots stay apart, both ways", async () => {
    const row = { "s.a": 0, s: { "a.b": 1, a: { b: 2 } } };
    expect(await rowsOf([`select 0 "s.a", {'a.b': 1, 'a': {'b': 2}} s`])).toEqual([row]);
    const ours = await saved([[row]], { kind: "parquet" });
    expect((await duck.runAndReadAll(`from '${ours}/*.parquet'`)).getRowObjectsJS()).toEqual([row]);
  });

  test("Spark's legacy calendar", async () => {
    const legacy = (keys: string) =>
      written(
        "select date '0000-12-30' d, timestamp '0000-12-30 01:00' local",
        `format parquet, kv_metadata {${keys}}`,
      );
    const dayIn = async (keys: string) => ((await read(parquetSource(await legacy(keys))))[0] as { d: Date }).d;
    expect(await dayIn("'org.apache.spark.version': '2.4.8'")).toEqual(new Date("0001-01-01"));
    expect(await dayIn("'org.apache.spark.version': '4.1.2'")).toEqual(new Date("0000-12-30"));
  });
});

describe("the Parquet files of one folder", () => {
  test("may differ in a name's case, a missing column, and the width of a number", async () => {
    const queries = ["select 1 id, {'x': 1} p, 'a' note", "select {'Y': 'y', 'X': 2.5::double} P, 2::bigint ID"];
    const rows = await rowsOf(queries, { int64: "bigint" });
    expect(rows).toEqual([
      { id: 1n, p: { x: 1, Y: null }, note: "a" },
      { id: 2n, p: { x: 2.5, Y: "y" }, note: null },
    ]);
    expect(rows.map((row) => Object.keys(row as object).join())).toEqual(["id,p,note", "id,p,note"]);
    expect(await rowsOf(queries, { columns: ["Note"] })).toEqual([{ Note: "a" }, { Note: null }]);
  });

  test.each([
    ["tinyint", "smallint", { kind: "int32", bits: 16 }],
    ["utinyint", "tinyint", { kind: "int32", bits: 16 }],
    ["utinyint", "uinteger", { kind: "int32", unsigned: true }],
    ["uinteger", "integer", { kind: "int64" }],
    ["ubigint", "bigint", { kind: "decimal", precision: 20, scale: 0 }],
  ])("with a %s and a %s have a type that holds both", async (first, second, type) => {
    const paths = [await written(`select 1::${first} v`), await written(`select 2::${second} v`)];
    expect(mergedParquetSchema(fs, new Listing(paths).files(fs)).columns).toEqual([{ name: "v", type }]);
    expect(await read(parquetSource(paths))).toEqual([{ v: 1 }, { v: 2 }]);
  });

  test("may not differ in a type, unless the column is all null or not read", async () => {
    const queries = ["select 1 id, [1] v", "select 2 id, ['1'] v"];
    await expect(rowsOf(queries)).rejects.toThrow(/1.parquet: column "v" is string here, and int32 in .*0.parquet/);
    expect(await rowsOf(queries, { columns: ["id"] })).toEqual([{ id: 1 }, { id: 2 }]);
    expect(await rowsOf(["select null::varchar v", "select 1 v"])).toEqual([{ v: null }, { v: 1 }]);
  });
});

describe("partition folders", () => {
  const cities = ["München", "a/b=c %41", "缓存", "NULL", null];
  const rows = cities.map((city, id) => ({ id, city, year: 2020 + id }));
  const byId = (all: unknown[]) => (all as { id: number }[]).sort((a, b) => a.id - b.id);
  const FORMATS = [
    ["parquet", "parquet", parquetSource],
    ["jsonLines", "json", jsonLinesSource],
    ["csv", "csv", (path: string) => csvSource(path, { columns: { id: "number", year: "number" } })],
  ] as const;

  test.each(FORMATS)("of DuckDB's %s", async (kind, format, source) => {
    const values = rows.map(({ id, city, year }) => `(${id}, ${city === null ? "null" : `'${city}'`}, ${year})`);
    const path = await written(
      `from (values ${values}) t(id, city, year)`,
      `format ${format}, partition_by (city, year)`,
    );
    expect(byId(await read(source(path)))).toEqual(
      rows.map((row) => ({ ...row, city: row.city ?? (kind === "csv" ? "" : null) })),
    );
  });

  test.each(FORMATS)("of our %s, in DuckDB", async (kind, format) => {
    const dated = rows.map((row) => ({ ...row, day: new Date("2024-02-29"), at: new Date(1500) }));
    const path = await saved([dated], { kind, options: { partitionBy: ["city", "year", "day", "at"] } });
    const result = await duck.runAndReadAll(
      `select * replace (id::int as id, year + 0.0 as year, "at"::timestamp as "at") from read_${format}('${path}/**/part-*') order by id`,
    );
    expect(result.getRowObjectsJS()).toEqual(dated);
  });

  test("keep a long integer exact", async () => {
    const path = await written("select 1 v, 9007199254740993 k", "format parquet, partition_by k");
    await expect(read(parquetSource(path))).rejects.toThrow('int64: "bigint"');
    expect(await read(parquetSource(path, { int64: "bigint" }))).toEqual([{ v: 1, k: 9007199254740993n }]);
  });
});
