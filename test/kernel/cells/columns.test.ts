// Habits from JavaScript and PySpark that do not work on a Column.

import { afterAll, expect, test } from "vitest";
import { startKernel } from "../../support/kernel.js";

const kernel = await startKernel({ settings: { "spark.master": "local[1]" } });
afterAll(() => kernel.shutdown());
await kernel.run('const df = spark.range(10), low = F.col("id").lt(7), high = F.col("id").gt(4);');

test.each([
  ["df.filter(low && high)", "cannot test a Column"],
  ['df.filter(F.col("id").lt(2) || high)', "cannot test a Column"],
  ["df.select(low ? F.lit(1) : F.lit(0))", "cannot test a Column"],
  ["if (!low) df", "cannot test a Column"],
  ['df.filter(F.col("id") > 2)', "no operators for columns"],
  ['df.filter(F.col("id") == "a")', "no operators for columns"],
  ["df.select(df.id)", 'df.col("name")'],
  ['df.select(col("id"))', "members of F"],
  ["F.nothing()", "type 'SparkFunctions'"],
])("%s is refused, with a remedy", async (code, remedy) => {
  expect((await kernel.execute(code)).error?.traceback).toContain(remedy);
});

test("a Column that may be missing can be tested", async () => {
  const { text } = await kernel.run(`
    const named: Record<string, Column> = { low };
    let all: Column | undefined;
    for (const condition of [named["low"] || high, high]) all = all ? all.and(condition) : condition;
    await df.filter(all!).count()`);
  expect(text).toBe("2");
});
