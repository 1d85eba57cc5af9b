import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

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

const CORE_JAR = /^spark-core_(\d+\.\d+)-((\d+)\.(\d+).*)\.jar$/;
const PYSPARK_HOME = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])";
const PYTHON_TIMEOUT_MS = 10_000;

function onPath(command: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? "")
    .split(delimiter)
    .map((directory) => join(directory, command))
    .find((path) => existsSync(path));
}

function pysparkHome(python: string, env: NodeJS.ProcessEnv): string {
  return spawnSync(python, ["-c", PYSPARK_HOME], { env, encoding: "utf8", timeout: PYTHON_TIMEOUT_MS }).stdout?.trim();
}

function* candidateHomes(env: NodeJS.ProcessEnv): Generator<string | undefined> {
  const submit = onPath("spark-submit", env);
  if (submit) {
    const bin = dirname(realpathSync(submit));
    // A download has its jars beside bin. Homebrew has them in libexec, and pip in the package.
    yield dirname(bin);
    yield join(dirname(bin), "libexec");
    yield pysparkHome(join(bin, "python3"), env);
  }
  yield pysparkHome(env.PYSPARK_PYTHON ?? "python3", env);
}

function coreJarOf(home: string): RegExpExecArray | undefined {
  const jars = join(home, "jars");
  const names = existsSync(jars) ? readdirSync(jars) : [];
  return names.map((name) => CORE_JAR.exec(name)).find((match) => match !== null);
}

function findHome(env: NodeJS.ProcessEnv): string {
  if (env.SPARK_HOME) return env.SPARK_HOME;
  for (const home of candidateHomes(env)) if (home && coreJarOf(home)) return home;
  throw new Error(
    "Apache Spark was not found. Set SPARK_HOME, put spark-submit on PATH or run `pip install pyspark`, " +
      "with the version that the cluster runs.",
  );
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
  const home = findHome(env);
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
