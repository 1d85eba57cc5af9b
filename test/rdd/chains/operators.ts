// Operators on pairs of a key and a number, each beside the same operator on plain arrays.

import { HashPartitioner } from "#engine/index.js";

export const text = (value) => JSON.stringify(value);
const groups = (pairs) => {
  const byKey = new Map();
  for (const [key, value] of pairs)
    (byKey.get(text(key)) ?? byKey.set(text(key), [key, []]).get(text(key)))[1].push(value);
  return byKey;
};
export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const sums = (pairs) => [...groups(pairs).values()].map(([key, values]) => [key, sum(values)]);
const odd = ([, value]) => value % 2 === 1;
const rekey = ([, value]) => [[value % 501, `k${value % 3}`], value];
const mixKeys = ([key, value]) => [value % 3 === 0 ? key : value % 3 === 1 ? `word ${value}` : value / 8, value];

// Each takes pairs with numbers for values, and gives such pairs. `n` is a number of partitions.
export const OPERATORS = {
  map: [(rdd) => rdd.map(rekey), (all) => all.map(rekey)],
  mixKeys: [(rdd) => rdd.map(mixKeys), (all) => all.map(mixKeys)],
  filter: [(rdd) => rdd.filter(odd), (all) => all.filter(odd)],
  flatMapValues: [
    (rdd) => rdd.flatMapValues((v) => (v % 5 === 0 ? [v, v + 1] : [v])),
    (all) =>
      all.flatMap(([k, v]) =>
        v % 5 === 0
          ? [
              [k, v],
              [k, v + 1],
            ]
          : [[k, v]],
      ),
  ],
  mutate: [
    (rdd) => rdd.map((pair) => Object.assign(pair, { 1: pair[1] + 1 })),
    (all) => all.map(([k, v]) => [k, v + 1]),
  ],
  mapPartitions: [
    (rdd) =>
      rdd.mapPartitions(async function* (pairs) {
        for (const [k, v] of pairs) yield [k, v + 2];
      }, true),
    (all) => all.map(([k, v]) => [k, v + 2]),
  ],
  glom: [(rdd) => rdd.glom().flatMap((pairs) => pairs.values()), (all) => all],
  coalesce: [(rdd, n) => rdd.coalesce(n), (all) => all],
  repartition: [(rdd, n) => rdd.repartition(n), (all) => all],
  partitionBy: [(rdd, n) => rdd.partitionBy(new HashPartitioner(n)), (all) => all],
  sortByKey: [(rdd, n) => rdd.sortByKey(n % 2 === 0, n), (all) => all],
  union: [(rdd) => rdd.union(rdd.filter(odd)), (all) => [...all, ...all.filter(odd)]],
  distinct: [(rdd, n) => rdd.distinct(n), (all) => [...new Map(all.map((pair) => [text(pair), pair])).values()]],
  subtract: [(rdd, n) => rdd.subtract(rdd.filter(odd), n), (all) => all.filter((pair) => !odd(pair))],
  reduceByKey: [(rdd, n) => rdd.reduceByKey((a, b) => a + b, n), sums],
  groupByKey: [(rdd, n) => rdd.groupByKey(n).mapValues(sum), sums],
  aggregateByKey: [
    (rdd) =>
      rdd
        .aggregateByKey(
          [],
          (list, v) => [sum(list) + v],
          (a, b) => a.concat(b),
        )
        .mapValues(sum),
    sums,
  ],
  join: [
    (rdd) => rdd.join(rdd.filter(odd).reduceByKey((a, b) => a + b)).mapValues(([a, b]) => (a + b) % 1000),
    (all) => {
      const right = groups(sums(all.filter(odd)));
      return all.flatMap(([k, v]) => (right.has(text(k)) ? [[k, (v + right.get(text(k))[1][0]) % 1000]] : []));
    },
  ],
  fullOuterJoin: [
    (rdd, n) => {
      const totals = rdd.reduceByKey((a, b) => a + b);
      return totals
        .filter(odd)
        .fullOuterJoin(
          totals.filter(([, v]) => v % 3 === 0),
          n,
        )
        .mapValues(([a, b]) => (a ?? 0) + (b ?? 0));
    },
    (all) =>
      sums(all).flatMap(([k, v]) => (v % 2 === 1 || v % 3 === 0 ? [[k, (v % 2) * v + (v % 3 === 0 ? v : 0)]] : [])),
  ],
  cogroup: [(rdd) => rdd.cogroup(rdd, rdd).mapValues(([a, b, c]) => sum(a) + sum(b) - sum(c)), sums],
};
