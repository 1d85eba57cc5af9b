import { expect, test } from "vitest";
import { startCluster, until } from "../embedded/cluster.js";

const { sc, driver, files, observe } = startCluster();
const variables = new Map();
driver.variables = () => variables;
const cachedIds = async () => (await sc.getRDDStorageInfo()).map(({ id }) => id);

let count = 0;
async function cell(body) {
  driver.startCell(++count);
  await body();
  await driver.releaseUnreachable();
  driver.endCell(count);
}

test("a cell that caches, run four times, leaves one copy", async () => {
  for (let run = 0; run < 4; run++) {
    await cell(async () => {
      variables.set("data", sc.range(0, 100).cache());
      await variables.get("data").count();
    });
  }
  expect(await cachedIds()).toEqual([variables.get("data").id]);
  expect([...sc.getPersistentRDDs().keys()]).toEqual(await cachedIds());
});

test("a cache stays while lineage or a nested value reaches it", async () => {
  const before = await cachedIds();
  await cell(() => {
    variables.set("nested", { list: [variables.get("data").map((x) => x)] });
    variables.delete("data");
  });
  expect(await cachedIds()).toEqual(before);
  await cell(() => variables.clear());
  expect(await cachedIds()).toEqual([]);
});

test("shuffle files go with their RDD, and with the lineage that a checkpoint cuts", async () => {
  const { of } = await observe(() =>
    cell(async () => {
      variables.set("cut", sc.range(0, 200_000).repartition(2).localCheckpoint());
      await variables.get("cut").count();
    }),
  );
  expect(of("released").flatMap(({ shuffles }) => shuffles)).toHaveLength(1);
  await until(() => files("shuffle").length === 0);
  expect(await variables.get("cut").count()).toBe(200_000);
  await variables.get("cut").unpersist();
  await expect(variables.get("cut").count()).rejects.toThrow(/local checkpoint of cut is gone/);
});

test("new executors drop the cache, and RDD variables keep working", async () => {
  const data = sc
    .range(0, 10)
    .keyBy((x) => x % 2)
    .groupByKey()
    .cache();
  await data.count();
  expect(await driver.configure({ "spark.executor.instances": 1 })).toEqual({ restarted: true });
  expect(await cachedIds()).toEqual([]);
  expect([await data.count(), await cachedIds()]).toEqual([2, [data.id]]);
});
