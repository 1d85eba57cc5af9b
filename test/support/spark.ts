import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findInstallation } from "#engine/backends/spark/jvm/installation.js";

const LOOPBACK = "127.0.0.1";

/** For JVMs that live too briefly to gain from the optimising compiler. Not for a benchmark. */
export const QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

export interface ClusterOptions {
  readonly workers?: number;
  readonly coresPerWorker?: number;
  readonly memoryPerWorker?: string;
}

export interface SparkCluster {
  /** The Spark installation, as Kindling finds it. */
  readonly home: string;
  /** Such as `spark://127.0.0.1:40123`. */
  readonly master: string;
  /** The settings that run an application on this cluster, with its driver on loopback too. */
  readonly settings: Record<string, string>;
  /** Holds the workers' folders. Executors' logs are in `worker-N/APP/EXECUTOR/stderr`. */
  readonly directory: string;
  stop(): Promise<void>;
}

/** Gives the first match in a daemon's log, or throws with the log if the daemon ends first. */
export function logged(daemon: ChildProcess, pattern: RegExp) {
  const log: string[] = [];
  return new Promise<RegExpExecArray>((resolve, reject) => {
    for (const input of [daemon.stdout, daemon.stderr]) {
      createInterface({ input: input as NodeJS.ReadableStream }).on("line", (line) => {
        if (log.length < 100) log.push(line);
        const match = pattern.exec(line);
        if (match) resolve(match);
      });
    }
    daemon.on("error", reject).on("close", () => reject(new Error(`A daemon ended:\n${log.join("\n")}`)));
  });
}

/** Starts a standalone master and its workers on free loopback ports. It throws if Spark or Java is missing. */
export async function startCluster(options: ClusterOptions = {}): Promise<SparkCluster> {
  const { workers = 2, coresPerWorker = 1, memoryPerWorker = "4g" } = options;
  const { home, scalaVersion } = findInstallation();
  const directory = mkdtempSync(join(tmpdir(), "kindling-cluster-"));
  // Drivers that this process starts read it too, and bind their UI by it.
  process.env.SPARK_LOCAL_IP = LOOPBACK;
  const env = {
    ...process.env,
    SPARK_HOME: home,
    SPARK_SCALA_VERSION: scalaVersion,
    SPARK_LOCAL_DIRS: directory,
    SPARK_DAEMON_JAVA_OPTS: `${QUICK_JVM} -Dspark.master.rest.enabled=false`,
  };
  const daemons: ChildProcess[] = [];
  const start = (name: string, args: string[]) => {
    const ports = ["--host", LOOPBACK, "--port", "0", "--webui-port", "0"];
    const daemon = spawn(join(home, "bin/spark-class"), [`org.apache.spark.deploy.${name}`, ...ports, ...args], {
      env,
    });
    daemons.push(daemon);
    return daemon;
  };
  const terminate = () => daemons.filter((daemon) => daemon.kill());
  const stop = async () => {
    process.off("exit", terminate);
    await Promise.all(terminate().map((daemon) => once(daemon, "exit")));
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  };
  process.on("exit", terminate);

  try {
    const [, master] = await logged(start("master.Master", []), /Starting Spark master at (spark:\/\/[\d.:]+)/);
    const size = ["--cores", String(coresPerWorker), "--memory", memoryPerWorker];
    await Promise.all(
      Array.from({ length: workers }, (_, index) => {
        const worker = start("worker.Worker", [...size, "--work-dir", join(directory, `worker-${index}`), master]);
        return logged(worker, /Successfully registered with master/);
      }),
    );
    const settings = { "spark.master": master, "spark.driver.host": LOOPBACK, "spark.ui.port": "0" };
    return { home, master, settings, directory, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
