// The longer notebooks, each against values computed here with plain arrays, and two others in JupyterLab.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetRead } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { Locator } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { about, DATA, NOTEBOOKS, readCsv, runNotebook, sum } from "../notebooks/support.js";
import type { Json } from "../support/kernel.js";
import { runAll, runLabCommand, startLab } from "../support/lab.js";

let delays: number[];
let distances: number[];
let origins: string[];

async function readColumn(name: string) {
  const file = await asyncBufferFromFile(join(DATA, "flights-3m.parquet"));
  const rows = await new Promise<unknown[][]>((onComplete, reject) => {
    parquetRead({ file, compressors, columns: [name], onComplete }).catch(reject);
  });
  return rows.map(([value]) => value);
}

beforeAll(async () => {
  delays = (await readColumn("delay")).map(Number);
  distances = (await readColumn("distance")).map(Number);
  origins = (await readColumn("origin")).map(String);
});

const countOver = (values: number[], limit: number) => values.filter((value) => value > limit).length;
const byLevel = (rows: Json[]): Json => Object.fromEntries(rows.map((row) => [row.level, row]));
const rulesIn = (text: string) => [...text.matchAll(/^Advice: (\S+ · \w+)/gm)].map(([, rule]) => rule);

test("storage-levels.ipynb gives one answer at every level, and each level stores as its text says", async () => {
  const { value } = await runNotebook("storage-levels");
  expect(await value("[...roomy, ...tight].map(({ late }) => late)")).toEqual(Array(9).fill(countOver(delays, 15)));

  const roomy = byLevel(await value("roomy"));
  const [plain, compressed] = [roomy.MEMORY_ONLY.memoryMB, roomy.MEMORY_ONLY_SER.memoryMB];
  // Both columns fit in 16 bits.
  expect(plain).toBeCloseTo((4 * delays.length) / 2 ** 20, 0);
  expect(compressed).toBeLessThan(plain);
  expect(roomy).toMatchObject({
    NONE: { partitionsStored: 0 },
    MEMORY_ONLY: { partitionsStored: 11, diskMB: 0 },
    MEMORY_ONLY_2: { partitionsStored: 11, memoryMB: expect.closeTo(2 * plain, 0) },
    OFF_HEAP: { partitionsStored: 11, memoryMB: compressed, diskMB: 0 },
    DISK_ONLY: { partitionsStored: 11, memoryMB: 0, diskMB: expect.closeTo(compressed, 0) },
  });

  const tight = byLevel(await value("tight"));
  expect(tight.MEMORY_ONLY.partitionsStored).toBeLessThan(tight.MEMORY_ONLY_SER.partitionsStored);
  expect(tight.MEMORY_AND_DISK.partitionsStored).toBe(11);
  expect(tight.MEMORY_AND_DISK.diskMB).toBeGreaterThan(0);
});

test("evictions.ipynb shows the fight, is advised to use the disk, and then computes nothing twice", async () => {
  const { shown, value } = await runNotebook("evictions");
  const rounds = [1, 2, 3].map((n) => ({ late: countOver(delays, 15 * n), long: countOver(distances, 500 * n) }));
  expect(await value("{ fighting, settled }")).toMatchObject({ fighting: rounds, settled: rounds });

  expect(shown("storage-before")).toMatch(/delays: .* dropped to make room for distances/);
  expect(shown("storage-before")).toMatch(/distances: .* dropped to make room for delays/);
  expect(rulesIn(shown("explain")).sort()).toEqual(["cache-thrash · delays", "cache-thrash · distances"]);
  expect(shown("explain")).toContain("StorageLevel.MEMORY_AND_DISK");

  // The totals keep the fight, whose last three rounds each computed 8 partitions again. Each level was filled once.
  const settled = { levelName: "MEMORY_AND_DISK", cachedPartitions: 11, misses: 2 * 11 + 3 * 8, recomputed: 3 * 8 };
  expect(await value("sc.status().caches.filter(({ unpersisted }) => !unpersisted)")).toMatchObject([settled, settled]);
});

test("cleaning.ipynb finds the delays out of California, and gets the advice that its text describes", async () => {
  const { shown, value } = await runNotebook("cleaning");
  const california = new Set(readCsv("airports.csv").flatMap(({ iata, state }) => (state === "CA" ? iata : [])));
  const byAirport: Record<string, number[]> = {};
  for (const [row, origin] of origins.entries()) {
    if (!california.has(origin) || delays[row] < -60 || delays[row] > 720) continue;
    byAirport[origin] ??= [];
    byAirport[origin].push(delays[row]);
  }
  const mean = (values: number[]) => about(sum(values) / values.length);
  const kept = Object.values(byAirport).flat();
  const summary = { flights: kept.length, meanDelay: mean(kept) };
  expect(await value("[uncached, cached]")).toMatchObject([summary, summary]);
  const means = Object.fromEntries(Object.entries(byAirport).map(([airport, values]) => [airport, mean(values)]));
  expect(await value("[grouped, reduced].map((means) => Object.fromEntries(means))")).toEqual([means, means]);

  const [grouped, reduced] = await value("shuffled");
  expect(grouped.records).toBe(kept.length);
  expect(reduced.records).toBeLessThanOrEqual(11 * Object.keys(byAirport).length);

  expect(rulesIn(shown("clean"))).toEqual(["missing-persist · clean"]);
  expect(rulesIn(shown("needless"))).toEqual(["unnecessary-persist · labels"]);
  expect(rulesIn(shown("group"))).toContain("group-then-reduce · groupByKey");
});

