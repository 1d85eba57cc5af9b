// One session, in order: each test goes on from where the last left the notebook.

import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runAll, runLabCommand, startLab, type TestLab } from "../support/lab.js";

let lab: TestLab;
let page: Page;

const MARKUP = "<img src=x onerror=alert(1)> $a$";
const CELLS = [
  "%%sql\nSELECT 1 AS one",
  "%%time\n%%sql two\nSELECT 2 AS two",
  "const SELECT = 3",
  `%%sql\nSELECT '${MARKUP}' AS \`${MARKUP}\`, NULL AS nothing`,
  `spark.range(1).selectExpr(...Array(30).fill("' two  spaces' AS a"))`,
];
const NOTEBOOK = "window.jupyterapp.shell.currentWidget";

beforeAll(async () => {
  lab = await startLab();
  page = await lab.open("sql.ipynb", CELLS);
});
afterAll(() => lab.stop());

const cell = (index: number) => page.locator(".jp-Notebook .jp-Cell").nth(index);

/** Waits until exactly these words of a cell have the theme's colour for keywords. */
async function expectKeywords(index: number, expected: string[]) {
  const keywords = () =>
    cell(index).evaluate((node) => {
      const sample = node.appendChild(document.createElement("span"));
      sample.style.color = "var(--jp-mirror-editor-keyword-color)";
      const { color } = getComputedStyle(sample);
      sample.remove();
      const words = [...node.querySelectorAll(".cm-line span")];
      return words.filter((word) => getComputedStyle(word).color === color).map((word) => word.textContent);
    });
  await expect.poll(keywords, { timeout: 30_000 }).toEqual(expected);
}

async function retype(index: number, text: string) {
  await cell(index).locator(".cm-content").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type(text);
}

test("a saved notebook's SQL cells are highlighted as SQL, and the others as TypeScript", async () => {
  await expectKeywords(0, ["sql", "SELECT", "AS"]);
  await expectKeywords(1, ["time", "sql", "SELECT", "AS"]);
  await expectKeywords(2, ["const"]);
});

test("a DataFrame's names and values show as text", async () => {
  await runAll(page);
  expect(await cell(3).locator("th").allInnerTexts()).toEqual([`${MARKUP}\nstring`, "nothing\nvoid"]);
  expect(await cell(3).locator("td").allInnerTexts()).toEqual([MARKUP, "NULL"]);
  expect(await cell(3).locator(".jp-OutputArea :is(img, mjx-container)").count()).toBe(0);
});

test("a wide table shows its values' spaces, and each short value on one line", async () => {
  const values = cell(4).locator("td");
  expect(await values.allInnerTexts()).toEqual(Array(30).fill("·two··spaces"));
  const heightOf = async (index: number) => (await cell(index).locator("td").first().boundingBox())?.height;
  expect(await heightOf(4)).toBe(await heightOf(0));
});

test("a new cell becomes SQL as it is typed, and stays so across a restart", async () => {
  await runLabCommand(page, "notebook:insert-cell-below");
  await retype(5, "%%sql\nSELECT x FROM y");
  await expectKeywords(5, ["sql", "SELECT", "FROM"]);
  await page.evaluate(`${NOTEBOOK}.sessionContext.restartKernel()`);
  await page.waitForFunction(`${NOTEBOOK}.sessionContext.kernelDisplayStatus === "idle"`);
  await expectKeywords(5, ["sql", "SELECT", "FROM"]);
});

test("a cell that loses its %%sql is TypeScript again", async () => {
  await retype(0, "const FROM = 1");
  await expectKeywords(0, ["const"]);
});
