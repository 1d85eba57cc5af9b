// Random chains of operators, against the same chain on plain arrays. Both backends run these.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { StorageLevel } from "#engine/index.js";
import { AWKWARD } from "../../values/awkward.js";
import { BOXERS, CARRIERS, PLACINGS, UNBOXERS } from "./boxes.js";
import { OPERATORS, sum, text } from "./operators.js";

/** `CHAIN_RUNS=20` makes every property run twenty times as long, and `CHAIN_SEED` draws other chains. */
const parameters = (numRuns) => ({
  seed: Number(process.env.CHAIN_SEED ?? 1729),
  numRuns: numRuns * Number(process.env.CHAIN_RUNS ?? 1),
  endOnFailure: true,
});

const SMALL = [(rdd) => rdd.mapValues((n) => n % 1000), (all) => all.map(([key, n]) => [key, n % 1000])];
const byKind = (operatorOf) =>
  Object.fromEntries(Object.entries(AWKWARD).map(([name, both]) => [name, operatorOf(both)]));
const MAKERS = byKind(([make]) => [(rdd) => rdd.mapValues(make), (all) => all]);
const READERS = byKind(([, read]) => [(rdd) => rdd.mapValues(read), (all) => all]);

const TABLES = { OPERATORS, PLACINGS, BOXERS, CARRIERS, UNBOXERS, MAKERS, READERS, SMALL: { SMALL } };

// Most links have no level, since a cache gives every record back as an object of its own.
// DURABLE would refuse the links that reuse a captured object.
const level = fc.oneof(
  { arbitrary: fc.constant("NONE"), weight: 3 },
  { arbitrary: fc.constantFrom(...Object.keys(StorageLevel).filter((name) => name !== "DURABLE")), weight: 1 },
);
const link = (table, name = fc.constantFrom(...Object.keys(TABLES[table]))) =>
  fc.record({ table: fc.constant(table), name, n: fc.integer({ min: 1, max: 4 }), level });

const boxed = fc.tuple(link("PLACINGS"), link("BOXERS"), link("CARRIERS"), link("CARRIERS"));
const awkward = fc
  .constantFrom(...Object.keys(AWKWARD))
  .chain((kind) =>
    fc.tuple(link("SMALL"), link("MAKERS", fc.constant(kind)), link("CARRIERS"), link("READERS", fc.constant(kind))),
  );
/** Each stretch takes pairs with numbers for values, and gives such pairs. */
const stretch = fc.oneof(
  { arbitrary: fc.array(link("OPERATORS"), { minLength: 2, maxLength: 3 }), weight: 3 },
  { arbitrary: fc.tuple(boxed, link("UNBOXERS")).map((links) => links.flat()), weight: 3 },
  { arbitrary: awkward, weight: 1 },
);

function build(sc, size, chain) {
  let model = Array.from({ length: size }, (_, i) => [(i * 7919) % Math.ceil(size * 0.8), i]);
  let rdd = sc.parallelize(model, chain[0].n);
  for (const { table, name, n, level } of chain) {
    const [onRdd, onArray] = TABLES[table][name];
    rdd = table === "BOXERS" ? onRdd(rdd, sc) : onRdd(rdd, n, sc);
    // An operator may give back its input, which keeps the level that it has.
    if (rdd.getStorageLevel() === StorageLevel.NONE) rdd.persist(StorageLevel.fromString(level));
    model = onArray(model);
  }
  return { rdd, model };
}

export function checkChains(sc, sizes, numRuns) {
  const chains = fc.array(stretch, { minLength: 1, maxLength: 2 }).map((stretches) => stretches.flat());
  const property = fc.asyncProperty(fc.constantFrom(...sizes), chains, async (size, chain) => {
    const { rdd, model } = build(sc, size, chain);
    const first = (await rdd.collect()).map(text);
    expect(first.toSorted().join()).toBe(model.map(text).sort().join());
    expect((await rdd.collect()).map(text).join()).toBe(first.join());
  });
  return fc.assert(property, parameters(numRuns));
}

const numbersIn = async (boxes) => (await boxes.collect()).map(({ n }) => Number(n));
const byN = (a, b) => a.n - b.n;

/** Each takes an RDD of `{ n }`, and gives all its numbers in any order. */
const ENDINGS = {
  objectFile: (boxes, sc, path) => boxes.saveAsObjectFile(path).then(() => numbersIn(sc.objectFile(path))),
  jsonLines: (boxes, sc, path) => boxes.saveAsJsonLines(path).then(() => numbersIn(sc.jsonLines(path))),
  csv: (boxes, sc, path) => boxes.saveAsCsv(path).then(() => numbersIn(sc.csv(path))),
  parquet: (boxes, sc, path) => boxes.saveAsParquet(path).then(() => numbersIn(sc.parquet(path))),
  text: (boxes, sc, path) => boxes.saveAsTextFile(path).then(() => numbersIn(sc.textFile(path).map(JSON.parse))),
  top: async (boxes) => (await boxes.top(1e6, byN)).map(({ n }) => n),
  take: async (boxes) => (await boxes.take(1e6)).map(({ n }) => n),
  countByValue: async (boxes) =>
    [...(await boxes.countByValue())].flatMap(([{ n }, count]) => new Array(count).fill(n)),
};

export function checkEndings(sc, folder, numRuns) {
  const property = fc.asyncProperty(boxed, async (chain) => {
    const { rdd, model } = build(sc, 30, chain);
    // A class's instance and a plain object are saved alike.
    const boxes = rdd.values();
    const expected = model.map(([, n]) => n).sort((a, b) => a - b);
    for (const [name, numbersFrom] of Object.entries(ENDINGS)) {
      const numbers = await numbersFrom(boxes, sc, join(folder, randomUUID()));
      expect({ [name]: numbers.sort((a, b) => a - b) }).toEqual({ [name]: expected });
    }
    const total = await boxes.reduce((a, b) => Object.assign(a, { n: a.n + b.n }));
    expect(total.n).toBe(sum(expected));
  });
  return fc.assert(property, parameters(numRuns));
}
