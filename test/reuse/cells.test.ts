// Reuse as a notebook sees it, where a cell that is run again lets go of what it made before.

import { afterAll, beforeAll, expect, test } from "vitest";
import { kernelIn, lastValue } from "../fingerprints/support.js";
import { sharedFolder } from "../support/folders.js";
import type { TestKernel } from "../support/kernel.js";
import { grind } from "./support.js";

const folder = sharedFolder();
let kernel: TestKernel;
beforeAll(async () => {
  kernel = await kernelIn(folder);
  await kernel.run(`const grind = ${grind};
    const { driver } = sc as any;
    const computed = new Set<number>();
    driver.subscribe(({ metrics }: any) => metrics?.computed.forEach(({ rdd }: any) => computed.add(rdd)), ["taskEnded"]);`);
});
afterAll(() => kernel.shutdown());

const owners = () => lastValue(kernel, "driver.catalog.list().map(({ owner }: any) => owner)");

/** Runs a cell, and says whether a task computed the RDD that a variable then holds. */
async function computes(cell: string, variable: string) {
  await kernel.run(`computed.clear(); ${cell}`);
  return lastValue(kernel, `computed.has(${variable}.id)`);
}

test("a cell that is run again keeps one cache, and computes nothing", async () => {
  const load = "const rows = sc.range(0, 200, 1, 2).map((x) => grind(x)).cache(); await rows.count();";
  expect([await computes(load, "rows"), await computes(load, "rows"), await owners()]).toEqual([true, false, ["user"]]);
});

test("an edit that is undone finds the cache of the first version", async () => {
  const load = (shift: number) =>
    `const rows = sc.range(0, 200, 1, 2).map((x) => grind(x + ${shift})).cache(); await rows.count();`;
  const runs = [];
  for (const shift of [1, 2, 1]) runs.push(await computes(load(shift), "rows"));
  expect(runs).toEqual([true, true, false]);
});

test("a variable whose automatic cache was read has one on the first run of an edit", async () => {
  const define = (shift: number) => `const parsed = sc.range(0, 200, 1, 2).map((x) => grind(x - ${shift}));`;
  const ask = (least: number) => computes(`await parsed.filter((x) => x > ${least}).count();`, "parsed");
  await kernel.run(define(1));
  expect([await ask(1), await ask(2), await ask(3)]).toEqual([true, true, false]);
  await kernel.run(define(2));
  expect([await ask(1), await ask(2)]).toEqual([true, false]);
});

test("nothing that reuse remembers keeps an RDD or a DataFrame alive", async () => {
  const work = `await (async () => {
    const pairs = sc.range(0, 200, 1, 2).map((x) => [x % 7, grind(x * 3)] as [number, number]).cache();
    await pairs.reduceByKey((a, b) => a + b).sortByKey().collect();
    await pairs.values().top(3);
    const frame = pairs.map(([key, value]) => ({ key, value })).toDF("key INT, value BIGINT").cache();
    await frame.groupBy("key").count().collect();
    await frame.rdd.count();
  })();`;
  const firstId = await lastValue(kernel, "sc.emptyRDD().id");
  await kernel.run(work);
  await kernel.run(work);
  expect(
    await lastValue(
      kernel,
      `driver.cleaner.lineages().map(({ id }: any) => id).filter((id: number) => id > ${firstId})`,
    ),
  ).toEqual([]);
});

test("a shuffle that nothing can reach goes with its cell, unless it could be used again", async () => {
  await kernel.run(`const released: number[] = [];
    driver.subscribe(({ shuffles }: any) => released.push(...shuffles), ["released"]);`);
  const releasedBy = async (key: string) => {
    await kernel.run(`released.length = 0; await sc.range(0, 200, 1, 2).keyBy((x) => ${key}).groupByKey().count();`);
    return lastValue(kernel, "released.length");
  };
  expect([await releasedBy("x % 11"), await releasedBy("x % Date.now()")]).toEqual([0, 1]);
});

test("manual drops what was kept unasked, and computes a re-run", async () => {
  expect(await owners()).toContain("kindling");
  await kernel.run("%config kindling.cache=manual");
  expect(await owners()).toEqual(["user"]);
  const load = "const rows = sc.range(0, 200, 1, 2).map((x) => grind(x + 1)).cache(); await rows.count();";
  expect(await computes(load, "rows")).toBe(true);
});
