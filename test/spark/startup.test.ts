import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { bridgeJar } from "#engine/backends/spark/jvm/bridge-jar.js";
import { findInstallation } from "#engine/backends/spark/jvm/installation.js";
import { launch } from "#engine/backends/spark/jvm/launch.js";
import { SparkContext } from "#engine/index.js";
import { startKernel } from "../support/kernel.js";
import { isRunning } from "../support/processes.js";
import { QUICK_JVM } from "../support/spark.js";
import { PATIENCE, useCluster } from "./support.js";

const installation = findInstallation();
const scratch = mkdtempSync(join(tmpdir(), "kindling-startup-"));
afterAll(() => rmSync(scratch, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

async function failureOf(
  settings: Record<string, string>,
  use = (sc: SparkContext): unknown => sc.parallelize([1], 1).count(),
) {
  const sc = new SparkContext({ "spark.driver.extraJavaOptions": QUICK_JVM, ...settings });
  try {
    await use(sc);
    return null;
  } catch (error) {
    return (error as Error).message;
  } finally {
    await sc.stop();
  }
}

async function listen() {
  const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, master: `spark://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe("finding Spark and Java", () => {
  const java = { JAVA_HOME: join(installation.java, "../..") };

  test("through spark-submit on PATH", () => {
    mkdirSync(join(scratch, "bin"));
    symlinkSync(join(installation.home, "bin/spark-submit"), join(scratch, "bin/spark-submit"));
    expect(findInstallation({ ...java, PATH: join(scratch, "bin") }).coreJar).toBe(installation.coreJar);
  });

  test("through an installed pyspark", () => {
    mkdirSync(join(scratch, "site/pyspark/jars"), { recursive: true });
    writeFileSync(join(scratch, "site/pyspark/__init__.py"), "");
    writeFileSync(join(scratch, "site/pyspark/jars/spark-core_2.13-4.0.1.jar"), "");
    const env = { ...process.env, SPARK_HOME: "", PYTHONPATH: join(scratch, "site") };
    const PATH = process.env.PATH?.split(":").filter((directory) => !directory.startsWith(installation.home));
    expect(findInstallation({ ...env, PATH: PATH?.join(":") }).home).toBe(join(scratch, "site/pyspark"));
  });

  test("says what is missing or too old", () => {
    mkdirSync(join(scratch, "old/jars"), { recursive: true });
    writeFileSync(join(scratch, "old/jars/spark-core_2.12-3.4.1.jar"), "");
    expect(() => findInstallation({ PATH: scratch })).toThrow(/Spark was not found.*SPARK_HOME/);
    expect(() => findInstallation({ SPARK_HOME: scratch })).toThrow(/Spark is not there/);
    expect(() => findInstallation({ SPARK_HOME: join(scratch, "old") })).toThrow(/3\.5 or later.*3\.4\.1/);
    expect(() => findInstallation({ SPARK_HOME: installation.home, PATH: scratch })).toThrow(/Java was not found/);
  });
});

describe("a start that fails", () => {
  test("reaches a job, and a call that blocks", async () => {
    vi.stubEnv("SPARK_HOME", scratch);
    const settings = { "spark.master": "spark://127.0.0.1:7077" };
    expect(await failureOf(settings)).toMatch(/Spark is not there/);
    expect(await failureOf(settings, (sc) => sc.textFile("a").getNumPartitions())).toMatch(/Spark is not there/);
  });

  test("names a master that is not there", async () => {
    const { server, master } = await listen();
    await once(server.close(), "close");
    expect(await failureOf({ "spark.master": master })).toContain(`Cannot reach the Spark master at ${master}`);
  });

  test("ends in bounded time if the master never answers", async () => {
    vi.stubEnv("SPARK_LOCAL_IP", "127.0.0.1");
    const { server, master } = await listen();
    const settings = { "spark.master": master, "kindling.cluster.timeout": "2" };
    expect(await failureOf(settings)).toContain(`did not start on ${master} in 2 s`);
    server.close();
  });

  test("can be interrupted while a cell blocks on it", async () => {
    const { server, master } = await listen();
    const kernel = await startKernel({ settings: { "spark.master": master }, env: { SPARK_LOCAL_IP: "127.0.0.1" } });
    const blocking = kernel.printed("blocking");
    const cell = kernel.execute('console.log("blocking"); sc.parallelize([1, 2, 3])');
    await blocking;
    await kernel.interrupt();
    expect((await cell).error?.traceback).toMatch(/interrupt/i);
    expect((await kernel.run("1 + 1")).text).toBe("2");
    await kernel.shutdown();
    server.close();
  });

  test("gives Spark's own reason", async () => {
    expect(await failureOf({ "spark.master": "nonsense" })).toMatch(/did not start on nonsense: .*[Mm]aster/);
  });
});

test("the bridge turns away a client without the token", async () => {
  const jar = await bridgeJar(installation, new AbortController().signal);
  const jvm = launch(installation, jar, { defaults: {}, settings: { "spark.master": "local" } });
  const socket = connect(await jvm.port, "127.0.0.1").end(Buffer.alloc(jvm.token.length));
  expect(await socket.toArray()).toEqual([]);
  expect(isRunning(jvm.process.pid as number)).toBe(true);
  jvm.process.stdin.end();
  await jvm.ended;
});

describe("on a cluster", () => {
  const cluster = useCluster();

  test("a missing Node names the setting", async () => {
    const message = await failureOf({ ...cluster.settings, "kindling.node.path": "/no/such/node" });
    expect(message).toMatch(/Node \(\/no\/such\/node\) was not found on executor.*kindling\.node\.path/);
  });

  test("a script that never stops its context exits, and its executors with it", async () => {
    const script = `
      import { SparkContext } from "kindling-kernel";
      const sc = new SparkContext(${JSON.stringify(cluster.settings)});
      console.log(JSON.stringify(await sc.parallelize([0], 1).flatMap(() => [process.pid, process.ppid]).collect()));`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", script]);
    const pids: number[] = JSON.parse(stdout);
    expect(pids).toHaveLength(2);
    await expect.poll(() => pids.filter(isRunning), PATIENCE).toEqual([]);
  });
});
