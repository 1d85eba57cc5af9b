import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { startKernel, type TestKernel } from "../support/kernel.js";
import { QUICK_JVM, type SparkCluster, startCluster } from "../support/spark.js";

/** Long enough for JVMs to start and stop on a busy machine. */
export const PATIENCE = { timeout: 200_000, interval: 200 };

/** The cluster of one test file. Its fields are there once the tests begin. */
export function useCluster() {
  const cluster = {} as SparkCluster;
  beforeAll(async () => {
    Object.assign(cluster, await startCluster());
    Object.assign(cluster.settings, {
      // A driver that a test kills cannot remove its own files.
      "spark.driver.extraJavaOptions": `${QUICK_JVM} -Djava.io.tmpdir=${cluster.directory}`,
      "spark.executor.extraJavaOptions": QUICK_JVM,
      "kindling.cluster.timeout": "220",
    });
  });
  afterAll(() => cluster.stop?.());
  return cluster;
}

/** A kernel in an empty folder, with both of the cluster's executors up. */
export function useKernel(cluster: SparkCluster, settings: Record<string, string> = {}) {
  const session = {} as { kernel: TestKernel; directory: string };
  beforeAll(async () => {
    session.directory = realpathSync(mkdtempSync(join(tmpdir(), "kindling-spark-")));
    session.kernel = await startKernel({ cwd: session.directory, settings: { ...cluster.settings, ...settings } });
    await awaitExecutors(session.kernel);
  }, PATIENCE.timeout);
  afterAll(async () => {
    await session.kernel.shutdown();
    rmSync(session.directory, { recursive: true });
  });
  return session;
}

export async function awaitExecutors(kernel: TestKernel) {
  await kernel.run(`
    await sc.parallelize([0], 1).count();
    while (sc.status().executors.filter((executor) => !executor.lost).length < 2) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }`);
}

/** The value of an expression in the kernel, through JSON. */
export async function evaluate(kernel: TestKernel, expression: string) {
  const { displays } = await kernel.run(`display.raw("text/x-value", JSON.stringify(await (${expression})))`);
  return JSON.parse(displays.find((bundle) => "text/x-value" in bundle)?.["text/x-value"]);
}

export function childrenOf(pid: number) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" });
  const rows = table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number));
  return rows.filter(([, parent]) => parent === pid).map(([child]) => child);
}

export function commandOf(pid: number) {
  return execFileSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" });
}

/** The JVM that a kernel has started. */
export function driverJvmOf(kernel: TestKernel) {
  const jvm = childrenOf(kernel.pid).find((pid) => commandOf(pid).includes("kindling.Bridge"));
  if (!jvm) throw new Error("The kernel has no JVM");
  return jvm;
}
