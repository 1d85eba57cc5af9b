import { copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { NOTEBOOKS } from "../notebooks/support.js";
import { AWKWARD_NAME } from "../support/charts.js";
import { runAll, runLabCommand, startLab, type TestLab } from "../support/lab.js";

let lab: TestLab;

beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab.stop());

const CELLS = [
  "%config kindling.cache=manual spark.master=local[1] spark.executor.memory=450m spark.memory.fraction=0.05",
  `const block = () => new Float64Array(131072).fill(Math.PI);
const first = sc.range(0, 4, 1, 4).map(block).cache();
const second = sc.range(0, 5, 1, 5).map(block).setName(${JSON.stringify(AWKWARD_NAME)}).cache();
await first.count();
await second.map((row): [number, number] => [row.length, 1]).reduceByKey((a, b) => a + b, 2).count();`,
  "%storage",
  "%dag",
  `display.vegaLite({ width: "container", height: 80, mark: "bar", data: new Map([["a", 1]]),
  encoding: { y: { field: "key" }, x: { field: "value", type: "quantitative" } } })`,
];

const cell = (page: Page, index: number) => page.locator(".jp-Notebook .jp-Cell").nth(index);
const chart = (page: Page, index: number) => cell(page, index).locator(".jp-RenderedVegaLite svg.marks");

async function tooltipOf(page: Page, target: ReturnType<Page["locator"]>) {
  await target.hover({ force: true });
  return page.locator("#vg-tooltip-element.visible").innerText();
}

/** The WCAG contrast of each text in a chart against the chart's background. */
function contrasts(page: Page, index: number) {
  return chart(page, index).evaluate((svg) => {
    const luminance = (color: string) => {
      const [r, g, b] = (color.match(/\d+/g) ?? []).map((value) => ((+value / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const background = luminance(getComputedStyle(svg).backgroundColor);
    // A bare number may stand on a coloured badge.
    const texts = [...svg.querySelectorAll("text")].filter((text) => !/^\d+$/.test(text.textContent ?? ""));
    const ratios = texts.map((text) => luminance(getComputedStyle(text).fill) / background);
    return { dark: background < 0.5, least: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))) };
  });
}

/** The outputs that are wider than their pane, with the file browser open. */
async function scrollingOutputs(page: Page) {
  expect(await page.locator("#filebrowser").isVisible()).toBe(true);
  return page
    .locator(".jp-OutputArea-output")
    .evaluateAll((outputs) =>
      outputs.filter((o) => o.scrollWidth > o.clientWidth + 1).map((o) => o.textContent?.slice(0, 200)),
    );
}

test.each(["kmeans.ipynb", "flights.ipynb"])("%s shows its charts at first opening, untrusted", async (file) => {
  copyFileSync(join(NOTEBOOKS, file), join(lab.root, file));
  const charts = readFileSync(join(NOTEBOOKS, file), "utf8").match(/"application\/vnd.vegalite.v5\+json": \{/g) ?? [];
  const page = await lab.open(file, undefined, 1000);
  const widths = () =>
    page
      .locator(".jp-RenderedImage img")
      .evaluateAll((images: HTMLImageElement[]) => images.map((i) => i.naturalWidth > 0 && i.width > 300));
  expect(charts.length).toBeGreaterThan(1);
  await expect.poll(widths, { timeout: 60_000 }).toEqual(charts.map(() => true));
  expect(await page.locator(".jp-RenderedVegaLite").count()).toBe(0);
  expect(await scrollingOutputs(page)).toEqual([]);
  await page.close();
});

test("JupyterLab draws the charts with Vega, within 1,000 pixels, with tooltips, in both themes and with no warning", async () => {
  const page = await lab.open("charts.ipynb", CELLS, 1000);
  const warnings: string[] = [];
  page.on("console", (message) => /^(WARN|ERROR)\b/.test(message.text()) && warnings.push(message.text()));
  await runAll(page);

  await chart(page, 2).getByText("2 in memory, 2 evicted").waitFor();
  expect(await tooltipOf(page, chart(page, 2).locator('path[stroke="#e2650f"]').first())).toBe("Partition 0: evicted");
  const badge = chart(page, 2).locator("text").getByText("1", { exact: true }).last();
  expect(await tooltipOf(page, badge)).toContain(`dropped to make room for ${AWKWARD_NAME}`);
  expect(await tooltipOf(page, chart(page, 3).getByText("Stage 1"))).toMatch(/Tasks:?\s+5/);
  expect(await cell(page, 2).locator("tbody tr td:first-child").allInnerTexts()).toEqual(["first", AWKWARD_NAME]);
  expect(await page.locator(".jp-OutputArea img, #vg-tooltip-element img").count()).toBe(0);

  await cell(page, 4).locator("canvas").waitFor();
  expect(await scrollingOutputs(page)).toEqual([]);

  for (const dark of [false, true]) {
    if (dark) {
      await runLabCommand(page, "apputils:change-theme", { theme: "JupyterLab Dark" });
      await page.locator('body[data-jp-theme-light="false"]').waitFor({ state: "attached" });
      await runAll(page);
    }
    for (const index of [2, 3]) {
      const seen = await contrasts(page, index);
      expect(seen.dark).toBe(dark);
      expect(seen.least).toBeGreaterThan(4.5);
    }
  }
  expect(warnings).toEqual([]);
  await runLabCommand(page, "apputils:change-theme", { theme: "JupyterLab Light" });
  await page.close();
});

test.each([
  ["10,000 tasks", "await sc.range(0, 20000, 1, 10000).count()"],
  [
    "500 iterations",
    `const points = sc.range(0, 100, 1, 4).cache();
for (let i = 0; i < 500; i++) await points.keyBy((n) => n % 3).reduceByKey((a, b) => a + b + i, 2).count();`,
  ],
])("%s add under 300 KB to the saved notebook", async (name, code) => {
  const file = `${name.replace(/\W/g, "")}.ipynb`;
  const page = await lab.open(file, [`%config kindling.cache=manual\n${code}`, "%dag"]);
  await runAll(page);
  await chart(page, 1).getByText(name).first().waitFor();
  await page.waitForFunction("window.jupyterapp.shell.currentWidget.model.toString().includes('image/png')");
  await runLabCommand(page, "docmanager:save");
  const { size } = statSync(join(lab.root, file));
  expect(size).toBeGreaterThan(20_000);
  expect(size).toBeLessThan(300_000);
  await page.close();
});
