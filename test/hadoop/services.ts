// HDFS, YARN and an S3 server, all on loopback. `.ci/install-hadoop` installs them.

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { findInstallation } from "#engine/backends/spark/jvm/installation.js";
import { logged, QUICK_JVM } from "../support/spark.js";

const TOOLS = resolve(process.env.KINDLING_HADOOP_TOOLS ?? "node_modules/.cache/hadoop-suite");
const JARS = join(TOOLS, "jars");
const MINIO = join(TOOLS, "minio/bin/minio");
if (!existsSync(JARS) || !existsSync(MINIO)) throw new Error(`${TOOLS} is incomplete. Run .ci/install-hadoop.`);

const JAVA_OPTIONS = `${QUICK_JVM} -Daws.disableEc2Metadata=true`;

/** Kills the daemon with the test process too, should that end first. */
function stopperOf(daemon: ChildProcess, stop: () => void) {
  const exited = once(daemon, "exit");
  process.once("exit", () => daemon.kill());
  return async () => {
    stop();
    await exited;
  };
}

/** One bucket, called `lake`. The client is given its keys, endpoint and region, so it looks nowhere else for them. */
export async function startS3(directory: string) {
  const [user, password] = ["kindling-test", randomUUID()];
  mkdirSync(join(directory, "s3/lake"), { recursive: true });
  const options = ["--address", "127.0.0.1:0", "--certs-dir", join(directory, "certs")];
  const minio = spawn(MINIO, ["server", ...options, join(directory, "s3")], {
    env: {
      HOME: directory,
      MINIO_ROOT_USER: user,
      MINIO_ROOT_PASSWORD: password,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
    },
  });
  const [, endpoint] = await logged(minio, /API: (http:\/\/127\.0\.0\.1:\d+)/);
  const settings = {
    "spark.hadoop.fs.s3a.endpoint": endpoint,
    "spark.hadoop.fs.s3a.endpoint.region": "us-east-1",
    "spark.hadoop.fs.s3a.cross.region.access.enabled": "false",
    "spark.hadoop.fs.s3a.path.style.access": "true",
    "spark.hadoop.fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    "spark.hadoop.fs.s3a.access.key": user,
    "spark.hadoop.fs.s3a.secret.key": password,
    "spark.hadoop.fs.s3a.buffer.dir": join(directory, "s3-buffers"),
    // The default kind of stream needs one more library.
    "spark.hadoop.fs.s3a.input.stream.type": "classic",
    "spark.driver.extraClassPath": join(JARS, "*"),
    "spark.executor.extraClassPath": join(JARS, "*"),
    "spark.driver.extraJavaOptions": JAVA_OPTIONS,
    "spark.executor.extraJavaOptions": JAVA_OPTIONS,
  };
  return { settings, stop: stopperOf(minio, () => minio.kill("SIGKILL")) };
}

/** `confDirectory` then holds Hadoop's settings for clients. */
export async function startYarn(directory: string) {
  const { home, java } = findInstallation();
  const confDirectory = join(directory, "conf");
  mkdirSync(confDirectory);
  const classPath = [join(home, "jars/*"), join(JARS, "*")].join(delimiter);
  const options = [...JAVA_OPTIONS.split(" "), "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classPath];
  const cluster = spawn(java, [...options, join(import.meta.dirname, "MiniCluster.java"), directory], {
    cwd: directory,
  });
  await logged(cluster, /^mini-cluster ready/);
  const settings = {
    // Otherwise each application uploads all of Spark.
    "spark.yarn.jars": `local:${join(home, "jars/*")}`,
    "spark.yarn.am.extraJavaOptions": JAVA_OPTIONS,
    "spark.yarn.appMasterEnv.JAVA_HOME": join(java, "../.."),
    "spark.executorEnv.JAVA_HOME": join(java, "../.."),
    "spark.yarn.appMasterEnv.SPARK_LOCAL_IP": "127.0.0.1",
    "spark.executorEnv.SPARK_LOCAL_IP": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
  };
  return {
    confDirectory,
    settings,
    /** The state of each application, by its name. */
    async applications() {
      const answer = logged(cluster, /^applications ?(.*)/);
      cluster.stdin.write("\n");
      return Object.fromEntries((await answer)[1].split(" ").map((entry) => entry.split("=")));
    },
    stop: stopperOf(cluster, () => cluster.stdin.end()),
  };
}
