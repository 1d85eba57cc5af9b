import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { KMeans, LogisticRegression, PCA, StandardScaler } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { range, startCluster } from "../embedded/cluster.js";

const { sc } = startCluster();

const random = seededRandom(5);
const blobs = (count, dimension) =>
  range(count).map((i) => range(dimension).map((j) => ((i % 4) * (j % 7) + random() * 9) * 10));
const points = blobs(6000, 7);
const wide = blobs(1500, 120);
const far = points.map((point) => point.map((x) => x + 1e8));
// scikit-learn subtracts the mean, which is exact for this lattice. Many of its points are midway between two centres.
const lattice = range(81).map((i) => [(i % 9) - 4, Math.floor(i / 9) - 4]);
const labels = points.map(([a, b, c]) => Number(a - b + c / 2 + 120 * random() > 85));

const FITS = {
  "after three iterations": [points, points.slice(0, 6), 3],
  "at convergence": [points, points.slice(0, 6), 300],
  "when a cluster starts empty": [points, [...points.slice(0, 3), range(7).map(() => 1e4)], 5],
  "with many dimensions and clusters": [wide, wide.slice(0, 40), 10],
  "far from the origin": [far, far.slice(0, 6), 10],
  "with ties": [
    lattice,
    [
      [-2, 0],
      [2, 0],
      [0, 2],
      [0, -2],
    ],
    1,
  ],
};

const PROGRAM = `
import json, sys
import numpy as np
from sklearn import cluster, decomposition, linear_model, metrics, preprocessing
given = json.load(sys.stdin)
points, labels = np.array(given["points"]), given["labels"]
found = {}
for name, (data, start, iterations) in given["fits"].items():
    model = cluster.KMeans(len(start), init=np.array(start), n_init=1, max_iter=iterations, tol=0, algorithm="lloyd")
    found[name] = [model.fit(np.array(data, float)).cluster_centers_, model.inertia_]
nearest = metrics.pairwise_distances_argmin(points[:2000], found["at convergence"][0])
found["silhouette"] = [metrics.silhouette_score(points[:2000], nearest, metric=m) for m in ["sqeuclidean", "euclidean"]]
scaler = preprocessing.StandardScaler().fit(points)
found["scaler"] = [scaler.mean_, scaler.scale_, scaler.transform(points[:5])]
pca = decomposition.PCA(4, svd_solver="full").fit(points)
found["pca"] = [pca.components_, pca.explained_variance_, pca.explained_variance_ratio_, pca.transform(points[:5])]
for penalty in [0, 2]:
    strength = 1 / (penalty * len(points)) if penalty else np.inf
    line = linear_model.LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-12).fit(points, labels)
    found[f"regParam {penalty}"] = [line.coef_, line.intercept_, line.predict_proba(points[:5])[:, 1]]
print(json.dumps(found, default=np.ndarray.tolist))`;

const input = JSON.stringify({ fits: FITS, points, labels });
const theirs = JSON.parse(execFileSync("python3", ["-c", PROGRAM], { input, encoding: "utf8" }));

/** Each number agrees to this share of its size, or of 1 if it is smaller. */
function expectAgreement(ours, name, share = 1e-9) {
  const [found, expected] = [ours.flat(2), theirs[name].flat(2)];
  expect(found).toHaveLength(expected.length);
  const errors = expected.map((value, i) => Math.abs(found[i] - value) / Math.max(1, Math.abs(value)));
  expect(Math.max(...errors)).toBeLessThan(share);
}

const rdd = sc.parallelize(points, 3);

test.each(Object.entries(FITS))("KMeans agrees with scikit-learn to 1e-9 %s", async (name, fit) => {
  const [data, initialCenters, maxIterations] = fit;
  const own = sc.parallelize(data, 3);
  const model = await KMeans.train(own, { initialCenters, maxIterations, tolerance: 0 });
  expectAgreement([model.clusterCenters, await model.computeCost(own)], name);
});

test("silhouette agrees with scikit-learn", async () => {
  const model = await KMeans.train(rdd, { initialCenters: points.slice(0, 6), maxIterations: 300, tolerance: 0 });
  const some = sc.parallelize(points.slice(0, 2000), 3);
  expectAgreement([await model.silhouette(some), await model.silhouette(some, { metric: "euclidean" })], "silhouette");
});

test("StandardScaler agrees with scikit-learn", async () => {
  const scaler = await StandardScaler.fit(rdd);
  expectAgreement([scaler.mean, scaler.std, await scaler.transform(rdd).take(5)], "scaler");
});

test("PCA agrees with scikit-learn", async () => {
  const pca = await PCA.fit(rdd, { k: 4 });
  const placed = await pca.transform(rdd).take(5);
  expectAgreement([pca.components, pca.explainedVariance, pca.explainedVarianceRatio, placed], "pca");
});

test.each([0, 2])("LogisticRegression agrees with scikit-learn with regParam %d", async (regParam) => {
  const examples = sc.parallelize(points.map((point, i) => [labels[i], point]));
  const model = await LogisticRegression.train(examples, { regParam });
  const chances = await model.predictProbability(rdd).take(5);
  expectAgreement([model.weights, model.intercept, chances], `regParam ${regParam}`, 1e-6);
});
