import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type RDD, SparkContext } from "#engine/index.js";
import { QUICK_JVM } from "../support/spark.js";

const lines = ["plain", "", "缓存 😀", " padded "];
const rows = [
  { id: 1, text: 'say "hi", twice\nor c:\\dir\\', score: -0.5, ok: true, at: new Date("2024-02-29T12:34:56.789Z") },
  { id: 2, text: null, score: null, ok: null, at: null },
  { id: 3, text: "缓存 😀", score: 1e21, ok: false, at: new Date("1969-12-31T23:59:59.999Z") },
];
const nested = [
  { id: 1, tags: ["a", null], point: { x: 1.5 }, counts: new Map([["k", 2]]), bytes: Uint8Array.of(255) },
  { id: 2, tags: [], point: null, counts: new Map(), bytes: null },
];
const places = ["München", "a/b=c %41+.", "NULL", null].map((city, id) => ({ id, city, year: 2020 + id }));
const asJson = JSON.parse(JSON.stringify(rows));

const directory = mkdtempSync(join(tmpdir(), "kindling-interop-"));
const sc = new SparkContext({ "spark.master": "local[2]" });
let seen: Record<string, unknown>;

const theirs = (name: string) => join(directory, "theirs", name);
const byId = async (rdd: RDD<{ id: number | null }>) =>
  (await rdd.collect()).sort((a, b) => Number(a.id) - Number(b.id));

beforeAll(async () => {
  const ours = (name: string) => join(directory, "ours", name);
  // One partition is empty, and one holds only nulls.
  const table = sc.parallelize(rows, 4);
  await sc.parallelize(lines, 1).saveAsTextFile(ours("text"));
  await table.saveAsCsv(ours("csv"));
  await table.saveAsJsonLines(ours("json"));
  await table.saveAsParquet(ours("parquet"), { types: { id: "int64" } });
  await table.saveAsParquet(ours("gzip-parquet"), { compression: "gzip" });
  await table.filter(() => false).saveAsParquet(ours("empty"));
  await sc.parallelize(nested, 2).saveAsParquet(ours("nested"), { types: { id: "int32" } });
  await sc.parallelize([1, Number.NaN], 1).saveAsParquet(ours("nan"));
  const partitioned = { partitionBy: ["city", "year"] };
  await sc.parallelize(places, 2).saveAsCsv(ours("by-csv"), partitioned);
  await sc.parallelize(places, 2).saveAsJsonLines(ours("by-json"), partitioned);
  await sc.parallelize(places, 2).saveAsParquet(ours("by-parquet"), { ...partitioned, types: { id: "int32" } });
  const { stdout } = await promisify(execFile)(
    "python3",
    [fileURLToPath(new URL("interop.py", import.meta.url)), directory],
    {
      cwd: directory,
      env: { ...process.env, LC_ALL: "C.UTF-8", SPARK_LOCAL_IP: "127.0.0.1", SPARK_SUBMIT_OPTS: QUICK_JVM },
    },
  );
  seen = JSON.parse(stdout);
}, 500_000);

afterAll(async () => {
  await sc.stop();
  rmSync(directory, { recursive: true });
});

describe("PySpark reads our", () => {
  test("text", () => expect(seen.text).toEqual(lines));

  test.each(["csv", "json", "parquet", "gzipParquet"])("%s", (format) => expect(seen[format]).toEqual(asJson));

  test("Parquet statistics, which it skips row groups by", () => expect(seen.filtered).toEqual([asJson[0], asJson[2]]));

  test("NaN, which it sorts above every number", () => expect(seen.notANumber).toBe(1));

  test("partition folders", () => expect(seen.partitioned).toEqual({ csv: places, json: places, parquet: places }));

  test("empty Parquet", () => expect(seen.empty).toBe(0));

  test("nested Parquet", () => {
    expect(seen.nestedSchema).toBe(
      "struct<id:int,tags:array<string>,point:struct<x:double>,counts:map<string,double>,bytes:binary>",
    );
    expect(seen.nested).toEqual([
      { ...nested[0], counts: { k: 2 }, bytes: "/w==" },
      { ...nested[1], counts: {} },
    ]);
  });
});

describe("we read PySpark's", () => {
  test("gzipped text", async () => expect(await sc.textFile(theirs("text")).collect()).toEqual(lines));

  test("CSV, with and without a header", async () => {
    const columns = { id: "number", score: "number", ok: "boolean", at: "date" } as const;
    const expected = rows.map((row) => ({ ...row, text: row.text ?? "" }));
    expect(await byId(sc.csv(theirs("csv"), { columns }))).toEqual(expected);
    expect(await byId(sc.csv(theirs("bare-csv"), { columns, header: Object.keys(rows[0]) }))).toEqual(expected);
  });

  test("JSON", async () => expect(await byId(sc.jsonLines(theirs("json")))).toEqual(asJson));

  test.each(["parquet-snappy", "parquet-gzip", "parquet-zstd", "parquet-lz4", "parquet-uncompressed", "partitioned"])(
    "%s",
    async (name) => expect(await byId(sc.parquet(theirs(name)))).toEqual(rows),
  );

  test("nested Parquet", async () => expect(await byId(sc.parquet(theirs("nested")))).toEqual(nested));

  test("deflated text", async () => expect(await sc.textFile(theirs("deflate")).collect()).toEqual(lines));

  test("partition folders, and may overwrite them", async () => {
    expect(await byId(sc.parquet(theirs("by-parquet")))).toEqual(places);
    expect(await byId(sc.jsonLines(theirs("by-json")))).toEqual(places);
    const csv = sc.csv(theirs("by-csv"), { columns: { id: "number", year: "number" } });
    expect(await byId(csv)).toEqual(places.map((row) => ({ ...row, city: row.city ?? "" })));
    await csv.map((row) => row.id).saveAsTextFile(theirs("by-csv"), { mode: "overwrite" });
    expect(await sc.textFile(theirs("by-csv")).count()).toBe(places.length);
  });

  test("legacy calendar", async () => {
    const days = ["0001-01-01", "1000-03-01", "1582-10-04", "1582-10-15"];
    const old = days.map((day) => ({ day: new Date(day), at: new Date(`${day}T01:02:03Z`) }));
    expect(await sc.parquet(theirs("legacy-INT96")).collect()).toEqual(old);
    expect(await sc.parquet(theirs("legacy-TIMESTAMP_MICROS")).collect()).toEqual(old);
    await expect(sc.parquet(theirs("legacy-paris")).collect()).rejects.toThrow("legacy calendar for Europe/Paris");
  });

  test("streaming output, without the file of a task that failed", async () => {
    const [part] = readdirSync(theirs("stream")).filter((name) => name.startsWith("part-"));
    copyFileSync(theirs(`stream/${part}`), theirs("stream/part-00000-failed.parquet"));
    expect(await sc.parquet(theirs("stream")).collect()).toEqual(lines.map((value) => ({ value })));
  });

  test("decimals, dates and small integers", async () => {
    expect(await sc.parquet(theirs("types")).collect()).toEqual([
      { small: -12.34, wide: 0.3, day: new Date("1969-12-31"), local: new Date("1960-01-01T00:00:00.001Z"), tiny: -3 },
    ]);
  });
});
