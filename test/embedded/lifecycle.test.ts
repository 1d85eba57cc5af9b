import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { SparkContext } from "#engine/index.js";
import { scratchFolder } from "../support/folders.js";
import { isRunning } from "../support/processes.js";
import { until } from "./cluster.js";

/** Runs a script that leaves a block on disk, prints its executor's pid and then does `rest`. */
async function startScript(folder, rest) {
  const source = `
    import { SparkContext, StorageLevel } from "#engine/index.js";
    const sc = new SparkContext({ "spark.master": "local[1]", "spark.local.dir": ${JSON.stringify(folder)} });
    const pid = sc.parallelize([0], 1).map(() => process.pid).persist(StorageLevel.DISK_ONLY);
    console.log(String(await pid.first()));
    ${rest}`;
  const script = spawn(process.execPath, ["--input-type=module", "-e", source], {
    stdio: ["pipe", "pipe", "inherit"],
    detached: true,
  });
  onTestFinished(() => void script.kill("SIGKILL"));
  const exited = once(script, "exit");
  const lines = createInterface({ input: script.stdout })[Symbol.asyncIterator]();
  const nextNumber = async () => Number((await lines.next()).value);
  return { script, exited, nextNumber, executor: await nextNumber() };
}

const STAY = "process.stdin.resume();";

test("a script ends without stopping its context, and leaves nothing", async () => {
  const folder = scratchFolder();
  const { exited, executor } = await startScript(folder, "");
  expect(await exited).toEqual([0, null]);
  await until(() => !isRunning(executor));
  expect(readdirSync(folder)).toEqual([]);
});

test("SIGKILL of the driver ends a spinning executor and its children, and removes its files", async () => {
  const folder = scratchFolder();
  const pidFile = join(scratchFolder(), "pid");
  writeFileSync(pidFile, "");
  const { script, executor } = await startScript(
    folder,
    `await pid.foreach(() => {
      const child = process.getBuiltinModule("node:child_process").spawn("sleep", ["600"]);
      process.getBuiltinModule("node:fs").writeFileSync(${JSON.stringify(pidFile)}, String(child.pid));
      for (;;);
    });`,
  );
  const child = await until(() => Number(readFileSync(pidFile, "utf8")));
  script.kill("SIGKILL");
  await until(() => !isRunning(executor) && !isRunning(child));
  expect(readdirSync(folder)).toEqual([]);
});

test("SIGINT, to the driver's process group or to an executor, costs nothing", async () => {
  const { script, executor, nextNumber } = await startScript(
    scratchFolder(),
    `process.on("SIGINT", async () => console.log(String(await pid.map(() => process.pid).first())));
    console.log("0");
    ${STAY}`,
  );
  await nextNumber();
  process.kill(executor, "SIGINT");
  process.kill(-script.pid, "SIGINT");
  expect(await nextNumber()).toBe(executor);
});

test("the next context sweeps a dead one's private folder, and spares a live one's", async () => {
  const folder = scratchFolder();
  await startScript(folder, STAY);
  const [live] = readdirSync(folder);
  expect(statSync(join(folder, live)).mode & 0o777).toBe(0o700);

  const dead = await startScript(folder, STAY);
  dead.script.kill("SIGSTOP");
  process.kill(dead.executor, "SIGKILL");
  dead.script.kill("SIGKILL");
  await dead.exited;
  expect(readdirSync(folder)).toHaveLength(2);

  const sc = new SparkContext({ "spark.master": "local[1]", "spark.local.dir": folder });
  const executor = await sc
    .parallelize([0], 1)
    .map(() => process.pid)
    .first();
  await sc.stop();
  expect(isRunning(executor)).toBe(false);
  await until(() => readdirSync(folder).length === 1);
  expect(readdirSync(folder)).toEqual([live]);
});

test("a folder that cannot be made, or an executor that cannot start, is a clear error", async () => {
  const file = join(scratchFolder(), "file");
  writeFileSync(file, "");
  const homeless = new SparkContext({ "spark.master": "local[1]", "spark.local.dir": file });
  await expect(homeless.parallelize([1]).count()).rejects.toThrow(/Set spark\.local\.dir/);
  await homeless.stop();

  vi.stubEnv("NODE_OPTIONS", "--no-such-option");
  const sc = new SparkContext({ "spark.master": "local[1]" });
  onTestFinished(() => sc.stop());
  const failure = await sc.parallelize([1]).count().catch(String);
  vi.unstubAllEnvs();
  expect(failure).toMatch(/could not start.*--no-such-option/s);
  expect(await sc.parallelize([1]).count()).toBe(1);
});
