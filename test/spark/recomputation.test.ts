// What may and may not change when Spark does work again, and processes that stop without dying.

import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../support/processes.js";
import { evaluate, PATIENCE, useCluster, useKernel } from "./support.js";

const cluster = useCluster();
const session = useKernel(cluster, {
  // A pool of about 4 MiB on each executor.
  "spark.executor.memory": "512m",
  "spark.memory.fraction": "0.02",
  "spark.executor.heartbeatInterval": "1s",
  "kindling.heartbeat.timeout": "5",
  "spark.locality.wait": "0",
});
const run = (code: string) => session.kernel.run(code);
const value = (expression: string) => evaluate(session.kernel, expression);

/** Runs a cell, and then deletes one of the matching files that it made. */
async function loseFile(name: RegExp, code: string) {
  const files = () =>
    readdirSync(cluster.directory, { recursive: true, encoding: "utf8" }).filter((path) => name.test(path));
  const before = files();
  await run(code);
  rmSync(join(cluster.directory, files().find((path) => !before.includes(path)) as string));
}

test("Math.random in an action differs from job to job", async () => {
  await run(`
    import { randomUUID } from "node:crypto";
    import { existsSync, writeFileSync } from "node:fs";
    const withIds = (count: number) => sc.range(0, count, 1, 2).map((x) => [randomUUID(), x] as [string, number]);
    const numbers = sc.range(0, 10, 1, 2), draws = sc.collectionAccumulator<number>();
    for (let i = 0; i < 2; i++) await numbers.foreachPartition(() => draws.add(Math.random()));`);
  expect(await value("new Set(draws.value).size")).toBe(4);
});

test("an accumulator counts a stored block once, however its task ends", async () => {
  await run(`
    const seen = sc.accumulator(0), failed = process.cwd() + "/failed";
    const counted = () => sc.range(0, 100, 1, 1).map((x) => { seen.add(1); return x; }).cache();
    await counted().foreach(() => { if (!existsSync(failed)) { writeFileSync(failed, ""); throw new Error("flaky"); } });`);
  expect(await value("seen.value")).toBe(100);
  await run('const rows = counted(); await rows.map(() => JSON.parse("{")).count().catch(() => {})');
  expect(await value("[await rows.count(), seen.value]")).toEqual([100, 200]);

  const spinning = session.kernel.printed("spinning");
  const cell = session.kernel.execute(
    'const more = counted(); await more.foreach(() => { console.log("spinning"); for (;;); })',
  );
  await spinning;
  await session.kernel.interrupt();
  await cell;
  expect(await value("[await more.count(), seen.value]")).toEqual([100, 300]);
});

test("a block that differs when it is computed again is not mixed with the old one", async () => {
  await loseFile(
    /\/rdd_[\d_]+$/,
    `const ids = withIds(1000).persist(StorageLevel.DISK_ONLY), other = ids.partitionBy(new HashPartitioner(2));
    await other.count()`,
  );
  expect(await value("ids.join(other).count()")).toBe(1000);
});

test("nor is one that never fits", async () => {
  await run("const large = withIds(400).mapValues(() => new Float64Array(4096).fill(Math.PI)).cache()");
  expect(await value("large.keys().intersection(large.keys()).count()")).toBe(400);
});

test("nor is map output", async () => {
  await loseFile(
    /\/shuffle_[\d_]+\.data$/,
    "const dealt = withIds(4000).partitionBy(new HashPartitioner(2)).cache(); await dealt.take(1)",
  );
  expect(await value("[await dealt.count(), await dealt.values().sum()]")).toEqual([4000, (4000 * 3999) / 2]);
});

test("a stopped worker and a stopped executor are replaced", async () => {
  await run(`
    const folder = process.cwd();
    const sum = await sc.parallelize([1, 2], 2).map((x) => {
      if (existsSync(folder + "/stopped-" + x)) return x;
      writeFileSync(folder + "/stopped-" + x, String(process.ppid));
      process.kill(x === 1 ? process.pid : process.ppid, "SIGSTOP");
      return x;
    }).sum()`);
  expect(await value("[sum, sc.status().executors.filter(({ lost }) => lost).length]")).toEqual([3, 1]);
  // The job goes on before the standalone worker has ended the executor.
  const executor = Number(readFileSync(`${session.directory}/stopped-2`, "utf8"));
  await expect.poll(() => isRunning(executor), PATIENCE).toBe(false);
});
