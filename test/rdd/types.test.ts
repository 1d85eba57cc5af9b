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

const PAIRS = 'sc.parallelize([["a", 1], ["a", 2]])';
const JSON_PAIRS = `JSON.parse('[["a", 1], ["a", 2]]')`;

test.each([
  `${PAIRS}.aggregateByKey([], (all, v) => [...all, v], (a, b) => a.concat(b)).map(([, [a, b]]) => a + b)`,
  `${PAIRS}.aggregateByKey({ all: [] }, (t, v) => ({ all: [...t.all, v] }), (a, b) => ({ all: [...a.all, ...b.all] })).flatMap(([, t]) => t.all)`,
  `${PAIRS}.aggregateByKey(null, (t, v) => (t ?? 0) + v, (a, b) => a + b).values()`,
  `${PAIRS}.aggregateByKey([0, ""], ([n, s], v) => [n + v, s], (a, b) => [a[0] + b[0], a[1]]).map(([, [n]]) => n)`,
  `${PAIRS}.aggregateByKey(new Set(), (t, v) => t.add(v), (a, b) => new Set([...a, ...b])).flatMap(([, t]) => t)`,
  `${PAIRS}.aggregateByKey(false, (t, v) => t || v > 1, (a, b) => a || b).map(([, found]) => (found ? 3 : 0))`,
  `${PAIRS}.mapValues((v) => [v]).reduceByKey((a, b) => [...a, ...b]).flatMap(([, all]) => all)`,
  `${PAIRS}.mapValues((v) => [v]).foldByKey([], (a, b) => a.concat(b)).flatMap(([, all]) => all)`,
  `const listed = [["a", 1], ["a", 2]]; sc.parallelize(listed).reduceByKey((a, b) => a + b).values()`,
  `sc.parallelize(${JSON_PAIRS}).reduceByKey((a, b) => a + b).map(([, n]) => n)`,
  `sc.range(0, 1).flatMap(() => ${JSON_PAIRS}).map((pair) => pair[1])`,
  "sc.parallelize([1, null, 2]).filter(Boolean)",
  `${PAIRS}.aggregateByKey([], 2, (all, v) => [...all, v], (a, b) => a.concat(b)).flatMap(([, all]) => all)`,
  `${PAIRS}.aggregateByKey(0n, (t, v) => t + BigInt(v), (a, b) => a + b).map(([, t]) => Number(t))`,
  `${PAIRS}.mapValues((v) => [v, v]).reduceByKey((a, b) => a.map((x, i) => x + b[i])).map(([, [x]]) => x)`,
  `sc.range(0, 3).map(() => ["a", 1] as const).reduceByKey((a, b) => a + b).values()`,
  "sc.parallelize([await sc.range(0, 6).map((x) => (x % 2 ? 1 : 0)).reduce((a, b) => a + b)])",
  "sc.parallelize([await sc.range(0, 6).map((x) => (x % 2 ? 1 : 0)).fold(0, (a, b) => { return a + b; })])",
  "sc.parallelize(await sc.range(1, 3).aggregate([], (all, x) => [...all, x], (a, b) => a.concat(b)))",
  `const gather = <K, V>(rdd: RDD<[K, V]>) => rdd.aggregateByKey([] as V[], (all, v) => [...all, v], (a, b) => a.concat(b));
   gather(${PAIRS}).flatMap(([, all]) => all)`,
  "sc.emptyRDD().union(sc.range(1, 3))",
])("%s needs no annotation", async (code) => {
  expect((await kernel.run(`${code}.sum()`)).text).toBe("3");
});

test.each([
  ["sc.range(0, 1).count() / 2", "Put await before it"],
  ["sc.range(0, 1).groupByKey()", "needs [key, value] pairs"],
  ["sc.parallelize([1, null]).mean()", "needs numbers"],
  ["sc.range(0, 1).mapPartitions((records) => [records.length])", "[...records]"],
  ["for (const record of sc.range(0, 1));", "collect()"],
  [`(await ${PAIRS}.countByKey())["a"]`, "call 'get'"],
  [`display.vegaLite({ data: { values: ${PAIRS} }, mark: "bar" })`, '"values" is an RDD'],
  [`({ data: { values: ${PAIRS}.collect() }, mark: "bar", encoding: {} })`, '"values" is a promise'],
  [`${PAIRS}.top(1, (pair) => pair[1])`, "compares two records"],
  [`${PAIRS}.min((pair) => pair[1])`, "compares two records"],
  [`${PAIRS}.join(${JSON_PAIRS})`, "needs an RDD"],
  [`${PAIRS}.union(${JSON_PAIRS})`, "needs an RDD"],
  [`${PAIRS}.subtract(${JSON_PAIRS})`, "needs an RDD"],
  [`${PAIRS}.sortByKey("desc" as any)`, "ascending must be true or false"],
  [`${PAIRS}.sortBy(([key]) => key, "desc" as any)`, "ascending must be true or false"],
])("%s says what to change", async (code, remedy) => {
  expect((await kernel.execute(code)).error?.message).toContain(remedy);
});

