import { readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer, type SchemaElement } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import type { ParquetWriteOptions } from "#engine/io/options.js";
import { parquetSource } from "#engine/io/parquet/source.js";
import { file, folder, partitions, read, saved } from "./support.js";

const save = (parts: unknown[][], options?: ParquetWriteOptions) => saved(parts, { kind: "parquet", options });

function oneColumn(element: Omit<SchemaElement, "name">, data: unknown[]) {
  const schema: SchemaElement[] = [
    { name: "root", num_children: 1 },
    { name: "v", repetition_type: "OPTIONAL", ...element },
  ];
  return new Uint8Array(parquetWriteBuffer({ columnData: [{ name: "v", data }], schema }));
}

describe("reading", () => {
  const ids = Array.from({ length: 6000 }, (_, id) => id);
  const columnData = [
    { name: "Trip ID", data: ids },
    { name: "city", data: ids.map((id) => (id % 7 ? `c${id % 3}` : null)) },
  ];
  const bytes = new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 1500, pageSize: 700 }));
  const rows = ids.map((id) => ({ "Trip ID": id, city: columnData[1].data[id] }));

  test("splits by row group", async () => {
    const parts = await partitions(parquetSource(file(bytes)), 2);
    expect(parts.map((part) => part.length)).toEqual([3000, 3000]);
    expect(parts.flat()).toEqual(rows);
    expect(await partitions(parquetSource(file(bytes)), 99)).toHaveLength(4);
  });

  test("selects columns in any case and spacing", async () => {
    expect(await read(parquetSource(file(bytes), { columns: ["tripId"] }))).toEqual(ids.map((tripId) => ({ tripId })));
    await expect(read(parquetSource(file(bytes), { columns: ["fare"] }))).rejects.toThrow(/no column "fare".*"city"/);
  });

  test("reads Brotli", async () => {
    const compressors = { BROTLI: (page: Uint8Array) => brotliCompressSync(page) };
    const packed = parquetWriteBuffer({ columnData: [{ name: "v", data: ["a", "b"] }], codec: "BROTLI", compressors });
    expect(await read(parquetSource(file(new Uint8Array(packed))))).toEqual([{ v: "a" }, { v: "b" }]);
  });

  test("refuses what is not Parquet", async () => {
    for (const content of ["", "a,b\n1,2\n", bytes.subarray(0, -9)]) {
      await expect(read(parquetSource(file(content)))).rejects.toThrow("not a Parquet file, or it is cut short");
    }
  });

  test("never rounds an integer", async () => {
    expect(await read(parquetSource(file(oneColumn({ type: "INT64" }, [5n, null]))))).toEqual([{ v: 5 }, { v: null }]);
    for (const element of [{}, { converted_type: "DECIMAL", precision: 18, scale: 0 }] as const) {
      const path = file(oneColumn({ type: "INT64", ...element }, [2n ** 53n + 1n]));
      await expect(read(parquetSource(path))).rejects.toThrow(/column "v".*9007199254740993.*int64: "bigint"/);
      expect(await read(parquetSource(path, { int64: "bigint" }))).toEqual([{ v: 2n ** 53n + 1n }]);
    }
  });

  test("gives a decimal as the nearest number", async () => {
    const decimal = {
      type: "FIXED_LEN_BYTE_ARRAY",
      type_length: 16,
      converted_type: "DECIMAL",
      precision: 38,
      scale: 23,
    } as const;
    expect(await read(parquetSource(file(oneColumn(decimal, [-3n * 10n ** 22n]))))).toEqual([{ v: -0.3 }]);
  });

  test("keeps microseconds on request, and refuses a time that no Date holds", async () => {
    const path = file(oneColumn({ type: "INT64", converted_type: "TIMESTAMP_MICROS" }, [1001n, 9n * 10n ** 18n]));
    await expect(read(parquetSource(path))).rejects.toThrow('timestamps: "micros"');
    expect(await read(parquetSource(path, { timestamps: "micros" }))).toEqual([{ v: 1001n }, { v: 9n * 10n ** 18n }]);
  });

  test("reads Spark's INT96 timestamps, even one whose sum wrapped around", async () => {
    const int96 = (nanos: bigint, day: number) => {
      const bytes = Buffer.alloc(12);
      bytes.writeInt32LE(day, bytes.writeBigInt64LE(nanos));
      return bytes;
    };
    const wrapped = BigInt.asIntN(64, 92n * 10n ** 17n + 2440588n * 86_400_000_000n);
    const data = [int96(5000n, 2440589), int96((wrapped % 86_400_000_000n) * 1000n, Number(wrapped / 86_400_000_000n))];
    const bytes = Buffer.from(oneColumn({ type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 }, data));
    // The writer has no INT96, which is laid out as 12 fixed bytes are: change the type's number in the schema.
    bytes[bytes.lastIndexOf("150e1518", undefined, "hex") + 1] = 0x06;
    expect(await read(parquetSource(file(bytes), { timestamps: "micros" }))).toEqual([
      { v: 86_400_000_005n },
      { v: 92n * 10n ** 17n },
    ]);
  });

  test("gives each row values of its own", async () => {
    const path = file(oneColumn({ type: "INT32", converted_type: "DATE" }, Array(50).fill(new Date(0))));
    const dates = (await read(parquetSource(path))).map((row) => (row as { v: Date }).v);
    expect(new Set(dates).size).toBe(50);
  });

  test("takes columns from the folders that partitionBy makes", async () => {
    const part = oneColumn({ type: "INT32" }, [1]);
    const path = folder({ "year=2024/zip=00501/p": part, "year=__HIVE_DEFAULT_PARTITION__/zip=1%2F2/p": part });
    expect(await read(parquetSource(path))).toEqual([
      { v: 1, year: 2024, zip: "00501" },
      { v: 1, year: null, zip: "1/2" },
    ]);
    expect(await read(parquetSource(path, { columns: ["ZIP"] }))).toEqual([{ ZIP: "00501" }, { ZIP: "1/2" }]);
  });
});

