import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { prepareSave } from "#kernel/cli/save.js";
import { sharedFolder } from "../../support/folders.js";

const folder = sharedFolder();

it("writes through a link, keeps a private file private, and leaves no draft", () => {
  const [file, link] = [join(folder, "file"), join(folder, "link")];
  writeFileSync(file, "old", { mode: 0o600 });
  symlinkSync(file, link);
  prepareSave(link)("new");
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["new", 0o600]);
  expect(readdirSync(folder)).toEqual(["file", "link"]);
});

it("refuses a folder before anything runs", () => {
  expect(() => prepareSave(folder)).toThrow("is a folder");
});
