import { existsSync } from "node:fs";
import { join } from "node:path";
import { coreJarOf, findSparkHome, onPath } from "../../../conf/spark-home.js";

/** Apache Spark and Java, as found on this machine. */
export interface Installation {
  readonly home: string;
  /** Such as `spark-core_2.13-4.1.2.jar`. */
  readonly coreJar: string;
  /** Such as "4.1.2". */
  readonly version: string;
  readonly scalaVersion: string;
  readonly java: string;
}

function findJava(env: NodeJS.ProcessEnv): string {
  const java = env.JAVA_HOME ? join(env.JAVA_HOME, "bin/java") : onPath("java", env);
  if (java && existsSync(java)) return java;
  throw new Error(
    `Java was not found${java ? ` at ${java}` : ""}. Apache Spark needs it: install Java 17, and put java on PATH or set JAVA_HOME.`,
  );
}

/** Throws an error that says what to install if either is missing. */
export function findInstallation(env: NodeJS.ProcessEnv = process.env): Installation {
  const home = findSparkHome(env);
  const core = coreJarOf(home);
  if (!core) throw new Error(`SPARK_HOME is ${home}, but Apache Spark is not there: it has no jars/spark-core jar.`);
  const [coreJar, scalaVersion, version, major, minor] = core;
  if (Number(major) * 100 + Number(minor) < 305) {
    throw new Error(
      `Kindling needs Apache Spark 3.5 or later, and ${home} has ${version}. Set SPARK_HOME to a newer one.`,
    );
  }
  return { home, coreJar, version, scalaVersion, java: findJava(env) };
}
