import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { KINDLING, startCommand } from "../../support/command.js";
import { sharedFolder } from "../../support/folders.js";
import { startKernel } from "../../support/kernel.js";
import { writeNotebook } from "../../support/notebook.js";
import { isRunning } from "../../support/processes.js";

const settings = { "spark.master": "local[1]", "kindling.typecheck": "off" };
const SPIN = `const [executor] = await sc.parallelize([1], 1).map(() => process.pid).collect();
  console.log("pids " + process.pid + " " + executor + ".");
  while (true) {}`;

const folder = sharedFolder();

it("shuts down from a spinning cell, and leaves no process or file", async () => {
  const temporary = mkdtempSync(join(folder, "tmp"));
  const kernel = await startKernel({ settings, env: { TMPDIR: temporary } });
  const printed = kernel.client.next("iopub", ({ content }) => /^pids /.test(String(content.text)));
  kernel.execute(SPIN).catch(() => {});
  const pids = String((await printed).content.text).match(/\d+/g) ?? [];

  const { reply } = kernel.client.request("control", "shutdown_request", { restart: true });
  expect(await reply).toEqual({ status: "ok", restart: true });
  expect(await kernel.client.exited).toBe(0);
  expect(pids.map(Number).map(isRunning)).toEqual([false, false]);
  expect(readdirSync(temporary, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toEqual(
    [],
  );
});

it("ends, with its executors, when the program that started it is killed", async () => {
  const conf = Object.entries(settings).map(([key, value]) => `--conf=${key}=${value}`);
  const notebook = writeNotebook(join(folder, "spin.ipynb"), [SPIN]);
  const run = startCommand([...KINDLING, "run", notebook, ...conf], { env: { TMPDIR: folder } });
  await vi.waitFor(() => expect(run.stdout).toMatch(/pids \d+ \d+\./), 50_000);
  const pids = (run.stdout.match(/pids (\d+) (\d+)/) ?? []).slice(1).map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);

  run.child.kill("SIGKILL");
  await vi.waitFor(() => expect(pids.map(isRunning)).toEqual([false, false]), 20_000);
});
