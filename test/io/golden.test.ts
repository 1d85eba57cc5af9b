// Folders that earlier releases saved. They must read back for ever, so these files never change.

import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import { jsonLinesSource } from "#engine/io/json/source.js";
import { parquetSource } from "#engine/io/parquet/source.js";
import { folder, read } from "./support.js";

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const rows = [
  { "=id": 1, text: "=1+1", at: new Date("2024-02-29T12:34:56.789Z"), big: 2n ** 60n, tags: ["a", null] },
  { "=id": -2.5, text: '\'@home, "quoted"\n缓存', at: null, big: null, tags: [] },
  { "=id": 1.234, text: "'tis", at: new Date(0), big: -1n, tags: null },
];

test.each(["csv", "semicolons", "csv/part-*"])("the first release's %s", async (name) => {
  const source = csvSource(fixture(`release-0.1.0/${name}`), {
    columns: { "=id": "number", at: "date", big: "bigint" },
  });
  expect(await read(source)).toEqual(rows.map((row) => ({ ...row, tags: row.tags ? JSON.stringify(row.tags) : "" })));
});

test("the first release's JSON Lines", async () => {
  expect(await read(jsonLinesSource(fixture("release-0.1.0/json")))).toEqual(
    rows.map((row) => ({ ...row, at: row.at?.toISOString() ?? null, big: row.big === -1n ? -1 : row.big })),
  );
});

test("the first release's Parquet", async () => {
  expect(await read(parquetSource(fixture("release-0.1.0/parquet"), { int64: "bigint" }))).toEqual(rows);
});

test("a manifest of version 1", async () => {
  const path = folder({
    _SUCCESS: "",
    "_kindling.meta":
      '{"version":1,"partitionColumns":[{"name":"day","type":"date"},{"name":"k","type":"string","missingIsEmpty":true}],' +
      '"csv":{"guardFormulas":false,"separator":":","names":["a","b"]}}\n',
    "day=2024-01-02/k=__HIVE_DEFAULT_PARTITION__/part-00000.csv": "'=1:2\n",
  });
  expect(await read(csvSource(path))).toEqual([{ a: "'=1", b: "2", day: "2024-01-02T00:00:00.000Z", k: "" }]);
});

test("a note of version 1", async () => {
  const path = folder({
    "one.csv": "a\n'=1\n",
    ".one.csv.kindling": '{"version":1,"files":{"6-251947541":{"csv":{"guardFormulas":true,"separator":","}}}}\n',
  });
  expect(await read(csvSource(path))).toEqual([{ a: "=1" }]);
});

test("a manifest of a later version is refused", async () => {
  const path = folder({ "_kindling.meta": '{"version":2}', "part-00000.csv": "a\nb\n" });
  await expect(read(csvSource(path))).rejects.toThrow("format version 2");
});
