import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { KINDLING, startCommand } from "../../support/command.js";
import { sharedFolder } from "../../support/folders.js";
import { type CellSpec, writeNotebook } from "../../support/notebook.js";

const folder = sharedFolder();

const QUICK = ["--conf", "spark.master=local[1]", "--conf", "kindling.typecheck=off"];
const at = (name: string) => join(folder, name);
const savedCells = (name: string) => JSON.parse(readFileSync(at(name), "utf8")).cells;

/** With an empty PATH, so there is no Python. */
function run(name: string, cells: CellSpec[], ...args: string[]) {
  return startCommand([...KINDLING, "run", writeNotebook(at(name), cells), ...QUICK, ...args], { env: { PATH: "" } });
}

it("runs a notebook in its folder with the given settings, and saves it and a report", async () => {
  writeFileSync(at("words.txt"), "a\nb\nc\n");
  const chart = '{ data: { values: [{ x: 1 }] }, mark: "bar", encoding: { x: { field: "x", type: "quantitative" } } }';
  const { code, stdout, output } = await run(
    "ok.ipynb",
    [
      { cell_type: "markdown", source: "# Words" },
      'console.log("lines", await sc.textFile("words.txt").count(), "of", sc.defaultParallelism)',
      { source: "throw new Error('expected')", metadata: { tags: ["raises-exception"] } },
      { source: "throw new Error('skipped')", metadata: { tags: ["skip-execution"] } },
      `display.vegaLite(${chart})`,
    ],
    ...["-o", at("out/ok.ipynb"), "--html", at("ok.html"), "--conf", "spark.default.parallelism=7"],
  ).ended;
  expect(code, output).toBe(0);
  expect(stdout).toContain("lines 3 of 7\n");
  expect(savedCells("out/ok.ipynb")).toMatchObject([
    { source: "# Words" },
    { execution_count: 1, outputs: [{ output_type: "stream", name: "stdout", text: ["lines 3 of 7\n"] }] },
    { execution_count: 2, outputs: [{ output_type: "error", evalue: "expected" }] },
    { execution_count: null, outputs: [] },
    { execution_count: 3, outputs: [{ data: { "application/vnd.vegalite.v5+json": { mark: "bar" } } }] },
  ]);
  expect(savedCells("ok.ipynb")[1].outputs).toEqual([]);
  expect(readFileSync(at("ok.html"), "utf8")).toMatch(/<h1>Words<\/h1>.*<img src="data:image\/svg\+xml;base64,/s);
});

it.each([
  ["fails", "throw new RangeError('too far')", "RangeError", "cell 2 failed with RangeError"],
  ["kills the kernel", "process.kill(process.pid, 'SIGKILL')", "KernelDied", "The kernel died (SIGKILL)"],
])("stops at a cell that %s, saves what ran and exits with 1", async (_, cell, ename, message) => {
  const { code, output } = await run("bad.ipynb", ["1", cell, "3"], "-o", at("bad.ipynb")).ended;
  expect([code, output]).toEqual([1, expect.stringContaining(message)]);
  expect(savedCells("bad.ipynb")).toMatchObject([
    { outputs: [{ output_type: "execute_result" }] },
    { outputs: [{ output_type: "error", ename }] },
    { outputs: [], execution_count: null },
  ]);
});

it("stops a spinning cell on Ctrl-C, and saves what ran", async () => {
  const command = run("spin.ipynb", ['console.log("started"); while (true) {}'], "-o", at("spin.ipynb"));
  await vi.waitFor(() => expect(command.stdout).toContain("started"), 50_000);
  command.child.kill("SIGINT");
  expect(await command.ended).toMatchObject({ code: 1, output: expect.stringContaining("interrupted in cell 1") });
  expect(savedCells("spin.ipynb")[0].outputs).toMatchObject([{ text: ["started\n"] }, { output_type: "error" }]);
});

it.each([
  ["not JSON", "{", [], "is not a notebook"],
  ["not a notebook", '{"nbformat":4,"cells":[null]}', [], "is not a notebook in nbformat 4"],
  ["in Python", '{"nbformat":4,"cells":[],"metadata":{"kernelspec":{"language":"python"}}}', [], "python notebook"],
  ["given a setting with no value", '{"nbformat":4,"cells":[]}', ["--conf", "x"], "KEY=VALUE"],
  ["given a bad setting", '{"nbformat":4,"cells":[]}', ["--conf", "spark.executor.memory=lots"], "must be a size"],
  ["named as the report", '{"nbformat":4,"cells":[]}', ["--html", at("refused.ipynb")], "would overwrite"],
])("refuses a file that is %s, and leaves it as it was", async (_, text, args, message) => {
  writeFileSync(at("refused.ipynb"), text);
  const path = at("refused.ipynb");
  const { code, output } = await startCommand([...KINDLING, "run", path, "-o", path, ...args]).ended;
  expect([code, output, readFileSync(path, "utf8")]).toEqual([1, expect.stringContaining(message), text]);
});
