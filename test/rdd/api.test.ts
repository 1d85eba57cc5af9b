// What the conformance cases leave out.

import { describe, expect, test } from "vitest";
import { HashPartitioner, Partitioner, RangePartitioner, StorageLevel, TaskError } from "#engine/index.js";
import { range, startCluster } from "../embedded/cluster.js";

const { sc, observe, marker } = startCluster();
const pairs = () =>
  sc.parallelize(
    range(100).map((i) => [i % 10, i]),
    4,
  );
const add = (a, b) => a + b;
const jobSizes = async (body) => (await observe(body)).of("jobStarted").map(({ numPartitions }) => numPartitions);

describe("partitioners", () => {
  test("are kept and lost as in Spark", () => {
    const by = new HashPartitioner(3);
    const h = pairs().partitionBy(by);
    const kept = [
      h.filter(() => true),
      h.mapValues((v) => v),
      h.flatMapValues((v) => [v]),
      h.mapPartitions((it) => it, true),
      h.sample(false, 0.5),
      h.randomSplit([1, 1])[0],
      h.subtractByKey(pairs()),
      h.distinct(),
      h.union(h),
      h.reduceByKey(add),
      h.join(pairs()),
      h.filterByRange(1, 2),
    ];
    const lost = [
      h.map((p) => p),
      h.flatMap((p) => [p]),
      h.mapPartitions((it) => it),
      h.keys(),
      h.glom(),
      h.coalesce(2),
      h.zip(h),
      h.zipWithIndex(),
      h.sortBy(([k]) => k),
      h.subtract(h),
      h.intersection(h),
      h.union(pairs()),
      h.distinct(2),
    ];
    expect(kept.map((rdd) => rdd.partitioner)).toEqual(kept.map(() => by));
    expect(lost.map((rdd) => rdd.partitioner)).toEqual(lost.map(() => null));
  });

  test("one that is far smaller than the other input is not reused", () => {
    const small = pairs().partitionBy(2);
    expect(small.join(sc.parallelize([[1, 1]], 19)).getNumPartitions()).toBe(2);
    expect(small.join(sc.parallelize([[1, 1]], 20)).getNumPartitions()).toBe(20);
  });

  test("inputs that are placed alike are not shuffled again, and lookup reads one partition", async () => {
    const h = pairs().partitionBy(3);
    await h.count();
    const { of } = await observe(() => h.join(h.reduceByKey(add)).groupByKey().count());
    expect(of("stageStarted")).toHaveLength(1);
    expect(await jobSizes(() => h.lookup(4))).toEqual([1]);
  });

  test("a custom one places keys, and a wrong index is an error", async () => {
    class Under extends Partitioner {
      numPartitions = 2;
      limit = 3;
      getPartition(key) {
        return key < this.limit ? 0 : 1;
      }
    }
    expect(
      await pairs()
        .reduceByKey(new Under(), add)
        .glom()
        .map((part) => part.length)
        .collect(),
    ).toEqual([3, 7]);
    await expect(
      pairs()
        .partitionBy({ numPartitions: 2, getPartition: (key) => key })
        .count(),
    ).rejects.toThrow(/from 0 to 1, and gave \d/);
  });

  test("a range partitioner makes even ranges, even from uneven partitions", async () => {
    const uneven = sc
      .range(0, 30_000, 1, 1)
      .union(sc.range(30_000, 31_000, 1, 5))
      .keyBy((i) => i);
    const ranged = uneven.partitionBy(new RangePartitioner(4, uneven));
    const sizes = await ranged
      .glom()
      .map((part) => part.length)
      .collect();
    for (const size of sizes) expect(Math.abs(size / 7750 - 1)).toBeLessThan(0.4);
    expect(await ranged.lookup(12_345)).toEqual([12_345]);
  });
});

