import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import type { CsvWriteOptions } from "#engine/io/options.js";
import { save } from "#engine/io/save.js";
import { textSource } from "#engine/io/text/source.js";
import { runIoAction } from "#engine/io/write.js";
import { fresh, read, saved, targetOf } from "./support.js";

const TEXT = { kind: "text" } as const;

describe("the directory", () => {
  test.each([
    ["text", ""],
    ["object", ""],
    ["jsonLines", ".jsonl"],
    ["csv", ".csv"],
    ["parquet", ".parquet"],
  ] as const)("of a %s save has a part per partition and a marker", async (kind, extension) => {
    const path = await saved([[{ a: 1 }], []], { kind });
    expect(readdirSync(path).sort()).toEqual(["_SUCCESS", `part-00000${extension}`, `part-00001${extension}`]);
    expect(readdirSync(await saved([], { kind }))).toEqual(["_SUCCESS"]);
  });

  test("must not exist, even empty, and is left alone", async () => {
    const path = fresh();
    mkdirSync(path, { recursive: true });
    await expect(save(targetOf([["a"]]), path, TEXT)).rejects.toThrow("already exists");
    expect(readdirSync(path)).toEqual([]);
  });

  test("holds only the attempt that the job reported", async () => {
    const path = fresh();
    async function run(request: unknown) {
      const attempt = (number: number, chunks: Iterable<unknown[]>) =>
        runIoAction(fs, request, chunks, { partition: 0, attempt: number });
      const failing = (function* () {
        yield ["x".repeat(1e6)];
        throw new Error("lost");
      })();
      await expect(attempt(0, failing)).rejects.toThrow("lost");
      const winner = await attempt(1, [["winner"]]);
      await attempt(2, [["straggler"]]);
      return [winner];
    }
    await save({ ...targetOf([]), run }, path, TEXT);
    expect(await read(textSource(path))).toEqual(["winner"]);
  });

  test("cannot be read during a save, is gone after a failure, and a late task does not bring it back", async () => {
    const path = fresh();
    let late: unknown;
    async function run(request: unknown): Promise<never> {
      late = request;
      await targetOf([["a"]]).run(request);
      await expect(read(textSource(path))).rejects.toThrow("has not finished");
      throw new Error("cancelled");
    }
    await expect(save({ ...targetOf([]), run }, path, TEXT)).rejects.toThrow("cancelled");
    await expect(targetOf([["a"]]).run(late)).rejects.toThrow("The save has ended");
    expect(existsSync(path)).toBe(false);
  });
});

describe("text", () => {
  test("is a record's own, or JSON", async () => {
    const point = { toString: () => "(1, 2)" };
    const path = await saved([["a b", 1n, null, ["k", 1], { a: [1] }, new Date(0), point]], TEXT);
    expect(await read(textSource(path))).toEqual([
      "a b",
      "1",
      "null",
      '["k",1]',
      '{"a":[1]}',
      "1970-01-01T00:00:00.000Z",
      "(1, 2)",
    ]);
  });

  test("that UTF-8 cannot hold is refused", async () => {
    for (const kind of ["text", "csv", "parquet"] as const) {
      await expect(saved([["😀".slice(0, 1)]], { kind })).rejects.toThrow("half of a character");
    }
  });
});

describe("CSV", () => {
  const text = async (records: unknown[], options?: CsvWriteOptions) =>
    readFileSync(`${await saved([records], { kind: "csv", options })}/part-00000.csv`, "utf8");

  test("keeps formulas as text, and numbers as numbers", async () => {
    const cells = ["=1+1", "@SUM(A1)", "+a", "-2+3", " =x", "\tx", "'=y", "a;=1", "-5", -5];
    expect((await text(cells.map((cell) => ({ "=h": cell })))).split("\n")).toEqual([
      "'=h",
      "'=1+1",
      "'@SUM(A1)",
      "'+a",
      "'-2+3",
      "' =x",
      `"'\tx"`,
      "''=y",
      '"a;=1"',
      "-5",
      "-5",
      "",
    ]);
    expect(await text(["=1"], { guardFormulas: false, header: false })).toBe("=1\n");
  });

  test("comes back unchanged, with no options", async () => {
    const unit = fc.constantFrom("a", "1", "=", "-", "'", '"', ",", ";", "|", "\t", "\n", "\r", " ", "\\", "#", "é");
    const table = fc
      .uniqueArray(fc.constantFrom("a", "b c", "=d", "e;f", "g,h", 'i"', "1", "sep=x"), { minLength: 1, maxLength: 3 })
      .chain((names) =>
        fc.array(
          fc.array(fc.record(Object.fromEntries(names.map((name) => [name, fc.string({ unit, maxLength: 4 })]))), {
            maxLength: 4,
          }),
          { maxLength: 2 },
        ),
      );
    await fc.assert(
      fc.asyncProperty(table, async (parts) => {
        expect(await read(csvSource(await saved(parts, { kind: "csv" })), 4)).toEqual(parts.flat());
      }),
      { seed: 7, numRuns: 150 },
    );
  });

  test("typed values and a row of nulls come back", async () => {
    const rows = [
      { n: 1e20, b: true, d: new Date(1) },
      { n: null, b: null, d: null },
      { n: -Infinity, b: false, d: new Date(0) },
    ];
    const source = csvSource(await saved([rows], { kind: "csv" }), {
      columns: { n: "number", b: "boolean", d: "date" },
    });
    expect(await read(source)).toEqual(rows);
  });

  test("a value with a toJSON is its text, and one that JSON cannot hold is refused", async () => {
    expect(await text([{ a: new URL("http://a/b") }])).toBe("a\nhttp://a/b\n");
    await expect(text([{ a: new ArrayBuffer(1) }])).rejects.toThrow("nothing of this ArrayBuffer");
  });

  test("has the same header in every part", async () => {
    const path = await saved([[{ a: 1 }], [], [{ b: [2], a: 3 }]], { kind: "csv" });
    const parts = [0, 1, 2].map((part) => readFileSync(`${path}/part-0000${part}.csv`, "utf8"));
    expect(parts).toEqual(["a,b\n1,\n", "a,b\n", "a,b\n3,[2]\n"]);
  });

  test("columns choose fields or name elements", async () => {
    expect(await text([["x", 1]])).toBe("_1,_2\nx,1\n");
    expect(await text([["x", 1]], { columns: ["word", "n"], separator: ";" })).toBe("word;n\nx;1\n");
    expect(await text([{ a: 1, b: 2, c: 3 }], { columns: ["c", "a"] })).toBe("c,a\n3,1\n");
    await expect(text([{ a: 1 }], { columns: ["A"] })).rejects.toThrow('"A", which no record has');
    await expect(text([[1, 2]], { columns: ["a"] })).rejects.toThrow("names only 1");
  });
});
