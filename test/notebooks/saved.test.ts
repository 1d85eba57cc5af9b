// The notebooks as a reader finds them, before running anything. `npm run notebooks` saves them.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { VEGA_LITE } from "#kernel/charts/bundle.js";
import { textOf } from "#kernel/cli/notebook.js";
import type { Json } from "../support/kernel.js";
import { NOTEBOOKS } from "./support.js";

describe.each(readdirSync(NOTEBOOKS).filter((file) => file.endsWith(".ipynb")))("%s", (file) => {
  const text = readFileSync(join(NOTEBOOKS, file), "utf8");
  const cells: Json[] = JSON.parse(text).cells;
  const code = cells.filter((cell) => cell.cell_type === "code");
  const outputs: Json[] = code.flatMap((cell) => cell.outputs);

  test("was saved from one run, top to bottom, with no error", () => {
    expect(code.map((cell) => cell.execution_count)).toEqual(code.map((_, index) => index + 1));
    expect(outputs.filter((output) => output.output_type === "error")).toEqual([]);
  });

  test("has charts that show without Vega or trust", () => {
    const charts = outputs.filter((output) => output.data?.[VEGA_LITE]);
    expect(charts).not.toEqual([]);
    for (const { data } of charts) expect(data["image/png"]).toMatch(/^iVBOR/);
  });

  test("is small, and holds no absolute path", () => {
    expect(text.length).toBeLessThan(700_000);
    expect(text.match(/(?<=[\s"'>]|file:\/\/)(\/[\w.-]+){2,}/g)).toBeNull();
  });

  test("links only to files that exist", () => {
    const prose = cells.flatMap((cell) => (cell.cell_type === "markdown" ? textOf(cell.source) : [])).join("\n");
    const links = [...prose.matchAll(/\]\((?!https:)([^)#]+)/g)].map(([, link]) => link);
    expect(links.filter((link) => !existsSync(join(NOTEBOOKS, link)))).toEqual([]);
  });
});
