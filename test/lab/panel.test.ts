// One session, in order: each test goes on from where the last left the notebook.

import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AWKWARD_NAME } from "../support/charts.js";
import { runLabCommand, startLab, type TestLab } from "../support/lab.js";
import { writeNotebook } from "../support/notebook.js";

let lab: TestLab;
let page: Page;

const CELLS = [
  "%config spark.master=local[1] spark.executor.memory=450m spark.memory.fraction=0.05",
  `const block = () => new Float64Array(131072).fill(Math.PI);
const first = sc.range(0, 4, 1, 4).map(block).cache();
await first.count();`,
  `const second = sc.range(0, 5, 1, 5).map(block).setName(${JSON.stringify(AWKWARD_NAME)}).cache();
await second.count();`,
  "await sc.range(0, 4, 1, 4).map((n) => { while (n === 3); }).count()",
  `const slow = sc.range(0, 2, 1, 2).map((n) => { const end = Date.now() + 500; while (Date.now() < end); return n; });
await slow.count(); await slow.count(); await slow.count();`,
  "const later = sc.range(0, 4).cache(); await later.count();",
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

beforeAll(async () => {
  lab = await startLab();
  page = await lab.open("panel.ipynb", CELLS);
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
  await runLabCommand(page, "docmanager:save");
  await page.evaluate(
    `${NOTEBOOK}.content.activeCellIndex = 3; void window.jupyterapp.commands.execute("notebook:run-cell")`,
  );
  await section("Jobs").getByText("3/4 tasks").waitFor();
  await page.locator(".jp-OutputArea").getByText("3/4 tasks").waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  await page.reload();
  await section("Jobs").getByText("3/4 tasks").waitFor();
  await section("Jobs").getByRole("button", { name: "Cancel" }).click();
  await section("Jobs").getByText("None is running").waitFor();
  await section("Cache").getByText("2 in memory, 2 evicted").waitFor();
});

test("unpersists", async () => {
  await panel().getByRole("button", { name: "Unpersist first" }).click();
  await section("Executors").getByText("5.0 MB of 7.5 MB").waitFor();
  expect(await section("Cache").locator("li").count()).toBe(1);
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

test("says what to do once the kernel is shut down", async () => {
  await page.evaluate(`${NOTEBOOK}.sessionContext.shutdown()`);
  await panel().getByText("Open a notebook that uses the Kindling kernel").waitFor();
});
