// Closures from real cells, on real executors.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sharedFolder } from "../support/folders.js";
import { startKernel } from "../support/kernel.js";

const folder = sharedFolder();
const inFolder = (name) => JSON.stringify(join(folder, name));
let kernel: Awaited<ReturnType<typeof startKernel>>;

beforeAll(async () => {
  kernel = await startKernel();
  await kernel.run("%config kindling.typecheck=off");
  await kernel.run("const numbers = sc.parallelize([1, 2, 3], 2)");
});
afterAll(async () => {
  await kernel.shutdown();
});

const evaluate = async (code) => JSON.parse((await kernel.run(`console.log(JSON.stringify(await (${code})))`)).stdout);
const failure = async (code) => (await kernel.execute(code)).error?.traceback;

test("a lambda uses the variables, functions, enums and imports of earlier cells", async () => {
  writeFileSync(join(folder, "local.ts"), "let calls = 0; export const negate = (x: number) => (calls++, -x)");
  await kernel.run(
    `import { negate } from ${inFolder("local.ts")}; import * as acorn from "acorn"; import os from "node:os"`,
  );
  await kernel.run("let k = 2; enum Unit { Metre = 7 }; function scale(x: number) { return k * x }");
  await kernel.run("const early = numbers.map((x) => scale(x)); k = 10");
  expect(await evaluate("early.map((x) => negate(scale(x)) + Unit.Metre).collect()")).toEqual([-13, -33, -53]);
  const imported = "[acorn.parse('1', { ecmaVersion: 5 }).end, os.EOL]";
  expect(await evaluate(`numbers.map(() => ${imported}).first()`)).toEqual([1, "\n"]);
});

test("top-level code waits for a DataFrame's columns, and for no promise of the user's", async () => {
  await kernel.run("const { columns } = numbers.map((n) => ({ n })).toDF(), own = { sql: async () => 1 }.sql()");
  expect(await evaluate("[columns, own instanceof Promise]")).toEqual([["n"], true]);
});

test("an async lambda may await and import", async () => {
  const body = "async (xs) => { const { sep } = await import('node:path'); return [...xs].map((x) => x + sep) }";
  expect(await evaluate(`numbers.mapPartitions(${body}).collect()`)).toEqual(["1/", "2/", "3/"]);
});

test("an arrow in a method takes only what it uses from this", async () => {
  await kernel.run("class Job { k = 3; input = numbers; run() { return this.input.map((x) => x * this.k).sum() } }");
  expect(await evaluate("new Job().run()")).toBe(18);
});

test("instances come back from a shuffle, a cache and a file as their class", async () => {
  await kernel.run("class Box { constructor(public n: number) {} twice() { return 2 * this.n } }");
  await kernel.run("const boxes = numbers.map((n) => new Box(n)).repartition(2).persist(StorageLevel.DISK_ONLY)");
  await kernel.run(`await boxes.saveAsObjectFile(${inFolder("boxes")})`);
  for (const rdd of ["boxes", `sc.objectFile(${inFolder("boxes")})`]) {
    expect(await evaluate(`${rdd}.map((box) => box.twice()).sum()`)).toBe(12);
    expect(await evaluate(`${rdd}.first().then((box) => box instanceof Box)`)).toBe(true);
  }
});

test("what cannot be sent is named as the user wrote it", async () => {
  await kernel.run("const settings = { inner: { seen: new WeakSet() } }; let total = 0; const list = []");
  expect(await failure("numbers.filter((x) => settings.inner.seen.has(x))")).toContain(": settings.inner.seen is a");
  expect(await failure("numbers.map((x) => (total += x))")).toMatch(/assigns to total.*accumulator/);
  expect(await failure("numbers.map(() => numbers.count())")).toContain("numbers exists only on the driver");
  expect(await failure("numbers.map(() => sc.version)")).toContain("sc exists only on the driver");
  expect(await failure("numbers.map(() => later); const later = 1")).toContain(
    "later, which is not defined or not yet",
  );
  expect(await failure("numbers.foreach((x) => { list.push(x) })")).toMatch(/changed list,.*accumulator/);
});

test("a task's error gives the cell and line of the function that threw", async () => {
  const { count } = await kernel.run("type N = number\n\nfunction check(x: N) {\n  throw new Error('bad ' + x)\n}");
  expect(await failure("numbers.map((x) => check(x)).collect()")).toContain(`check (cell ${count}, line 4)`);
});
