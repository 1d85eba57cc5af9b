import { describe, expect, test } from "vitest";
import { KMeans, KMeansModel, LogisticRegression, PCA, SparkSession, StandardScaler } from "#engine/index.js";
import { range, startCluster } from "../embedded/cluster.js";
import { LEARNERS, labels, learnerTests, near, points } from "./learners.js";

const { sc, observe } = startCluster({ "kindling.cache": "manual", "spark.task.maxFailures": 1 });
const spark = new SparkSession(sc);
const examples = (features) => sc.parallelize(features.map((point, i) => [labels[i], point]));

learnerTests(() => ({ sc, spark }));

test("the scaler keeps its digits far from the origin, leaves a constant alone, and can be undone", async () => {
  const rdd = sc.parallelize(
    range(40_000).map((i) => [1e12 + (i % 2) * 2, 0.1]),
    2,
  );
  const scaler = await StandardScaler.fit(rdd);
  expect([scaler.mean, scaler.std]).toEqual([
    [1e12 + 1, 0.1],
    [expect.closeTo(1, 14), 0],
  ]);
  expect(scaler.transform([1e12 + 3, 1.1])).toEqual(near([2, 1]));
  expect(scaler.inverseTransform([2, 1])).toEqual(near([1e12 + 3, 1.1]));
  expect((await StandardScaler.fit(rdd, { withMean: false, withStd: false })).transform([3, 4])).toEqual([3, 4]);
});

test("PCA finds the axes that the points were made along, over many blocks", async () => {
  const made = range(20_000).map((i) => [i < 10_000 ? -10 : 10, i % 2 ? 5 : -5]);
  const rdd = sc.parallelize(
    made.map(([a, b]) => [1e6 + 0.6 * a + 0.8 * b, 7, 0.8 * a - 0.6 * b]),
    3,
  );
  const { components, explainedVariance, explainedVarianceRatio } = await PCA.fit(rdd, { k: 2 });
  expect(components.flat()).toEqual(near([0.6, 0, 0.8, 0.8, 0, -0.6]));
  expect(explainedVariance).toEqual(near([2_000_000 / 19_999, 500_000 / 19_999], 7));
  expect(explainedVarianceRatio).toEqual(near([0.8, 0.2]));
});

describe("LogisticRegression", () => {
  test.each([0, 0.5])("ends where the gradient is 0, with regParam %d and features of any scale", async (regParam) => {
    const features = points.map(([x, y, z]) => [x * 1e-3, y + 1e4, z * 1e3, 5]);
    const model = await LogisticRegression.train(examples(features), { regParam, tolerance: 1e-11 });
    const errors = features.map((point, i) => model.predictProbability(point) - labels[i]);
    const slope = (pick) => errors.reduce((sum, error, i) => sum + error * pick(features[i]), 0) / errors.length;
    const gradient = model.weights.map((weight, j) => slope((point) => point[j]) + regParam * weight);
    expect([...gradient, slope(() => 1)]).toEqual(near([0, 0, 0, 0, 0], 6));
    expect([model.converged, model.weights[3]]).toEqual([true, 0]);
    expect(model.iterations).toBeLessThan(30);
  });

  test("separates classes that a line separates, with no overflow", async () => {
    const rdd = sc.parallelize([-1e3, -2, -1, 1, 2, 1e3].map((x) => [x > 0, [x]]));
    const model = await LogisticRegression.train(rdd);
    expect(await model.predict(rdd.values()).collect()).toEqual([0, 0, 0, 1, 1, 1]);
    expect(model.losses.at(-1)).toBeLessThan(1e-3);
  });

  test("says so when it has not converged", async () => {
    const { value, of } = await observe(() => LogisticRegression.train(examples(points), { maxIterations: 2 }));
    expect(String(value)).toMatch(/of 3 features, not converged after 2 iterations/);
    expect(of("notice")[0].text).toMatch(/LogisticRegression has not converged after 2 iterations/);
  });
});

test("a DataFrame's features may be one column of arrays, or by default all its columns", async () => {
  const frame = spark.sql("SELECT * FROM VALUES (array(1, 10)), (array(3, 30)) AS t(features)");
  expect(await (await StandardScaler.fit(frame)).transform(frame).collect()).toEqual([
    { features: [-1, -1] },
    { features: [1, 1] },
  ]);
  const mixed = spark.sql("SELECT * FROM VALUES (1L, 0.5BD, true), (3L, 1.5BD, false) AS t(a, b, c)");
  expect(await StandardScaler.fit(mixed)).toMatchObject({ mean: [2, 1, 0.5], columns: ["a", "b", "c"] });
});

describe.each(Object.entries(LEARNERS))("%s refuses", (name, { learn }) => {
  const three = [1, 2, 3];
  const frame = () => spark.sql("SELECT * FROM VALUES (1, 2, NULL, 0, 'a'), (2, 3, 4, 1, 'b') AS t(a, b, c, sick, s)");

  test.each([
    ["a null", [three, [1, null, 3]], 1, "needs finite numbers, and coordinate 1 is null. Drop or fill such rows"],
    ["a missing point", [three, null], 1, "needs each point to be an array of numbers, and found null"],
    ["ragged rows", [three, [1, 2]], 1, "needs points of one length, and found lengths 3 and 2"],
    ["ragged partitions", [three, [1, 2]], 2, "needs points of one length, and found lengths 3 and 2"],
    ["no points", [], 2, "needs at least one point"],
    ["huge numbers", [three, [1e200, 2, 3]], 1, "cannot use these points, since their squares overflow"],
  ])("%s", async (_, records, slices, message) => {
    await expect(learn(sc.parallelize(records, slices))).rejects.toThrow(`${name} ${message}`);
    expect(sc.getPersistentRDDs().size).toBe(0);
  });

  test("a column with nulls, of text, or that is not there", async () => {
    await expect(learn(frame(), { columns: ["a", "b", "c"] })).rejects.toThrow('the column "c" is null');
    await expect(learn(frame(), { columns: ["a", "s"] })).rejects.toThrow('"s" is string');
    await expect(learn(frame(), { columns: ["a", "nope"] })).rejects.toThrow("nope");
  });
});

test.each([
  ["a single class", () => LogisticRegression.train(sc.parallelize([[1, [2]]])), /a single class: every label is 1/],
  [
    "a third class",
    () => LogisticRegression.train(sc.parallelize([[2, [2]]])),
    /must be 0, 1, false or true, and one is 2/,
  ],
  ["a null label", () => LogisticRegression.train(sc.parallelize([[null, [2]]])), /and one is null/],
  ["unlabelled points", () => LogisticRegression.train(sc.parallelize(points)), /\[label, features\]/],
  ["a single cluster", () => new KMeansModel([[0], [9]]).silhouette(sc.parallelize([[1], [2]])), /in a single one/],
  [
    "too many components",
    () => PCA.fit(sc.parallelize(points), { k: 4 }),
    /k is 4, and the points have only 3 features/,
  ],
  ["too many features", () => PCA.fit(sc.parallelize([range(2001)]), { k: 1 }), /at most 2,000 features/],
  ["points that do not vary", () => PCA.fit(sc.parallelize([[1], [1]]), { k: 1 }), /all the same/],
  ["an array", () => StandardScaler.fit(points), /needs an RDD or a DataFrame/],
  ["rows with no columns", () => KMeans.train(sc.parallelize([{ x: 1 }]), { k: 1 }), /with the columns option/],
])("%s is refused", async (_, learn, message) => {
  await expect(learn()).rejects.toThrow(message);
});
