// The API's types, as a cell sees them.

import { afterAll, expect, test } from "vitest";
import { startKernel } from "../support/kernel.js";

const kernel = await startKernel();
afterAll(() => kernel.shutdown());

test("ordinary lambdas need no annotation", async () => {
  await kernel.run(`
    const words = sc.parallelize(["a b", "a"]).flatMap((line) => line.split(" "));
    const counts: RDD<[string, number]> = words.map((w) => [w, 1]).reduceByKey((a, b) => a + b);
    const nested = words.map((w) => [w.length, [w, 1]]).reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1]]);
    const links = sc.parallelize([[1, 2], [2, 1]]).partitionBy(new HashPartitioner(2)).groupByKey();
    let ranks = links.mapValues(() => 1);
    ranks = links.join(ranks).values().flatMap(([to, rank]) => to.map((page) => [page, rank / to.length])).reduceByKey((a, b) => a + b);
    const shares = words.flatMap((w) => [[w, 0.5]]).foldByKey(0, (a, b) => a + b).values().sum();
    const made = words.mapPartitions(function* (all) { for (const w of all) yield [w, 1]; }).groupByKey();
    const means = counts.aggregateByKey([0, 0], ([sum, n], v) => [sum + v, n + 1], (a, b) => [a[0] + b[0], a[1] + b[1]]).mapValues(([sum, n]) => sum / n);
    const lists = counts.aggregateByKey([] as number[], (all, v) => [...all, v], (a, b) => a.concat(b));
    const present: RDD<number> = sc.parallelize([1, null]).filter((x) => x !== null);
    const outer: RDD<[string, [number, number | null]]> = counts.leftOuterJoin(means);
    const flags = words.map((w) => [w, true]).reduceByKey((a, b) => a && b);
    const ranges = counts.mapValues((n) => [n, n]).foldByKey([0, 0], (a, b) => [a[0] + b[0], a[1] + b[1]]);
    const model = await KMeans.train(counts.map(([, n]) => [n, n]), { k: 1 });
    function keysOf<K, V>(rdd: RDD<[K, V]>) { return rdd.map(([k]) => k).distinct(); }
    await shares;
  `);
});

test.each([
  "sc.parallelize([1]).reduceByKey((a, b) => a)",
  "sc.parallelize(['a']).sum()",
  "sc.parallelize([['a', 1, 2]]).keys()",
  "sc.parallelize([['a', 1]]).reduceByKey((a, b) => String(a))",
  "sc.parallelize([['a', 1]]).join(sc.parallelize([[1, 1]]))",
  "sc.parallelize([1]).lineage",
])("%s is a type error", async (code) => {
  expect((await kernel.execute(code)).error?.traceback).toMatch(/TS\d+/);
});
