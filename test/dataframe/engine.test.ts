/** The DuckDB process, and queries as the driver's jobs. */
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { driverOf } from "#engine/host.js";
import { F, JobCancelled, SparkContext, SparkSession } from "#engine/index.js";
import { scratchFolder, sharedFolder } from "../support/folders.js";

const sc = new SparkContext({
  "spark.master": "local[1]",
  "spark.executor.memory": "450m",
  "spark.driver.maxResultSize": "4m",
  "spark.local.dir": sharedFolder(),
});
const spark = new SparkSession(sc);
const driver = driverOf(sc);
const notices = [];
driver.subscribe(({ text }) => notices.push(text), ["notice"]);
afterAll(() => sc.stop());

const ENGINE = new URL("../../dist/engine/index.js", import.meta.url).href;

/** The ids of the DuckDB processes whose folder is under `folder`. */
function sqlProcesses(folder = driver.conf.localDirectory) {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return lines
    .filter((line) => line.includes("duckdb/child/main.js") && line.includes(folder))
    .map((line) => Number.parseInt(line, 10));
}

function onFirstProgress(act) {
  const stop = driver.subscribe(() => {
    stop();
    act();
  }, ["queryProgressed"]);
}

const runScript = (folder, code) =>
  spawnSync(
    process.execPath,
    [
      "--input-type=module",
      "-e",
      `
    import { SparkContext, SparkSession } from ${JSON.stringify(ENGINE)};
    const spark = new SparkSession(new SparkContext({ "spark.master": "local[1]", "spark.local.dir": "." }));
    ${code}`,
    ],
    { cwd: folder, encoding: "utf8" },
  );

test("a query is a job, which can be cancelled while the process lives on", async () => {
  await spark.range(1).count();
  const before = sqlProcesses();
  onFirstProgress(() => sc.cancelAllJobs());
  await expect(
    spark
      .range(1e13)
      .agg(F.sum(F.sin("id")))
      .collect(),
  ).rejects.toThrow(JobCancelled);
  expect(sc.status().jobs.at(-1)).toMatchObject({ action: "collect", state: "cancelled" });
  expect([await spark.range(3).count(), sqlProcesses()]).toEqual([3, before]);
});

test("a query survives the loss of its process", async () => {
  const df = sc.range(0, 10).toDF("n int");
  await df.count();
  const [pid] = sqlProcesses();
  // A stopped process cannot answer, so the kill is sure to meet a query that is running.
  process.kill(pid, "SIGSTOP");
  const stop = driver.subscribe(() => {
    stop();
    setImmediate(() => process.kill(pid, "SIGKILL"));
  }, ["stageStarted"]);
  expect(await df.count()).toBe(10);
  expect(notices.at(-1)).toBe("The SQL process was killed by SIGKILL, so count is starting again.");
});

test("results are limited, and an iterator may stop early or be cancelled", async () => {
  const endless = spark.range(1e13);
  await expect(endless.collect()).rejects.toThrow(/collect passed spark\.driver\.maxResultSize/);
  for await (const { id } of endless.toLocalIterator()) if (id === 300_000) break;
  const cancelled = async () => {
    for await (const { id } of endless.toLocalIterator()) if (id === 0) sc.cancelAllJobs();
  };
  await expect(cancelled()).rejects.toThrow(JobCancelled);
  expect(sc.status().jobs.filter(({ state }) => state === "running")).toEqual([]);
});

test("a dry run stops before an action or a command", async () => {
  spark.conf.set("spark.sql.warehouse.dir", scratchFolder());
  expect(await driver.dryRun(() => spark.range(1).show())).toMatchObject({ action: "show" });
  expect(await driver.dryRun(async () => spark.sql("CREATE TABLE t AS SELECT 1"))).toMatchObject({
    action: "CREATE TABLE",
  });
  expect(spark.catalog.listTables()).toEqual([]);
});

test("what a row rounds is said", async () => {
  await spark
    .sql("SELECT TIMESTAMP '2024-01-01 00:00:00.000001' AS at, 0.12345678901234567890 AS x, 0.5 AS y")
    .collect();
  expect(notices.slice(-2)).toEqual([
    expect.stringMatching(/"at" has microseconds/),
    expect.stringMatching(/"x" has more digits/),
  ]);
});

test("a sort larger than memory spills", async () => {
  const wide = spark
    .range(1e6)
    .select("id", F.concat(F.col("id").cast("string"), F.lit("x".repeat(200))).alias("text"));
  const [last] = await wide.orderBy("text").tail(1);
  expect(last.id).toBe(9);
});

test("records come back from the engine as they went in", async () => {
  const orNull = (values) => fc.option(values, { freq: 4 });
  const text = fc.string({ unit: "binary", maxLength: 20 });
  const long = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((n) => (Number.isSafeInteger(Number(n)) ? Number(n) : n));
  const record = fc.record(
    {
      long: orNull(long),
      double: orNull(fc.double()),
      text: orNull(text),
      at: orNull(fc.date({ noInvalidDate: true })),
      cents: orNull(fc.integer().map((n) => n / 100)),
      lists: orNull(fc.array(orNull(fc.array(orNull(text), { maxLength: 3 })), { maxLength: 3 })),
      dict: orNull(
        fc
          .array(fc.tuple(text, orNull(fc.tuple(fc.boolean()).map(([flag]) => ({ flag })))))
          .map((pairs) => new Map(pairs)),
      ),
    },
    { noNullPrototype: true },
  );
  const schema =
    "long bigint, double double, text string, at timestamp, cents decimal(20,2), lists array<array<string>>, dict map<string,struct<flag:boolean>>";
  const records = fc.sample(record, { seed: 1, numRuns: 2100 });
  const df = spark.createDataFrame(records, schema);
  expect(await df.collect()).toEqual(records);
  expect(await df.repartition(3).rdd.collect()).toEqual(records);
});

test("a script loads no SQL until it uses some, ends by itself, and leaves only its tables", () => {
  const folder = scratchFolder();
  const first = runScript(
    folder,
    `
    import { Session } from "node:inspector";
    const session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => /engine.sql.|duckdb/.test(params.url) && console.log(params.url));
    session.post("Debugger.enable");
    session.disconnect();
    spark.sql("CREATE TABLE kept AS SELECT 7 AS n");`,
  );
  expect([first.status, first.stdout, first.stderr, readdirSync(folder)]).toEqual([0, "", "", ["spark-warehouse"]]);
  const later = runScript(
    folder,
    `console.log(await spark.table("kept").first()); spark.sql("INSERT INTO kept SELECT 1 div (n - 7) FROM kept");`,
  );
  expect([later.stdout, later.status, later.stderr]).toEqual([
    "{ n: 7 }\n",
    1,
    expect.stringContaining("DIVIDE_BY_ZERO"),
  ]);
});

test("the process dies with a driver that is killed, and takes its files along", async () => {
  const folder = scratchFolder();
  const killed = runScript(
    folder,
    `
    await spark.range(1).count();
    setTimeout(() => process.kill(process.pid, "SIGKILL"), 50);
    await spark.sql("SELECT sum(sin(id)) FROM range(10000000000000)").collect();`,
  );
  expect(killed.signal).toBe("SIGKILL");
  await vi.waitFor(() => expect([sqlProcesses(folder), readdirSync(folder)]).toEqual([[], []]), 20_000);
});
