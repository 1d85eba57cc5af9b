import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLinesSource } from "#engine/io/json/source.js";
import { file, partitions, read, saved } from "./support.js";

const json = (text: string | Uint8Array, name = "data.json") => read(jsonLinesSource(file(text, name)), 3);
const records = [{ a: 1, b: 'x"],\\' }, { a: [2, { c: null }] }];
const lines = records.map((record) => JSON.stringify(record)).join("\n");

test.each(
  Object.entries({
    lines,
    "lines with a mark, CRLF and gaps": `\ufeff\r\n${lines.replace("\n", "\r\n \r\n")}\r\n`,
    "an array": JSON.stringify(records),
    "an indented array": `\n${JSON.stringify(records, null, 2)}\n`,
    "a gzipped array": gzipSync(JSON.stringify(records)),
    "an array in UTF-16": Buffer.from(`\ufeff${JSON.stringify(records)}`, "utf16le"),
    "indented values": records.map((record) => JSON.stringify(record, null, 2)).join("\n"),
  }),
)("reads %s", async (_, text) => {
  expect(await json(text)).toEqual(records);
});

test("lines are split, and lines that are arrays stay records", async () => {
  expect(await partitions(jsonLinesSource(file('["a",1]\n["b",2]\n["c",3]\n')), 2)).toEqual([
    [
      ["a", 1],
      ["b", 2],
    ],
    [["c", 3]],
  ]);
  expect(await json('["a",1]\n', "one.jsonl")).toEqual([["a", 1]]);
  expect(await read(jsonLinesSource(file('["a",1]\n'), { array: false }))).toEqual([["a", 1]]);
  expect(await json('["a",1]\n', "part-00000")).toEqual([["a", 1]]);
  expect(await json(" [ ] ")).toEqual([]);
});

test("a large array streams in chunks that may end anywhere", async () => {
  const many = Array.from({ length: 30_000 }, (_, id) => ({ id, text: '\\"é]'.repeat(id % 5) }));
  expect(await json(JSON.stringify(many))).toEqual(many);
});

test("numbers are never rounded or refused for their spelling", async () => {
  const text =
    '{"id":1234567890123456789,"s":"x 1234567890123456789 NaN","n":[1234567890123456,0.12345678901234567,NaN,-Infinity]}';
  expect(await json(text)).toEqual([
    {
      id: 1234567890123456789n,
      s: "x 1234567890123456789 NaN",
      n: [1234567890123456, 0.12345678901234566, Number.NaN, -Infinity],
    },
  ]);
});

test.each([
  ['{"a":1}\n\n{"a":}\n', /line 3: this is not valid JSON/],
  ['[\n{"a":1},\n{"a":2,}\n]', /line 3: this is not valid JSON/],
  ["[\n1,\n]", /line 3: this is not valid JSON/],
  ['[\n{"a":1},\n{"a":', /line 3: the file ends before its array does/],
  ["[\n1\n]\n[2]", /line 4: this is outside the file's array/],
])("refuses %j", async (text, message) => {
  await expect(json(text)).rejects.toThrow(message);
});

test("a file that starts an array is read exactly when JSON.parse reads it", async () => {
  const unit = fc.constantFrom("[", "]", "{", "}", '"', '"a"', ":", ",", "1", "\\", " ");
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, maxLength: 6 }), async (inner) => {
      const expected = await Promise.resolve(`[${inner}]`)
        .then(JSON.parse)
        .catch(() => "FileFormatError");
      expect(await json(`[${inner}]`).catch((error) => error.name)).toEqual(expected);
    }),
    { seed: 4, numRuns: 400 },
  );
});

test("what is saved is read back", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(fc.jsonValue(), { maxLength: 3 }), { maxLength: 3 }), async (parts) => {
      expect(await read(jsonLinesSource(await saved(parts, { kind: "jsonLines" })), 5)).toEqual(parts.flat());
    }),
    { seed: 5, numRuns: 60 },
  );
});

test("values that JSON lacks are saved without loss of data", async () => {
  const record = {
    big: 2n ** 60n,
    large: 1e20,
    nan: Number.NaN,
    map: new Map([["k", new Set([1])]]),
    at: new Date(0),
    v: Float64Array.of(1.5),
  };
  expect(await read(jsonLinesSource(await saved([[record]], { kind: "jsonLines" })))).toEqual([
    { big: 2n ** 60n, large: 1e20, nan: "NaN", map: [["k", [1]]], at: "1970-01-01T00:00:00.000Z", v: [1.5] },
  ]);
});
