import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import type { FileSystem } from "#engine/io/file-system.js";
import { jsonLinesSource } from "#engine/io/json/source.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import type { SaveFormat } from "#engine/io/options.js";
import { commitOutput } from "#engine/io/output/commit.js";
import { parquetSource } from "#engine/io/parquet/source.js";
import { save } from "#engine/io/save.js";
import { textSource } from "#engine/io/text/source.js";
import { file, folder, fresh, read, saved, targetOf } from "./support.js";

const OVERWRITE = { kind: "text", options: { mode: "overwrite" } } as const;
const neighbours = (path: string) => readdirSync(dirname(path));

/** The local disk, on which the changes that `fails` picks by their number go wrong. */
function faultyDisk(fails: (change: number) => boolean) {
  const state = { changes: 0 };
  const disk: Record<string, unknown> = { ...fs };
  for (const method of ["create", "makeDirectories", "rename", "renameAll", "remove", "copyPermissions"] as const) {
    disk[method] = (path: string, to: string) => {
      if (fails(state.changes++)) throw new Error("the disk failed");
      return fs[method](path, to);
    };
  }
  return { state, disk: disk as unknown as FileSystem };
}

describe("an overwrite", () => {
  test("replaces every old part, and leaves nothing beside the output", async () => {
    const path = await saved([["a"], ["b"], ["c"]], OVERWRITE);
    chmodSync(path, 0o700);
    await save(targetOf([["d"]]), path, OVERWRITE);
    expect(readdirSync(path).sort()).toEqual(["_SUCCESS", "part-00000"]);
    expect(await read(textSource(path))).toEqual(["d"]);
    expect(neighbours(path)).toEqual(["out"]);
    expect(statSync(path).mode & 0o777).toBe(0o700);
  });

  test("goes through a link to the folder that it names", async () => {
    const [path, link] = [await saved([["a"]], OVERWRITE), `${file("")}-link`];
    symlinkSync(path, link);
    await save(targetOf([["b"]]), link, OVERWRITE);
    expect(await read(textSource(path))).toEqual(["b"]);
  });

  test.each([
    [{ "notes.txt": "mine" }, "it has no _SUCCESS file"],
    [{ "part-00000": "mine" }, "it has no _SUCCESS file"],
    [{ _SUCCESS: "", "part-00000": "", "notes.txt": "mine" }, "notes.txt"],
    [{ _SUCCESS: "", "k=1/notes.txt": "mine" }, "k=1/notes.txt"],
    [{ _SUCCESS: "", ".git/HEAD": "mine" }, ".git"],
  ])("refuses the folder %j", async (files, reason) => {
    const path = folder(files);
    await expect(save(targetOf([["a"]]), path, OVERWRITE)).rejects.toThrow(
      new RegExp(`not a save's output.*${reason}`),
    );
    for (const [name, text] of Object.entries(files)) expect(readFileSync(`${path}/${name}`, "utf8")).toBe(text);
    expect(neighbours(path)).toEqual(["in"]);
  });

  test("refuses a plain file, and a file that was added while it ran", async () => {
    await expect(save(targetOf([["a"]]), file("mine"), OVERWRITE)).rejects.toThrow("it is a file");
    const path = await saved([["a"]], OVERWRITE);
    const adding = commitOutput(fs, path, { mode: "overwrite" }, async () => void file("", "", `${path}/notes.txt`));
    await expect(adding).rejects.toThrow("notes.txt");
  });

  test.each<[string, SaveFormat]>([
    ["a folder", { kind: "csv", options: { mode: "overwrite", partitionBy: "k" } }],
    ["one file", { kind: "csv", options: { mode: "overwrite", singleFile: true } }],
  ])("of %s leaves the old data or the new, wherever it fails or is killed", async (_, format) => {
    const rowsOf = (v: string) => ["1", "2"].map((k) => ({ v, k }));
    const [old, next] = [rowsOf("=old"), rowsOf("=new")];
    for (const killed of [false, true]) {
      for (let step = 0, reached = true; reached; step++) {
        const path = await saved([old], format);
        const { state, disk } = faultyDisk((change) => (killed ? change >= step : change === step));
        const outcome = await save({ ...targetOf([next]), fs: disk }, path, format).then(
          () => next,
          () => old,
        );
        reached = state.changes > step;
        expect(await read(csvSource(path)), `change ${step}`).toEqual(outcome);
        await expect(save(targetOf([old]), path, { kind: "text" })).rejects.toThrow("already exists");
        await save(targetOf([next]), path, format);
        expect(await read(csvSource(path))).toEqual(next);
        expect(neighbours(path).filter((name) => name !== ".out.kindling")).toEqual(["out"]);
      }
    }
  });
});

