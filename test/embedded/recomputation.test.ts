// What may and may not change when work is done again.

import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test } from "vitest";
import { HashPartitioner, StorageLevel } from "#engine/index.js";
import { seededRandom } from "#engine/values/random.js";
import { poolOf, range, startCluster, until } from "./cluster.js";

const { sc, driver, observe, marker, files, kill } = startCluster(poolOf(200_000));
afterEach(() => driver.releaseUnreachable());
// With no listener, notices would be printed as warnings.
driver.subscribe(() => {}, ["notice"]);

const withIds = (count) => sc.range(0, count, 1, 4).map((x) => [randomUUID(), x]);
const holderOf = (rdd) => rdd.mapPartitions(() => [process.pid]).first();
const cacheOf = ({ id }) => sc.status().caches.find(({ rdd }) => rdd === id);

/** Runs `body`, and then deletes one of the files with this prefix that it made. */
async function loseFile(prefix, body) {
  const before = files(prefix);
  await body();
  rmSync(files(prefix).find((file) => !before.includes(file)));
}

describe("Math.random in an action", () => {
  const numbers = sc.range(0, 100, 1, 2);

  test("differs from job to job, and between partitions", async () => {
    const draws = sc.collectionAccumulator();
    for (const _ of range(3)) await numbers.foreachPartition(() => draws.add(Math.random()));
    const sum = () =>
      numbers.aggregate(
        0,
        (total) => total + Math.random(),
        (a, b) => a + b,
      );
    expect(new Set([...draws.value, await sum(), await sum()]).size).toBe(8);
  });

  test("repeats in a retry", async () => {
    const first = marker();
    const repeated = sc.accumulator();
    await sc.range(0, 1, 1, 1).foreach(() => {
      const name = `${first}-${Math.random()}`;
      if (existsSync(name)) return repeated.add(1);
      writeFileSync(name, "");
      throw new Error("flaky");
    });
    expect(repeated.value).toBe(1);
  });
});

describe("an accumulator in a cached RDD", () => {
  function counted(count) {
    const seen = sc.accumulator();
    const rows = sc.range(0, count, 1, 1).map((x) => {
      seen.add(1);
      return x + Math.PI;
    });
    return { seen, rows: rows.cache() };
  }

  /** Adds a million for each partition to `seen`, and fails the first time. */
  function flaky(rows, seen) {
    const failed = marker();
    return rows.mapPartitions((records) => {
      seen.add(1e6);
      const all = [...records];
      if (existsSync(failed)) return all;
      writeFileSync(failed, "");
      throw new Error("flaky");
    });
  }

  test.for([
    ["that fits", 100],
    ["that does not fit", 50_000],
  ])("%s counts once when a later step is retried", async ([, count]) => {
    const { seen, rows } = counted(count);
    expect([await flaky(rows, seen).count(), seen.value]).toEqual([count, count + 1e6]);
  });

  test("counts for a block that did not fit, if the block made from it did", async () => {
    const { seen, rows } = counted(50_000);
    const few = rows.filter((x) => x < 10).cache();
    expect([await flaky(few, seen).count(), seen.value]).toEqual([7, 50_000 + 1e6]);
  });

  test("counts once when the job that stored the block fails", async () => {
    const { seen, rows } = counted(100);
    await expect(rows.map(() => JSON.parse("{")).count()).rejects.toThrow("SyntaxError");
    expect([seen.value, await rows.count(), seen.value]).toEqual([100, 100, 100]);
  });

  test("counts once when the job that stored the block is cancelled", async () => {
    const { seen, rows } = counted(100);
    const spinning = marker();
    const job = rows.foreach(() => {
      writeFileSync(spinning, "");
      for (;;);
    });
    await until(() => existsSync(spinning));
    driver.cancelJobs();
    await expect(job).rejects.toThrow("cancelled");
    expect([await rows.count(), seen.value]).toEqual([100, 100]);
  });
});

