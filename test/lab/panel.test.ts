// One session, in order: each test goes on from where the last left the notebook.

import { readFileSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AWKWARD_NAME } from "../support/charts.js";
import { runLabCommand, startLab, type TestLab } from "../support/lab.js";
import { writeNotebook } from "../support/notebook.js";

let lab: TestLab;
let page: Page;

const CELLS = [
  "%config kindling.cache=manual spark.master=local[1] spark.executor.memory=450m spark.memory.fraction=0.05",
  `const block = () => new Float64Array(131072).fill(Math.PI);
const first = sc.range(0, 4, 1, 4).map(block).cache();
await first.count();`,
  `const second = sc.range(0, 5, 1, 5).map(block).setName(${JSON.stringify(AWKWARD_NAME)}).cache();
await second.count();`,
  "await sc.range(0, 4, 1, 4).map((n) => { while (n === 3); }).count()",
  `const slow = sc.range(0, 2, 1, 2).map((n) => { const end = Date.now() + 500; while (Date.now() < end); return n; });
await slow.count(); await slow.count(); await slow.count();`,
  "const later = sc.range(0, 4).cache(); await later.count();",
  `const points = sc.range(0, 3000, 1, 1).map((n) => [Math.sin(n), Math.cos(3 * n)]).cache();
for (;;) try { await KMeans.train(points, { k: 8 }); } catch {}`,
  `await points.unpersist(); await later.unpersist();
const many = Array.from({ length: 43 }, (_, n) => sc.range(0, 50 - n, 1, 1).setName("c" + n).cache());
for (const rdd of many) await rdd.count();`,
];

const NOTEBOOK = "window.jupyterapp.shell.currentWidget";
const panel = () => page.locator("#kindling-panel");
const section = (name: string) => panel().locator(`[data-section="${name}"]`);
const activeCell = () => page.evaluate(`${NOTEBOOK}.content.activeCellIndex`);

async function run(...indices: number[]) {
  for (const index of indices) {
    await page.evaluate(`${NOTEBOOK}.content.activeCellIndex = ${index}`);
    await runLabCommand(page, "notebook:run-cell");
  }
}

/** Runs a cell without waiting for it. */
function start(index: number) {
  return page.evaluate(
    `${NOTEBOOK}.content.activeCellIndex = ${index}; void window.jupyterapp.commands.execute("notebook:run-cell")`,
  );
}

/** An expression's value as text, from the notebook's kernel. */
function evaluate(code: string) {
  const request = JSON.stringify({ code: "", silent: true, user_expressions: { value: code } });
  return page.evaluate(`${NOTEBOOK}.sessionContext.session.kernel.requestExecute(${request}).done
    .then(({ content }) => content.user_expressions.value.data["text/plain"])`);
}

/** A row that was pressed stays until the pointer has left the panel. */
async function jobsEnded() {
  await page.mouse.move(0, 0);
  await section("Jobs").getByText("None is running").waitFor();
}

beforeAll(async () => {
  lab = await startLab();
  page = await lab.open("panel.ipynb", CELLS);
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByTitle("Kindling: cache and jobs").click();
});
afterAll(() => lab.stop());

test("shows the cache, the executors and evictions, with names as text", async () => {
  await section("Cache").getByText("Nothing is persisted").waitFor();
  await run(0, 1, 2);
  await section("Cache").getByText("2 in memory, 2 evicted").waitFor();
  await section("Executors").getByText("7.0 MB of 7.5 MB").waitFor();
  expect(await section("Evictions").innerText()).toContain(
    `2 blocks (2.0 MB) dropped to make room for ${AWKWARD_NAME}`,
  );
  expect(await panel().locator("img").count()).toBe(0);
});

test("a click goes to the defining cell and line", async () => {
  await section("Cache").getByRole("button", { name: "first", exact: true }).click();
  await page.waitForFunction(`${NOTEBOOK}.content.activeCell.editor.getCursorPosition().line === 1`);
  expect(await activeCell()).toBe(1);
});

