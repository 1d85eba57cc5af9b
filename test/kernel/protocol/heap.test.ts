// The kernel outlives whatever would fill its heap.

import { afterAll, beforeAll, expect, test } from "vitest";
import { startKernel, type TestKernel } from "../../support/kernel.js";

let kernel: TestKernel;
beforeAll(async () => {
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=160" };
  kernel = await startKernel({ env, settings: { "spark.master": "local[1]", "kindling.typecheck": "off" } });
  await kernel.run("const keep = 42; const row = (i: number) => new Array(1000).fill(i)");
});
afterAll(() => kernel.shutdown());

test("a result that does not fit is refused, and one that fits is not", async () => {
  await kernel.run("const rows = (count: number) => sc.range(0, count, 1, 2).map(() => [[], [], [], []])");
  const { error } = await kernel.execute("await rows(1e6).collect()");
  expect(error?.message).toMatch(/results of collect do not fit in the driver's heap of 160.*toLocalIterator/);
  expect((await kernel.run("[keep, (await rows(1e5).collect()).length]")).text).toBe("[ 42, 100000 ]");
});

test.for([
  ["spins", "for (let i = 0; ; i++) hog.push(row(i))"],
  ["awaits", "for (let i = 0; ; i++) { hog.push(row(i)); if (i % 50 === 0) await new Promise(setImmediate); }"],
  ["grows one array", "for (let i = 0; ; i++) hog.push(i + 0.5)"],
])("a cell that %s is stopped, and the kernel works while the variable holds the data", async ([, loop]) => {
  const { error } = await kernel.execute(`const hog: unknown[] = []; ${loop}`);
  expect(error).toMatchObject({ name: "OutOfMemory", message: expect.stringContaining("declaring the name again") });
  const { text } = await kernel.run("[keep, hog.length > 1000, await sc.range(0, 10).sum()]");
  expect(text).toBe("[ 42, true, 45 ]");
  await kernel.run("const hog = null");
});

test("garbage is no reason to stop a cell", async () => {
  const code =
    "let last: unknown[] = []; for (let i = 0; i < 8; i++) last = Array.from({ length: 5000 }, () => row(i))";
  expect((await kernel.run(`${code}; debugger; last.length`)).text).toBe("5000");
});
