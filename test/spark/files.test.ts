// Saves and file versions through Hadoop's file systems.

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluate, useCluster, useKernel } from "./support.js";

const session = useKernel(useCluster(), { "spark.hadoop.fs.viewfs.mounttable.lake.linkFallback": "file:///" });

test.each(["", "viewfs://lake"])("an overwrite with partitionBy reads its own destination (%j)", async (scheme) => {
  const { kernel, directory } = session;
  const name = scheme ? "remote" : "local";
  // This mount leads to the local disk, where what a JVM can spell depends on its locale.
  const city = scheme ? "Munich" : "München";
  await kernel.run(`
    const path = ${JSON.stringify(`${scheme}${directory}/${name}/out`)};
    const rows = ["${city}", "a/b:c%41", "007"].map((city, n) => ({ n, city }));
    await sc.parallelize(rows, 2).saveAsParquet(path, { partitionBy: "city" });
    await sc.parquet(path).map((row) => ({ ...row, n: row.n + 1 })).saveAsParquet(path, { partitionBy: "city", mode: "overwrite" });`);
  expect(await evaluate(kernel, "sc.parquet(path).collect()")).toEqual([
    { n: 3, city: "007" },
    { n: 1, city },
    { n: 2, city: "a/b:c%41" },
  ]);
  expect(readdirSync(`${directory}/${name}`)).toEqual(["out"]);
  expect(readdirSync(`${directory}/${name}/out`)).toContain(`city=${city}`);

  await kernel.run(`
    const one = { singleFile: true, mode: "overwrite" } as const;
    for (const a of ["=1", "=2"]) await sc.parallelize([{ a }, { a }], 2).saveAsCsv(path + ".csv", one);`);
  expect(await evaluate(kernel, 'sc.csv(path + ".csv").collect()')).toEqual([{ a: "=2" }, { a: "=2" }]);
});

test("a file renamed into place is a new version, even with the same size and time", async () => {
  await session.kernel.run(`
    import fs from "node:fs";
    const put = (text: string) => { fs.writeFileSync("a~", text); fs.utimesSync("a~", 1e9, 1e9); fs.renameSync("a~", "a"); };
    put("20\\n");
    const shuffled = sc.textFile("a").map(Number).repartition(2);
    await shuffled.sum();
    put("30\\n");`);
  expect(await evaluate(session.kernel, "shuffled.sum()")).toBe(30);
});
