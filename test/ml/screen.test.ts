// The screen on 16-bit integers must never change a result: the kernel equals the plain loop, bit for bit.

import fc from "fast-check";
import { expect, test } from "vitest";
import { Assigner } from "#engine/api/ml/clustering/assigner.js";
import { fitFrame, gridOf } from "#engine/api/ml/clustering/grid.js";
import { anchorOf } from "#engine/api/ml/clustering/layout.js";
import { blockOf, pointAt } from "#engine/api/ml/data/blocks.js";
import { packPoints } from "#engine/api/ml/data/packing.js";
import { nearestCenter, squaredDistance } from "#engine/api/ml/vectors.js";
import { seededRandom } from "#engine/values/random.js";
import { range } from "../embedded/cluster.js";
import { COORDINATES } from "./coordinates.js";

/** `sample` decides the grid, which may so fit the points badly. */
function expectPlainResult(points, centers, sample = points) {
  const centerBlock = blockOf(centers);
  const anchor = anchorOf(centerBlock);
  const assigner = new Assigner([centerBlock], blockOf(sample));
  const found = [];
  for (const block of packPoints({ records: points }, { learner: "KMeans" })) {
    assigner.load(block);
    assigner.assign(0);
    for (let i = 0; i < block.count; i++) found.push(`${assigner.labels[i]} at ${assigner.distances[i]}`);
  }
  const [totals] = assigner.finish();

  const sums = new Float64Array(centers.length * anchor.length);
  const counts = new Float64Array(centers.length);
  const plain = points.map((point) => {
    const c = nearestCenter(point, centers);
    for (let j = 0; j < point.length; j++) sums[c * anchor.length + j] += point[j] - anchor[j];
    counts[c]++;
    return `${c} at ${squaredDistance(point, centers[c])}`;
  });
  expect(found.join("\n")).toBe(plain.join("\n"));
  expect([totals.sums.join(), totals.counts.join()]).toEqual([sums.join(), counts.join()]);
}

const cases = fc.record({
  seed: fc.nat(),
  dimension: fc.oneof(fc.integer({ min: 1, max: 12 }), fc.constantFrom(33, 100)),
  k: fc.integer({ min: 1, max: 30 }),
  count: fc.integer({ min: 1, max: 90 }),
  scale: fc.constantFrom(1, 1, 1, 1e-7, 1e9, 1e-60, 1e60, 1e-170, 1e160),
  offset: fc.constantFrom(0, 0, 1e3, -1e9, 1e15),
  sampleScale: fc.constantFrom(1, 1, 0, 1e3),
});

test.each(Object.entries(COORDINATES))("the kernel equals the plain loop: %s", (_, coordinate) => {
  const property = fc.property(cases, ({ seed, dimension, k, count, scale, offset, sampleScale }) => {
    const random = seededRandom(seed);
    const draw = (size = 1) => range(dimension).map(() => (coordinate(random) * size + offset) * scale);
    const centers = range(k).map(() => draw());
    const pick = () => centers[Math.floor(random() * k)];
    // Half the points lie next to the plane between two centres, nearer than the grid can tell.
    const between = (a, b, share) => a.map((x, j) => x + (b[j] - x) * share);
    const points = range(count).map((i) =>
      i % 2 ? draw() : between(pick(), pick(), 0.5 + (random() - 0.5) * 10 ** (-3 - 13 * random() ** 3)),
    );
    expectPlainResult(points, centers, [draw(sampleScale)]);
  });
  fc.assert(property, { seed: 3, numRuns: 150 });
});

test("a lent block gives what a packed one does, whatever the workspace held before", () => {
  const assignAll = (centers, block) => {
    const assigner = new Assigner([centers], block);
    assigner.load(block);
    assigner.assign(0);
    return [assigner.labels.slice(0, block.count), assigner.distances.slice(0, block.count), assigner.finish()];
  };
  const sizes = [fc.nat(), fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 40 })] as const;
  const property = fc.property(...sizes, (seed, dimension, count) => {
    const random = seededRandom(seed);
    const draw = (length) => range(length).map(() => range(dimension).map(() => random()));
    const [points, centers] = [draw(count), blockOf(draw(3))];
    const coordinates = range(dimension).map((j) => Float64Array.from(points, (point) => point[j]));
    const inRows = { count, dimension, rows: Float64Array.from(points.flat()), coordinates: [] };
    const inColumns = { count, dimension, rows: null, coordinates };
    const lent = [assignAll(centers, inRows), assignAll(centers, inColumns)];
    const packed = assignAll(centers, blockOf(points));
    expect(lent).toEqual([packed, packed]);
    for (const block of [inRows, inColumns]) expect(range(count).map((i) => pointAt(block, i))).toEqual(points);
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});

test.each([16, 301])("the margin covers the worst rounding in %i dimensions", (dimension) => {
  // The first centre is the grid's origin, and the far sample alone fixes its step.
  const sample = [range(dimension).map(() => 1)];
  const { scale } = fitFrame(blockOf([range(dimension).map(() => 0)]), blockOf(sample));
  const inSteps = (first, others) => range(dimension).map((j) => (j === 0 ? first : others) / scale);
  // In all coordinates but the first, rounding turns two distances of 49 into 50 for the nearer centre, and 48.
  const [point, nearer, farther] = [inSteps(0, 149.499), inSteps(0, 198.501), inSteps(Math.sqrt(dimension), 100.501)];
  const centers = [inSteps(0, 0), farther, nearer, inSteps(0, -150), inSteps(0, -160)];
  expect(fitFrame(blockOf(centers), blockOf(sample))).toMatchObject({ origin: { 1: 0 }, scale });
  expect(nearestCenter(point, centers)).toBe(2);
  expectPlainResult([point], centers, sample);
});

test("a centre that was drawn in to the grid does not take points from a nearer one", () => {
  const random = seededRandom(1);
  const centers = [...range(20).map(() => [random(), random()]), [1e6, 0]];
  const points = range(4000).map((i) => [i / 400, 0]);
  const frame = fitFrame(blockOf(centers), blockOf(centers.slice(0, 1)));
  expect(gridOf(frame, blockOf(centers)).inside).toHaveLength(20);
  expectPlainResult(points, centers, centers.slice(0, 1));
});
