import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { noteFile, readUserCode, userCode } from "#engine/closure/state/user-code.js";

test("the kernel's files are not read as the user's code", () => {
  const [kernel, script] = ["../../dist/kernel/main.js", "../bench/make-data.mjs"].map((path) =>
    fileURLToPath(new URL(path, import.meta.url)),
  );
  noteFile(kernel);
  noteFile(script);
  readUserCode();
  expect([...userCode.texts.keys()]).toEqual([script]);
});
