// A first look at data, in a window of 1,000 pixels with the file browser open.

import { afterAll, beforeAll, expect, test } from "vitest";
import { runAll, startLab, type TestLab } from "../support/lab.js";

const NAME = 'a "b" \\ c.d';
const CELLS = [
  `const rows = Array.from({ length: 2000 }, (_, i) => ({
    ${JSON.stringify(NAME)}: i % 2 ? "one_long_word_with_no_break_in_it_at_all" : "another long text, which has spaces in it",
    a_column_with_a_rather_long_name: new Date(1e12 + (i % 500) * 1234567),
    number: Math.sin(i) * 1e6,
  }))`,
  "%profile rows",
  "rows.slice(0, 3)",
  `plot.bar(rows, { x: ${JSON.stringify(NAME)} })`,
  `plot.scatter(rows, { x: "a_column_with_a_rather_long_name", y: "number", color: ${JSON.stringify(NAME)} })`,
];

let lab: TestLab;

beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab.stop());

test("a profile, a table and charts need no sideways scrolling, and a tooltip keeps a name as text", async () => {
  const page = await lab.open("looking.ipynb", CELLS);
  await page.setViewportSize({ width: 1000, height: 2000 });
  await runAll(page);
  const charts = page.locator(".vega-embed svg.marks");
  await charts.nth(1).waitFor();
  const boxes = page.locator(".jp-WindowedPanel-outer, .jp-OutputArea-output, .jp-OutputArea-output > div");
  const tooWide = await boxes.evaluateAll((all) =>
    all.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.textContent?.slice(0, 40)),
  );
  expect(tooWide).toEqual([]);

  await charts.first().hover({ position: { x: 150, y: 120 } });
  await expect.poll(() => page.locator("#vg-tooltip-element").innerText(), { timeout: 30_000 }).toContain(NAME);
});
