// Plays a scripted session in real kernels. In a script, `// %% NAME` starts a cell, `// %% again NAME` runs an earlier
// cell unchanged, and `// %% restart` starts a new kernel. A comment marks each place where a cache could go: "best" at
// the best placement by hand, and "all" at every other named step.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startKernel, type TestKernel } from "../../support/kernel.js";
import { dataFor, evaluate, here, SETTINGS } from "../measure.js";
import { flightsFolder } from "../wide/data.js";
import { logFolder } from "./logs.js";

export interface Step {
  readonly name: string;
  /** Undefined for the restart. */
  readonly code?: string;
}

/** What each way of placing caches puts at the "best" marks, and at the "all" marks. */
const PLACEMENTS = {
  none: ["", ""],
  best: [".cache()", ""],
  durable: ['.persist("DURABLE")', ""],
  all: ['.persist("MEMORY_ONLY")', '.persist("MEMORY_ONLY")'],
};

export function stepsOf(session: string, placement: keyof typeof PLACEMENTS): Step[] {
  const [best, all] = PLACEMENTS[placement];
  const script = readFileSync(here(`sessions/${session}.cells`), "utf8");
  const placed = script.replaceAll("/*best*/", best).replaceAll("/*all*/", all);
  const codes = new Map<string, string>();
  return [...placed.matchAll(/^\/\/ %% (.*)\n((?:(?!\/\/ %% ).*\n)*)/gm)].map(([, name, code]) => {
    if (name === "restart") return { name };
    if (code) codes.set(name, code);
    return { name, code: codes.get(name.replace(/^again /, "")) as string };
  });
}

/** A kernel whose executors and SQL engine have started, so that no cell is charged for that. */
export async function warmKernel(settings: Record<string, string>, scale = 1) {
  const kernel = await startKernel({ settings: { ...SETTINGS, ...settings } });
  await kernel.run(`
    const DATA = ${JSON.stringify(logFolder(scale))};
    const FLIGHTS = ${JSON.stringify(await flightsFolder(3e6))};
    const POINTS = ${JSON.stringify(dataFor(scale))};
    const VEGA = ${JSON.stringify(here("../../node_modules/vega-datasets/data"))};
    await Promise.all([sc.range(0, 2, 1, 2).map((n) => n + 1).count(), spark.range(1).count()]);`);
  return kernel;
}

export async function timeCell(kernel: TestKernel, code: string) {
  const start = performance.now();
  const { text } = await kernel.run(code);
  return { ms: performance.now() - start, answer: text };
}

/** The memory that a session's caches take, with one copy of each: no cell is run twice, and there is no restart. */
export async function cachedBytes(steps: readonly Step[], settings: Record<string, string>): Promise<number> {
  const kernel = await warmKernel(settings);
  try {
    for (const { name, code } of steps) {
      if (code === undefined) break;
      if (!name.startsWith("again ")) await kernel.run(code);
    }
    return await evaluate(kernel, "sc.status().caches.reduce((sum, cache) => sum + cache.memoryBytes, 0)");
  } finally {
    await kernel.shutdown();
  }
}

/** `scale` multiplies the logs and the points. The flights are a real file, and have one size. */
export async function play(steps: readonly Step[], given: Record<string, string>, scale = 1) {
  const store = mkdtempSync(join(tmpdir(), "kindling-bench-"));
  const settings = { "kindling.cache.dir": store, ...given };
  const cells = [];
  let kernel = await warmKernel(settings, scale);
  try {
    for (const { name, code } of steps) {
      if (code === undefined) {
        await kernel.shutdown();
        kernel = await warmKernel(settings, scale);
        continue;
      }
      cells.push({ name, ...(await timeCell(kernel, code)) });
    }
  } finally {
    await kernel.shutdown();
    rmSync(store, { recursive: true });
  }
  return { cells, ms: cells.reduce((sum, cell) => sum + cell.ms, 0) };
}
