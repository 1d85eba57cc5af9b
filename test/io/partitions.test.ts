import { readdirSync, renameSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import { jsonLinesSource } from "#engine/io/json/source.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import { parquetSource } from "#engine/io/parquet/source.js";
import { save } from "#engine/io/save.js";
import { folder, fresh, read, saved, targetOf } from "./support.js";

const SOURCES = { csv: csvSource, jsonLines: jsonLinesSource, parquet: parquetSource };
const byId = (rows: unknown[]) => (rows as { id: unknown }[]).sort((a, b) => Number(a.id) - Number(b.id));

test.each(["csv", "jsonLines", "parquet"] as const)("%s reads back as it does without partitionBy", async (kind) => {
  const unit = fc.constantFrom("0", "1", ".", "/", "\\", "%", "41", "=", " ", "ü", "\n", "*", "'", "_", "null", "😀");
  const columns: fc.Arbitrary<unknown>[] = [
    fc.option(fc.oneof(fc.string({ unit, minLength: 1, maxLength: 3 }), fc.constant("__HIVE_DEFAULT_PARTITION__"))),
    fc.constantFrom("", "007", "1"),
    fc.option(fc.double()),
    fc.option(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
    fc.option(fc.boolean()),
    fc.option(fc.oneof(fc.date({ noInvalidDate: true }), fc.constant(new Date(0)))),
  ];
  const options = kind === "parquet" ? { int64: "bigint", timestamps: "micros" } : {};
  for (const column of columns) {
    await fc.assert(
      fc.asyncProperty(fc.array(column, { minLength: 1, maxLength: 5 }), async (values) => {
        const rows = values.map((value, id) => ({ id, ".k=/": value, _even: id % 2 === 0 }));
        const parts = [rows.slice(0, 2), rows.slice(2)];
        const back = async (partitionBy?: string[]) =>
          byId(await read(SOURCES[kind](await saved(parts, { kind, options: { partitionBy } }), options as object)));
        expect(await back([".k=/", "_even"])).toEqual(await back());
      }),
      { seed: 8, numRuns: 5 },
    );
  }
});

test("values stay text in the names of folders", async () => {
  const rows = ["../up", "..", "a=b%20", "München", null].map((k) => ({ k, v: 1 }));
  expect(readdirSync(await saved([rows], { kind: "jsonLines", options: { partitionBy: "k" } })).sort()).toEqual([
    "_SUCCESS",
    "_kindling.meta",
    "k=.%2E",
    "k=..%2Fup",
    "k=München",
    "k=__HIVE_DEFAULT_PARTITION__",
    "k=a%3Db%2520",
  ]);
});

test("CSV converts a folder's value like a cell, whoever wrote it", async () => {
  const path = folder({ "Day=2024-01-02/zip=00501/a.csv": "v\n1\n2\n" });
  const rows = (await read(csvSource(path, { columns: { day: "date" } }))) as { day: Date }[];
  expect(rows).toEqual(["1", "2"].map((v) => ({ v, day: new Date("2024-01-02"), zip: "00501" })));
  expect(rows[0].day).not.toBe(rows[1].day);
  await expect(read(csvSource(path, { columns: { day: "number" } }))).rejects.toThrow('in the folder for "day"');
});

test("a folder renamed to a value of another type is refused", async () => {
  const path = await saved([[{ k: 1, v: 1 }]], { kind: "parquet", options: { partitionBy: "k" } });
  renameSync(`${path}/k=1`, `${path}/k=one`);
  await expect(read(parquetSource(path))).rejects.toThrow('"one" for "k", which was saved as a number');
});

test("many folders, and more rows than the buffer, keep their order with few files open", async () => {
  const open = { now: 0, most: 0, spills: 0 };
  const create = (path: string) => {
    const output = fs.create(path);
    open.most = Math.max(open.most, ++open.now);
    if (path.endsWith("spill")) open.spills++;
    const close = () => {
      open.now--;
      output.close();
    };
    return { ...output, close };
  };
  const rows = Array.from({ length: 1200 }, (_, id) => ({ id, k: id % 100, text: "x".repeat(30_000) }));
  const path = fresh();
  await save(targetOf([rows], { ...fs, create }), path, { kind: "jsonLines", options: { partitionBy: "k" } });
  expect(open).toEqual({ now: 0, most: 1, spills: 1 });
  const ids = (await read(jsonLinesSource(`${path}/k=7`))).map((row) => (row as { id: number }).id);
  expect(ids).toEqual(rows.filter((row) => row.k === 7).map((row) => row.id));
});

test.each<[unknown[], RegExp]>([
  [[{ K: 1, v: 1 }], /partitionBy option names "k", which no record has/],
  [[{ k: 1 }], /no fields but those of partitionBy/],
  [[{ k: [1], v: 1 }], /Only strings, numbers/],
  [[{ k: "x".repeat(300), v: 1 }], /too long to name a folder/],
  [[1, "1"].map((k) => ({ k, v: 1 })), /both number values and string values/],
  [["", null].map((k) => ({ k, v: 1 })), /both empty strings and null/],
])("refuses case %#", async (rows, message) => {
  await expect(saved([rows], { kind: "parquet", options: { partitionBy: "k" } })).rejects.toThrow(message);
});

test("a disk that ignores case never merges two values", async () => {
  const status = (path: string) => fs.status(path.replace("k=A", "k=a"));
  const target = { ...targetOf([["a", "A"].map((k) => ({ k, v: 1 }))]), fs: { ...fs, status } };
  await expect(save(target, fresh(), { kind: "csv", options: { partitionBy: "k" } })).rejects.toThrow("only in case");
});
