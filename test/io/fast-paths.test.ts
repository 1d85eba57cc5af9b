// Each quick way to read or write text, against the general one behind it.

import { deepStrictEqual } from "node:assert";
import { readdirSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cellReaderOf, converterOf } from "#engine/io/csv/cells.js";
import { toDate } from "#engine/io/csv/dates.js";
import { PlainRows } from "#engine/io/csv/plain-rows.js";
import { soundRows } from "#engine/io/csv/rows.js";
import { cellOf, cellStager, csvBytes } from "#engine/io/csv/writer.js";
import { isoMillis } from "#engine/io/iso-dates.js";
import { parseJson } from "#engine/io/json/parse.js";
import { toJson } from "#engine/io/json/stringify.js";
import { writeJson } from "#engine/io/json/writer.js";
import { MAX_SPLIT_BYTES } from "#engine/io/limits.js";
import { parquetSource } from "#engine/io/parquet/source.js";
import { byteRanges, evenSplitSize } from "#engine/io/ranges.js";
import { TextOutput } from "#engine/io/text/output.js";
import { anyNumber, anyValue, seeded } from "../values/arbitraries.js";
import { read, saved } from "./support.js";

const textOf = (units: string[], maxLength: number) => fc.string({ unit: fc.constantFrom(...units), maxLength });

function outcome(action) {
  try {
    return action();
  } catch (error) {
    return `failed: ${error.message}`;
  }
}

test("a date in ISO 8601 is read as the general reader reads it with slashes, or is left to that reader", () => {
  const two = (most) => fc.integer({ min: 0, max: most }).map((n) => String(n).padStart(2, "0"));
  const year = fc.constantFrom("0000", "0001", "0099", "1900", "1969", "2000", "2023", "2024", "9999", "20x4");
  const time = fc
    .tuple(fc.constantFrom("T", " ", "_"), two(25), two(61), two(61), fc.constantFrom(".007", ".1x1", ".12", ".99x"))
    .chain(([gap, h, m, s, part]) =>
      fc.constantFrom("", `${gap}${h}:${m}`, `${gap}${h}:${m}:${s}`, `${gap}${h}:${m}:${s}${part}`),
    );
  let quick = 0;
  fc.assert(
    fc.property(year, two(13), two(32), time, fc.constantFrom("", "Z", "+01"), (y, m, d, time, zone) => {
      const text = `${y}-${m}-${d}${time}${zone}`;
      const millis = isoMillis(`x${text}9`, 1, text.length + 1);
      if (Number.isNaN(millis)) return;
      quick++;
      expect(millis).toBe(toDate(text.replaceAll("-", "/"), null, null).getTime());
    }),
    seeded(3000),
  );
  expect(quick).toBeGreaterThan(300);
});

test("a number is read where it lies as it is from its own text", () => {
  const numbers = fc.record({ decimal: fc.constantFrom(".", ",", null), certain: fc.boolean() });
  const cell = fc.oneof(textOf([..."0019-.,e "], 7), textOf([..."19"], 18), fc.constant("-9"));
  fc.assert(
    fc.property(cell, numbers, fc.constantFrom([], ["-9"]), (text, numbers, nullValues) => {
      const given = [{ name: "n", type: "number", numbers }, { nullValues }];
      const quick = outcome(() => cellReaderOf(...given)(`1${text}1`, 1, text.length + 1));
      expect(quick).toBe(outcome(() => converterOf(...given)(text)));
    }),
    seeded(1500),
  );
});

