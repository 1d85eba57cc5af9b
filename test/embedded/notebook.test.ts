// The same faults as a notebook's user meets them.

import { afterAll, beforeAll, expect, test } from "vitest";
import { startKernel } from "../support/kernel.js";

let kernel: Awaited<ReturnType<typeof startKernel>>;

beforeAll(async () => {
  kernel = await startKernel();
  await kernel.run("%config spark.master=local[2] kindling.typecheck=off");
  await kernel.run("const pids = sc.parallelize([0, 1], 2).map(() => process.pid).cache()");
  await kernel.run("const before = await pids.collect()");
});
afterAll(() => kernel.shutdown());

test("an interrupt stops a spinning task, and keeps variables and cache", async () => {
  const spinning = kernel.printed("spinning");
  const cell = kernel.execute('await pids.foreach(() => { console.log("spinning"); for (;;); })');
  await spinning;
  await kernel.interrupt();
  expect((await cell).status).toBe("error");
  expect((await kernel.run("String(await pids.collect()) === String(before)")).text).toBe("true");
});

test("a cell says what a killed executor cost", async () => {
  const cell = await kernel.run('process.kill(before[0], "SIGKILL"); await pids.count()');
  expect(cell.text).toBe("2");
  expect(cell.stderr).toMatch(/1 block of pids.*killed by SIGKILL.*Recomputing 1 cached partition/);
});

test("a task that exits fails its cell, and the kernel lives", async () => {
  const cell = await kernel.execute("await pids.foreach(() => process.exit(1))");
  expect(cell.error?.traceback).toContain("process.exit()");
  expect((await kernel.run("await pids.count()")).text).toBe("2");
});
