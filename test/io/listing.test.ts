import { symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { textSource } from "#engine/io/text/source.js";
import { folder, fresh, read } from "./support.js";

const names = ["b.txt", "a.txt", "c.log", "_SUCCESS", ".a.crc"];
const flat = folder(Object.fromEntries(names.map((name) => [name, name])));
const nested = folder({ "x/1": "x1", "y/1": "y1", "y/_skip": "no", "_z/1": "no", top: "top" });

test.each([
  [flat, ["a.txt", "b.txt", "c.log"]],
  [`${flat}/`, ["a.txt", "b.txt", "c.log"]],
  [`file://${flat}/?.log`, ["c.log"]],
  [`${flat}/*.txt`, ["a.txt", "b.txt"]],
  [`${flat}/[ac].*`, ["a.txt", "c.log"]],
  [`${flat}/[^a].txt`, ["b.txt"]],
  [`${flat}/{c.log,a.txt},${flat}/a.txt`, ["a.txt", "c.log", "a.txt"]],
  [
    [`${flat}/b.txt`, `${flat}/a*`],
    ["b.txt", "a.txt"],
  ],
  [`${nested}/*/1`, ["x1", "y1"]],
  [`${nested}/*`, ["top", "x1", "y1"]],
])("the files of path %#", async (paths, lines) => {
  expect(await read(textSource(paths))).toEqual(lines);
});

test("a missing path, an empty glob and a subdirectory are errors when the files are listed", async () => {
  await expect(read(textSource(`${flat}/nope`))).rejects.toThrow(`Input path does not exist: ${flat}/nope`);
  await expect(read(textSource(`${flat}/*.csv`))).rejects.toThrow("matches no files");
  await expect(read(textSource(nested))).rejects.toThrow(`Not a file: ${nested}/x`);
  await expect(read(textSource("hdfs://cluster/data"))).rejects.toThrow("set spark.master");
  await expect(read(textSource(`${flat}/_SUCCESS`))).rejects.toThrow("is hidden");
  expect(() => textSource("")).toThrow("The path must be");
});

test("a link to nothing is an error, not a file left out", async () => {
  const path = folder({ a: "a" });
  symlinkSync(`${path}/gone`, `${path}/.editor-lock`);
  expect(await read(textSource(path))).toEqual(["a"]);
  symlinkSync(`${path}/gone`, `${path}/b`);
  await expect(read(textSource(path))).rejects.toThrow(`${path}/b`);
});

test("a name that exists needs no escapes", async () => {
  const path = folder({ "sales [v2], final.txt": "1", "copy (2).txt": "2" }, fresh("données (old)"));
  expect(await read(textSource(`${path}/sales [v2], final.txt`))).toEqual(["1"]);
  expect(await read(textSource(pathToFileURL(`${path}/sales [v2], final.txt`)))).toEqual(["1"]);
  expect(await read(textSource(`${path}/* (2).txt`))).toEqual(["2"]);
});

test("a relative path keeps its first meaning, whatever the working directory is called", async () => {
  const start = process.cwd();
  const source = textSource("./*.txt");
  try {
    process.chdir(folder({ "a.txt": "a" }, fresh("runs [2024]")));
    expect(await read(source)).toEqual(["a"]);
  } finally {
    process.chdir(start);
  }
  expect(await read(source)).toEqual(["a"]);
});

test("parts stay in order past five digits", async () => {
  expect(await read(textSource(folder({ "part-100000": "2", "part-99999": "1" })))).toEqual(["1", "2"]);
});

test("a streaming sink's folder holds what its log has committed", async () => {
  const log = (...names: string[]) =>
    `v1\n${names.map((name) => JSON.stringify({ path: `file:///moved/${name}`, action: "add" })).join("\n")}`;
  const files = { "part-a": "a", "part-b": "b", "part-failed": "b", "_spark_metadata/9.compact": log("part-a") };
  const path = folder({ ...files, "_spark_metadata/8": log("part-old"), "_spark_metadata/10": log("part-b") });
  expect(await read(textSource(path))).toEqual(["a", "b"]);
  folder({ "_spark_metadata/11": log("part-c") }, path);
  await expect(read(textSource(path))).rejects.toThrow("part-c, which is missing");
});