test.each([
  ["const n = await sc.range(0, 12).map((x) => (x % 2 ? 1 : 0)).reduce((a, b) => a + b); n === 6", "true"],
  ["(await sc.range(0, 4).map((x) => (x % 2 ? 1 : 0)).fold(2, (a, b) => a + b)) !== 7", "true"],
  ['(await sc.range(0, 2).map((x) => (x ? "+" : "-")).treeReduce((a, b) => a + b)) === "-+"', "true"],
  ["(await sc.range(0, 3).map((x) => [x]).reduce((a, b) => [...a, ...b]))[2]", "2"],
  [
    `(await sc.range(0, 6).map((x) => ["k", [x % 2 ? 1 : 0, 1]]).reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1]])
       .values().reduceByKeyLocally((a) => a)).get(3) === 6`,
    "true",
  ],
  [
    `(await sc.range(0, 3).map((x) => ["k", { all: [x], xy: [x, x] }])
       .reduceByKey((a, b) => ({ all: a.all.concat(b.all), xy: a.xy.map((v, i) => v + b.xy[i]) })).first())[1].all[2]`,
    "2",
  ],
  ["const firstOf = <T,>(rdd: RDD<T>): Promise<T> => rdd.reduce((a) => a); await firstOf(sc.range(5, 7))", "5"],
])("a merge has the type that it grows to: %s", async (code, value) => {
  expect((await kernel.run(code)).text).toBe(value);
});

test("what reads a variable when it is called follows the variable's new type", async () => {
  await kernel.run(`
    let rate = 1;
    function current() { return rate; }
    const wrapped = () => [current()];
    const tools = { get() { return rate; } };
    class Gauge { read() { return rate; } }
    const copied = { rate, get: () => 0 };
  `);
  expect((await kernel.run('let rate = "high"; current().toUpperCase()')).text).toBe("'HIGH'");
  const later = "[wrapped()[0].length, tools.get().length, new Gauge().read().length, copied.rate.toFixed(1)]";
  expect((await kernel.run(later)).text).toBe("[ 4, 4, 4, '1.0' ]");
  expect((await kernel.execute("current().toFixed()")).error?.traceback).toMatch(/TS\d+/);
});

test("a wrong total is not blamed on its zero", async () => {
  const { error } = await kernel.execute(`${PAIRS}.aggregateByKey(0, (t, v) => t + "x", (a, b) => a + b)`);
  expect(error?.message).toContain("'string' is not assignable to type 'number'");
  expect(error?.message).not.toContain("never");
});

test.each([
  "sc.range(0, 1).aggregate('', (a: number, x) => a + x, (a, b) => a + b)",
  "sc.range(0, 1).aggregate(0, (a, x) => String(x), (a, b) => a + b)",
  "sc.range(0, 1).aggregate({ n: 0, all: [] }, (a) => ({ ...a, n: 'x' }), (a) => a)",
  "sc.range(0, 2).reduce((a, b) => { const bit: 0 | 1 = a + b; return bit; })",
  "sc.range(0, 2).reduce((a, b) => { const point: [number, number] = [a, b].slice(1); return point[0]; })",
  "sc.range(0, 2).map((x) => ['k', [x, 'a']]).reduceByKey((a, b) => [...a, ...b])",
  "const bit: 0 | 1 = Math.random()",
  "sc.range(0, 1).map((x) => [x, x]).reduce((a) => a.map(String))",
  "const point: [number, number] = [1, 2].slice(1)",
  "sc.parallelize([1]).reduceByKey((a, b) => a)",
  "sc.parallelize(['a']).sum()",
  "sc.parallelize([['a', 1, 2]]).keys()",
  "sc.parallelize([['a', 1]]).reduceByKey((a, b) => String(a))",
  "sc.parallelize([['a', 1]]).join(sc.parallelize([[1, 1]]))",
  "sc.parallelize([1]).lineage",
])("%s is a type error", async (code) => {
  expect((await kernel.execute(code)).error?.traceback).toMatch(/TS\d+/);
});