describe("transformations", () => {
  test("filterByRange includes both ends", async () => {
    expect(await pairs().sortByKey().filterByRange(3, 5).keys().distinct().takeOrdered(9)).toEqual([3, 4, 5]);
  });

  test("randomSplit deals every record once, in proportion", async () => {
    const [a, b] = await Promise.all(
      sc
        .range(0, 4000, 1, 3)
        .randomSplit([3, 1], 9)
        .map((part) => part.collect()),
    );
    expect([...a, ...b].sort((x, y) => x - y)).toEqual(range(4000));
    expect(Math.abs(b.length - 1000)).toBeLessThan(120);
  });

  test("sampling with replacement has the asked mean, and sampleByKeyExact the exact count", async () => {
    expect(Math.abs((await sc.range(0, 4000).sample(true, 2.5, 1).count()) - 10_000)).toBeLessThan(400);
    const fractions = new Map(range(10).map((key) => [key, key === 0 ? 0.25 : 0]));
    expect(await pairs().sampleByKeyExact(false, fractions, 1).countByKey()).toEqual(new Map([[0, 3]]));
    await expect(
      pairs()
        .sampleByKey(false, new Map([[0, 1]]))
        .count(),
    ).rejects.toThrow(/No sampling fraction/);
  });

  test("a partition's iterator can be left and taken up again", async () => {
    const body = sc.parallelize(["head", "a", "b"], 1).mapPartitions((lines) => {
      const [head] = lines;
      return [...lines].map((line) => `${head}:${line}`);
    });
    expect(await body.collect()).toEqual(["head:a", "head:b"]);
  });

  test("pipe runs a program without a shell, and reports its failure", async () => {
    const upper = [
      process.execPath,
      "-e",
      "process.stdin.on('data', (d) => process.stdout.write(String(d).toUpperCase()))",
    ];
    expect(await sc.parallelize(["a; echo", "$b"], 2).pipe(upper).collect()).toEqual(["A; ECHO", "$B"]);
    await expect(sc.range(0, 1).pipe([process.execPath, "-e", "process.exit(3)"]).count()).rejects.toThrow(
      /exit code 3/,
    );
  });

  test("Math.random gives the same numbers whenever a partition is computed, whatever runs after it", async () => {
    const random = sc.range(0, 50, 1, 2).map(() => Math.random());
    const alone = await random.collect();
    expect(
      await random
        .filter(() => Math.random() < 2)
        .coalesce(1)
        .collect(),
    ).toEqual(alone);
    expect(new Set([...alone, ...(await random.map(() => Math.random()).collect())]).size).toBe(100);
  });

  test("a lineage of 5,000 steps works, fused or not", async () => {
    let fused = sc.range(0, 3, 1, 1);
    let nested = fused;
    for (let i = 0; i < 5000; i++) {
      fused = fused.map((x) => x + 1);
      nested = nested.mapPartitions((records) => records);
    }
    expect([await fused.collect(), await nested.collect()]).toEqual([
      [5000, 5001, 5002],
      [0, 1, 2],
    ]);
  });
});

describe("actions", () => {
  test("take scans 1, 4, 20 and 75 of 100 partitions while it finds nothing", async () => {
    expect(
      await jobSizes(() =>
        sc
          .range(0, 100, 1, 100)
          .filter(() => false)
          .take(1),
      ),
    ).toEqual([1, 4, 20, 75]);
  });

  test("toLocalIterator runs a job for a partition only when it gets there", async () => {
    const sizes = await jobSizes(async () => {
      for await (const x of sc.range(0, 9, 1, 3).toLocalIterator()) if (x === 4) break;
    });
    expect(sizes).toEqual([1, 1]);
  });

  test("a tree keeps the order of partitions, and sends the driver few results", async () => {
    const letters = sc.parallelize([..."abcdefghijklmnopqrstuvwxyz"], 27);
    const { value, of } = await observe(() => letters.treeReduce(add, 3));
    expect([value, of("jobStarted")[0].numPartitions]).toEqual(["abcdefghijklmnopqrstuvwxyz", 3]);
  });

  test("distinct counts are estimated within three standard errors", async () => {
    expect(
      Math.abs(
        (await sc
          .range(0, 200_000)
          .map((i) => `u${i % 50_000}`)
          .countApproxDistinct(0.01)) /
          50_000 -
          1,
      ),
    ).toBeLessThan(0.03);
    const perKey = await pairs().countApproxDistinctByKey(0.01).values().collect();
    expect(perKey).toEqual(range(10).map(() => 10));
  });

  test("an approximation is exact with time enough, and an estimate without", async () => {
    expect(await pairs().values().meanApprox(60_000)).toEqual({ mean: 49.5, low: 49.5, high: 49.5, confidence: 1 });
    expect((await pairs().countByKeyApprox(60_000)).get(3).mean).toBe(10);
    const endless = sc.range(0, 2, 1, 2).mapPartitions(() => new Promise(() => {}));
    expect(await endless.countApprox(20)).toEqual({ mean: 0, low: 0, high: Infinity, confidence: 0.95 });
  });

  test("toDebugString has Spark's layout", async () => {
    const rdd = pairs()
      .map((p) => p)
      .groupByKey(2)
      .setName("groups")
      .mapValues((v) => v)
      .cache();
    await rdd.count();
    expect(
      rdd
        .toDebugString()
        .replace(/\[\d+\] at .*Replicated\]/g, "")
        .replace(/MemorySize.*/, "")
        .split("\n"),
    ).toEqual([
      "(2) MapPartitionsRDD",
      " |      CachedPartitions: 2; ",
      " |  groups ShuffledRDD",
      " +-(4) MapPartitionsRDD",
      "    |  ParallelCollectionRDD",
    ]);
  });
});