test("stays live during a job and across a reload, and cancels the job", async () => {
  await start(3);
  await section("Jobs").getByText("3/4 tasks").waitFor();
  await page.locator(".jp-OutputArea").getByText("3/4 tasks").waitFor();
  await runLabCommand(page, "docmanager:save");
  await page.reload();
  await page.locator(".jp-OutputArea").getByText("was still running when the notebook was saved").waitFor();
  await section("Jobs").getByText("3/4 tasks").waitFor();
  await section("Jobs").getByRole("button", { name: "Cancel" }).click();
  await jobsEnded();
  await section("Cache").getByText("2 in memory, 2 evicted").waitFor();
});

test("unpersists", async () => {
  await panel().getByRole("button", { name: "Unpersist first" }).click();
  await section("Executors").getByText("5.0 MB of 7.5 MB").waitFor();
  await page.mouse.move(0, 0);
  await expect.poll(() => section("Cache").locator("li").count(), { timeout: 30_000 }).toBe(1);
});

test("gives advice, and goes to its line", async () => {
  await run(4);
  await page.evaluate(`${NOTEBOOK}.content.activeCellIndex = 0`);
  await section("Advice").locator("li", { hasText: "missing-persist" }).getByRole("button").click();
  await expect.poll(activeCell).toBe(4);
});

test("follows the active notebook", async () => {
  writeNotebook(`${lab.root}/other.ipynb`, ["1"]);
  await runLabCommand(page, "docmanager:open", { path: "other.ipynb" });
  await panel().getByText("other.ipynb").waitFor();
  await section("Cache").getByText("Nothing is persisted").waitFor();
  await runLabCommand(page, "docmanager:open", { path: "panel.ipynb" });
  await section("Cache").getByText("5 in memory").waitFor();
});

test("survives a restart, after which an old cell with the same count is not mistaken", async () => {
  await page.evaluate(`${NOTEBOOK}.sessionContext.restartKernel()`);
  await section("Cache").getByText("Nothing is persisted").waitFor();
  await run(5);
  const counts = await page.evaluate(`[0, 5].map((n) => ${NOTEBOOK}.content.widgets[n].model.executionCount)`);
  expect(counts).toEqual([1, 1]);
  await page.evaluate(`${NOTEBOOK}.content.activeCellIndex = 2`);
  await section("Cache").getByRole("button", { name: "later", exact: true }).click();
  await expect.poll(activeCell).toBe(5);
});

test("Cancel stops a cell that is a loop of short jobs, even with a slow press", async () => {
  await start(6);
  const job = section("Jobs").locator("li", { hasText: "jobs so far" });
  await job.getByRole("button", { name: "Cancel" }).click({ delay: 600 });
  await page.locator(".jp-OutputArea").getByText("cancelled from the side panel").waitFor();
  await jobsEnded();
});

test("says how many caches it leaves out, and a slow double-click drops just one", async () => {
  await run(7);
  await section("Cache").getByText("and 3 more").waitFor();
  await section("Cache").getByRole("button", { name: "Unpersist" }).first().click();
  await section("Cache").getByText("and 2 more").waitFor();
  await page.mouse.down();
  await page.mouse.up();
  expect(await evaluate("(await sc.getRDDStorageInfo()).length")).toBe("42");
  await page.mouse.move(0, 0);
  await section("Cache").getByText("Unpersisted").waitFor({ state: "detached" });
});

