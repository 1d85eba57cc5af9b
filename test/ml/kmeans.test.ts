import { expect, test } from "vitest";
import { squaredDistance } from "#engine/api/ml/vectors.js";
import { JobCancelled, KMeans, KMeansModel } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { range, startCluster } from "../embedded/cluster.js";

const { sc, observe } = startCluster({ "kindling.cache": "manual" });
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

test("nInit keeps the cheapest of its runs, which share their passes", async () => {
  const points = sc.parallelize(
    range(600).map(() => [random(), random()]),
    3,
  );
  const options = { k: 12, seed: 2, maxIterations: 6, tolerance: 0 };
  const ends = new Map();
  const onIteration = ({ run, centers }) => ends.set(run, centers);
  const one = await observe(() => KMeans.train(points, options));
  const five = await observe(() => KMeans.train(points, { ...options, nInit: 5, onIteration }));

  const costs = await Promise.all([...ends.values()].map((centers) => new KMeansModel(centers).computeCost(points)));
  expect(new Set(costs).size).toBe(5);
  expect(await five.value.computeCost(points)).toBe(Math.min(...costs));
  expect(ends.get(1)).toEqual(one.value.clusterCenters);
  expect(five.of("jobStarted").length).toBe(one.of("jobStarted").length + 1);
});

test("a model that has not converged says so", async () => {
  const initialCenters = blobs.filter((_, i) => i % 5 === 0).slice(0, 4);
  const { value, of } = await observe(() => KMeans.train(sc.parallelize(blobs), { initialCenters, maxIterations: 1 }));
  expect(value.converged).toBe(false);
  expect(String(value)).toMatch(/^KMeans with k = 4, not converged after 1 iteration, cost/);
  expect(of("notice").map(({ text }) => text)).toEqual([
    "KMeans with k = 4 has not converged after 1 iteration. Raise maxIterations or tolerance.",
  ]);
});

test("points far from the origin lose no digits, and come to rest", async () => {
  const near = range(3000).map((i) => [(i % 2) * 4 + Math.round(random() * 2 ** 12) / 2 ** 12]);
  const [at0, far] = await Promise.all(
    [0, 2 ** 40].map((offset) => {
      const points = near.map(([x]) => [x + offset]);
      return KMeans.train(sc.parallelize(points, 2), { initialCenters: points.slice(0, 2), tolerance: 0 });
    }),
  );
  expect(far.converged).toBe(true);
  expect(far.clusterCenters).toEqual(at0.clusterCenters.map(([x]) => [x + 2 ** 40]));
});

test("the working copy is released when a run is cancelled, and when onIteration throws", async () => {
  const points = sc.parallelize(blobs, 3);
  const options = { initialCenters: blobs.slice(0, 2), tolerance: 0 };
  const cancel = () => void setImmediate(() => sc.cancelAllJobs());
  await expect(KMeans.train(points, { ...options, onIteration: cancel })).rejects.toThrow(JobCancelled);
  const fail = () => Promise.reject(new Error("enough"));
  await expect(KMeans.train(points, { ...options, onIteration: fail })).rejects.toThrow("enough");
  expect([sc.getPersistentRDDs().size, await sc.getRDDStorageInfo()]).toEqual([0, []]);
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
  [[[1]], 1, { k: 0 }, /k option of KMeans.train must be a whole number/],
  [[[1]], 1, { k: 2, initialCenters: [[1]] }, /k is 2, and there are 1/],
  [[[1]], 1, { initialCenters: [[1]], nInit: 2 }, /end alike/],
  [[[1]], 1, { k: 1, maxIter: 3 }, /no option "maxIter"/],
])("%j in %i partitions with %j is refused", async (points, slices, options, message) => {
  await expect(KMeans.train(sc.parallelize(points, slices), options)).rejects.toThrow(message);
  expect(sc.getPersistentRDDs().size).toBe(0);
});
