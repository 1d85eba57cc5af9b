import { cpSync, existsSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { rows, sorted, staff } from "./support.js";

export function tablesSuite(session, folder) {
  const warehouse = `${folder}/warehouse`;

  describe("views and tables", () => {
    beforeAll(() => session().conf.set("spark.sql.warehouse.dir", warehouse));

    test("a query keeps the view that it was made with", async () => {
      const spark = session();
      spark.range(3).createTempView("Numbers");
      const before = spark.sql("SELECT count(*) FROM numbers");
      expect(() => spark.range(1).createTempView("numbers")).toThrow(/ALREADY_EXISTS/);
      spark.sql("CREATE OR REPLACE TEMP VIEW numbers AS SELECT * FROM numbers WHERE id > 0");
      expect([await rows(before), await spark.table("numbers").count()]).toEqual([[[3]], 2]);
      expect([spark.catalog.dropTempView("numbers"), spark.catalog.tableExists("numbers")]).toEqual([true, false]);
      expect(() => spark.table("numbers")).toThrow(/TABLE_OR_VIEW_NOT_FOUND/);
    });

    test("saveAsTable follows its mode", async () => {
      const spark = session();
      const df = staff(spark);
      await df.write.partitionBy("dept").saveAsTable("staff");
      await expect(df.write.saveAsTable("STAFF")).rejects.toThrow(/TABLE_OR_VIEW_ALREADY_EXISTS/);
      await df.select("pay", "hired", "dept", "name", "id").write.mode("append").saveAsTable("default.staff");
      expect(await sorted(spark.table("staff").groupBy("dept").sum("id"))).toEqual([
        [null, 10],
        ["eng", 6],
        ["ops", 14],
      ]);
      await spark.table("staff").select("id").distinct().write.mode("overwrite").saveAsTable("staff");
      expect([spark.table("staff").columns, await spark.table("staff").count()]).toEqual([["id"], 5]);
      await expect(df.write.saveAsTable("`../outside`")).rejects.toThrow(/INVALID_SCHEMA_OR_RELATION_NAME/);
    });

    test("commands take effect in order, with nothing awaited", async () => {
      const spark = session();
      spark.sql("CREATE TABLE log (n BIGINT, note STRING, day INT) USING parquet PARTITIONED BY (day)");
      spark.sql("INSERT INTO log VALUES (1, 'a', 1), (2, 'b', 2)");
      spark.sql("INSERT INTO log (day, n) SELECT 3, sum(n) FROM log");
      spark.sql("CREATE TABLE copy AS SELECT * FROM log");
      spark.sql("DROP TABLE log");
      expect(() => spark.sql("INSERT INTO copy VALUES ('1', 'a', 1)")).toThrow(/CANNOT_SAFELY_CAST/);
      expect(await sorted(spark.table("copy"))).toEqual([
        [1, "a", 1],
        [2, "b", 2],
        [3, null, 3],
      ]);
      expect(existsSync(`${warehouse}/log`)).toBe(false);
      expect(await rows(spark.sql("SHOW TABLES LIKE 'co*|log'"))).toEqual([["default", "copy", false]]);
      expect((await rows(spark.sql("DESCRIBE copy")))[0]).toEqual(["n", "bigint", null]);
    });

    test("a command answers with no rows", async () => {
      const answer = session().sql("CREATE OR REPLACE TEMP VIEW one AS SELECT 1");
      expect([answer.columns, await answer.collect(), await answer.count()]).toEqual([[], [], 0]);
    });

    test("a command that fails stops those behind it, and is reported once", async () => {
      const spark = session();
      spark.sql("CREATE TABLE broken AS SELECT 1 div id AS n FROM range(2)");
      spark.sql("CREATE TABLE after AS SELECT 1 AS n");
      await expect(spark.range(1).count()).rejects.toThrow(/DIVIDE_BY_ZERO/);
      expect(await spark.range(1).count()).toBe(1);
      expect(spark.catalog.listTables("broken|after")).toEqual([]);
    });

    test("a table of format 1 opens", async () => {
      cpSync(new URL("../fixtures/table-1", import.meta.url), `${warehouse}/kept`, { recursive: true });
      const table = session().table("kept");
      expect(table.schema.toDDL()).toBe("`id` tinyint, `price` decimal(5,2), `tags` array<string>, `day` date");
      expect(await rows(table.orderBy("id"))).toEqual([
        [1, 2.5, ["a"], new Date("2024-02-29")],
        [2, null, [], null],
      ]);
    });
  });
}
