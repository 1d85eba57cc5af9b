import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { KMeans } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { range, startCluster } from "../embedded/cluster.js";

const { sc } = startCluster();

const FIT = `
import json, sys
import numpy as np
from sklearn.cluster import KMeans
points, start, iterations = json.load(sys.stdin)
model = KMeans(len(start), init=np.array(start), n_init=1, max_iter=iterations, tol=0, algorithm="lloyd").fit(np.array(points))
print(json.dumps([model.cluster_centers_.tolist(), model.inertia_]))`;

const random = seededRandom(5);
const points = range(6000).map((i) => range(7).map((j) => ((i % 4) * j + random() * 9) * 10));

test.each([
  ["after three iterations", points.slice(0, 6), 3],
  ["at convergence", points.slice(0, 6), 300],
  ["when a cluster starts empty", [...points.slice(0, 3), range(7).map(() => 1e4)], 5],
])("KMeans agrees with scikit-learn to 1e-9 %s", async (_, initialCenters, maxIterations) => {
  const input = JSON.stringify([points, initialCenters, maxIterations]);
  const [centers, cost] = JSON.parse(execFileSync("python3", ["-c", FIT], { input, encoding: "utf8" }));
  const rdd = sc.parallelize(points, 3);
  const model = await KMeans.train(rdd, { initialCenters, maxIterations, tolerance: 0 });
  const ours = [...model.clusterCenters.flat(), await model.computeCost(rdd)];
  const errors = [...centers.flat(), cost].map((theirs, i) => Math.abs(ours[i] / theirs - 1));
  expect(Math.max(...errors)).toBeLessThan(1e-9);
});
