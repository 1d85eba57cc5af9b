// Correcting the last totals must give what a whole pass gives, whatever an executor has kept.

import fc from "fast-check";
import { expect, test } from "vitest";
import { findClusters } from "#engine/api/ml/clustering/clusters.js";
import { anchorOf } from "#engine/api/ml/clustering/layout.js";
import { currentNotes, forgetNotes, Notes } from "#engine/api/ml/clustering/notes.js";
import { answerAll } from "#engine/api/ml/clustering/passes.js";
import { blockOf } from "#engine/api/ml/data/blocks.js";
import { nearestCenter, squaredDistance } from "#engine/api/ml/vectors.js";
import { seededRandom } from "#engine/values/random.js";
import { range } from "../embedded/cluster.js";
import { COORDINATES } from "./coordinates.js";

/** The points in three blocks, one of each layout. */
function blocksOf(points) {
  const third = Math.floor(points.length / 3);
  const [packed, inRows, inColumns] = [points.slice(0, third), points.slice(third, 2 * third), points.slice(2 * third)];
  const dimension = points[0].length;
  const coordinates = range(dimension).map((j) => Float64Array.from(inColumns, (point) => point[j]));
  return [
    blockOf(packed),
    { count: third, dimension, rows: Float64Array.from(inRows.flat()), coordinates: [] },
    { count: inColumns.length, dimension, rows: null, coordinates },
  ];
}

function plainMoves(points, since, centers) {
  const anchor = anchorOf(blockOf(centers));
  const k = centers.length;
  const [costs, counts, sums] = [1, 1, anchor.length].map((length) => new Float64Array(2 * k * length));
  const add = (point, c, row) => {
    costs[row] += squaredDistance(point, centers[c]);
    counts[row]++;
    for (const [j, value] of point.entries()) sums[row * anchor.length + j] += value - anchor[j];
  };
  for (const point of points) {
    const [from, to] = [nearestCenter(point, since), nearestCenter(point, centers)];
    if (from === to) continue;
    add(point, to, to);
    add(point, from, k + from);
  }
  return { costs, sums, counts };
}

const asText = ({ costs, sums, counts }) => [costs.join(), sums.join(), counts.join()];

const cases = fc.record({
  seed: fc.nat(),
  dimension: fc.oneof(fc.integer({ min: 1, max: 7 }), fc.constant(33)),
  k: fc.oneof(fc.integer({ min: 1, max: 9 }), fc.constant(32)),
  count: fc.integer({ min: 3, max: 400 }),
  scale: fc.constantFrom(1, 1, 1e-170, 1e160),
  offset: fc.constantFrom(0, 0, -1e9, 1e15),
  steps: fc.array(
    fc.record({
      shift: fc.constantFrom(0, 1e-3, 1e-3, 0.3, 1e4),
      mishap: fc.constantFrom("none", "none", "none", "notes lost", "task stopped", "pass missed"),
    }),
    { minLength: 3, maxLength: 5 },
  ),
});

test.each(Object.entries(COORDINATES))("moves are those of a plain loop, with any notes: %s", (_, coordinate) => {
  const property = fc.property(cases, ({ seed, dimension, k, count, scale, offset, steps }) => {
    const random = seededRandom(seed);
    const draw = () => range(dimension).map(() => (coordinate(random) + offset) * scale);
    const distinct = range(count).map(draw);
    const once = blocksOf(distinct);
    // A cache of a union may hold the same batch twice.
    const [points, blocks] = [
      [...distinct, ...distinct.slice(0, once[0].count)],
      [...once, once[0]],
    ];
    function* stopping() {
      yield* blocks.slice(0, 2);
      throw new Error("stopped");
    }
    let runs = [range(k).map(draw), range(k).map(draw)];
    for (const { shift, mishap } of steps) {
      const before = runs;
      runs = runs.map((centers) => centers.map((center) => center.map((x) => x + shift * scale * coordinate(random))));
      const questions = runs.map((centers, i) => ({ centers: blockOf(centers), since: blockOf(before[i]) }));
      if (mishap === "pass missed") continue;
      if (mishap === "notes lost") forgetNotes();
      if (mishap === "task stopped") expect(() => answerAll(stopping(), questions)).toThrow("stopped");
      expect(answerAll(blocks, questions).map(asText)).toEqual(
        runs.map((centers, i) => asText(plainMoves(points, before[i], centers))),
      );
    }
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});

test("with notes, a pass does not read the points that stay in their cluster", () => {
  const blocks = [blockOf(range(100).map((i) => [i % 2, i / 1000]))];
  const at = (y) => blockOf([0, 1].map((x) => [x, y]));
  answerAll(blocks, [{ since: at(0), centers: at(0.01) }]);
  const notes = currentNotes();
  const watched = new Set();
  const { numbers } = blocks[0];
  Object.defineProperty(blocks[0], "numbers", { get: () => watched.add("numbers") && numbers });
  answerAll(blocks, [{ since: at(0.01), centers: at(0.02) }]);
  expect([watched.size, currentNotes() === notes]).toEqual([0, true]);
  forgetNotes();
  answerAll(blocks, [{ since: at(0.02), centers: at(0.03) }]);
  expect(watched.size).toBe(1);
});

test("notes stop growing at 64 MiB", () => {
  const [notes, kept, words] = [new Notes(), new WeakMap(), new Int32Array(6 * 2 ** 20)];
  const blocks = range(3).map(() => blockOf([[0]]));
  for (const block of blocks) notes.keep(kept, block, words);
  expect(blocks.map((block) => kept.has(block))).toEqual([true, true, false]);
});

/** The clusters of each set of centres in turn, and the kinds of pass that each took. */
async function follow(points, centerSets) {
  const blocks = blocksOf(points);
  const found = [];
  for (const centers of centerSets) {
    const run = findClusters(blockOf(centers), found.at(-1)?.clusters);
    const passes = [];
    let step = await run.next();
    for (; !step.done; step = await run.next(answerAll(blocks, [step.value])[0])) {
      passes.push(step.value.since ? "moves" : "whole");
    }
    found.push({
      clusters: step.value,
      passes: passes.join(),
      whole: answerAll(blocks, [{ centers: blockOf(centers) }])[0],
    });
  }
  return found;
}

test.each([0, 2 ** 40])("corrected totals are a whole pass's to 1e-12, at %d from the origin", async (offset) => {
  const random = seededRandom(2);
  const draw = () => range(3).map(() => offset + 1 + random());
  const start = range(5).map(draw);
  const centerSets = range(20).map(() => start.map((center) => center.map((x) => x + random() / 10)));
  for (const { clusters, whole, passes } of (await follow(range(900).map(draw), centerSets)).slice(1)) {
    expect([passes, clusters.counts]).toEqual(["moves", whole.counts]);
    for (const part of ["costs", "sums"]) {
      expect(
        Math.max(...clusters[part].map((x, i) => Math.abs(x - whole[part][i]) / (whole[part][i] || 1))),
      ).toBeLessThan(1e-12);
    }
  }
});

test("a far point that leaves a cluster takes no digits with it", async () => {
  const points = [[1e15], [2e15], ...range(20).map((i) => [i / 7])];
  const [, { clusters, whole, passes }] = await follow(points, [
    [[1], [3e15]],
    [[1], [1.5e15]],
  ]);
  expect([passes, asText(clusters)]).toEqual(["moves,whole", asText(whole)]);
});