function pageRank(iterations: number) {
  const routes = readCsv("flights-airport.csv");
  const departures = new Map<string, number>();
  for (const { origin, count } of routes) departures.set(origin, (departures.get(origin) ?? 0) + Number(count));
  let ranks = new Map([...departures.keys()].map((airport) => [airport, 1]));
  for (let i = 0; i < iterations; i++) {
    const next = new Map([...departures.keys()].map((airport) => [airport, 0.15]));
    for (const { origin, destination, count } of routes) {
      const sent = (Number(ranks.get(origin)) * Number(count)) / Number(departures.get(origin));
      next.set(destination, (next.get(destination) ?? 0.15) + 0.85 * sent);
    }
    ranks = next;
  }
  return [...ranks].sort(([, a], [, b]) => b - a);
}

test("pagerank.ipynb ranks as a plain loop does, before and after it loses an executor", async () => {
  const { cells, value } = await runNotebook("pagerank");
  const ranks = pageRank(20);
  expect(await value("top")).toEqual(ranks.slice(0, 8).map(([airport, rank]) => [airport, about(rank)]));

  const [partitioned, forgotten] = await value("partitioning");
  expect([partitioned.stages, forgotten.stages]).toEqual([11, 22]);
  expect(forgotten.shuffledBytes).toBeGreaterThan(2 * partitioned.shuffledBytes);

  const [persisted, checkpointed] = await value("lineages");
  expect(persisted.linesOfLineage).toBeGreaterThan(100);
  expect(checkpointed.linesOfLineage).toBeLessThan(5);

  expect(await value("sc.status().executors.filter(({ lost }) => lost).length")).toBe(1);
  expect(cells.kill.stderr).toMatch(/^Lost an executor with .* of persisted, .*and 1 more RDD \(/);
  const recoveries: Json[] = await value("recoveries");
  const total = about(sum(ranks.map(([, rank]) => rank)));
  expect(recoveries.map(({ totalRank }) => totalRank)).toEqual([total, total, total]);
  expect(recoveries[0]).toMatchObject({ run: "replicated", partitionsMadeAgain: 0 });
  expect(recoveries[2].partitionsMadeAgain).toBeGreaterThan(0);
});

/** Clears a notebook's saved outputs and runs it, with nothing written to stderr but that a slow run wasted time. */
async function runInLab(file: string) {
  const lab = await startLab({ prepare: (root) => copyFileSync(join(NOTEBOOKS, file), join(root, file)) });
  onTestFinished(() => lab.stop());
  const page = await lab.open(file);
  await runLabCommand(page, "notebook:clear-all-cell-outputs");
  await expect.poll(() => page.locator(".jp-OutputArea-child").count()).toBe(0);
  await runAll(page);
  const stderr = await page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').allInnerTexts();
  expect(stderr.filter((text) => !/^About .* went on avoidable work .*\s*$/.test(text))).toEqual([]);
  return page;
}

test("kmeans.ipynb runs in JupyterLab, which draws its DAG, its cache, its cost and its clusters", async () => {
  const page = await runInLab("kmeans.ipynb");
  const charts = page.locator(".jp-RenderedVegaLite :is(svg, canvas).marks");
  await charts.nth(0).getByText("10 jobs").first().waitFor();
  await charts.nth(1).getByText("points holds").first().waitFor();
  // JupyterLab draws the next two on a canvas: one line, and eight clusters.
  await expect.poll(() => strongColors(charts.nth(2)), { timeout: 30_000 }).toBe(1);
  await expect.poll(() => strongColors(charts.nth(3)), { timeout: 30_000 }).toBe(8);
  await charts.getByText("Cost by number of clusters").waitFor();
  await charts.getByText("PCA of 4 features").waitFor();
});

test("flights.ipynb runs in JupyterLab, which draws its tables and its charts", async () => {
  const page = await runInLab("flights.ipynb");
  const charts = page.locator(".jp-RenderedVegaLite :is(svg, canvas).marks");
  const worst = page.locator("table", { hasText: "median" }).locator("tbody tr").first();
  expect(await worst.locator("td").allInnerTexts()).toEqual(["St Louis", "2001-06-04", "93.7", "14.8"]);
  await charts.nth(0).getByText("mean of percent_late by day").waitFor();
  await charts.nth(1).getByText("daily", { exact: true }).first().waitFor();
  // One colour for each length of a spell, and the blends at the edges of thin bars.
  await expect.poll(() => strongColors(charts.nth(2)), { timeout: 30_000 }).toBeGreaterThanOrEqual(4);
  await charts.nth(3).getByText("MEMORY_AND_DISK").first().waitFor();
});

/** How many colours other than greys fill a fair part of a canvas. */
function strongColors(chart: Locator) {
  return chart.evaluate((canvas: HTMLCanvasElement) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    const areas = new Map<string, number>();
    for (let i = 0; i < pixels.length; i += 4) {
      const [r, g, b] = pixels.slice(i, i + 3);
      if (r !== g || g !== b) areas.set(`${r} ${g} ${b}`, (areas.get(`${r} ${g} ${b}`) ?? 0) + 1);
    }
    return [...areas.values()].filter((area) => area > 300).length;
  });
}
