import { rmSync, writeFileSync } from "node:fs";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { driverOf } from "#engine/host.js";
import { F, StorageLevel, Window } from "#engine/index.js";
import { ANEW_EACH_RUN, EVERY_TYPE, printed, rows, sorted, staff } from "./support.js";

export const cacheOf = (spark, df) =>
  spark.sparkContext.status().caches.findLast(({ rdd }) => rdd === driverOf(spark.sparkContext).idOf(df));

const cacheNamed = (spark, name) => spark.sparkContext.status().caches.findLast(({ label }) => label === name);

export function cacheSuite(session, folder) {
  describe("the cache", () => {
    const notices = [];
    beforeAll(() => {
      session().conf.set("spark.sql.warehouse.dir", `${folder}/warehouse`);
      return driverOf(session().sparkContext).subscribe(({ text }) => notices.push(text), ["notice"]);
    });
    afterEach(() => session().catalog.clearCache());

    test("every query that contains a cached plan reads it, until it is unpersisted", async () => {
      const spark = session();
      const df = spark.range(100).selectExpr("id", `${ANEW_EACH_RUN} AS drawn`).cache();
      expect([df.storageLevel, cacheOf(spark, df).cachedPartitions]).toEqual([StorageLevel.MEMORY_AND_DISK, 0]);
      const first = await rows(df);
      df.createOrReplaceTempView("drawn");
      const inSubquery = spark.sql("SELECT * FROM drawn WHERE drawn IN (SELECT drawn FROM drawn) ORDER BY id");
      expect([await rows(inSubquery), (await df.rdd.collect()).map(Object.values)]).toEqual([first, first]);
      const { hits, misses, numPartitions, memoryBytes, kind } = cacheOf(spark, df);
      expect([kind, hits, misses]).toEqual(["dataframe", 2 * numPartitions, numPartitions]);
      expect(memoryBytes).toBeGreaterThan(3600);
      expect(await printed(() => df.limit(1).explain())).toMatch(/cached as .*MEMORY_AND_DISK/);

      df.persist(StorageLevel.DISK_ONLY);
      expect(notices.at(-1)).toMatch(/stays persisted as MEMORY_AND_DISK/);
      await df.unpersist();
      expect([df.storageLevel, cacheOf(spark, df).memoryBytes]).toEqual([StorageLevel.NONE, 0]);
      expect(await rows(df)).not.toEqual(first);
    });

    test("an equal query that was written apart reads it, unless it reads the clock", async () => {
      const spark = session();
      const df = spark.range(50).filter("id % 5 = 0").cache();
      const clock = spark.sql("SELECT current_timestamp() AS at").cache();
      await Promise.all([df.count(), df.count(), clock.count()]);
      const { hits, misses, numPartitions } = cacheOf(spark, df);
      expect([hits, misses]).toEqual([numPartitions, numPartitions]);
      const equal = spark.sql("SELECT id AS n FROM range(50) WHERE id % 5 = 0");
      // Another count could be answered with the kept result of the first.
      expect([(await equal.collect()).length, equal.storageLevel]).toEqual([10, StorageLevel.MEMORY_AND_DISK]);
      await spark.sql("SELECT current_timestamp() AS at").count();
      expect([cacheOf(spark, df).hits, cacheOf(spark, clock).hits]).toEqual([2 * numPartitions, 0]);
    });

    test.each(["MEMORY_ONLY", "MEMORY_ONLY_SER", "DISK_ONLY"])("%s changes no value and no order", async (name) => {
      const spark = session();
      const odd = `SELECT *, array(make_interval(0, -1, 0, 2, 0, 0, 0.000001)) AS mixed, NULL AS nothing,
        CAST(IF(k = 1, 'NaN', '-0.0') AS DOUBLE) AS odd FROM (${EVERY_TYPE}) ORDER BY k`;
      const values = spark.sql(odd);
      const ordered = spark.range(300).selectExpr("id", "id % 3 AS k").orderBy(F.expr("id * 7919 % 307")).drop("x");
      const answers = async () => [
        await rows(values.withColumn("mixed", F.expr("CAST(mixed AS STRING)"))),
        await rows(values.filter("odd > 1").select("k")),
        await rows(ordered),
        await sorted(ordered.groupBy("k").agg(F.first("id").alias("a"), F.expr("slice(collect_list(id), 1, 9) AS b"))),
        await rows(ordered.withColumn("n", F.count("id").over(Window.partitionBy("k"))).limit(9)),
      ];
      const before = await answers();
      for (const df of [values, ordered]) df.persist(StorageLevel.fromString(name));
      expect(await answers()).toEqual(before);
      expect(cacheOf(spark, ordered).held).toBe(name === "DISK_ONLY" ? "disk" : "memory");
    });

    test("tables and views are cached by name, and a write refreshes what was made from them", async () => {
      const spark = session();
      const { catalog } = spark;
      await staff(spark).write.saveAsTable("cached_staff");
      await spark.sql("CACHE TABLE cached_staff OPTIONS('storageLevel' 'memory_only_ser')").collect();
      expect(cacheNamed(spark, "cached_staff")).toMatchObject({ levelName: "MEMORY_ONLY_SER", held: "memory" });
      await spark.sql("CACHE LAZY TABLE total AS SELECT sum(id) FROM cached_staff").collect();
      expect([catalog.isCached("total"), cacheNamed(spark, "total").held]).toEqual([true, null]);
      expect(await rows(spark.table("total"))).toEqual([[15]]);

      spark.sql("INSERT INTO cached_staff SELECT * FROM cached_staff");
      expect([await rows(spark.table("total")), cacheNamed(spark, "cached_staff").held]).toEqual([[[30]], "memory"]);
      spark.sql("UNCACHE TABLE cached_staff");
      spark.sql("UNCACHE TABLE IF EXISTS nowhere");
      expect([catalog.isCached("cached_staff"), catalog.isCached("total")]).toEqual([false, true]);
      spark.table("cached_staff").cache();
      expect(catalog.isCached("cached_staff")).toBe(true);
      spark.sql("DROP TABLE cached_staff");
      expect(cacheNamed(spark, "cached_staff").unpersisted).not.toBeNull();
      spark.sql("CLEAR CACHE");
      expect(catalog.isCached("total")).toBe(false);
      expect(() => spark.sql("CACHE TABLE nowhere")).toThrow(/TABLE_OR_VIEW_NOT_FOUND/);
      expect(() => spark.sql("CACHE TABLE total OPTIONS('storageLevel' 'RAM')")).toThrow(/no storage level RAM/);
    });

    test("a cache of a file that has changed is a snapshot, which is never mixed with the new version", async () => {
      const spark = session();
      const path = `${folder}/changing.csv`;
      writeFileSync(path, "n\n1\n2\n");
      const source = spark.read.csv(path);
      const df = source.filter("n > 0").cache();
      df.createOrReplaceTempView("changing");
      await df.count();
      writeFileSync(path, "n\n10\n20\n30\n");
      const double = F.udf((n) => 2 * n, "int");
      expect([await rows(df), await rows(df.select(double("n")))].map((all) => all.flat())).toEqual([
        [1, 2],
        [2, 4],
      ]);
      expect(notices.at(-1)).toMatch(/changing\.csv has changed since .* was cached, so the cache is stale/);
      await expect(df.union(source).count()).rejects.toThrow(/would mix the two versions/);
      expect(await spark.read.csv(path).filter("n > 0").count()).toBe(3);
      spark.sql("REFRESH TABLE changing");
      expect(await df.count()).toBe(3);
      rmSync(path);
      expect(await df.count()).toBe(3);
    });

    test("a query that is profiled lists its operators", async () => {
      const spark = session();
      const { store } = driverOf(spark.sparkContext);
      const df = spark.range(90).filter("id % 3 = 0").cache();
      store.wantsOperators = true;
      await df
        .groupBy(F.expr("id % 7"))
        .count()
        .collect()
        .finally(() => Object.assign(store, { wantsOperators: false }));
      await df.count();
      const [fill, query, unprofiled] = spark.sparkContext
        .status()
        .jobs.slice(-3)
        .map((job) => job.stages[0].operators);
      expect(fill).toContainEqual(expect.objectContaining({ name: "Filter", rows: 30 }));
      expect(query).toContainEqual(expect.objectContaining({ name: "Scan cache", rows: 30 }));
      expect(query.find(({ name }) => name.includes("Aggregate"))).toMatchObject({ rows: 7, ms: expect.any(Number) });
      expect(unprofiled).toBeNull();
    });

    test("a fill that fails leaves nothing, and one of a DataFrame whose columns are not known yet waits", async () => {
      const spark = session();
      const failing = spark.range(10).selectExpr("1 div (id - 7)").cache();
      await expect(failing.count()).rejects.toThrow(/DIVIDE_BY_ZERO/);
      await vi.waitFor(() => expect(cacheOf(spark, failing).cachedPartitions).toBe(0));
      const pivoted = staff(spark).groupBy().pivot("pay").count().cache();
      expect([await pivoted.count(), cacheOf(spark, pivoted).held]).toEqual([1, "memory"]);
    });
  });
}
