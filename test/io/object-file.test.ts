import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { objectSource } from "#engine/io/object/source.js";
import { file, partitions, read, saved } from "./support.js";

const OBJECT = { kind: "object" } as const;
const bytesOf = async (records: unknown[]) => readFileSync(`${await saved([records], OBJECT)}/part-00000`);

test("with no minimum, the partitions are those that were saved", async () => {
  const parts = [[1n, new Date(5), new Map([["a", [1]]])], [], [undefined, "x"]];
  expect(await partitions(objectSource(await saved(parts, OBJECT)), 0)).toEqual(parts);
});

test("a file is split between its frames", async () => {
  const records = Array.from({ length: 3000 }, (_, id) => String(id).padEnd(500));
  const source = objectSource(await saved([records], OBJECT));
  expect((await partitions(source, 3)).map((part) => part.length > 0)).toEqual([true, true, true]);
  for (const count of [2, 3, 50]) expect(await read(source, count)).toEqual(records);
});

test("every truncation, changed byte and addition is noticed", async () => {
  const bytes = await bytesOf([{ a: 1 }, "text"]);
  const damaged = [Buffer.concat([bytes, bytes])];
  for (let at = 0; at < bytes.length; at++)
    damaged.push(bytes.subarray(0, at), Buffer.from(bytes.with(at, bytes[at] ^ 0x10)));
  for (const content of damaged) {
    await expect(read(objectSource(file(content)))).rejects.toMatchObject({ name: "FileFormatError" });
  }
});

test("another version, and Spark's own object files, are named", async () => {
  await expect(read(objectSource(file((await bytesOf([1])).with(4, 4))))).rejects.toThrow("format version 4");
  await expect(read(objectSource(file("SEQ\x06!org.apache.hadoop")))).rejects.toThrow("only Spark can read");
});

// These files must never be written again: they stand for the ones that users already have.
test("files of format version 1 stay readable", async () => {
  expect(await partitions(objectSource(new URL("fixtures/version-1", import.meta.url)), 0)).toEqual([
    [
      { id: 1, name: "é", at: new Date(0), v: [0.5, 2], ok: true },
      { id: 70000, name: null, at: new Date(1), v: [], ok: false },
    ],
    [
      ["a", 1.5],
      ["a", -2],
    ],
    [2n ** 70n, new Map([["k", new Set([undefined])]]), Float64Array.of(1), /a/g],
    [],
  ]);
});
