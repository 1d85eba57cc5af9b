import { describe, expect, test } from "vitest";
import { F } from "#engine/index.js";
import { ANEW_EACH_RUN, EVERY_TYPE, rows, sorted, staff } from "./support.js";

export function rddsSuite(session) {
  describe("with RDDs", () => {
    test("df.rdd has the rows in order, in partitions that come back the same", async () => {
      const df = session().range(5000).selectExpr("id", `${ANEW_EACH_RUN} AS r`).orderBy(F.desc("id")).repartition(3);
      const parts = await df.rdd.glom().collect();
      expect(parts.map((part) => part.length)).toEqual([1666, 1667, 1667]);
      expect(parts.flat().map((row) => row.id)).toEqual(Array.from({ length: 5000 }, (_, i) => 4999 - i));
      expect(await df.rdd.glom().collect()).toEqual(parts);
      const byDept = await staff(session()).repartition(2, "dept").rdd.glom().collect();
      expect(byDept.flatMap((part) => [...new Set(part.map((row) => row.dept))])).toHaveLength(3);
    });

    test("every type goes to an RDD and back", async () => {
      const df = session().sql(EVERY_TYPE);
      expect(await df.rdd.toDF(df.schema).orderBy("k").collect()).toEqual(await df.orderBy("k").collect());
    });

    test("toDF finds a schema for all the records, and computes them once", async () => {
      const sc = session().sparkContext;
      const computed = sc.accumulator();
      const records = sc.range(0, 6000, 1, 2).map((n) => {
        computed.add(1);
        return n === 5999 ? { n: 0.5, late: "x" } : { n };
      });
      const df = records.toDF();
      df.createOrReplaceTempView("records");
      const late = session().sql("SELECT * FROM records WHERE late IS NOT NULL");
      expect([await late.collect(), await df.count()]).toEqual([[{ n: 0.5, late: "x" }], 6000]);
      expect([df.dtypes, computed.value]).toEqual([
        [
          ["n", "double"],
          ["late", "string"],
        ],
        6000,
      ]);

      expect(sc.parallelize([["a", 1]]).toDF("word", "n").dtypes).toEqual([
        ["word", "string"],
        ["n", "bigint"],
      ]);
      expect(await sc.range(0, 2).toDF("n").orderBy("n").collect()).toEqual([{ n: 0 }, { n: 1 }]);
      await expect(
        sc
          .range(0, 2)
          .map((n) => n || "x")
          .toDF()
          .count(),
      ).rejects.toThrow(/"value" holds both/);
      await expect(
        sc
          .parallelize([{ n: 1.5 }])
          .toDF("n int")
          .collect(),
      ).rejects.toThrow(/"n" holds 1\.5/);
    });

    test("a udf is any lambda, runs in the executors, and leaves the other columns exact", async () => {
      const spark = session();
      const bonus = new Map([["eng", 10]]);
      const total = F.udf((dept, pay) => (pay === null ? null : pay + (bonus.get(dept) ?? 0)), "int");
      bonus.clear();
      const df = staff(spark)
        .filter(total("dept", "pay").gt(100))
        .select("id", total("dept", total("dept", "pay")));
      expect(await sorted(df.toDF("id", "total"))).toEqual([
        [1, 140],
        [2, 115],
      ]);

      spark.udf.register("pid", () => process.pid, "int");
      const exact = spark.sql("SELECT pid() AS pid, TIMESTAMP '2024-01-01 00:00:00.000001' AS at");
      const [[pid, at]] = await rows(exact.filter("pid > 0").selectExpr("pid", "string(at)"));
      expect([pid === process.pid, at]).toEqual([false, "2024-01-01 00:00:00.000001"]);
    });

    test("a udf sees only the rows that are asked for, and its errors name the call", async () => {
      const spark = session();
      const check = F.udf((id) => {
        if (id === 50) throw new RangeError("too many");
        return String(id);
      });
      const df = spark.range(100).select(check("id").alias("text"));
      expect(await df.take(2)).toEqual([{ text: "0" }, { text: "1" }]);
      const failure = await df.collect().catch((error) => error);
      expect([failure.message, failure.record]).toEqual(["RangeError: too many, in UDF(50)", null]);
      await expect(
        spark
          .range(1)
          .select(F.udf((id) => id)("id"))
          .collect(),
      ).rejects.toThrow(/second argument of F\.udf/);
      expect(() => F.udf(() => df.count())).toThrow(/DataFrame cannot be used inside a task/);
    });
  });
}
