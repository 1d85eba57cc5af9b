// SQL through a real kernel, against DuckDB itself and Spark SQL, each with two threads and the same Parquet files.
// TPCH_SCALE and SQL_RUNS make a trial shorter.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { startKernel } from "../support/kernel.js";
import { here, median, runOnSpark, SETTINGS } from "./measure.js";
import { geometricMean, ms, table, times } from "./report.js";

const SCALE = process.env.TPCH_SCALE ?? "1";
/** Each query runs once unmeasured, and then this often. */
const RUNS = Number(process.env.SQL_RUNS ?? 3);

const SMALL_QUERIES = {
  "No table": "SELECT 1 + 1 AS two",
  Count: "SELECT count(*) AS n FROM orders",
  "One row by key": "SELECT c_name, c_acctbal FROM customer WHERE c_custkey = 1234",
  "Top ten": "SELECT s_name, s_acctbal FROM supplier ORDER BY s_acctbal DESC, s_name LIMIT 10",
  "Small join": "SELECT r_name, count(*) AS n FROM nation JOIN region ON n_regionkey = r_regionkey GROUP BY r_name",
  "Small window": "SELECT n_name, rank() OVER (PARTITION BY n_regionkey ORDER BY n_name) AS place FROM nation",
};

interface Work {
  /** The file of each table. */
  readonly tables: Record<string, string>;
  readonly queries: Record<string, string>;
  readonly runs: number;
}

/** The time of each run of a query, and its rows. */
type Answers = Record<string, { readonly times: number[]; readonly rows: unknown[][] }>;

function tpchTables() {
  const folder = here(`../../.cache/bench/tpch-${SCALE}`);
  if (!existsSync(folder)) {
    execFileSync("tpchgen-cli", ["parquet", "--scale-factor", SCALE, "--output-dir", `${folder}.partial`]);
    renameSync(`${folder}.partial`, folder);
  }
  return Object.fromEntries(readdirSync(folder).map((file) => [basename(file, ".parquet"), join(folder, file)]));
}

function tpchQueries() {
  const texts = readFileSync(here("tpch.sql"), "utf8")
    .split(/^-- Q\d+\n/m)
    .slice(1);
  return Object.fromEntries(texts.map((text, index) => [`TPC-H ${index + 1}`, text]));
}

async function onDuckDb({ tables, queries, runs }: Work): Promise<Answers> {
  const instance = await DuckDBInstance.create(":memory:", { threads: "2", autoinstall_known_extensions: "false" });
  const connection = await instance.connect();
  for (const [name, file] of Object.entries(tables)) {
    await connection.run(`CREATE VIEW ${name} AS FROM read_parquet('${file.replaceAll("'", "''")}')`);
  }
  const answers: Answers = {};
  for (const [name, query] of Object.entries(queries)) {
    const rows = (await connection.runAndReadAll(query)).getRowsJS();
    const times = [];
    for (let run = 0; run < runs; run++) {
      const start = performance.now();
      (await connection.runAndReadAll(query)).getRowObjectsJS();
      times.push(performance.now() - start);
    }
    answers[name] = { times, rows };
  }
  connection.closeSync();
  instance.closeSync();
  return answers;
}

/** The time is from `spark.sql` to the collected rows. Nothing is cached, so each run reads the files. */
async function onKindling(work: Work, answersFile: string): Promise<Answers> {
  const kernel = await startKernel({ settings: SETTINGS });
  try {
    await kernel.run(`
      import { writeFileSync } from "node:fs";
      const work = ${JSON.stringify(work)};
      for (const [name, file] of Object.entries(work.tables)) spark.read.parquet(file).createOrReplaceTempView(name);
      const answers: Record<string, unknown> = {};
      for (const [name, query] of Object.entries(work.queries)) {
        const rows = (await spark.sql(query).collect()).map((row) => Object.values(row));
        const times: number[] = [];
        for (let run = 0; run < work.runs; run++) {
          const start = performance.now();
          await spark.sql(query).collect();
          times.push(performance.now() - start);
        }
        answers[name] = { times, rows };
      }
      writeFileSync(${JSON.stringify(answersFile)}, JSON.stringify(answers));`);
  } finally {
    await kernel.shutdown();
  }
  return JSON.parse(readFileSync(answersFile, "utf8"));
}

async function onSpark(work: Work, answersFile: string): Promise<Answers> {
  const workFile = `${answersFile}.work`;
  writeFileSync(workFile, JSON.stringify(work));
  await runOnSpark("spark_sql.py", "local[2]", [workFile, answersFile]);
  return JSON.parse(readFileSync(answersFile, "utf8"));
}

/** Spark rounds the mean or the quotient of decimals to six places, where DuckDB gives a double. */
const SPARK_ROUNDING = 5e-7;

function checkRows(name: string, ours: unknown[][], theirs: unknown[][], peer: string, leeway = 0) {
  const plain = (value: unknown) =>
    value instanceof Date ? value.toISOString() : typeof value === "bigint" ? Number(value) : value;
  // Rows that tie in a query's order may come either way.
  const arrange = (rows: unknown[][]) =>
    rows.map((row) => row.map(plain)).sort((a, b) => (String(a) < String(b) ? -1 : 1));
  const isSame = (a: unknown, b: unknown) =>
    typeof a === "number" && typeof b === "number" ? Math.abs(a - b) <= leeway + 1e-12 * Math.abs(a) : a === b;
  const [left, right] = [arrange(ours), arrange(theirs)];
  const wrong = left.findIndex((row, index) => !row.every((value, column) => isSame(value, right[index]?.[column])));
  if (wrong < 0 && left.length === right.length) return;
  const detail =
    wrong < 0 ? `${left.length} rows against ${right.length}` : JSON.stringify([left[wrong], right[wrong]]);
  throw new Error(`The answers of Kindling and ${peer} to ${name} differ: ${detail}`);
}

export async function sql() {
  const work = { tables: tpchTables(), queries: { ...tpchQueries(), ...SMALL_QUERIES }, runs: RUNS };
  const folder = mkdtempSync(join(tmpdir(), "kindling-bench-"));
  try {
    const duck = await onDuckDb(work);
    const ours = await onKindling(work, join(folder, "kindling.json"));
    report(ours, duck, await onSpark(work, join(folder, "spark.json")));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function report(ours: Answers, duck: Answers, spark: Answers) {
  const results = Object.keys(ours).map((name) => {
    checkRows(name, ours[name].rows, duck[name].rows, "DuckDB", SPARK_ROUNDING);
    checkRows(name, ours[name].rows, spark[name].rows, "Spark");
    const [own, onDuck, onSpark] = [ours, duck, spark].map((answers) => median(answers[name].times));
    return { name, own, onDuck, onSpark };
  });
  table(
    results.map(({ name, own, onDuck, onSpark }) => ({
      Query: name,
      Kindling: ms(own),
      DuckDB: `${ms(onDuck)} (${times(onDuck / own)})`,
      "Spark SQL": `${ms(onSpark)} (${times(onSpark / own)})`,
    })),
  );
  const slow = results.filter(({ own, onDuck }) => own > 1.25 * onDuck + 10).map(({ name }) => name);
  console.log(
    `Geometric mean of DuckDB's time over ours: ${times(geometricMean(results.map((one) => one.onDuck / one.own)))}`,
  );
  console.log(
    `Geometric mean of Spark's time over ours: ${times(geometricMean(results.map((one) => one.onSpark / one.own)))}`,
  );
  console.log(`Slower than 1.25 times DuckDB's time plus 10 ms: ${slow.join(", ") || "none"}`);
}
