import { describe, expect, test } from "vitest";
import { F, Window } from "#engine/index.js";
import { EVERY_TYPE, printed, rows, sorted, staff } from "./support.js";

export function queriesSuite(session) {
  describe("queries", () => {
    test("rows hold the values that sc.parquet gives, and lose no digit", async () => {
      const [full, empty] = await session().sql(EVERY_TYPE).orderBy("k").collect();
      expect(full).toEqual({
        k: 1,
        b: true,
        t: -1,
        s: 300,
        l: 9007199254740993n,
        f: 1.5,
        d: 0.1,
        small: -12.5,
        large: "12345678901234567890.12",
        text: "a long string, naïve 😀",
        bytes: new Uint8Array([0, 255]),
        day: new Date("1969-12-31"),
        at: new Date(-1),
        clock: new Date("2024-02-29T01:02:03Z"),
        span: 172_800_000_000,
        list: [1, null],
        dict: new Map([["x", [1.5]]]),
        rec: { a: 1, "b c": "z" },
      });
      expect(Object.values(empty)).toEqual([2, ...Array(17).fill(null)]);
    });

    test("any name is a column's, and a repeated one loses no value", async () => {
      const row = await session().sql("SELECT 1 AS id, 2 AS id, 3 AS `__proto__`, 4 AS `a\"'b`").first();
      expect(Object.entries(row)).toEqual([
        ["id", 1],
        ["id_2", 2],
        ["__proto__", 3],
        ["a\"'b", 4],
      ]);
    });

    test("the schema is known at once, and a wrong name fails at the call", () => {
      const df = staff(session())
        .withColumn("half", F.col("pay").divide(2))
        .drop("hired")
        .withColumnRenamed("id", "no");
      expect(df.dtypes).toEqual([
        ["no", "int"],
        ["name", "string"],
        ["dept", "string"],
        ["pay", "int"],
        ["half", "double"],
      ]);
      expect(() => df.select("nmae")).toThrow(/UNRESOLVED_COLUMN.*name/s);
      expect(() => df.col("nmae")).toThrow(/UNRESOLVED_COLUMN/);
      expect(() => F.uper("name")).toThrow(/`uper`.*upper/);
      expect(() => df.sample(true, 0.5)).toThrow(/NOT_SUPPORTED/);
    });

    test("columns compute, and strings are values in their methods", async () => {
      const pay = F.col("pay");
      const df = staff(session())
        .filter(pay.between(70, 100).and(F.col("name").notEqual("Cy")).or(pay.isNull()))
        .select(
          "id",
          F.when(pay.gt(80), "high").when(pay.isNull(), "none").otherwise("low").alias("band"),
          F.concat_ws("-", "name", F.lit("x")),
          F.col("dept").isin("eng", "law"),
          pay.multiply(1.5).cast("int"),
          F.date_format("hired", "yyyy/MM"),
          F.transform(F.array("id", F.lit(1)), (x) => x.plus(1)).getItem(0),
        );
      expect(await sorted(df.toDF("a", "b", "c", "d", "e", "f", "g"))).toEqual([
        [2, "high", "Bob-x", true, 142, "2021/06", 3],
        [4, "none", "Di-x", false, null, "2022/02", 5],
        [5, "low", "Ed-x", null, 105, "2023/03", 6],
      ]);
    });

    test("parameters are values, never text", async () => {
      const text = "x'; DROP TABLE t; --\\";
      expect(await session().sql("SELECT :a AS a, :b + 1 AS b", { a: text, b: 2 }).collect()).toEqual([
        { a: text, b: 3 },
      ]);
      expect(await rows(session().sql("SELECT ?, year(?)", [null, new Date(0)]))).toEqual([[null, 1970]]);
    });

    test("groups, rollups and pivots", async () => {
      const df = staff(session());
      const grouped = df.groupBy("dept").agg(F.count("*"), F.avg("pay").alias("mean"), F.countDistinct("pay"));
      expect(grouped.columns).toEqual(["dept", "count(1)", "mean", "count(DISTINCT pay)"]);
      expect(await sorted(grouped)).toEqual([
        [null, 1, 70, 1],
        ["eng", 2, 107.5, 2],
        ["ops", 2, 70, 1],
      ]);
      expect(await df.agg({ pay: "max" }).collect()).toEqual([{ "max(pay)": 120 }]);
      expect(await sorted(df.groupBy(F.col("id").mod(2).alias("odd")).sum("pay"))).toEqual([
        [0, 95],
        [1, 260],
      ]);
      expect(await sorted(df.na.drop(["dept"]).rollup("dept").count())).toEqual([
        [null, 4],
        ["eng", 2],
        ["ops", 2],
      ]);
      expect(await df.cube("dept", "pay").count().count()).toBe(13);

      const pivoted = df.groupBy().pivot("dept").sum("pay");
      expect(() => pivoted.columns).toThrow(/df\.ready\(\)/);
      expect(await pivoted.select("eng", "null").collect()).toEqual([{ eng: 215, null: 70 }]);
      expect(pivoted.columns).toEqual(["null", "eng", "ops"]);
      expect(df.groupBy("id").pivot("dept", ["ops"]).count().columns).toEqual(["id", "ops"]);
      expect(await sorted(df.filter("id = 1").unpivot("name", ["id", "pay"], "k", "v"))).toEqual([
        ["Ann", "id", 1],
        ["Ann", "pay", 120],
      ]);
    });

    test("joins of every kind", async () => {
      const df = staff(session());
      const floors = session().createDataFrame([
        { dept: "eng", floor: 1 },
        { dept: "law", floor: 2 },
      ]);
      const counts = { inner: 2, left: 5, right: 3, full_outer: 6, semi: 2, left_anti: 3 };
      for (const [how, count] of Object.entries(counts))
        expect(await df.join(floors, "dept", how).count(), how).toBe(count);
      expect(df.join(floors, "dept").columns).toEqual(["dept", "id", "name", "pay", "hired", "floor"]);
      const joined = df.join(floors, df.col("dept").equalTo(floors.col("dept"))).drop(floors.col("dept"));
      expect(await sorted(joined.select("dept", "id"))).toEqual([
        ["eng", 1],
        ["eng", 2],
      ]);
      const pairs = df
        .alias("a")
        .join(df.alias("b"), F.expr("a.pay = b.pay AND a.id < b.id"))
        .select("a.name", "b.name");
      expect(await rows(pairs)).toEqual([["Cy", "Ed"]]);
      expect(await df.crossJoin(floors).count()).toBe(10);
    });

    test("windows, sets and generators", async () => {
      const df = staff(session());
      const byId = Window.orderBy("id");
      const windowed = df.select(
        "id",
        F.rank()
          .over(Window.partitionBy("dept").orderBy(F.desc("pay")))
          .alias("rank"),
        F.sum("id").over(byId.rowsBetween(-1, Window.currentRow)).alias("moving"),
        F.lag("name", 1, "-").over(byId).alias("before"),
      );
      expect(await sorted(windowed)).toEqual([
        [1, 1, 1, "-"],
        [2, 2, 3, "Ann"],
        [3, 1, 5, "Bob"],
        [4, 2, 7, "Cy"],
        [5, 1, 9, "Di"],
      ]);
      const pays = df.select("pay");
      const low = pays.filter("pay < 100").distinct();
      const combined = [
        pays.union(low),
        pays.intersect(low),
        pays.except(low),
        pays.exceptAll(low),
        df.dropDuplicates("dept"),
      ];
      expect(await Promise.all(combined.map((frame) => frame.count()))).toEqual([7, 2, 2, 3, 3]);
      expect(await sorted(low.unionByName(session().range(1), true))).toEqual([
        [null, 0],
        [70, null],
        [95, null],
      ]);
      const parts = session()
        .range(1)
        .select(F.posexplode(F.split(F.lit("a,b"), ",")).alias("at", "part"));
      expect(await parts.orderBy("at").collect()).toEqual([
        { at: 0, part: "a" },
        { at: 1, part: "b" },
      ]);
    });

    test("actions that fetch a part", async () => {
      const df = session().range(10_000).orderBy(F.desc("id"));
      expect(await df.head(2)).toEqual([{ id: 9999 }, { id: 9998 }]);
      expect(await df.offset(5).first()).toEqual({ id: 9994 });
      expect(await df.tail(2)).toEqual([{ id: 1 }, { id: 0 }]);
      expect([await df.isEmpty(), await df.limit(0).isEmpty()]).toEqual([false, true]);
      await expect(df.limit(0).first()).rejects.toThrow(/empty/);
      const seen = [];
      for await (const { id } of df.toLocalIterator()) seen.push(id);
      expect(seen).toEqual(Array.from({ length: 10_000 }, (_, i) => 9999 - i));
    });

    test("a random column has the same values in every action", async () => {
      const keys = session().range(6000).selectExpr("id % 1500 AS id");
      for (const source of [keys.filter("id < 375"), keys.groupBy("id").count()]) {
        const df = source.selectExpr("id", "rand() AS r", "rand() AS other", "randn() AS n", "uuid() AS u");
        const [all, low, high] = await Promise.all(
          ["true", "r < 0.8", "r >= 0.8"].map((is) => df.filter(is).collect()),
        );
        const texts = (list) => list.map((row) => JSON.stringify(row)).sort();
        expect(texts([...low, ...high])).toEqual(texts(all));
        expect(Math.abs(low.length - 1200)).toBeLessThan(100);
        expect(new Set(all.flatMap(({ r, other, n, u }) => [r, other, n, u])).size).toBe(6000);
        for (const { u } of all) expect(u).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
        const moments = await df.selectExpr("corr(r, other) AS c", "avg(n) AS mean", "stddev(n) - 1 AS off").first();
        expect(Math.max(...Object.values(moments).map(Math.abs))).toBeLessThan(0.17);
      }
      const picked = keys.orderBy(F.rand()).limit(5);
      expect(await picked.collect()).toEqual(await picked.collect());
    });

    test("a random split puts each row in one part", async () => {
      const [small, large] = session().range(2000).randomSplit([1, 3], 7);
      expect(await small.count()).toBeGreaterThan(400);
      expect(await small.count()).toBeLessThan(600);
      expect(await small.union(large).agg(F.count("*"), F.countDistinct("id")).first().then(Object.values)).toEqual([
        2000, 2000,
      ]);
    });

    test("a stratified sample follows each value's fraction", async () => {
      const fractions = new Map([
        [0, 1],
        [1, 0.5],
      ]);
      const sampled = session().range(3000).selectExpr("id", "id % 3 AS k").stat.sampleBy("k", fractions, 1);
      expect(await sorted(sampled.groupBy("k").count())).toEqual([
        [0, 1000],
        [1, expect.closeTo(500, -2.3)],
      ]);
    });

    test("missing values", async () => {
      const df = session().createDataFrame(
        [
          [1, 0.5, "a"],
          [2, Number.NaN, null],
          [null, null, null],
        ],
        "i int, d double, s string",
      );
      expect([await df.na.drop().count(), await df.na.drop("all").count(), await df.na.drop(2).count()]).toEqual([
        1, 2, 1,
      ]);
      expect(await sorted(df.na.fill(7.5))).toEqual([
        [1, 0.5, "a"],
        [2, 7.5, null],
        [7, 7.5, null],
      ]);
      expect(await sorted(df.na.fill({ S: "?" }).na.replace("s", { a: "b" }).select("s"))).toEqual([
        ["?"],
        ["?"],
        ["b"],
      ]);
    });

    test("statistics", async () => {
      const df = staff(session());
      expect(await rows(df.describe("dept", "pay"))).toEqual([
        ["count", "4", "4"],
        ["mean", null, "88.75"],
        ["stddev", null, expect.stringMatching(/^23\.935677693908/)],
        ["min", "eng", "70"],
        ["max", "ops", "120"],
      ]);
      expect(await rows(df.select("id").summary("25%", "50%"))).toEqual([
        ["25%", "2"],
        ["50%", "3"],
      ]);
      expect(await df.approxQuantile("pay", [0, 0.5, 1], 0)).toEqual([70, 70, 120]);
      expect(await df.stat.cov("id", "pay")).toBeCloseTo(-48.75);
      expect(await df.stat.corr("id", "id")).toBeCloseTo(1);
      expect(await df.filter("id < 4").stat.crosstab("dept", "pay").orderBy("dept_pay").collect()).toEqual([
        { dept_pay: "eng", 120: 1, 70: 0, 95: 1 },
        { dept_pay: "ops", 120: 0, 70: 1, 95: 0 },
      ]);
    });

    test("show and printSchema print as Spark does", async () => {
      const df = session().sql(
        "SELECT id, array(1.0D, NULL) AS list, '日本\\n' || repeat('x', 20) AS text FROM range(2) ORDER BY id",
      );
      expect(await printed(() => df.show(1))).toBe(
        [
          "+---+-----------+----------------------+",
          "| id|       list|                  text|",
          "+---+-----------+----------------------+",
          "|  0|[1.0, NULL]|日本\\nxxxxxxxxxxxxx...|",
          "+---+-----------+----------------------+",
          "only showing top 1 row",
        ].join("\n"),
      );
      await expect(df.show(1, { truncate: false })).rejects.toThrow("in order");
      expect(await printed(() => df.select("id").show(false))).toBe("+---+\n|id |\n+---+\n|0  |\n|1  |\n+---+\n");
      expect(await printed(() => df.drop("text").printSchema())).toBe(
        "root\n |-- id: long (nullable = true)\n |-- list: array (nullable = true)\n |    |-- element: double (containsNull = true)\n",
      );
      expect(await printed(() => df.filter("id > 0").explain())).toMatch(/Filter \(id > 0\)\n.*Range \(0, 2/s);
    });

    test("a query fails with Spark's error", async () => {
      await expect(session().range(3).selectExpr("1 / id").collect()).rejects.toMatchObject({
        errorClass: "DIVIDE_BY_ZERO",
      });
    });

    test("the session's time zone, and settings that would change answers", async () => {
      const spark = session();
      spark.sql("SET TIME ZONE 'Asia/Tokyo'");
      try {
        expect(spark.conf.get("spark.sql.session.timeZone")).toBe("Asia/Tokyo");
        expect(await rows(spark.sql("SELECT hour(?), TIMESTAMP '1970-01-01 09:00:00'", [new Date(0)]))).toEqual([
          [9, new Date(0)],
        ]);
      } finally {
        spark.conf.unset("spark.sql.session.timeZone");
      }
      spark.conf.set("spark.sql.shuffle.partitions", 2);
      expect(() => spark.conf.set("spark.sql.ansi.enabled", false)).toThrow(/NOT_SUPPORTED.*ansi/);
      expect(() => spark.conf.set("spark.sql.session.timeZone", "Mars/Olympus")).toThrow(/a region such as/);
    });
  });
}
