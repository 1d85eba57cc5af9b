/** What a cell does for DataFrames that a script must do itself. */
import { afterAll, expect, test } from "vitest";
import { sharedFolder } from "../support/folders.js";
import { startKernel } from "../support/kernel.js";

const kernel = await startKernel({ cwd: sharedFolder(), settings: { "spark.master": "local[1]" } });
afterAll(() => kernel.shutdown());

test("columns that depend on the data are known on the same line", async () => {
  const { text } = await kernel.run(`
    const df = sc.range(0, 4).map((n) => ({ n, half: n % 2 ? "odd" : "even" })).toDF();
    [df.columns, df.groupBy().pivot("half").count().columns].join(" ")`);
  expect(text).toBe("'n,half even,odd'");
});

test("a command that fails is the failure of its cell, unless it is caught, and never of the next", async () => {
  const broken = 'spark.sql("CREATE TABLE t AS SELECT 1 div id AS n FROM range(2)")';
  for (const code of [`${broken}; 1`, `(() => { ${broken}; })()`]) {
    expect((await kernel.execute(code)).error?.message).toContain("DIVIDE_BY_ZERO");
  }
  expect((await kernel.run(`try { ${broken} } catch {}\nawait spark.range(2).count()`)).text).toBe("2");
});

test("an interrupt stops a query or a command, and the next cell runs", async () => {
  const endless = "SELECT sum(sin(id)) AS s FROM range(10000000000000)";
  for (const code of [`await spark.sql("${endless}").collect()`, `spark.sql("CREATE TABLE t AS ${endless}")`]) {
    const started = kernel.printed("started");
    const cell = kernel.execute(`setTimeout(console.log, 50, "started"); ${code}`);
    await started;
    await kernel.interrupt();
    expect((await cell).error?.name).toBe("Interrupted");
    const after = await kernel.run("[await spark.range(3).count(), spark.catalog.listTables().length]");
    expect([after.text, after.stderr]).toEqual(["[ 3, 0 ]", ""]);
  }
});