describe("records", () => {
  class Money {
    constructor(cents) {
      this.cents = cents;
    }
    doubled() {
      return new Money(this.cents * 2);
    }
  }

  test.each(Object.keys(StorageLevel))("come back the same through a shuffle and %s", async (level) => {
    const records = [
      new Money(5),
      new Map([[1n, new Set([new Date(7)])]]),
      Uint8Array.of(1),
      { a: [-0, Number.NaN] },
      undefined,
    ];
    const rdd = sc.parallelize(records, 1).repartition(1).persist(StorageLevel.fromString(level));
    expect([await rdd.collect(), await rdd.collect()]).toStrictEqual([records, records]);
  });

  test("keep their methods after a checkpoint has cut the lineage that named their class", async () => {
    sc.setCheckpointDir(marker());
    const money = sc
      .range(1, 3)
      .map((cents) => new Money(cents))
      .checkpoint();
    await money.count();
    expect(await money.map((m) => m.doubled().cents).collect()).toEqual([2, 4]);
    expect(await sc.objectFile(money.getCheckpointFile()).count()).toBe(2);
  });
});

describe("mistakes", () => {
  test("a task's error names the record, the partition and the line", async () => {
    const failing = pairs().mapValues((v) => (v === 60 ? v.missing.field : v));
    const error = await failing
      .values()
      .count()
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(TaskError);
    expect(error.stack).toMatch(
      /^TaskError: TypeError: Cannot read.*\n.*api\.test\.ts.*\n {2}record: \[ 0, 60 \]\n {2}in partition 2 of/,
    );
  });

  test("a long error is cut to 20 lines", async () => {
    const error = await sc
      .range(0, 1)
      .foreach(() => {
        throw new Error("line\n".repeat(500));
      })
      .catch((thrown) => thrown);
    expect(error.stack.split("\n").length).toBeLessThanOrEqual(20);
  });

  test.each([
    [() => sc.parallelize(["ab"]).reduceByKey(add).count(), /needs \[key, value\] pairs, and was given 'ab'/],
    [() => sc.parallelize(["1", "2"]).sum(), /needs numbers, and was given a value of type string/],
    [async () => sc.range(0, 1).filter(async () => false), /does not wait for promises/],
    [() => sc.range(0, 1).foreach(() => Promise.resolve()), /does not wait for promises/],
    [
      () =>
        sc
          .range(0, 1)
          .mapPartitions(() => {})
          .count(),
      /must give an array or another iterable/,
    ],
    [
      () =>
        sc
          .range(0, 4, 1, 2)
          .zip(sc.range(0, 5, 1, 2))
          .count(),
      /same number of records/,
    ],
    [async () => sc.range(0, 1).repartition(1e9), /from 1 to 100000/],
    [
      () =>
        sc
          .range(0, 1, 1, 1000)
          .cartesian(sc.range(0, 1, 1, 1000))
          .count(),
      /over the limit of 100000/,
    ],
    [async () => sc.range(0, 1).map(() => sc.range(0, 1)), /SparkContext cannot be used inside a task/],
    [async () => StorageLevel.fromString("memory_only"), /no storage level memory_only/],
    [async () => StorageLevel.apply(true, true, false, true, 40), /from 1 to 39/],
  ])("%s is refused", async (mistake, message) => {
    await expect(mistake()).rejects.toThrow(message);
  });
});
