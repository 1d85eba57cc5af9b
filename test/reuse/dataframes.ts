import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { F, StorageLevel } from "#engine/index.js";
import { grind } from "./support.js";

/** What both backends must do for DataFrames under `kindling.cache=auto`. */
export function dataFrameReuseSuite(session, folder) {
  const { watch, automatic } = session;
  /** Few rows, which take an engine a good part of a second. */
  const digests = (rows = 1_000_000) =>
    session.spark
      .range(rows)
      .selectExpr("id % 7 AS key", "sha2(string(id), 256) AS digest")
      .groupBy("key")
      .agg(F.max("digest").alias("top"));
  const actions = () => session.events.filter(({ type }) => type === "jobStarted").map(({ action }) => action);
  const csv = (name, text) => {
    writeFileSync(join(folder, name), text);
    return () => session.spark.read.option("header", true).csv(join(folder, name));
  };

  describe("an equal DataFrame", () => {
    test("takes over the cache of one that calls a function of the user's", async () => {
      const doubled = () =>
        session.spark
          .range(10)
          .select(F.udf((id) => id * 2, "bigint")("id").alias("twice"))
          .cache();
      const expected = await doubled().collect();
      const again = doubled();
      expect(await watch(() => again.collect())).toMatchObject({
        value: expected,
        reused: expect.arrayContaining(["blocks"]),
      });
      expect(actions()).toEqual(["collect"]);
      const holders = session.sc.driver.catalog.list().filter(({ blocks }) => blocks.heldPartitions > 0);
      expect(holders).toHaveLength(1);
    });

    test("gets the rows of a slow query, under its own column names", async () => {
      const expected = await digests().orderBy("key").collect();
      const { value, reused, tasks } = await watch(() => digests().orderBy("key").toDF("k", "t").collect());
      expect([value, reused, tasks]).toEqual([expected.map(({ key, top }) => ({ k: key, t: top })), ["result"], 0]);
    });

    test("converts a CSV file once for each version of it", async () => {
      const read = csv("once.csv", "a,b\n1,x\n2,y\n");
      expect(await read().count()).toBe(2);
      expect((await watch(() => read().filter("a > 1").collect())).value).toEqual([{ a: 2, b: "y" }]);
      // A slow engine may also cache it.
      expect(actions().filter((action) => action !== "cache")).toEqual(["collect"]);
      csv("once.csv", "a,b\n1.5,x\n2.5,y\n3.5,z\n");
      expect([read().dtypes[0], await read().count()]).toEqual([["a", "double"], 3]);
    });

    test("is not made from a stale cache", async () => {
      const read = csv("stale.csv", "a,b\n1,x\n");
      const snapshot = read().cache();
      await snapshot.count();
      csv("stale.csv", "a,b\n20,x\n");
      const values = (frame) =>
        frame
          .select("a")
          .rdd.map(({ a }) => a)
          .cache()
          .collect();
      expect([await values(snapshot), await values(read())]).toEqual([[1], [20]]);
    });

    test("gives its RDD the blocks of an earlier one", async () => {
      const keys = () =>
        session.spark
          .range(20)
          .groupBy(F.expr("id % 5").alias("key"))
          .count()
          .rdd.map(({ key }) => key)
          .cache();
      const expected = await keys().collect();
      expect(await watch(() => keys().collect())).toMatchObject({
        value: expected,
        tasks: session.sc.defaultParallelism,
        computed: new Set(),
      });
    });

    test("that is made from an RDD does not compute that again", async () => {
      const frame = () =>
        session.sc
          .range(0, 10, 1, 2)
          .map((x) => ({ x, hash: grind(x, 5) }))
          .toDF();
      const expected = await frame().collect();
      expect(await watch(() => frame().collect())).toMatchObject({ value: expected, computed: new Set() });
    });

    test.each(["rand()", "uuid()", "unix_micros(current_timestamp())"])("with %s is computed again", async (call) => {
      const drawn = () => session.spark.range(1).selectExpr(`${call} AS drawn`).cache().first();
      expect(await drawn()).not.toEqual(await drawn());
    });
  });

  describe("a DataFrame that queries repeat", () => {
    test("is cached out of the user's sight, and can still be persisted", async () => {
      const tops = digests();
      const expected = await tops.orderBy("key").collect();
      expect(await tops.filter("top > 'f'").orderBy(F.desc("key")).collect()).toEqual(expected.toReversed());
      expect([automatic().length, tops.storageLevel]).toEqual([1, StorageLevel.NONE]);
      tops.cache();
      expect(await watch(() => tops.filter("key < 2").count())).toMatchObject({ value: 2, reused: ["blocks"] });
      expect([automatic(), tops.storageLevel]).toEqual([[], StorageLevel.MEMORY_AND_DISK]);
    });

    test("is not failed by a column that no query reads", async () => {
      const tops = digests(1_000_001).withColumn("broken", F.expr("CAST(top AS INT)"));
      for (const prefix of ["0", "1", "2"]) expect(await tops.filter(`top > '${prefix}'`).count()).toBe(7);
      expect(actions()).toContain("cache");
    });
  });
}
