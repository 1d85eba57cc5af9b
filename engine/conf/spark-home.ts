// Where Apache Spark is installed on this machine.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const CORE_JAR = /^spark-core_(\d+\.\d+)-((\d+)\.(\d+).*)\.jar$/;
const PYSPARK_HOME = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])";
const PYTHON_TIMEOUT_MS = 10_000;

export function onPath(command: string, env: NodeJS.ProcessEnv): string | undefined {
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

export function coreJarOf(home: string): RegExpExecArray | undefined {
  const jars = join(home, "jars");
  const names = existsSync(jars) ? readdirSync(jars) : [];
  return names.map((name) => CORE_JAR.exec(name)).find((match) => match !== null);
}

export function findSparkHome(env: NodeJS.ProcessEnv): string {
  if (env.SPARK_HOME) return env.SPARK_HOME;
  for (const home of candidateHomes(env)) if (home && coreJarOf(home)) return home;
  throw new Error(
    "Apache Spark was not found. Set SPARK_HOME, put spark-submit on PATH or run `pip install pyspark`, " +
      "with the version that the cluster runs.",
  );
}