test("Tab and Shift+Tab answer while a job runs, whose bars a restart then ends", async () => {
  await start(3);
  await page.locator(".jp-OutputArea").getByText("3/4 tasks").waitFor();
  await runLabCommand(page, "notebook:insert-cell-below");
  await page.locator(".jp-Notebook:visible .jp-mod-active .cm-content").click();
  await page.keyboard.type("later.countB");
  await page.keyboard.press("Tab");
  await page.locator(".jp-Completer").getByText("countByValue", { exact: true }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator(".jp-Notebook:visible .jp-mod-active .cm-content").fill("later.cache");
  await page.keyboard.press("Shift+Tab");
  await page.locator(".jp-Tooltip").getByText("cache").first().waitFor();
  await page.keyboard.press("Escape");
  await runLabCommand(page, "notebook:delete-cell");

  await page.evaluate(`${NOTEBOOK}.sessionContext.restartKernel()`);
  await page.locator(".jp-OutputArea").getByText("count · ended with the kernel").waitFor();
  expect(await page.locator(".jp-OutputArea").getByText("3/4 tasks").count()).toBe(0);
});

test("follows a console, and a notebook that shares its kernel, across a reload and a restart from elsewhere", async () => {
  await runLabCommand(page, "notebook:create-console", { activate: true });
  await page
    .locator(".jp-CodeConsole-promptCell .cm-content")
    .fill("const typed = sc.range(0, 4).cache(); await typed.count()");
  await page.waitForFunction(`${NOTEBOOK}.console && ${NOTEBOOK}.sessionContext.kernelDisplayStatus === "idle"`);
  await runLabCommand(page, "console:run-forced");
  await section("Cache").getByRole("button", { name: "typed", exact: true }).waitFor();

  // A notebook from before cells had ids.
  const old = JSON.parse(readFileSync(writeNotebook(`${lab.root}/old.ipynb`, ["1", `1;\n${CELLS[5]}`]), "utf8"));
  const cells = old.cells.map((cell: object) => ({ ...cell, id: undefined }));
  writeFileSync(`${lab.root}/old.ipynb`, JSON.stringify({ ...old, cells, nbformat_minor: 4 }));
  const id = await page.evaluate(`${NOTEBOOK}.sessionContext.session.kernel.id`);
  await runLabCommand(page, "docmanager:open", { path: "old.ipynb", kernel: { id } });
  await panel().getByText("old.ipynb").waitFor();
  await section("Cache").getByText("typed").waitFor();
  await run(1);

  const { origin, search } = new URL(lab.url);
  const layout = async () => (await fetch(`${origin}/lab/api/workspaces/w1${search}`)).text();
  await expect.poll(layout, { timeout: 60_000 }).toMatch(/^(?=.*"console:)(?=.*"notebook:old.ipynb)/s);
  await page.reload();
  await page.waitForFunction("window.jupyterapp?.restored.then(() => true)");
  for (const path of ["panel.ipynb", "old.ipynb"]) {
    await runLabCommand(page, "docmanager:open", { path });
    await panel().getByText(path).waitFor();
    await section("Cache").getByText("typed").waitFor();
  }
  await section("Cache").getByRole("button", { name: "later", exact: true }).click();
  await page.waitForFunction(`${NOTEBOOK}.content.activeCell.editor.getCursorPosition().line === 1`);
  expect([await page.evaluate(`${NOTEBOOK}.context.path`), await activeCell()]).toEqual(["old.ipynb", 1]);

  await fetch(`${origin}/api/kernels/${id}/restart${search}`, { method: "POST" });
  await section("Cache").getByText("Nothing is persisted").waitFor();
});

test("says what to do once the kernel is shut down", async () => {
  await page.evaluate(`${NOTEBOOK}.sessionContext.shutdown()`);
  await panel().getByText("Open a notebook or console that uses the Kindling kernel").waitFor();
});

test("marks a cache that was made unasked, and a stale result until its cell runs again", async () => {
  await page.close();
  page = await lab.open("marks.ipynb", [
    "let limit = 15",
    `const roots = sc.range(0, 2, 1, 2).map((n) => { for (let i = 0; i < 2e7; i++) n = Math.sqrt(n + i); return n; });
await roots.sum(); await roots.max(); await roots.min();`,
    "const late = sc.range(0, 40).filter((n) => n > limit).cache(); await late.count()",
    "limit = 30",
  ]);
  await page.getByTitle("Kindling: cache and jobs").click();
  const tags = (name: string) => section("Cache").locator("li", { hasText: name }).locator(".kd-tag").allInnerTexts();
  await run(0, 1, 2, 3);
  await section("Stale").getByRole("button", { name: "cell 3" }).click();
  await expect.poll(activeCell).toBe(2);
  expect([await tags("roots"), await tags("late")]).toEqual([["automatic"], ["stale"]]);

  await run(2);
  await section("Stale").waitFor({ state: "detached" });
  expect(await section("Cache").getByText("stale").count()).toBe(0);
  await panel().getByRole("button", { name: "Unpersist roots" }).click();
  await section("Cache").getByText("Unpersisted").waitFor();
});
