import { rmSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { StorageLevel } from "#engine/index.js";
import { poolOf, range, startCluster } from "./cluster.js";

const { sc, observe, files, untilNoFiles } = startCluster({ ...poolOf(1_000_000), "spark.memory.offHeap.size": "1m" });

/** Partitions of about 400 kB each, of which a pool holds two. */
const numbers = (partitions) =>
  sc.parallelize(range(partitions), partitions).flatMap((p) => Array.from({ length: 50_000 }, (_, i) => p + i + 0.1));
const cacheOf = ({ id }) => sc.status().caches.findLast(({ rdd }) => rdd === id);
const statesOf = (rdd) => cacheOf(rdd).partitions.map(({ state }) => state);

/** A function of its own, since a suspended one would keep its iterator, and so the RDDs, reachable. */
function unpersistAll() {
  for (const rdd of sc.getPersistentRDDs().values()) rdd.unpersist();
}

afterEach(async () => {
  unpersistAll();
  await untilNoFiles();
});

const LEVELS = ["MEMORY_ONLY", "MEMORY_ONLY_SER", "MEMORY_AND_DISK", "MEMORY_AND_DISK_SER", "DISK_ONLY"]
  .flatMap((name) => [name, `${name}_2`])
  .concat("DISK_ONLY_3", "OFF_HEAP");

test.each(LEVELS)("%s holds its blocks where it says, on as many executors as there are", async (name) => {
  const { useMemory, replication } = StorageLevel[name];
  const rdd = numbers(2).persist(StorageLevel[name]);
  const sum = await rdd.sum();
  const copies = Math.min(2, replication);
  expect(statesOf(rdd)).toEqual(Array(2).fill(useMemory ? "memory" : "disk"));
  expect([cacheOf(rdd).copies, files("rdd").length]).toEqual([copies, useMemory ? 0 : 2 * copies]);
  const again = await observe(() => rdd.sum());
  expect([again.value, again.computed(rdd)]).toEqual([sum, []]);
});

test("of an RDD too large for the pools, the same partitions stay, and only the others are computed", async () => {
  const rdd = numbers(8).cache();
  await rdd.count();
  const states = statesOf(rdd);
  expect(states.filter((state) => state === "memory")).toHaveLength(4);
  const again = await observe(() => rdd.count());
  expect([again.value, again.computed(rdd)]).toEqual([400_000, range(8).filter((i) => states[i] === "refused")]);
  expect(statesOf(rdd)).toEqual(states);
});

test.each([
  ["MEMORY_ONLY", "refused"],
  ["MEMORY_AND_DISK", "disk"],
])("a partition larger than the pool at %s is read whole, and ends up %s", async (name, state) => {
  const rdd = numbers(12).coalesce(1).persist(StorageLevel[name]);
  expect([await rdd.count(), await rdd.count(), statesOf(rdd)]).toEqual([600_000, 600_000, [state]]);
});

test("a block that a task evicts before it reads it is computed again, from a stage that was skipped", async () => {
  const old = numbers(1).repartition(1).cache();
  await old.count();
  for (const file of files("shuffle")) rmSync(file);
  const seen = await observe(() => numbers(2).coalesce(1).cache().union(old).coalesce(1).count());
  expect([seen.value, seen.of("blockEvicted")[0].rdd]).toEqual([150_000, old.id]);
});

test("blocks cached before their level gained disk go there when evicted", async () => {
  const held = numbers(2).cache();
  const sum = await held.sum();
  await observe(() => held.localCheckpoint());
  await held.take(1);
  await numbers(8).cache().count();
  expect(statesOf(held)).toEqual(["disk", "disk"]);
  expect(await held.sum()).toBe(sum);
  expect(statesOf(held)).toEqual(["memory", "memory"]);
});

test("over many jobs, executors' memory and open files level off", async () => {
  const probe = sc.parallelize([0, 1], 2).cache();
  const measure = () =>
    probe
      .map(() => {
        process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
        const collect = process.getBuiltinModule("node:vm").runInNewContext("gc");
        // Buffers are freed in the background, but before the next collection starts.
        collect();
        collect();
        const open = process.getBuiltinModule("node:fs").readdirSync("/dev/fd").length;
        return { open, bytes: process.memoryUsage().arrayBuffers };
      })
      .collect();
  async function churn(jobs) {
    for (let job = 0; job < jobs; job++) {
      const weights = new Float64Array(150_000).fill(job);
      const shared = sc.broadcast(weights);
      const rdd = probe
        .flatMap((i) => Array.from({ length: 5000 }, (_, n) => n + weights[i] + shared.value[i] + 0.5))
        .repartition(2);
      await rdd.persist(StorageLevel.MEMORY_AND_DISK).count();
      rdd.unpersist();
      shared.destroy();
    }
  }
  await churn(16);
  const before = await measure();
  await churn(16);
  // The values of the last jobs may be held a moment longer. A leak would stay.
  await vi.waitFor(
    async () => {
      for (const [i, { open, bytes }] of (await measure()).entries()) {
        expect(open).toBe(before[i].open);
        expect(bytes - before[i].bytes).toBeLessThan(3_000_000);
      }
    },
    { timeout: 10_000 },
  );
});