test("plain rows of CSV are those that the general parser finds", () => {
  const cell = fc.oneof(
    { arbitrary: textOf([..."ab1é"], 3), weight: 6 },
    { arbitrary: textOf([...'a,"\n\r '], 4).map((text) => `"${text.replaceAll('"', '""')}"`), weight: 3 },
    { arbitrary: textOf([...'a," \\\u00a0'], 3), weight: 1 },
  );
  const line = fc.tuple(cell, cell, fc.constantFrom("\n", "\r\n", "\r", "")).map(([a, b, end]) => `${a},${b}${end}`);
  const columns = ["a", "b"].map((name) => ({ name, type: "string" }));
  let quick = 0;
  fc.assert(
    fc.property(
      fc.array(line, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('"', "\\", null),
      (lines, quoteEscape) => {
        const dialect = { separator: ",", escape: quoteEscape, trim: false };
        const found = new PlainRows({ columns, dialect, nullValues: [] }).columnsOf(lines.join(""));
        if (!found) return;
        quick++;
        const { rows, fault } = soundRows(lines.join(""), dialect);
        expect([found[0].map((a, i) => [a, found[1][i]]), null]).toEqual([rows, fault]);
        expect(rows.filter((row) => row.join("").trim() === "")).toEqual([]);
      },
    ),
    seeded(1500),
  );
  expect(quick).toBeGreaterThan(200);
});

test("JSON is written into bytes as it is into a string", () => {
  fc.assert(
    fc.property(fc.oneof(anyValue, fc.date(), fc.json().map(JSON.parse)), (value) => {
      const output = new TextOutput();
      writeJson(output, value);
      expect(output.take().toString()).toBe(toJson(value));
    }),
    seeded(500),
  );
});

test("a long integer in JSON is found wherever it lies", () => {
  for (let spaces = 0; spaces < 34; spaces++) {
    expect(parseJson(`${" ".repeat(spaces)}9007199254740993`)).toBe(9007199254740993n);
  }
});

test("a staged cell of CSV is written as the general one is", () => {
  const value = fc.oneof(anyValue, fc.date(), textOf([..."a1 .:/-_=,"], 4));
  fc.assert(
    fc.property(value, fc.constantFrom(",", ";", " ", "-", "/", "1", "¦"), (value, separator) => {
      const options = { separator, header: false };
      const bytes = () => [...csvBytes([[["x"], [cellStager(options)(value)]]], ["a", "b"], options)].join("");
      expect(outcome(bytes)).toBe(outcome(() => `x${separator}${cellOf(value, options)}\n`));
    }),
    seeded(600),
  );
});

test("flat columns of Parquet come back, and DuckDB finds the same values and bounds in them", async () => {
  const columnOf = (value) =>
    fc.tuple(fc.array(fc.option(value), { minLength: 1, maxLength: 30 }), fc.boolean()).map(([some, repeats]) => {
      return Array.from({ length: repeats ? 90 : some.length }, (_, i) => some[i % some.length]);
    });
  const times = fc.date({ min: new Date("0100-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
  const cases = [
    ["double", anyNumber],
    ["float", fc.float()],
    ["int32", fc.integer()],
    ["int64", fc.maxSafeInteger()],
    ["string", textOf(["a", "é", "😀", "\uffee", "'"], 3)],
    ["timestamp", times],
    ["date", times.map((time) => new Date(time.toISOString().slice(0, 10)))],
  ];
  const connection = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  for (const [type, value] of cases) {
    const property = fc.asyncProperty(columnOf(value), async (values) => {
      const rows = values.map((v) => ({ v }));
      const path = await saved([rows], { kind: "parquet", options: { types: { v: type } } });
      deepStrictEqual(await read(parquetSource(path)), rows);
      const from = `FROM read_parquet('${path}/${readdirSync(path).find((name) => name.endsWith(".parquet"))}')`;
      const query = async (sql) => (await connection.runAndReadAll(sql)).getRowsJS().flat();
      const found = await query(`SELECT v ${from}`);
      expect(found.map((v) => (typeof v === "bigint" ? Number(v) : v))).toEqual(values);
      // A filter skips the row group if its bounds leave the value out.
      const counts = await query(`SELECT count(DISTINCT v) ${from} WHERE v IN (SELECT v ${from})`);
      expect(counts).toEqual(await query(`SELECT count(DISTINCT v) ${from}`));
    });
    await fc.assert(property, seeded(8));
  }
  connection.closeSync();
});

test("Parquet's bounds of strings follow the order of their UTF-8", async () => {
  const path = await saved([[{ v: "😀" }, { v: "\uffee" }, { v: null }]], { kind: "parquet" });
  const connection = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  const sql = `SELECT stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata('${path}/*.parquet')`;
  expect((await connection.runAndReadAll(sql)).getRowsJS()).toEqual([["\uffee", "😀", 1n]]);
  connection.closeSync();
});

test("a column of Parquet that takes several pages comes back", async () => {
  const rows = Array.from({ length: 3000 }, (_, i) => ({
    distinct: i % 7 === 0 ? null : String(i).repeat(200),
    repeated: i % 5 === 0 ? null : String(i % 3).repeat(900),
  }));
  expect(await read(parquetSource(await saved([rows], { kind: "parquet" })))).toEqual(rows);
});

test("a large table is cut into whole waves of splits, none past the largest size", () => {
  const property = fc.property(fc.integer({ min: 1e6, max: 1e11 }), fc.integer({ min: 1, max: 9 }), (size, cores) => {
    const step = evenSplitSize([{ size }], cores);
    expect(step).toBeLessThanOrEqual(MAX_SPLIT_BYTES);
    expect(byteRanges(size, step).length % cores).toBe(0);
  });
  fc.assert(property, seeded(200));
});
