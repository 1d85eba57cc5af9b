import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startCluster } from "../embedded/cluster.js";

const { sc, observe, marker } = startCluster();

function numbers() {
  const path = marker();
  writeFileSync(path, "1\n2\n3\n4\n");
  return { path, rdd: sc.textFile(path, 2).map(Number), change: () => writeFileSync(path, "10\n20\n30\n40\n50\n") };
}

test("with no cache, a job reads the new file, and map output from the old one is not reused", async () => {
  const { rdd, change } = numbers();
  const total = rdd
    .keyBy(() => "all")
    .reduceByKey((a, b) => a + b)
    .values();
  const indexed = rdd.zipWithIndex().values();
  expect([await total.collect(), await indexed.collect()]).toEqual([[10], [0, 1, 2, 3]]);
  change();
  expect([await total.collect(), await indexed.collect()]).toEqual([[150], [0, 1, 2, 3, 4]]);
});

test("a whole cache stays the snapshot it was, says so, and is renewed by unpersist", async () => {
  const { rdd, change } = numbers();
  await rdd.setName("nums").cache().count();
  change();
  const { value, of } = await observe(() => rdd.sum());
  expect(value).toBe(10);
  expect(of("notice")[0].text).toMatch(/has changed since nums was cached, so the cache is stale/);
  await rdd.unpersist();
  expect(await rdd.cache().sum()).toBe(150);
});

test("a whole cache outlives its file", async () => {
  const { rdd, path } = numbers();
  await rdd.cache().count();
  rmSync(path);
  expect((await observe(() => rdd.sum())).value).toBe(10);
});

test("a partial cache is not filled from the new file", async () => {
  const { rdd, change } = numbers();
  await rdd.setName("nums").cache().take(1);
  change();
  await expect(rdd.sum()).rejects.toThrow(/would mix the two versions. Unpersist nums/);
});

test("a job cannot read the snapshot and the new file together", async () => {
  const { rdd, change } = numbers();
  const cached = rdd
    .map((x) => x)
    .setName("old")
    .cache();
  await cached.count();
  change();
  await expect(cached.union(rdd).count()).rejects.toThrow(/would mix the two versions. Unpersist old/);
});
