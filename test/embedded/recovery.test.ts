import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { StorageLevel } from "#engine/index.js";
import { corrupt, range, startCluster, until } from "./cluster.js";

const { sc, observe, marker, kill, files, local } = startCluster({
  "spark.executor.memory": "450m",
  "spark.driver.maxResultSize": "4m",
});

/** Each partition is one record: the process that computed it. */
const pidsByPartition = (partitions) => sc.parallelize(range(partitions), partitions).map(() => process.pid);
/** Large enough that map output goes to files. */
const pairs = () => sc.parallelize(range(60_000), 3).map((x) => [x, x / 2]);
const SUM_OF_VALUES = (60_000 * 59_999) / 4;
const outcomes = ({ of }) => of("taskEnded").map(({ outcome }) => outcome);

/** Runs `fault` in the first attempt at partition 0, after it has added to the accumulator. */
function failingOnce(fault, accumulator) {
  const tried = marker();
  return sc.parallelize(range(4), 4).map((x) => {
    accumulator.add(1);
    const fs = process.getBuiltinModule("node:fs");
    if (x === 0 && !fs.existsSync(tried)) {
      fs.writeFileSync(tried, "");
      fault();
    }
    return x;
  });
}

async function newFiles(prefix, body) {
  const before = new Set(files(prefix));
  await body();
  return files(prefix).filter((path) => !before.has(path));
}

describe("a failing task", () => {
  const faults = {
    throws: () => {
      throw new Error("once");
    },
    exits: () => process.exit(3),
    "is killed": () => process.kill(process.pid, "SIGKILL"),
  };

  test.each(Object.keys(faults))("that %s once is retried, and counts once", async (fault) => {
    const count = sc.longAccumulator();
    const shuffled = failingOnce(faults[fault], count).repartition(2);
    const seen = await observe(() => shuffled.sum());
    expect([seen.value, count.value]).toEqual([6, 4]);
    expect(outcomes(seen).sort()).toEqual(["failed", ...Array(6).fill("succeeded")]);
  });

  test("that always throws fails its job after four attempts", async () => {
    const seen = await observe(() => sc.parallelize([1], 1).foreach(faults.throws));
    expect(seen.error.message).toContain("once");
    expect(outcomes(seen)).toEqual(Array(4).fill("failed"));
  });

  test("that reads a malformed file fails its job at once", async () => {
    const path = marker();
    writeFileSync(path, '{"a":1}\n{"a":}\n');
    const seen = await observe(() => sc.jsonLines(path, 1).count());
    expect(seen.error.message).toContain("line 2");
    expect(outcomes(seen)).toEqual(["failed"]);
  });

  test("that always exits says so, and costs only one executor's cache", async () => {
    const cached = pidsByPartition(2).cache();
    const before = await cached.collect();
    const seen = await observe(() => sc.parallelize([1], 1).foreach(faults.exits));
    expect(seen.error.message).toMatch(/exited with code 3.*must not call process\.exit/s);
    expect(seen.of("executorLost")).toHaveLength(4);
    expect((await cached.collect()).filter((pid) => before.includes(pid))).toHaveLength(1);
  });

  test.each([
    ["heap", () => new Array(1e6).fill(0.5)],
    ["buffers", () => Buffer.alloc(1e7, 1)],
  ])("that fills its memory with %s says what to change", async (_, allocate) => {
    const seen = await observe(() =>
      sc.parallelize([1], 1).foreach(() => {
        for (const held = []; held.length < 400; ) held.push(allocate());
        for (;;);
      }),
    );
    expect(seen.error.message).toMatch(/ran out of memory.*spark\.executor\.memory/s);
    expect(seen.of("executorLost")).toHaveLength(1);
  });

  test("an error in a timer or a forgotten promise is shown, and kills nothing", async () => {
    const seen = await observe(async ({ of }) => {
      await sc.parallelize([1], 1).foreach(() => {
        void Promise.reject(new Error("forgotten"));
        setTimeout(() => {
          throw new Error("late");
        }, 20);
      });
      await until(() => of("notice").length === 2);
      return pidsByPartition(2).count();
    });
    expect(seen.of("notice").map(({ text }) => text.split("Error: ")[1])).toEqual(["forgotten", "late"]);
    expect([seen.value, seen.of("executorLost")]).toEqual([2, []]);
  });

  test.each([1, 500])("a result over the limit is refused as it arrives, from %i partitions", async (partitions) => {
    const count = 50_000_000 / partitions;
    const huge = sc.parallelize(range(partitions), partitions).flatMap(function* () {
      for (let i = 0; i < count; i++) yield i + 0.5;
    });
    const seen = await observe(() => huge.collect());
    expect(seen.error.message).toContain("spark.driver.maxResultSize");
    expect(outcomes(seen).length).toBeLessThan(20);
  });
});

