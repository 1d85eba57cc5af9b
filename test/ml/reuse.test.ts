// The learners under `kindling.cache=auto`.

import { expect, test } from "vitest";
import { KMeans, LogisticRegression, PCA } from "#engine/index.js";
import { grind, useContext } from "../reuse/support.js";

const session = useContext({ "spark.master": "local[2]" });

/** An equal lineage at each call, as when a cell is run again. It is slow enough to be worth a cache. */
const slowPoints = (shift = 0) =>
  session.sc.range(0, 200, 1, 2).map((i) => [(i % 4) * 9 + shift + (grind(i) & 255) / 100, i % 7]);

const labelled = (points) => points.map((point) => [point[0] + 5 * point[1] > 30 !== (point[1] === 3), point]);
const cacheIds = () => session.sc.driver.catalog.list().map(({ id }) => id);

test.each([
  ["KMeans", (points) => KMeans.train(points, { k: 3, seed: 1 })],
  ["LogisticRegression", (points) => LogisticRegression.train(labelled(points))],
])("%s, run again, gives the same model and leaves one cache, of its input", async (_, learn) => {
  const first = await learn(slowPoints());
  expect(cacheIds()).toEqual([]);

  const points = slowPoints();
  expect(await learn(points)).toEqual(first);
  expect([session.automatic().length, cacheIds().length]).toEqual([1, 1]);

  const { value, computed } = await session.watch(() => learn(points));
  expect([value, computed.has(points.id), cacheIds().length]).toEqual([first, false, 1]);
  expect(await learn(slowPoints(1))).not.toEqual(first);
});

/** A fit, and how many copies of its points it held. */
async function fitAndCopies(points) {
  let copies = -1;
  const onIteration = () => {
    copies = session.sc.getPersistentRDDs().size;
  };
  return { model: await KMeans.train(points, { k: 3, seed: 1, onIteration }), copies };
}

test.each([
  ["doubles are read from their automatic cache", (point) => point.map((x) => x + 0.1), [1, 0, 0, 0]],
  ["whole numbers are copied from it", (point) => point.map(Math.round), [1, 1, 1, 1]],
])("in later fits, %s", async (_, convert, copies) => {
  const load = () => slowPoints().map(convert);
  const points = load();
  const fits = [];
  for (const input of [points, points, points, load()]) fits.push(await fitAndCopies(input));
  expect(fits).toEqual(copies.map((copies) => ({ model: fits[0].model, copies })));
});

test("fits of the same points at once each get their own answer", async () => {
  const fits = [2, 3, 3].map((k) => () => KMeans.train(slowPoints(), { k, seed: 1 }));
  const together = await Promise.all([...fits.map((train) => train()), PCA.fit(slowPoints(), { k: 1 })]);
  expect(session.sc.getPersistentRDDs().size).toBe(0);
  await session.sc.driver.reuse.dropAll();
  expect(together.slice(0, 3)).toEqual([await fits[0](), await fits[1](), together[1]]);
});
