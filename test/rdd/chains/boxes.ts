// Pairs whose numbers are put in objects, carried through an operator that holds or repeats them, and taken out by
// a function that changes them. The models beside them work on bare numbers, which nothing can share or change.

import { HashPartitioner } from "#engine/index.js";
import { sums } from "./operators.js";

const same = (all) => all;
const twice = (all) => [...all, ...all];
const each = (change) => (all) => all.map(([key, n]) => [key, change(n)]);

const SEVEN = Array.from({ length: 7 }, (_, n) => ({ n }));

class Cell {
  n = 0;
  holding(n) {
    this.n = n;
    return this;
  }
}

/** From numbers to `{ n }`. All but `reusedPair` keep the partitioner, so that later operators need no shuffle. */
export const BOXERS = {
  fresh: [(rdd) => rdd.mapValues((n) => ({ n })), same],
  reused: [
    (rdd) => {
      const row = { n: 0 };
      return rdd.mapValues((n) => Object.assign(row, { n }));
    },
    same,
  ],
  reusedPair: [
    (rdd) => {
      const pair = [null, { n: 0 }];
      return rdd.map(([key, n]) => {
        pair[0] = key;
        pair[1].n = n;
        return pair;
      });
    },
    same,
  ],
  reusedByGenerator: [
    (rdd) =>
      rdd.mapPartitions(function* (pairs) {
        const pair = [null, { n: 0 }];
        for ([pair[0], pair[1].n] of pairs) yield pair;
      }, true),
    same,
  ],
  reusedInFlatMap: [
    (rdd) =>
      rdd.flatMapValues(function* (n) {
        const row = { n };
        yield row;
        row.n++;
        yield row;
      }),
    (all) => [...all, ...each((n) => n + 1)(all)],
  ],
  changedAfterwards: [
    (rdd) => {
      const given = [{ n: 0 }];
      return rdd.mapValues((n) => {
        given[0].n = -1;
        given[0] = { n };
        return given[0];
      });
    },
    same,
  ],
  captured: [(rdd) => rdd.mapValues((n) => SEVEN[n % 7]), each((n) => n % 7)],
  broadcast: [
    (rdd, sc) => {
      const seven = sc.broadcast(SEVEN);
      return rdd.mapValues((n) => seven.value[n % 7]);
    },
    each((n) => n % 7),
  ],
  givenTwice: [(rdd) => rdd.flatMapValues((n) => new Array(2).fill({ n })), twice],
  reusedByMethod: [
    (rdd) => {
      const cell = new Cell();
      return rdd.mapValues((n) => cell.holding(n));
    },
    same,
  ],
};

/** Two pairs for each key. */
const partnersOf = (rdd) =>
  rdd
    .mapValues(() => 0)
    .reduceByKey((a) => a)
    .flatMapValues(() => [0, 1]);

/** Each leaves the values as they are, whatever they are. */
export const CARRIERS = {
  none: [same, same],
  map: [(rdd) => rdd.map(([key, box]) => [key, box]), same],
  glom: [(rdd) => rdd.glom().flatMap(same), same],
  mapPartitions: [(rdd) => rdd.mapPartitions((pairs) => [...pairs], true), same],
  coalesce: [(rdd) => rdd.coalesce(1), same],
  repartition: [(rdd, n) => rdd.repartition(n), same],
  union: [(rdd) => rdd.union(rdd), twice],
  sort: [(rdd, n) => rdd.repartitionAndSortWithinPartitions(rdd.partitioner ?? n), same],
  groupByKey: [(rdd) => rdd.groupByKey().flatMapValues((boxes) => boxes), same],
  cogroup: [(rdd) => rdd.cogroup(rdd).flatMapValues(([a, b]) => [...a, ...b]), twice],
  lists: [
    (rdd) =>
      rdd
        .aggregateByKey(
          [],
          (list, box) => {
            list.push(box);
            return list;
          },
          (a, b) => a.concat(b),
        )
        .flatMapValues((boxes) => boxes),
    same,
  ],
  join: [(rdd) => rdd.join(partnersOf(rdd)).mapValues(([box]) => box), twice],
  subtractByKey: [(rdd) => rdd.subtractByKey(rdd.filter(() => false)), same],
  cartesian: [(rdd, _, sc) => rdd.cartesian(sc.parallelize([0, 1], 1)).keys(), twice],
  zipWithUniqueId: [(rdd) => rdd.zipWithUniqueId().keys().glom().flatMap(same), same],
  zip: [(rdd) => rdd.zip(rdd).flatMap(same), twice],
  asKeys: [
    (rdd) =>
      rdd
        .map(([key, box]) => [box, key])
        .flatMapValues((key) => [key, key])
        .map(([box, key]) => [key, box]),
    twice,
  ],
};

const unbox = (box) => box.n;
const plusOne = each((n) => n + 1);

function addInto(total, box) {
  total.n += box.n;
  return total;
}

/** From `{ n }` back to numbers. */
export const UNBOXERS = {
  read: [(rdd) => rdd.mapValues(unbox), same],
  map: [(rdd) => rdd.mapValues((box) => ++box.n), plusOne],
  filter: [(rdd) => rdd.filter(([, box]) => ++box.n > 0).mapValues(unbox), plusOne],
  wholePartition: [
    (rdd) =>
      rdd.mapPartitions((pairs) => {
        const all = [...pairs];
        for (const [, box] of all) box.n++;
        return all.map(([key, box]) => [key, box.n]);
      }),
    plusOne,
  ],
  storedGroups: [
    (rdd) =>
      rdd
        .groupByKey()
        .cache()
        .flatMapValues((boxes) => boxes.map((box) => ++box.n)),
    plusOne,
  ],
  reduceIntoFirst: [(rdd) => rdd.reduceByKey(addInto).mapValues(unbox), sums],
  reduceIntoSecond: [(rdd) => rdd.reduceByKey((a, b) => addInto(b, a)).mapValues(unbox), sums],
  reduceAfresh: [(rdd) => rdd.reduceByKey((a, b) => ({ n: a.n + b.n })).mapValues((box) => box.n++), sums],
  combineByKey: [(rdd) => rdd.combineByKey(same, addInto, addInto).mapValues(unbox), sums],
};

/** Places the pairs so that joins merge, or only so that they need no shuffle, or not at all. */
export const PLACINGS = {
  none: [same, same],
  hashed: [(rdd, n) => rdd.partitionBy(new HashPartitioner(n)), same],
  inHashOrder: [(rdd, n) => rdd.groupByKey(n).flatMapValues(same), same],
};