describe("a killed executor", () => {
  test("is replaced, and only its blocks are computed again", async () => {
    const cached = pidsByPartition(6).cache();
    const pids = await cached.collect();
    await kill(pids[0]);
    const seen = await observe(() => cached.count());
    expect([seen.value, seen.computed(cached)]).toEqual([6, range(6).filter((i) => pids[i] === pids[0])]);
  });

  test("costs no block that has a replica, and the replica is replaced too", async () => {
    const cached = pidsByPartition(2).persist(StorageLevel.MEMORY_ONLY_2);
    const stored = await observe(() => cached.collect());
    expect(new Set(stored.of("blockStored").map(({ executor, partition }) => `${executor} ${partition}`)).size).toBe(4);
    for (const pid of new Set(stored.value)) {
      const seen = await observe(async ({ of }) => {
        await kill(pid);
        await until(() => of("blockStored").filter(({ rdd }) => rdd === cached.id).length === 2);
        return cached.collect();
      });
      expect([seen.value, seen.computed(cached)]).toEqual([stored.value, []]);
    }
  });

  test("costs no map output", async () => {
    const pids = pidsByPartition(2).flatMap((pid) => Array.from({ length: 20_000 }, (_, i) => [i, pid]));
    const shuffled = pids.groupByKey(2);
    await kill((await shuffled.first())[1][0]);
    const seen = await observe(() => shuffled.count());
    expect([seen.value, seen.computed(pids)]).toEqual([20_000, []]);
  });

  test("takes a local checkpoint with it, and the job says so at once", async () => {
    const held = pidsByPartition(1);
    held.localCheckpoint();
    await kill((await held.collect())[0]);
    const seen = await observe(() => held.count());
    expect(seen.error.message).toMatch(/checkpoint/i);
    expect(outcomes(seen)).toEqual(["failed"]);
  });
});

describe.each([
  ["missing", rmSync],
  ["corrupt", corrupt],
])("a %s file", (_, damage) => {
  test("of map output reruns that map task alone", async () => {
    const source = pairs();
    const shuffled = source.repartition(4).values();
    const [file] = await newFiles("shuffle", () => shuffled.count());
    damage(file);
    const seen = await observe(() => shuffled.sum());
    expect([seen.value, seen.computed(source).length]).toEqual([SUM_OF_VALUES, 1]);
  });

  test("in every stage is made again, even if the user's code catches the error", async () => {
    const guarded = pairs()
      .repartition(2)
      .repartition(2)
      .mapPartitions((records) => {
        try {
          return [...records].map(([, value]) => value);
        } catch {
          return [];
        }
      });
    for (const file of await newFiles("shuffle", () => guarded.count())) damage(file);
    expect(await guarded.sum()).toBe(SUM_OF_VALUES);
  });

  test("of a block reruns the stage that the cache had let the job skip", async () => {
    const cached = pairs().repartition(12).values().persist(StorageLevel.DISK_ONLY);
    for (const file of await newFiles("", () => cached.count())) damage(file);
    const seen = await observe(() => cached.coalesce(1).sum());
    expect([seen.value, seen.of("blockLost").length]).toEqual([SUM_OF_VALUES, 12]);
  });
});

test("a disk that takes no more fails the job with what to change, and later jobs work", async () => {
  await pairs().count();
  const folder = join(local, readdirSync(local)[0]);
  renameSync(folder, `${folder}.away`);
  writeFileSync(folder, "");
  for (const rdd of [pairs().repartition(2), pairs().persist(StorageLevel.DISK_ONLY)]) {
    await expect(rdd.count()).rejects.toThrow(/Free some disk space, or set spark\.local\.dir/);
  }
  rmSync(folder);
  expect(await pairs().repartition(2).count()).toBe(60_000);
});