describe("records that differ when they are computed again", () => {
  const onDisk = () => withIds(1000).persist(StorageLevel.DISK_ONLY);

  test("a lost block has the shuffle that was made from it written again", async () => {
    const ids = withIds(1000).cache().setName("ids");
    const other = ids.partitionBy(new HashPartitioner(4));
    await other.count();
    const before = await ids.collect();
    await kill(await holderOf(ids));
    const { value, of } = await observe(() => ids.join(other).count());
    expect(value).toBe(1000);
    expect(of("notice").map(({ text }) => text)).toEqual([expect.stringMatching(/gave other records.*checkpoint/)]);
    const kept = new Set(await ids.keys().collect());
    expect(before.filter(([id]) => kept.has(id))).toHaveLength(500);
  });

  test("so does one that an earlier job computed again, and the caches in between", async () => {
    const ids = onDisk();
    const other = ids.keys().cache();
    const last = other.map((id) => id.toUpperCase()).cache();
    await loseFile(`rdd-${ids.id}-`, () => other.count());
    const now = await ids.keys().collect();
    await last.count();
    const lower = last.map((id) => id.toLowerCase());
    expect(await lower.intersection(ids.keys()).count()).toBe(1000);
    expect(await ids.keys().collect()).toEqual(now);
    expect(cacheOf(other).cachedPartitions).toBe(4);
  });

  test("a cache that never fits is kept on disk once a job reads it twice", async () => {
    const ids = withIds(24_000).cache();
    expect([await ids.count(), await ids.count(), cacheOf(ids).cachedPartitions]).toEqual([24_000, 24_000, 0]);
    const joined = () => ids.join(ids.mapValues((x) => -x)).count();
    expect(await Promise.all([joined(), joined()])).toEqual([24_000, 24_000]);
  });

  test("lost map output has its whole shuffle read again", async () => {
    const visited = sc.accumulator();
    const dealt = withIds(4000).partitionBy(new HashPartitioner(4)).persist(StorageLevel.DISK_ONLY);
    await loseFile("shuffle", () => dealt.take(1));
    const values = dealt.values().map((x) => {
      visited.add(1);
      return x;
    });
    expect((await values.collect()).sort((a, b) => a - b)).toEqual(range(4000));
    expect(visited.value).toBe(4000);
  });

  test("a save holds one version", async () => {
    const dealt = withIds(4000).partitionBy(new HashPartitioner(4)).persist(StorageLevel.DISK_ONLY);
    await loseFile("shuffle", () => dealt.take(1));
    const path = marker();
    await dealt.values().saveAsTextFile(path);
    expect((await sc.textFile(path).map(Number).collect()).sort((a, b) => a - b)).toEqual(range(4000));
  });

  test("foreach is refused, since it cannot be taken back, and can then be run again", async () => {
    const dealt = withIds(4000).partitionBy(new HashPartitioner(4));
    await loseFile("shuffle", () => dealt.count());
    const sum = sc.accumulator();
    const run = () => dealt.foreach(([, x]) => sum.add(x));
    await expect(run()).rejects.toThrow(/may have acted on the old ones.*checkpoint\(\)/);
    await run();
    expect(sum.value).toBe((4000 * 3999) / 2);
  });

  test.for(["checkpoint", "localCheckpoint"])("a %s of the old ones is not mixed with the new", async (method) => {
    sc.setCheckpointDir(dirname(marker()));
    const ids = onDisk();
    const copy = ids.mapValues((x) => -x);
    copy[method]();
    await loseFile(`rdd-${ids.id}-`, () => copy.count());
    await expect(ids.join(copy).count()).rejects.toThrow(/The checkpoint of .* was made from the old ones/);
    expect([await ids.count(), await copy.count()]).toEqual([1000, 1000]);
  });

  test("checkpoint() keeps them the same", async () => {
    const ids = withIds(1000);
    ids.checkpoint();
    await ids.count();
    const other = ids.partitionBy(new HashPartitioner(4));
    await loseFile("rdd-", () => other.persist(StorageLevel.DISK_ONLY).count());
    const { value, of } = await observe(() => ids.join(other).count());
    expect([value, of("notice")]).toEqual([1000, []]);
  });
});

describe("records that come back the same", () => {
  class Point {
    constructor(x) {
      this.x = x;
    }
  }

  test.for(["DISK_ONLY", "MEMORY_ONLY_SER"])("cost only the lost partitions, at %s", async (level) => {
    const parent = sc.range(0, 200, 1, 4).cache();
    const awkward = parent.map((x) => [x, [new Point(x), Math.random(), new Map([[`é${x}`, 1n]]), x % 3 ? null : "€"]]);
    const other = awkward.persist(StorageLevel[level]).partitionBy(new HashPartitioner(2));
    await other.count();
    await parent.unpersist();
    await kill(await holderOf(awkward));
    const { value, of, computed } = await observe(() => awkward.join(other).count());
    expect([value, of("notice"), of("stagesPlanned").length, computed(awkward)]).toEqual([200, [], 1, [0, 2]]);
  });
});

describe("records that a map task combines in other parts, for want of memory,", () => {
  const settings = { ...poolOf(4e6), "spark.master": "local[1]", "spark.memory.storageFraction": 1 };
  const { sc, observe, files } = startCluster(settings);

  test("are not refused", async () => {
    const pairs = sc.range(0, 60_000, 1, 1).map((x) => [x % 20_000, 0.1]);
    const sums = pairs.reduceByKey((a, b) => a + b, 2);
    await sums.count();
    rmSync(files("shuffle")[0]);
    const ballast = sc.range(0, 1, 1, 1).map(() => new Float64Array(490_000).fill(Math.PI));
    await ballast.cache().count();
    const total = sc.accumulator();
    const { error, of } = await observe(() => sums.foreach(([, sum]) => total.add(sum)));
    expect([error, of("notice"), of("stagesPlanned").length]).toEqual([null, [], 2]);
    expect(total.value).toBeCloseTo(6000);
  });
});

describe("under random faults", () => {
  const { sc, driver, files } = startCluster(poolOf(60_000));
  driver.subscribe(() => {}, ["notice"]);

  test("jobs side by side never mix two versions", async () => {
    const random = seededRandom(Number(process.env.KINDLING_CHAOS_SEED ?? 1));
    const pick = (items) => items[Math.floor(random() * items.length)];
    const ids = sc
      .range(0, 3000, 1, 3)
      .map((x) => [randomUUID(), x])
      .cache();
    const dealt = ids.partitionBy(new HashPartitioner(3)).persist(StorageLevel.DISK_ONLY);
    const swapped = dealt.map(([id, x]) => [x, id]).cache();
    const checks = [
      () => ids.count(),
      () => dealt.values().distinct().count(),
      () => ids.join(dealt).count(),
      () => swapped.values().intersection(ids.keys()).count(),
      () => swapped.values().intersection(dealt.keys()).count(),
    ];
    for (const _ of range(Number(process.env.KINDLING_CHAOS_FAULTS ?? 3))) {
      const counts = Promise.all(range(3).map(() => pick(checks)()));
      await sleep(random() * 30);
      for (const file of files()) if (random() < 0.2) rmSync(file, { force: true });
      expect(await counts).toEqual([3000, 3000, 3000]);
    }
  }, 300_000);
});
