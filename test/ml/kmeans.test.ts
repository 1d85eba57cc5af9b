import fc from "fast-check";
import { expect, test } from "vitest";
import { Assigner } from "#engine/api/ml/assigner.js";
import { nearestCenter, packPoints, squaredDistance } from "#engine/api/ml/points.js";
import { KMeans } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { range, startCluster } from "../embedded/cluster.js";

const { sc } = startCluster();
const random = seededRandom(1);
const MEANS = [
  [0, 0],
  [0, 50],
  [50, 0],
  [50, 50],
  [100, 100],
];
const blobs = range(2000).map((i) => MEANS[i % 5].map((x) => x + random() - 0.5));
const rounded = ({ clusterCenters }) =>
  clusterCenters.map((center) => center.map((x) => Math.round(x) + 0).join()).sort();

test("the SIMD kernel agrees with the plain loop, bit for bit", () => {
  const coordinate = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.double({ min: -1e6, max: 1e6, noNaN: true }));
  const cases = fc.integer({ min: 1, max: 9 }).chain((length) => {
    const points = (maxLength) =>
      fc.array(fc.array(coordinate, { minLength: length, maxLength: length }), {
        minLength: 1,
        maxLength,
        size: "max",
      });
    return fc.tuple(points(40), points(6));
  });
  const property = fc.property(cases, ([points, centers]) => {
    const assigner = new Assigner(centers);
    const [block] = packPoints(points);
    assigner.add(block);
    const rows = centers.map((center) => [...center, 0].fill(0));
    for (const [i, point] of points.entries()) {
      const c = nearestCenter(point, centers);
      expect([assigner.label(i), assigner.distance(i)]).toEqual([c, squaredDistance(point, centers[c])]);
      for (const [j, x] of [...point, 1].entries()) rows[c][j] += x;
    }
    expect([...assigner.rows()]).toEqual(rows.flat());
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("k-means|| finds well-separated clusters, and a seed repeats exactly", async () => {
  const points = sc.parallelize(blobs, 3);
  const seen = [];
  const model = await KMeans.train(points, { k: 5, seed: 7, onIteration: ({ cost }) => seen.push(cost) });
  expect(rounded(model)).toEqual(MEANS.map(String).sort());
  expect([model.converged, model.costs]).toEqual([true, seen]);
  expect(await KMeans.train(points, { k: 5, seed: 7 })).toEqual(model);
  expect(await sc.getRDDStorageInfo()).toEqual([]);

  const cost = blobs.reduce(
    (sum, point) => sum + squaredDistance(point, model.clusterCenters[model.predict(point)]),
    0,
  );
  expect((await model.computeCost(points)) / cost).toBeCloseTo(1, 12);
  expect([...(await points.map((point) => model.predict(point)).countByValue()).values()]).toEqual([
    400, 400, 400, 400, 400,
  ]);
  expect(await model.predict(points).take(5)).toEqual(blobs.slice(0, 5).map((point) => model.predict(point)));
});

test("uncached input is computed once, and cached input stays cached", async () => {
  const reads = sc.accumulator();
  const points = sc.parallelize(blobs, 3).map((point) => {
    reads.add(1);
    return point;
  });
  await KMeans.train(points, { k: 5, seed: 1 });
  expect(reads.value).toBe(2000);
  await KMeans.train(points.cache(), { k: 5, seed: 1 });
  expect((await sc.getRDDStorageInfo()).map(({ id }) => id)).toEqual([points.id]);
  await points.unpersist();
});

test("an empty cluster takes the farthest point", async () => {
  const model = await KMeans.train(sc.parallelize([[0], [1], [10]], 2), { initialCenters: [[0], [1000]] });
  expect(model.clusterCenters).toEqual([[0.5], [10]]);
});

test("with k above the number of distinct points, each is a centre", async () => {
  const model = await KMeans.train(
    sc.parallelize(
      range(90).map((i) => [i % 3, 1]),
      7,
    ),
    { k: 10 },
  );
  expect([rounded(model), model.costs.at(-1)]).toEqual([["0,1", "1,1", "2,1"], 0]);
});

test.each([
  [[[1, 2], [1]], 1, { k: 1 }, /found lengths 2 and 1/],
  [[[1, 2], [1]], 2, { k: 1 }, /found lengths \d and \d/],
  [[[1, Number.NaN]], 1, { k: 1 }, /coordinate 1 is NaN/],
  [[["1"]], 1, { k: 1 }, /coordinate 0 is a string/],
  [[1, 2], 1, { k: 1 }, /an array of numbers/],
  [[[1e200], [-1e200]], 1, { k: 1 }, /overflow/],
  [[], 2, { k: 1 }, /the RDD is empty/],
  [[], 2, { initialCenters: [[1]] }, /the RDD is empty/],
  [[[1]], 1, { k: 0 }, /k must be a whole number/],
  [[[1]], 1, { k: 2, initialCenters: [[1]] }, /k is 2, and there are 1/],
  [[[1]], 1, { k: 1, maxIter: 3 }, /no option maxIter/],
])("%j in %i partitions with %j is refused", async (points, slices, options, message) => {
  await expect(KMeans.train(sc.parallelize(points, slices), options)).rejects.toThrow(message);
  expect(sc.getPersistentRDDs().size).toBe(0);
});
