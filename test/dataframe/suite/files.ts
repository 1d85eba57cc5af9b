import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, test } from "vitest";
import { F } from "#engine/index.js";
import { EVERY_TYPE, rows, sorted, staff } from "./support.js";

export function filesSuite(session, folder) {
  const newPath = (suffix = "") => `${folder}/${randomUUID()}${suffix}`;
  const fileOf = (text, suffix = ".csv") => {
    const path = newPath(suffix);
    writeFileSync(path, text);
    return path;
  };
  const visible = (path) => readdirSync(path).filter((name) => !/^[._]/.test(name));

  describe("Parquet", () => {
    test("keeps every type through a round trip, whatever the path", async () => {
      const df = session().sql(EVERY_TYPE);
      const path = newPath(" it's [1]");
      await df.write.parquet(path);
      const read = session().read.parquet(path);
      expect(read.dtypes).toEqual(df.dtypes);
      expect(await read.orderBy("k").collect()).toEqual(await df.orderBy("k").collect());
    });

    test("early dates keep their day, in today's calendar and in Spark 2's", async () => {
      const spark = session();
      const [ours, legacy] = [newPath(), newPath(".parquet")];
      await spark.sql("SELECT DATE '1000-01-01' AS day").write.parquet(ours);
      // Spark 2 wrote the first of January 1000 as the day that today's calendar calls the sixth.
      const duckdb = await (await DuckDBInstance.create()).connect();
      const footer = "KV_METADATA {'org.apache.spark.version': '2.4.8'}";
      await duckdb.run(`COPY (SELECT DATE '1000-01-06' AS day) TO '${legacy}' (${footer})`);
      for (const path of [ours, legacy]) {
        expect(await spark.read.parquet(path).collect()).toEqual([{ day: new Date("1000-01-01") }]);
      }
    });

    test("partition folders keep their values and types, in both APIs", async () => {
      const records = [
        [1, "00501", "2024-01-31", 7],
        [2, "a/b=ü %", null, 7],
        [3, null, "2024-01-31", 8],
        [4, "NULL", null, null],
      ];
      const df = session().createDataFrame(records, "id int, code string, day date, n bigint");
      const path = newPath();
      await df.write.partitionBy("code", "day", "n").parquet(path);
      const read = session().read.parquet(path);
      expect(read.dtypes).toEqual(df.dtypes);
      expect(await sorted(read)).toEqual(await sorted(df));
      expect(await read.filter("n = 8").count()).toBe(1);
      expect((await session().sparkContext.parquet(path).collect()).sort((a, b) => a.id - b.id)).toEqual(
        await df.orderBy("id").collect(),
      );
    });

    test("files may differ in their columns, and a change to them is seen", async () => {
      const spark = session();
      const path = newPath();
      await spark.sql("SELECT 1L AS a, 'x' AS b").write.parquet(path);
      const before = spark.read.parquet(path);
      expect(await before.count()).toBe(1);
      await spark.sql("SELECT 2.5D AS c, 3 AS A").write.mode("append").parquet(path);
      expect(await before.count()).toBe(2);
      expect(await sorted(spark.read.parquet(path))).toEqual([
        [1, "x", null],
        [3, null, 2.5],
      ]);
      expect(await spark.sql(`SELECT count(*) AS n FROM parquet.\`${path}\``).first()).toEqual({ n: 2 });
      await spark.range(1).write.mode("overwrite").parquet(path);
      await expect(before.collect()).rejects.toThrow(/no longer has the column "a"/);
    });

    test("save modes, and a failed save leaves the old data", async () => {
      const spark = session();
      const path = newPath();
      const count = () => spark.read.parquet(path).count();
      await spark.range(3).write.parquet(path);
      await expect(spark.range(1).write.parquet(path)).rejects.toThrow(/PATH_ALREADY_EXISTS/);
      await spark.range(1).write.mode("ignore").parquet(path);
      for (const mode of ["overwrite", "append"]) {
        await expect(spark.range(9).selectExpr("1 div id AS id").write.mode(mode).parquet(path)).rejects.toThrow(
          /DIVIDE_BY_ZERO/,
        );
      }
      await expect(spark.range(1).write.mode("append").csv(path)).rejects.toThrow(/holds parquet/);
      expect(await count()).toBe(3);
      await spark.read.parquet(path).filter("id > 0").write.mode("overwrite").parquet(path);
      expect(await count()).toBe(2);

      const precious = newPath();
      mkdirSync(precious);
      writeFileSync(`${precious}/thesis.txt`, "mine");
      await expect(spark.range(1).write.mode("overwrite").parquet(precious)).rejects.toThrow(/not a save's output/);
    });
  });

  describe("CSV", () => {
    test("inference loses nothing", async () => {
      const line = "00501,1,1,1.5,12345678901234567890,true,2024-01-31,2024-01-31 10:00:00.000001,1.2.10";
      const last = "10001,3000000000,n/a,2,1,,2024-02-29,2024-02-01,1.3.0";
      const df = session().read.csv(fileOf(`zip,n,late,x,id,ok,day,at,version\n${`${line}\n`.repeat(3000)}${last}\n`));
      const types = ["string", "bigint", "string", "double", "decimal(20,0)", "boolean", "date", "timestamp", "string"];
      expect(df.dtypes.map(([, type]) => type)).toEqual(types);
      expect(await sorted(df.withColumn("at", F.col("at").cast("string")).distinct())).toEqual([
        [
          "00501",
          1,
          "1",
          1.5,
          12345678901234567890n,
          true,
          new Date("2024-01-31"),
          "2024-01-31 10:00:00.000001",
          "1.2.10",
        ],
        ["10001", 3e9, "n/a", 2, 1, null, new Date("2024-02-29"), "2024-02-01 00:00:00", "1.3.0"],
      ]);
    });

    test("a file as people save it gives what a clean one does, or says what is unclear", async () => {
      const { read } = session();
      const clean = read.csv(fileOf("city,day,sales,units\nOslo,2024-01-31,1234.5,1200\nRome,2024-02-01,7.25,3\n"));
      const saved = read.csv(
        fileOf(
          "\ufeffSales report\r\n\r\ncity;day;sales;units\r\nOslo;31.01.2024;1\u00a0234,5;1.200\r\n;;;\r\nRome;01.02.2024;7,25;3\r\n",
        ),
      );
      expect(saved.dtypes).toEqual(clean.dtypes);
      expect(await sorted(saved)).toEqual(await sorted(clean));
      const unclear = fileOf("day,n\n01/02/2024,1\n03/04/2024,2\n");
      expect(() => read.csv(unclear)).toThrow(/"day" is an ambiguous date/);
      expect((await read.csv(unclear, { dateFormat: "MM/dd/yyyy" }).orderBy("n").first()).day).toEqual(
        new Date("2024-01-02"),
      );
    });

    test("Spark's options, and a schema", async () => {
      const spark = session();
      const path = fileOf("1|NA|05 Jan 2024\n2|x|06 Feb 2024\n");
      const untyped = spark.read.options({ header: false, inferSchema: false, sep: "|", nullValue: "NA" }).csv(path);
      expect(await untyped.orderBy("_c0").first()).toEqual({ _c0: "1", _c1: null, _c2: "05 Jan 2024" });
      const typed = spark.read.schema("n int, s string, day date").option("dateFormat", "dd MMM yyyy").csv(path);
      expect((await sorted(typed))[1]).toEqual([2, "x", new Date("2024-02-06")]);
      await expect(spark.read.schema("n int, s int").csv(path).collect()).rejects.toThrow(/Column "s" holds '(NA|x)'/);
      expect(() => spark.read.option("heder", true).csv(path)).toThrow(/option heder.*header/);
      expect(() => spark.read.option("mode", "DROPMALFORMED").csv(path)).toThrow(/NOT_SUPPORTED/);
    });

    test("files may spell and order their columns differently, and dates show their order anywhere", async () => {
      const paths = [fileOf("Day,Total\n01/02/2024,1\n"), fileOf("total,day\n2.5,01/31/2024\n")];
      expect(await session().read.csv(paths).orderBy("day").collect()).toEqual([
        { Day: new Date("2024-01-02"), Total: 1 },
        { Day: new Date("2024-01-31"), Total: 2.5 },
      ]);
      expect(session().read.csv(fileOf("a,b\n2024-01-05,31/12/2024\n2024-02-30,45/45/2024\n")).dtypes).toEqual([
        ["a", "string"],
        ["b", "string"],
      ]);
    });

    test("a changed file is read again", async () => {
      const path = fileOf("n\n1\n");
      const df = session().read.csv(path);
      expect([await rows(df), await df.rdd.count()]).toEqual([[[1]], 1]);
      writeFileSync(path, "n\n20\n30\n");
      expect([await sorted(df), await df.rdd.count()]).toEqual([[[20], [30]], 2]);
    });

    test("a save guards formulas, and reads back", async () => {
      const df = session().sql(
        "SELECT '=1+1' AS text, -2.0D AS x, TIMESTAMP '2024-01-31 10:00:00.000001' AS at, 'k' AS part",
      );
      const path = newPath();
      await df.coalesce(1).write.csv(path);
      expect(visible(path).map((name) => readFileSync(`${path}/${name}`, "utf8"))).toEqual([
        "text,x,at,part\n'=1+1,-2.0,2024-01-31T10:00:00.000001Z,k\n",
      ]);
      const read = session().read.csv(path);
      expect([read.dtypes, await read.except(df).count()]).toEqual([df.dtypes, 0]);

      const partitioned = newPath();
      await staff(session()).write.partitionBy("dept").csv(partitioned);
      await staff(session()).write.mode("append").partitionBy("dept").csv(partitioned);
      expect(await sorted(session().read.csv(partitioned).groupBy("dept").sum("pay"))).toEqual([
        [null, 140],
        ["eng", 430],
        ["ops", 140],
      ]);
    });
  });

  describe("JSON and text", () => {
    test("the schema holds every record", async () => {
      const df = session().read.json(
        fileOf(
          '{"n":1,"mixed":1,"o":{"a":[1]}}\n{"n":2.5,"mixed":"x","o":{"b":true},"big":9007199254740993}\n',
          ".json",
        ),
      );
      expect(df.schema.simpleString()).toBe(
        "struct<big:bigint,mixed:string,n:double,o:struct<a:array<bigint>,b:boolean>>",
      );
      expect(await rows(df.orderBy("n"))).toEqual([
        [null, "1", 1, { a: [1], b: null }],
        [9007199254740993n, "x", 2.5, { a: null, b: true }],
      ]);
    });

    test("a save reads back with its schema", async () => {
      const df = session().sql(EVERY_TYPE).drop("span");
      const path = newPath();
      await df.write.json(path);
      expect(await session().read.schema(df.schema).json(path).orderBy("k").collect()).toEqual(
        await df.orderBy("k").collect(),
      );
      await df.select("text").na.drop().write.mode("overwrite").text(path);
      expect(await rows(session().read.text(path))).toEqual([["a long string, naïve 😀"]]);
    });
  });
}
