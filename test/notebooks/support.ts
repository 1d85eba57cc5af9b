import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csvParse } from "d3-dsv";
import { expect, onTestFinished } from "vitest";
import { readNotebook, textOf } from "#kernel/cli/notebook.js";
import { CHECKOUT } from "../support/command.js";
import { type Execution, startKernel } from "../support/kernel.js";

export const NOTEBOOKS = join(CHECKOUT, "notebooks");
export const DATA = join(CHECKOUT, "node_modules/vega-datasets/data");

export function readCsv(file: string) {
  return csvParse(readFileSync(join(DATA, file), "utf8"));
}

export type NotebookRun = Awaited<ReturnType<typeof runNotebook>>;

/** Runs a notebook in a kernel that lasts until the test ends. */
export async function runNotebook(name: string, settings: Record<string, string> = {}) {
  const kernel = await startKernel({ cwd: NOTEBOOKS, settings });
  onTestFinished(() => kernel.shutdown());
  const cells: Record<string, Execution> = {};
  for (const { id, cell_type, source } of readNotebook(join(NOTEBOOKS, `${name}.ipynb`)).cells) {
    if (cell_type === "code") cells[id as string] = await kernel.run(textOf(source));
  }
  return {
    /** What each cell showed, by its id. */
    cells,
    /** All that a cell displayed, as plain text. */
    shown: (id: string) => cells[id].displays.map((bundle) => bundle["text/plain"]).join("\n"),
    /** An expression's value, once the last cell has run. */
    value: async (code: string) => JSON.parse((await kernel.run(`console.log(JSON.stringify(${code}))`)).stdout),
  };
}

/** Stands for `number` in a comparison, whatever order its terms were added in. */
export function about(number: number) {
  return expect.closeTo(number, 6);
}

export function sum(numbers: readonly number[]) {
  return numbers.reduce((a, b) => a + b, 0);
}
