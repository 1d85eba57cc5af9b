/** DataFrames in the magics and notices of a real kernel. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectChart, rowsOf } from "../support/charts.js";
import { sharedFolder } from "../support/folders.js";
import { startKernel, type TestKernel } from "../support/kernel.js";

const folder = sharedFolder();
let kernel: TestKernel;

beforeAll(async () => {
  kernel = await startKernel({ cwd: folder, settings: { "spark.master": "local[1]" } });
  await kernel.run(`
    await spark.range(300_000).selectExpr("id % 100 AS delay", "id AS distance").write.parquet("flights");
    const clean = spark.read.parquet("flights").filter("delay > 60").withColumn("km", F.col("distance").multiply(1.609))
      .persist(StorageLevel.MEMORY_AND_DISK_SER);
    await clean.count();
    await clean.write.mode("overwrite").saveAsTable("late");
    spark.sql("CACHE TABLE late OPTIONS('storageLevel' 'MEMORY_ONLY_SER')");`);
});
afterAll(() => kernel.shutdown());

const textOf = async (code) => (await kernel.run(code)).displays.map((bundle) => bundle["text/plain"]).join("\n");
const stored = async () => rowsOf((await kernel.run("%storage")).displays[1]);

test("%storage has DataFrames by their variables, and tables by their names", async () => {
  const [chart, table] = (await kernel.run("%storage")).displays;
  expectChart(chart);
  expect(chart["text/plain"]).toMatch(/^2 persisted DataFrames hold.*SQL engine: .* of .* shared/s);
  expect(rowsOf(table)).toMatchObject([
    { DataFrame: "clean", "Level asked": "MEMORY_AND_DISK_SER", "Level held": "memory", Hits: "1", Misses: "1" },
    { DataFrame: "late", "Level asked": "MEMORY_ONLY_SER", "Level held": "memory", Hits: "0", Misses: "1" },
  ]);
});

test("%%explain has the operators with their rows, and %dag the DataFrames", async () => {
  const text = await textOf('%%explain\nconst byDelay = clean.groupBy("delay").count();\nawait byDelay.collect();');
  expect(text).toMatch(/clean +withColumn .* read from cache/);
  expect(text).toMatch(/Aggregate by key +39 +\S+ m?s\n.*Scan cache \(clean\) +117,000/s);
  expect(text).toContain("No advice");
  expect(await textOf("%dag")).toMatch(/clean \(withColumn.*\[cache: 1 hit\]\n.*byDelay .* ← clean/);
  const ofFiles = await textOf('const files = spark.read.parquet("flights");\n%explain files');
  expect(ofFiles.match(/ {2}parquet flights/g)).toHaveLength(1);
  for (const code of ["%explain byDelay", "%%explain --dry-run\nawait byDelay.count();"]) {
    expect(await textOf(code)).toMatch(/would run a query · clean from cache.*Aggregate \[delay\].*Filter/s);
  }
});

test("a cache that nothing reaches is released, and a table's lasts", async () => {
  const cell = 'const numbers = spark.range(200_000).cache(); await numbers.count(); spark.table("late").cache();';
  for (const code of [
    cell,
    'numbers.createOrReplaceTempView("v"); const kept = spark.sql("SELECT 1");',
    `${cell} kept.createOrReplaceTempView("v");`,
  ])
    await kernel.run(code);
  const live = (await stored()).filter((row) => row["Level held"] === "memory");
  expect(live.map((row) => row.DataFrame)).toEqual(["clean", "late", "numbers"]);
  expect((await kernel.run("%unpersist late numbers")).stdout).toMatch(
    /Unpersisted late: freed.*\nUnpersisted numbers/,
  );
});
