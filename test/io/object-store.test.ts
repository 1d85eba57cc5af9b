// Saves and file versions under an object store's rules, on the local disk. test/hadoop runs a real store.

import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { csvSource } from "#engine/io/csv/source.js";
import type { FileSystem } from "#engine/io/file-system.js";
import { checkVersion } from "#engine/io/file-version.js";
import { localFileSystem as fs } from "#engine/io/local-file-system.js";
import type { SaveFormat } from "#engine/io/options.js";
import { commitOutput } from "#engine/io/output/commit.js";
import { save } from "#engine/io/save.js";
import { textSource } from "#engine/io/text/source.js";
import { folder, fresh, read, saved, targetOf } from "./support.js";

/** A rename is a copy and a removal, and a folder is removed file by file. `before` hears of each change. */
function objectStore(before: (change: string) => void = () => {}): FileSystem {
  const remove = (path: string) => {
    if (!existsSync(path)) return;
    if (statSync(path).isDirectory()) for (const name of readdirSync(path)) remove(join(path, name));
    before("remove");
    rmSync(path, { recursive: true });
  };
  const rename = (from: string, to: string) => {
    before("copy");
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to);
    remove(from);
  };
  const create = (path: string) => {
    before("create");
    return fs.create(path);
  };
  const renameAll = (moves) => {
    for (const [from, to] of moves) rename(from, to);
  };
  return { ...fs, renamesAtomically: () => false, create, remove, rename, renameAll };
}

const rowsOf = (v: string) => ["1", "2"].map((k) => ({ v, k }));
const [OLD, NEXT] = [rowsOf("=old"), rowsOf("=new")];
const FOLDER: SaveFormat = { kind: "csv", options: { mode: "overwrite", partitionBy: "k" } };
const ONE_FILE: SaveFormat = { kind: "csv", options: { mode: "overwrite", singleFile: true } };
const saveOn = (store: FileSystem, rows: unknown[], path: string, format: SaveFormat) =>
  save({ ...targetOf([rows]), fs: store }, path, format);
const neighbours = (path: string) => readdirSync(dirname(path)).filter((name) => name !== ".out.kindling");

describe("a save to an object store", () => {
  test.each([
    ["a folder over a folder", FOLDER, FOLDER],
    ["a file over a file", ONE_FILE, ONE_FILE],
    ["a file over a folder", FOLDER, ONE_FILE],
  ])("of %s loses nothing and shows no part, wherever it fails or is killed", async (_, first, second) => {
    for (const killed of [false, true]) {
      for (let step = 0, changes = 1; changes > step; step++) {
        const path = await saved([OLD], first);
        changes = 0;
        const store = objectStore(() => {
          const change = changes++;
          if (killed ? change >= step : change === step) throw new Error("the store failed");
        });
        const succeeded = await saveOn(store, NEXT, path, second).then(
          () => true,
          () => false,
        );
        const seen = await read(csvSource(path)).catch((error) => error.message);
        // This save is refused, after it has put back what was cut short.
        await expect(saveOn(objectStore(), [], path, { kind: "text" })).rejects.toThrow("already exists");
        const kept = await read(csvSource(path));
        // One file counts once it is copied, even if the removal of its source then fails.
        const possible = succeeded ? [NEXT] : second === ONE_FILE ? [OLD, NEXT] : [OLD];
        expect(possible, `change ${step}`).toContainEqual(kept);
        if (killed && typeof seen === "string") expect(seen).toContain("puts the old data back");
        else expect(seen, `change ${step}`).toEqual(kept);
        await saveOn(objectStore(), NEXT, path, second);
        expect([await read(csvSource(path)), neighbours(path)]).toEqual([NEXT, ["out"]]);
      }
    }
  });

  test("that was the first to its path, and was killed, can be run again as it was", async () => {
    const format: SaveFormat = { kind: "csv", options: { partitionBy: "k" } };
    for (let step = 0, failed = true; failed; step++) {
      const path = fresh();
      let changes = 0;
      const store = objectStore(() => expect(changes++).toBeLessThan(step));
      failed = await saveOn(store, NEXT, path, format).then(
        () => false,
        () => true,
      );
      if (failed) {
        await expect(read(csvSource(path))).rejects.toThrow(/not finished|does not exist/);
        await saveOn(objectStore(), NEXT, path, format);
      }
      expect(await read(csvSource(path))).toEqual(NEXT);
    }
  });

  test("copies each part once", async () => {
    const changes: string[] = [];
    const store = objectStore((change) => changes.push(change));
    await save({ ...targetOf([["a"], ["b"], ["c"]]), fs: store }, fresh(), { kind: "text" });
    expect(changes.filter((change) => change === "copy")).toHaveLength(3);
  });

  test("leaves alone a folder that another program has not finished", async () => {
    const path = folder({ "_temporary/0/part-00000": "theirs" });
    await expect(saveOn(objectStore(), ["a"], path, { kind: "text" })).rejects.toThrow("already exists");
    expect(existsSync(`${path}/_temporary/0/part-00000`)).toBe(true);
  });
});

describe("an interrupt", () => {
  test("frees the path of a save that never ends", async () => {
    const path = fresh();
    const cancellation = new AbortController();
    const throwIfCancelled = () => cancellation.signal.throwIfAborted();
    void commitOutput(fs, path, { throwIfCancelled }, () => new Promise(() => {}));
    await expect(saveOn(fs, ["a"], path, { kind: "text" })).rejects.toThrow("Another save is writing");
    cancellation.abort();
    await saveOn(fs, ["a"], path, { kind: "text" });
    expect([await read(textSource(path)), neighbours(path)]).toEqual([["a"], ["out"]]);
  });
});

describe("a file's version", () => {
  const stamp = (host: string, inode = 1) => ({ host, inode, changedMs: 5 });
  const check = (listed: object, found: object | null) => () => {
    const status = (file: object) => ({ path: "/a", isDirectory: false, size: 1, modifiedMs: 1234, ...file });
    checkVersion({ ...fs, status: () => found && status(found) }, status(listed));
  };

  test.each([
    [{ etag: "a" }, { etag: "a", modifiedMs: 1000 }],
    [{}, { modifiedMs: 1000 }],
    [{ modifiedMs: 1000 }, {}],
    [{ stamp: stamp("a") }, { stamp: stamp("b", 2) }],
  ])("%j is %j", (listed, found) => expect(check(listed, found)).not.toThrow());

  test.each([
    [{ etag: "a" }, { etag: "b" }, "changed"],
    [{}, { modifiedMs: 2000 }, "changed"],
    [{}, { modifiedMs: 1235 }, "changed"],
    [{}, { size: 2 }, "changed"],
    [{}, { stamp: stamp("a"), modifiedMs: 1000 }, "changed"],
    [{ stamp: stamp("a") }, { stamp: stamp("b"), size: 2 }, "differs between a and"],
    [{ stamp: stamp("a") }, null, "is on a and not on"],
  ])("%j is not %j", (listed, found, message) => expect(check(listed, found)).toThrow(message));
});
