// Rows on their way between the SQL engine and executors, against the way through Parquet files that needs no SQL.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { evaluate, median, withKernel } from "./measure.js";
import { checkAgreement, ms, table, times } from "./report.js";

const ROWS = 3e6;
const RUNS = 3;

const SETUP = (folder: string) => `
  const folder = ${JSON.stringify(folder)};
  const records = () => sc.range(0, ${ROWS}).map((id) => ({ id, delay: id % 97, km: id / 8, origin: "A" + (id % 229) }));
  const total = async (df: DataFrame) => (await df.selectExpr("sum(delay) AS n").first()).n;
  await records().saveAsParquet(folder + "/source");
  const timed = async (body: () => Promise<number>) => {
    const start = performance.now();
    const answer = await body();
    return { answer, time: performance.now() - start };
  };`;

/** Each run makes its DataFrame anew, so that no staged rows are reused. */
const WAYS = {
  "`df.rdd`": [
    'spark.read.parquet(folder + "/source").rdd.map((row) => row.delay).sum()',
    'sc.parquet<{ delay: number }>(folder + "/source").map((row) => row.delay).sum()',
  ],
  "`toDF`": [
    'total(records().toDF("id BIGINT, delay INT, km DOUBLE, origin STRING"))',
    `records().saveAsParquet(folder + "/saved", { mode: "overwrite" }).then(() => total(spark.read.parquet(folder + "/saved")))`,
  ],
};

export async function crossing() {
  const folder = mkdtempSync(join(tmpdir(), "kindling-bench-"));
  const rows = await withKernel(async (kernel) => {
    await kernel.run(SETUP(folder));
    const measure = async (code: string) => {
      const runs = [];
      for (let run = 0; run < RUNS; run++) runs.push(await evaluate(kernel, `timed(() => ${code})`));
      return { answer: runs[0].answer, time: median(runs.map(({ time }) => time)) };
    };
    const rows = [];
    for (const [name, codes] of Object.entries(WAYS)) {
      const [direct, files] = [await measure(codes[0]), await measure(codes[1])];
      checkAgreement(name, { direct: direct.answer, files: files.answer });
      rows.push({
        "3M rows of 4 columns": name,
        Time: ms(direct.time),
        "Rows a second": `${(ROWS / direct.time / 1000).toFixed(1)}M`,
        "Through Parquet": `${ms(files.time)} (${times(files.time / direct.time)})`,
      });
    }
    return rows;
  }).finally(() => rmSync(folder, { recursive: true }));
  table(rows);
}
