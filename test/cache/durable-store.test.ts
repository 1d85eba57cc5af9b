import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { DurableStore, newEntryId } from "#engine/cache/durable/store.js";
import { localFileSystem } from "#engine/io/local-file-system.js";
import { scratchFolder } from "../support/folders.js";

const nameOf = (letter) => letter.repeat(32);
const labelsOf = (store) =>
  store
    .list()
    .map(({ manifest }) => manifest.label)
    .sort()
    .join("");

function draftIn(store, letter, size = 10_000) {
  const draft = store.begin(nameOf(letter), newEntryId(), size);
  writeFileSync(join(draft.folder, "part"), Buffer.alloc(size));
  const manifest = { kind: "rdd", label: letter, key: null, lineage: "", layout: "", createdMs: Date.now() };
  return { ...draft, commit: () => store.commit(draft, { ...manifest, files: [{ name: "part", size }] }) };
}

test("the least recently used entry goes first, and nothing else in the folder is touched", () => {
  const store = new DurableStore(localFileSystem, join(scratchFolder(), "store"), 35_000);
  const entries = [..."abc"].map((letter) => draftIn(store, letter).commit());
  for (const [i, { folder }] of entries.entries()) utimesSync(join(folder, "manifest"), 1000 + i, 1000 + i);
  mkdirSync(join(store.directory, "notes"));
  store.markUsed(entries[0]);
  draftIn(store, "d").commit();
  expect([labelsOf(store), statSync(store.directory).mode & 0o777]).toEqual(["acd", 0o700]);
  store.clear();
  expect(readdirSync(store.directory)).toEqual(["notes"]);
});

test("two writers may overlap: one name ends with one entry, and the limit holds", () => {
  const folder = scratchFolder();
  const [first, second] = [0, 1].map(() => new DurableStore(localFileSystem, folder, 25_000));
  const drafts = [draftIn(first, "a"), draftIn(second, "a"), draftIn(first, "b"), draftIn(second, "c")];
  expect(second.find(nameOf("a"))).toBeUndefined();
  drafts[0].commit();
  drafts[1].commit();
  expect([first.find(nameOf("a")).id, labelsOf(first)]).toEqual([drafts[1].id, "a"]);
  drafts[2].commit();
  drafts[3].commit();
  expect(first.list()).toHaveLength(2);
});

test("the folder is closed to others again if it was opened, and a link in its place is not followed", () => {
  const store = new DurableStore(localFileSystem, scratchFolder(), 1e6);
  draftIn(store, "a").commit();
  chmodSync(store.directory, 0o755);
  expect([labelsOf(store), statSync(store.directory).mode & 0o777]).toEqual(["a", 0o700]);
  renameSync(store.directory, `${store.directory}-moved`);
  symlinkSync(`${store.directory}-moved`, store.directory);
  expect(() => store.find(nameOf("a"))).toThrow("is a link");
});

test("an entry of a later version is not read", () => {
  const store = new DurableStore(localFileSystem, scratchFolder(), 1e6);
  const { folder, manifest } = draftIn(store, "a").commit();
  const labels = [1, 2].map((version) => {
    const json = JSON.stringify({ version, ...manifest });
    writeFileSync(join(folder, "manifest"), `${json}\n${crc32(json)}\n`);
    return labelsOf(store);
  });
  expect(labels).toEqual(["a", ""]);
});

test("a manifest with any byte changed, or cut short anywhere, is no entry", () => {
  const store = new DurableStore(localFileSystem, scratchFolder(), 1e6);
  const path = join(draftIn(store, "a").commit().folder, "manifest");
  const sound = readFileSync(path);
  for (let at = 0; at < sound.length; at++) {
    for (const damaged of [sound.subarray(0, at), sound.map((byte, i) => (i === at ? byte ^ 1 : byte))]) {
      writeFileSync(path, damaged);
      expect(store.find(nameOf("a"))).toBeUndefined();
    }
  }
});
