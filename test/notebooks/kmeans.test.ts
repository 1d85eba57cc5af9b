// The notebooks that take longer are run by test/lab/notebooks.test.ts.

import { expect, test } from "vitest";
import { VEGA_LITE } from "#kernel/charts/bundle.js";
import { about, readCsv, runNotebook, sum } from "./support.js";

const rows = readCsv("zipcodes.csv");
const points = rows
  .map(({ longitude, latitude }) => [+longitude, +latitude])
  .filter(([x, y]) => x > -125 && x < -66 && y > 24 && y < 50);

/** One iteration of Lloyd's algorithm, over plain arrays. */
function move(centers: number[][]) {
  const clusters = centers.map((): number[][] => []);
  for (const [x, y] of points) {
    const distances = centers.map(([cx, cy]) => Math.hypot(x - cx, y - cy));
    clusters[distances.indexOf(Math.min(...distances))].push([x, y]);
  }
  return clusters.map((members) => [0, 1].map((axis) => sum(members.map((point) => point[axis])) / members.length));
}

test("kmeans.ipynb parses once for its cache, and finds the centres that a plain loop finds", async () => {
  const { cells, shown, value } = await runNotebook("kmeans");
  expect(cells.load.text).toBe(`{ points: ${points.length}, rowsParsed: ${rows.length} }`);

  let expected: number[][] = await value("start");
  for (let i = 0; i < 10; i++) expected = move(expected);
  const centers = expected.map((center) => center.map(about));
  expect(await value("{ centers, again }")).toEqual({ centers, again: centers });

  expect(await value("runs")).toMatchObject([
    { run: "uncached", rowsParsed: 10 * rows.length },
    { run: "cached", rowsParsed: 0 },
  ]);
  expect(shown("dag")).toContain("40 partitions read from the cache");
  expect(shown("explain")).toContain("40 tasks repeated earlier work");
  expect(shown("storage")).toMatch(/points \(MEMORY_ONLY, .*\): 4 in memory/);

  const { clusterCenters, converged } = await value("model");
  expect(converged).toBe(true);
  expect(clusterCenters).toHaveLength(8);
  for (const [index, [x, y]] of move(clusterCenters).entries()) {
    expect(Math.hypot(x - clusterCenters[index][0], y - clusterCenters[index][1])).toBeLessThan(0.01);
  }

  const map = cells.plot.displays.find((bundle) => bundle[VEGA_LITE]);
  expect(map?.["image/png"]).toBeDefined();
  expect(JSON.stringify(map?.[VEGA_LITE]).match(/"zips":/g)).toHaveLength(await value("squares.length"));
  expect(sum(await value("squares.map(({ zips }) => zips)"))).toBe(points.length);

  // scikit-learn's costs for the scaled penguins, as the best of 100 runs.
  const sweep = await value("sweep");
  expect(sweep.slice(0, 2).map(({ cost }) => cost.toFixed(2))).toEqual(["565.71", "379.39"]);
  expect(sweep.map(({ k }) => k)).toEqual([2, 3, 4, 5, 6, 7]);
  expect(Math.max(...sweep.map(({ silhouette }) => silhouette))).toBe(sweep[0].silhouette);
  expect(cells.draw.text).toContain("explaining 88.2% of the variance");
  const counts: Record<string, number>[] = await value("await species.drop('Species').collect()");
  expect(counts.map((row) => Math.max(...Object.values(row)))).toEqual([127, 63, 123]);
}, 120_000);
