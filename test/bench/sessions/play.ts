// Plays a scripted session in real kernels. In a script, `// %% NAME` starts a cell, `// %% again NAME` runs an earlier
// cell unchanged, and `// %% restart` starts a new kernel. A comment marks each place where a cache could go: "best" at
// the best placement by hand, and "all" at every other named step.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sum } from "#engine/util/collections.js";
import { startKernel, type TestKernel } from "../../support/kernel.js";
import { dataFor, evaluate, here, SETTINGS } from "../measure.js";
import { eventFolder } from "./events.js";
import { yearsOfFlights } from "./flights.js";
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
    const EVENTS = ${JSON.stringify(eventFolder(scale))};
    const FLIGHTS = ${JSON.stringify(await yearsOfFlights(scale))};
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
export async function cachedBytes(
  steps: readonly Step[],
  settings: Record<string, string>,
  scale = 1,
): Promise<number> {
  const kernel = await warmKernel(settings, scale);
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

export interface Side {
  readonly steps: readonly Step[];
  readonly settings: Record<string, string>;
}

export interface Run {
  readonly cells: { name: string; ms: number; answer?: string }[];
  readonly ms: number;
}

/**
 * Plays each side in a kernel of its own. They take turns at every cell, since a shared host can halve a program's
 * speed for a minute on end. `scale` multiplies the data.
 */
export async function play<Name extends string>(sides: Record<Name, Side>, scale = 1) {
  const store = mkdtempSync(join(tmpdir(), "kindling-bench-"));
  const players = Object.entries<Side>(sides).map(([name, { steps, settings }]) => ({
    name,
    steps,
    settings: { "kindling.cache.dir": join(store, name), ...settings },
    kernel: undefined as TestKernel | undefined,
    cells: [] as Run["cells"],
  }));
  const restart = async () => {
    for (const player of players) {
      await player.kernel?.shutdown();
      player.kernel = await warmKernel(player.settings, scale);
    }
  };
  try {
    await restart();
    for (const [at, { name, code }] of players[0].steps.entries()) {
      if (code === undefined) {
        await restart();
        continue;
      }
      const first = at % players.length;
      for (const { kernel, steps, cells } of [...players.slice(first), ...players.slice(0, first)]) {
        cells.push({ name, ...(await timeCell(kernel as TestKernel, steps[at].code as string)) });
      }
    }
  } finally {
    for (const { kernel } of players) await kernel?.shutdown();
    rmSync(store, { recursive: true });
  }
  const runs = players.map(({ name, cells }) => [name, { cells, ms: sum(cells, (cell) => cell.ms) }]);
  return Object.fromEntries(runs) as Record<Name, Run>;
}
