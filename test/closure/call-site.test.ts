import { runInThisContext } from "node:vm";
import { expect, test } from "vitest";
import { callSite, formatSite, userFrames } from "#engine/closure/call-site.js";
import { registerScript } from "#engine/closure/host.js";
import { cell, startWorker } from "./worker.js";

const { run } = startWorker();

test("a call site is the user's cell or file", () => {
  const site = cell(3, "\n  return $cell.callSite()", { callSite });
  expect(site).toEqual({ cell: 3, file: "/notebook/In[3]", line: 2, column: 16 });
  expect(formatSite(site)).toBe("cell 3, line 2");
  expect(formatSite(callSite())).toMatch(/^call-site\.test\.ts, line \d+$/);
});

test("a call site is found through an await", async () => {
  const site = await cell(4, "return (async () => {\n\nreturn await Promise.resolve().then($cell.callSite) })()", {
    callSite,
  });
  expect(formatSite(site)).toBe("cell 4, line 3");
});

test("a task's error has the cell and line of each of the user's frames, and no others", async () => {
  const $cell = {};
  cell(1, "\n$cell.Row = class Row {\n static a = [\n];\n static parse(text) {\n return JSON.parse(text) } }", $cell);
  cell(2, "$cell.load = function\nload\n(text) {\n return $cell.Row.parse(text) }", $cell);
  const fn = cell(3, "\n\nreturn (text) =>\n (0, $cell.load)(text)", $cell);
  const { frames } = await run(fn, "{").catch((error) => error);
  expect(frames.filter((frame) => !frame.includes("worker.mjs"))).toEqual([
    expect.stringMatching(/parse \(cell 1, line 6\)$/),
    "load (cell 2, line 4)",
    "cell 3, line 4",
  ]);
});

test("the same text in two cells is blamed on the right one", async () => {
  for (const number of [5, 6]) {
    const { frames } = await cell(number, "return $cell.run((x) => x.a.b)", { run }).catch((error) => error);
    expect(frames[0]).toBe(`cell ${number}, line 1`);
  }
});

test("a script that its host has named keeps its lines", async () => {
  const fn = runInThisContext("(x) => x.a.b.c", { filename: "/notebook/In[7]", lineOffset: 2 });
  registerScript(fn, "/notebook/In[8]", 2);
  expect((await run(fn).catch((error) => error)).frames[0]).toBe("cell 8, line 3");
});

test("what is not an error has no frames", () => {
  expect(userFrames("    at x (/a.js:1:1)")).toEqual([]);
});