describe("writing", () => {
  test.each(["snappy", "gzip", "none"] as const)("every type comes back (%s)", async (compression) => {
    const row = fc.record({
      text: fc.option(fc.string({ unit: "grapheme" })),
      number: fc.option(fc.double()),
      big: fc.option(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
      at: fc.option(fc.date({ noInvalidDate: true })),
      bytes: fc.option(fc.uint8Array()),
      lists: fc.option(fc.array(fc.option(fc.array(fc.boolean(), { maxLength: 2 })), { maxLength: 2 })),
      point: fc.option(fc.record({ x: fc.option(fc.integer()) })),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(fc.array(row), { maxLength: 3 }), async (parts) => {
        expect(await read(parquetSource(await save(parts, { compression }), { int64: "bigint" }))).toEqual(
          parts.flat(),
        );
      }),
      { seed: 6, numRuns: 12 },
    );
  });

  test("all parts get the columns of all records", async () => {
    const path = await save([[{ a: null }], [], [{ constructor: "x" }, { a: 1.5 }]]);
    const rows = (await read(parquetSource(path))).map((row) => Object.entries(row as object).flat());
    expect(rows).toEqual([
      ["a", null, "constructor", null],
      ["a", null, "constructor", "x"],
      ["a", 1.5, "constructor", null],
    ]);
  });

  test("pairs, lone values, maps and stated types", async () => {
    const map = new Map([
      [{ x: 1 }, [new Map([["__proto__", 1]])]],
      [{ x: 2 }, []],
    ]);
    expect(await read(parquetSource(await save([[["a", map]]])))).toEqual([{ _1: "a", _2: map }]);
    const path = await save([[0.1]], { types: { value: "float" } });
    expect(await read(parquetSource(path))).toEqual([{ value: Math.fround(0.1) }]);
  });

  test("a large partition becomes several row groups", async () => {
    const rows = Array.from({ length: 400 }, (_, id) => ({ id, text: String(id).padEnd(100_000) }));
    const path = await save([rows], { compression: "none" });
    expect(readFileSync(`${path}/part-00000.parquet`).length).toBeGreaterThan(40e6);
    const parts = await partitions(parquetSource(path, { columns: ["id"] }), 9);
    expect(parts.length).toBeGreaterThan(1);
    expect(parts.flat()).toEqual(rows.map(({ id }) => ({ id })));
  });

  test.each<[unknown[][], ParquetWriteOptions, RegExp]>([
    [[[{ a: { b: 1 } }], [{ a: { b: "x" } }]], {}, /"a.b" holds both double and string/],
    [[[{ a: 2n ** 63n }]], {}, /does not fit int64/],
    [[[{ a: 1.5 }]], { types: { a: "int32" } }, /1.5, which does not fit int32/],
    [[[{ a: 1 }]], { types: { b: "int32" } }, /"b", which no record has/],
    [[[{ a: new Date(Number.NaN) }]], {}, /does not fit timestamp/],
    [[[{ a: new Date(1) }]], { types: { a: "date" } }, /at midnight UTC/],
    [[[{ a: 1e300 }]], { types: { a: "float" } }, /does not fit float/],
    [[[{ a: {} }]], {}, /only empty objects/],
  ])("refuses case %#", async (parts, options, message) => {
    await expect(save(parts, options)).rejects.toThrow(message);
  });
});
