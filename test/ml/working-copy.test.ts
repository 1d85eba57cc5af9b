import { expect, test } from "vitest";
import { KMeans, LogisticRegression, PCA, StorageLevel } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { poolOf, range, startCluster } from "../embedded/cluster.js";

const MIB = 2 ** 20;
const { sc, observe } = startCluster({ ...poolOf(4 * MIB), "spark.task.maxFailures": 1 });

function vectors(count, dimension, toVector = (numbers) => numbers) {
  return sc.range(0, count, 1, 2).map((i) => {
    const random = seededRandom(i);
    return toVector(Array.from({ length: dimension }, () => 9 * random()));
  });
}

/** The levels of the learner's own caches while it runs. */
async function levelsWhileTraining(points) {
  let levels = [];
  const onIteration = () => {
    const own = [...sc.getPersistentRDDs().values()].filter(({ name }) => name === "KMeans points");
    levels = own.map((rdd) => String(rdd.getStorageLevel()));
  };
  await KMeans.train(points, { initialCenters: await points.take(2), maxIterations: 2, tolerance: 0, onIteration });
  return levels;
}

test.each([
  ["short arrays", 16, undefined],
  ["short arrays of odd length", 7, undefined],
  ["long arrays", 50, undefined],
  ["long arrays of odd length", 51, undefined],
  ["whole numbers", 50, (numbers) => numbers.map(Math.round)],
  ["typed arrays", 50, (numbers) => Float32Array.from(numbers)],
])("caching %s changes no bit of a model", async (_, dimension, toVector) => {
  // Each partition has several batches and several blocks, which end in different places.
  const points = vectors(Math.floor(80_000 / dimension), dimension, toVector);
  const examples = points.map((point) => [point[0] + point[1] > 2 * point[2], point]);
  const learnAll = async () => [
    await KMeans.train(points, { k: 3, seed: 1, maxIterations: 3, tolerance: 0 }),
    await PCA.fit(points, { k: 1 }),
    await LogisticRegression.train(examples, { maxIterations: 1, tolerance: 0 }),
  ];
  const uncached = await learnAll();
  points.cache();
  examples.cache();
  expect(await learnAll()).toEqual(uncached);
  await Promise.all([points.unpersist(), examples.unpersist()]);
});

test("a flaw in cached long arrays is refused as any other is", async () => {
  const sound = range(30).map(Math.sqrt);
  for (const [flawed, message] of [
    [sound.with(7, Number.NaN), "coordinate 7 is NaN"],
    [sound.with(29, Number.POSITIVE_INFINITY), "coordinate 29 is Infinity"],
    [[...sound, 1, 2], "found lengths 30 and 32"],
  ]) {
    const points = sc.parallelize([...range(2000).map(() => sound), flawed], 1).cache();
    await expect(KMeans.train(points, { k: 1 })).rejects.toThrow(message);
    await points.unpersist();
  }
});

test("the working copy takes only the memory that the user's caches leave", async () => {
  // Each executor's pool holds 4 MiB. The user's cache takes 2.3 of that, and a copy of it would take 4.6.
  const users = vectors(30_000, 40, (numbers) => Float32Array.from(numbers)).persist(StorageLevel.MEMORY_ONLY);
  await users.count();
  const { value, computed } = await observe(async () => {
    const levels = [
      await levelsWhileTraining(users),
      await levelsWhileTraining(users.map((point) => point)),
      await levelsWhileTraining(users.map((point) => point.slice(0, 2))),
    ];
    await users.count();
    return levels;
  });
  expect(value).toEqual([[], ["DISK_ONLY"], ["DISK_ONLY", "MEMORY_ONLY"]]);
  expect(computed(users)).toEqual([]);
  expect([...sc.getPersistentRDDs().keys()]).toEqual([users.id]);
  await users.unpersist();
});

test.each([
  ["short arrays", 3, undefined, []],
  ["long arrays", 41, undefined, []],
  ["whole numbers", 4, (numbers) => numbers.map(Math.round), ["MEMORY_AND_DISK"]],
])(
  "of cached points, only those stored as doubles are read where they are: %s",
  async (_, dimension, toVector, levels) => {
    const points = vectors(100, dimension, toVector).cache();
    expect(await levelsWhileTraining(points)).toEqual(levels);
    await points.unpersist();
  },
);
