import { appendFileSync, rmSync, truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_RECORD_BYTES, MAX_WHOLE_FILE_BYTES } from "#engine/io/limits.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import { readSplit } from "#engine/io/read.js";
import { textSource, wholeTextSource } from "#engine/io/text/source.js";
import { file, folder, partitions, read, recordsOf } from "./support.js";

const utf16 = (text: string) => Buffer.from(text, "utf16le");

describe("lines", () => {
  test.each([
    ["a\nb\r\nc\rd", ["a", "b", "c", "d"]],
    ["a\n\n", ["a", ""]],
    ["\r\n", [""]],
    ["\ufeffa\n\ufeffb\n", ["a", "\ufeffb"]],
    ["\ufeff", []],
  ])("of %j", async (text, lines) => {
    expect(await read(textSource(file(text)), 50)).toEqual(lines);
  });

  test("a line that starts on a boundary goes to the earlier split, and an empty file has no partition", async () => {
    expect(await partitions(textSource(file("a\nb\nc\nd\n")), 2)).toEqual([["a", "b", "c"], ["d"]]);
    expect(await partitions(textSource(file("aaaaaaaa\n")), 3)).toEqual([["aaaaaaaa"], [], []]);
    expect(await partitions(textSource(file("")))).toEqual([]);
  });

  test("any splits give every line once, in any encoding", async () => {
    const line = fc.string({ unit: fc.constantFrom("a", " ", "é", "缓", "😀", "\u0a0d"), minLength: 1 });
    const lines = fc.array(fc.tuple(line, fc.constantFrom("\n", "\r\n", "\r")), { maxLength: 20 });
    const form = fc.constantFrom<(text: string) => Uint8Array | string>(
      String,
      (text) => `\ufeff${text}`,
      (text) => gzipSync(text),
      (text) => utf16(`\ufeff${text}`),
    );
    await fc.assert(
      fc.asyncProperty(lines, fc.integer({ min: 1, max: 60 }), form, async (pairs, count, encode) => {
        expect(await read(textSource(file(encode(pairs.flat().join("")))), count)).toEqual(pairs.map(([text]) => text));
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test.each([-2, -1, 0])("a CRLF or a wide character may straddle the end of a read (%i)", async (shift) => {
    const long = "x".repeat(65536 + shift);
    expect(await read(textSource(file(`${long}\r\nb\n`)), 1)).toEqual([long, "b"]);
    expect(await read(textSource(file(`${long}😀\rb`)), 1)).toEqual([`${long}😀`, "b"]);
  });

  test("a line past the limit is refused", async () => {
    const path = file("short\n");
    truncateSync(path, MAX_RECORD_BYTES * 2);
    await expect(read(textSource(path), 1)).rejects.toThrow(/line 2: this line is longer than the limit of 64 MiB/);
  });
});

describe("encodings", () => {
  test("invalid UTF-8 names the file, the line and the option, from any split", async () => {
    const path = file(Buffer.concat([Buffer.from("fine\r\n".repeat(30_000)), Buffer.from("caf\xe9\n", "latin1")]));
    const message = `${path}, line 30001: this is not valid UTF-8. Name the file's encoding with the encoding option`;
    await expect(read(textSource(path), 3)).rejects.toThrow(message);
    await expect(read(wholeTextSource(path))).rejects.toThrow(message);
  });

  test("the encoding option decodes", async () => {
    const western = file(Buffer.from("\x80 caf\xe9\n", "latin1"));
    expect(await read(textSource(western, { encoding: "windows-1252" }))).toEqual(["€ café"]);
    expect(await read(wholeTextSource(western, { encoding: "windows-1252" }))).toEqual([[western, "€ café\n"]]);
    expect(await read(textSource(file(Buffer.from("93fa967b0a", "hex")), { encoding: "shift_jis" }))).toEqual(["日本"]);
    expect(await read(textSource(file(utf16("\ufeffé\nb").swap16())))).toEqual(["é", "b"]);
    expect(() => textSource("x", { encoding: "klingon" })).toThrow(/encoding option of textFile must be/);
  });

  test("UTF-16 without a mark, and files that are not text, are named", async () => {
    await expect(read(textSource(file(utf16("name\n"))))).rejects.toThrow('{ encoding: "utf-16le" }');
    expect(await read(textSource(file(utf16("name\n")), { encoding: "utf-16le" }))).toEqual(["name"]);
    await expect(read(textSource(file("PK\x03\x04....")))).rejects.toThrow("Excel workbook");
  });
});

describe("gzip", () => {
  test("is one partition, whatever the file's name, and all its members are read", async () => {
    const bytes = Buffer.concat([gzipSync("a\nb"), gzipSync(""), gzipSync("c\nd\n"), Buffer.alloc(40_000)]);
    expect(await partitions(textSource(file(bytes)), 4)).toEqual([["a", "bc", "d"]]);
  });

  test("a member may end exactly where a step of input does", async () => {
    const stored = (length: number) => gzipSync("x".repeat(length), { level: 0 });
    for (const shift of [-1, 0, 1]) {
      const length = 16384 - (stored(1).length - 1) + shift;
      const path = file(Buffer.concat([stored(length), gzipSync("\nlast")]));
      expect(await read(textSource(path))).toEqual(["x".repeat(length), "last"]);
    }
  });

  test("every truncation, and a wrong checksum, is an error", async () => {
    const bytes = gzipSync("one\ntwo\nthree\n");
    for (let length = 2; length < bytes.length; length++) {
      await expect(read(textSource(file(bytes.subarray(0, length))))).rejects.toThrow("damaged or cut short");
    }
    bytes[bytes.length - 6] ^= 1;
    await expect(read(textSource(file(bytes)))).rejects.toThrow("damaged or cut short");
  });
});

describe("a file that changes", () => {
  const planned = (path: string) => textSource(path).plan(fs, textSource(path).list(fs), 1)[0];

  test("after planning is refused", async () => {
    const path = file("a\n");
    const split = planned(path);
    appendFileSync(path, "b\n");
    await expect(recordsOf(split)).rejects.toThrow(`${path} changed`);
    rmSync(path);
    await expect(recordsOf(split)).rejects.toThrow(`${path} was removed`);
  });

  test("during a read fails it", async () => {
    const path = file("line\n".repeat(100_000));
    const chunks = (await readSplit(fs, planned(path))) as Generator<unknown[]>;
    chunks.next();
    truncateSync(path, 70_000);
    expect(() => [...chunks]).toThrow(`${path} changed`);
  });
});

describe("whole files", () => {
  test("come with their paths, empty and gzipped ones too", async () => {
    const path = folder({ a: "one\r\n", b: "", "c.gz": gzipSync("\ufeffthree") });
    expect(await read(wholeTextSource(path))).toEqual([
      [`${path}/a`, "one\r\n"],
      [`${path}/b`, ""],
      [`${path}/c.gz`, "three"],
    ]);
  });

  test("are refused past the limit", async () => {
    const path = file("text");
    truncateSync(path, MAX_WHOLE_FILE_BYTES + 1);
    await expect(read(wholeTextSource(path))).rejects.toThrow("up to 256 MiB");
  });
});