test("of two saves to one path at once, the second is refused", async () => {
  const path = fresh();
  const first = save(targetOf([["a"]]), path, OVERWRITE);
  await expect(save(targetOf([["b"]]), path, OVERWRITE)).rejects.toThrow("Another save is writing");
  await first;
  expect(await read(textSource(path))).toEqual(["a"]);
});

test("a save whose work another process cleared away commits nothing", async () => {
  const path = fresh();
  const saving = commitOutput(fs, path, {}, async ({ output }) => void fs.remove(dirname(output)));
  await expect(saving).rejects.toThrow("Another save took over");
  expect(existsSync(path)).toBe(false);
});

test("a full disk is reported with the path of the save", async () => {
  const path = await saved([["old"]], OVERWRITE);
  const write = () => {
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { syscall: "write" });
  };
  const full = { ...fs, create: (name: string) => ({ ...fs.create(name), write }) };
  await expect(save(targetOf([["new"]], full), path, OVERWRITE)).rejects.toThrow(
    `Cannot save ${path}: there is no space`,
  );
  expect(await read(textSource(path))).toEqual(["old"]);
});

describe("singleFile", () => {
  test.each([
    ["csv", csvSource],
    ["jsonLines", jsonLinesSource],
    ["parquet", parquetSource],
  ] as const)("makes one %s file of all partitions, in order", async (kind, source) => {
    const format = { kind, options: { singleFile: true } };
    const path = await saved([[{ a: "x" }], [], [{ a: "y" }, { a: "z" }]], format);
    expect([statSync(path).isFile(), neighbours(path)]).toEqual([true, ["out"]]);
    expect(await read(source(path))).toEqual([{ a: "x" }, { a: "y" }, { a: "z" }]);
    expect(await read(source(await saved([], format)))).toEqual([]);
    await expect(save(targetOf([]), path, format)).rejects.toThrow("already exists");
  });

  test("keeps a lone pair one record of JSON, whatever the file is called", async () => {
    const path = await saved([[["a", 1]]], { kind: "jsonLines", options: { singleFile: true } });
    expect(await read(jsonLinesSource(path))).toEqual([["a", 1]]);
  });

  test("gives back formulas as they were, until someone else writes the file", async () => {
    const path = await saved([[{ a: "=1" }]], { kind: "csv", options: { singleFile: true } });
    expect(readFileSync(path, "utf8")).toBe("a\n'=1\n");
    expect(await read(csvSource(path))).toEqual([{ a: "=1" }]);
    file("a\n'=2\n", "", path);
    expect(await read(csvSource(path))).toEqual([{ a: "'=2" }]);
  });
});

test("options are checked before anything is written", async () => {
  const refused = (options: object, kind = "csv") => save(targetOf([]), fresh(), { kind, options } as SaveFormat);
  await expect(refused({ mode: "append" })).rejects.toThrow('one of "error", "overwrite"');
  await expect(refused({ partitionBy: "a" }, "text")).rejects.toThrow('saveAsTextFile has no option "partitionBy"');
  await expect(refused({ partitionBy: "a", singleFile: true })).rejects.toThrow("but not both");
});
