// What every learner must do, on either backend.

import { expect, test } from "vitest";
import { KMeans, LogisticRegression, PCA, StandardScaler } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { range } from "../embedded/cluster.js";

const random = seededRandom(4);
export const points = range(300).map((i) => [(i % 3) * 4 + random() * 3, random() * 50 + (i % 3) * 20, random()]);
export const labels = points.map(([x, y]) => Number(x - y / 20 + 6 * random() > 6));

const COLUMNS = ["x", "the y", "z.`"];
const rows = points.map(([x, y, z], id) => ({ id, x, "the y": y, "z.`": z, sick: labels[id] === 1, note: "text" }));

/** `learn` takes an RDD of vectors, or rows with `columns`. `outputs` are the columns that `apply` gives a DataFrame. */
export const LEARNERS = {
  KMeans: {
    learn: (data, options = {}) => KMeans.train(data, { initialCenters: points.slice(0, 3), ...options }),
    apply: "predict",
    outputs: ["prediction"],
  },
  StandardScaler: { learn: StandardScaler.fit, apply: "transform", outputs: COLUMNS },
  PCA: {
    learn: (data, options = {}) => PCA.fit(data, { k: 2, ...options }),
    apply: "transform",
    outputs: ["pc1", "pc2"],
  },
  LogisticRegression: {
    learn: (data, options = undefined) =>
      options
        ? LogisticRegression.train(data, { label: "sick", ...options })
        : LogisticRegression.train(data.zipWithIndex().map(([point, i]) => [labels[i], point])),
    apply: "predictProbability",
    outputs: ["probability"],
  },
};

/** The same, with each number standing for any that is near it. */
export const near = (value, digits = 9) =>
  JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "number" ? expect.closeTo(item, digits) : item));

export function learnerTests(session) {
  test.each(Object.entries(LEARNERS))(
    "%s learns the same from vectors and from a DataFrame, and applies to each",
    async (name, { learn, apply, outputs }) => {
      const { sc, spark } = session();
      // Some partitions are empty, and PCA has more than the driver merges itself.
      const vectors = sc.parallelize(points, 2).union(sc.parallelize([], name === "PCA" ? 17 : 1));
      const frame = spark.createDataFrame(rows);
      const model = await learn(vectors.cache());
      await vectors.unpersist();
      const named = await learn(frame, { columns: COLUMNS });
      expect({ ...named }).toEqual({ ...near(model, 6), columns: COLUMNS });

      const expected = points.map((point) => named[apply](point));
      expect(rows.map((row) => named[apply](row))).toEqual(expected);
      expect(await named[apply](vectors).collect()).toEqual(expected);
      expect(await vectors.map((point) => named[apply](point)).collect()).toEqual(expected);
      const applied = await named[apply](frame).orderBy("id").collect();
      const added = (id) => Object.fromEntries(outputs.map((output, j) => [output, [expected[id]].flat()[j]]));
      expect(applied).toEqual(rows.map((row, id) => ({ ...row, ...added(id) })));
      expect(sc.getPersistentRDDs().size).toBe(0);
    },
  );

  test("silhouette is the mean over every pair, by either metric", async () => {
    const { sc } = session();
    // The last point is alone in its cluster, and the last centre has none.
    const all = [...points, [500, 500, 500]];
    const initialCenters = [...points.slice(0, 3), [400, 400, 400], [-900, 0, 0]];
    const rdd = sc.parallelize(all, 3);
    const model = await KMeans.train(rdd, { initialCenters, maxIterations: 0, tolerance: 0 });
    const clusters = range(4).map((c) => all.filter((point) => model.predict(point) === c));
    for (const [metric, power] of [
      [undefined, 2],
      ["euclidean", 1],
    ]) {
      const total = (from, cluster) =>
        cluster.reduce((sum, to) => sum + Math.hypot(...from.map((x, j) => x - to[j])) ** power, 0);
      const scores = points.map((point) => {
        const own = clusters[model.predict(point)];
        const a = total(point, own) / (own.length - 1);
        const b = Math.min(
          ...clusters.filter((other) => other !== own).map((other) => total(point, other) / other.length),
        );
        return (b - a) / Math.max(a, b);
      });
      expect(await model.silhouette(rdd, { metric })).toBeCloseTo(scores.reduce((a, b) => a + b) / all.length, 12);
    }
  });
}
