// Runs Kindling and its peers. Each prints a line of JSON for a workload, and its memory is watched meanwhile.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findInstallation } from "#engine/backends/spark/jvm/installation.js";
import { startKernel, type TestKernel } from "../support/kernel.js";

export interface Result {
  readonly ms: number;
  readonly check: number;
  /** The processor time of all its processes, if it reports that. */
  readonly cpuMs?: number;
  /** The most that all its processes held while the workload ran. */
  readonly peakBytes: number;
}

export type Results = Record<string, Result>;

/** Two executors, as Spark has two threads, and Spark's own rules of caching, so that no run reuses the one before. */
export const SETTINGS = { "spark.master": "local[2]", "kindling.cache": "manual" };

export const here = (name: string) => join(import.meta.dirname, name);
export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The folder of the inputs, which are made on first use. */
export function dataFor(scale = 1) {
  const folder = here(`../../.cache/bench/scale-${scale}`);
  if (!existsSync(folder)) {
    execFileSync(process.execPath, [here("make-data.mjs"), `${folder}.partial`, String(scale)]);
    renameSync(`${folder}.partial`, folder);
  }
  return folder;
}

function residentBytes(pid: number | string): number {
  try {
    const own = 1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + residentBytes(child), own);
  } catch {
    // It ended while it was being read.
    return 0;
  }
}

/** Takes lines of output, and keeps those that report a workload. */
function watch(pid: number) {
  const results: Results = {};
  let peakBytes = 0;
  const sample = () => {
    peakBytes = Math.max(peakBytes, residentBytes(pid));
  };
  const timer = setInterval(sample, 200);
  return {
    results,
    stop: () => clearInterval(timer),
    take(line: string) {
      const json = /\{"workload".*\}/.exec(line)?.[0];
      if (!json) return;
      sample();
      const { workload, ms, cpuMs, check } = JSON.parse(json);
      results[workload] = { ms, cpuMs, check, peakBytes };
      peakBytes = 0;
    },
  };
}

export async function runPeer(command: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(command, args, {
    env: { ...process.env, DATA: env.DATA ?? dataFor(), SPARK_LOCAL_IP: "127.0.0.1", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const watcher = watch(child.pid as number);
  let errors = "";
  child.stderr.on("data", (text) => {
    errors = (errors + text).slice(-4000);
  });
  createInterface({ input: child.stdout }).on("line", watcher.take);
  const [code] = await once(child, "close").finally(watcher.stop);
  if (code !== 0 || Object.keys(watcher.results).length === 0) throw new Error(`${command} failed:\n${errors}`);
  return watcher.results;
}

function launchSpark(launcher: string, master: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const { home } = findInstallation();
  const flags = ["--master", master, "--driver-memory", "6g", "--conf", "spark.ui.enabled=false"];
  return runPeer(join(home, "bin", launcher), [...flags, ...args], { SPARK_HOME: home, ...env });
}

/** Runs a Scala or Python program on Spark, with the flags that the peers' own files give. */
export function runOnSpark(program: string, master = "local[2]", args: string[] = []) {
  const [launcher, ...load] = program.endsWith(".scala") ? ["spark-shell", "-i"] : ["spark-submit"];
  return launchSpark(launcher, master, [...load, here(`peers/${program}`), ...args]);
}

/** Compiles a Scala application with the compiler that comes with Spark, unless it is unchanged, and submits it. */
export function submitToSpark(program: string, mainClass: string, env: NodeJS.ProcessEnv) {
  const source = here(`peers/${program}`);
  const jar = here(`../../.cache/bench/${program}.jar`);
  if (!existsSync(jar) || statSync(jar).mtimeMs < statSync(source).mtimeMs) {
    const compiler = ["-cp", join(findInstallation().home, "jars", "*"), "scala.tools.nsc.Main", "-usejavacp"];
    execFileSync("java", [...compiler, "-nowarn", "-d", jar, source], { stdio: "inherit" });
  }
  return launchSpark("spark-submit", "local[2]", ["--class", mainClass, jar], env);
}

/** The cells of a file, each of which starts with a line `// %% NAME`. */
export const cellsOf = (file: string) =>
  new Map(
    readFileSync(here(file), "utf8")
      .split(/^\/\/ %% /m)
      .slice(1)
      .map((text) => [text.slice(0, text.indexOf("\n")), text.slice(text.indexOf("\n") + 1)]),
  );

const CELLS = cellsOf("workloads.ts");

export const cell = (name: string) => CELLS.get(name) as string;

/** A kernel that has run the set-up cell. */
export async function withKernel<T>(body: (kernel: TestKernel) => Promise<T>, settings = {}, scale = 1) {
  const kernel = await startKernel({
    env: { DATA: dataFor(scale) },
    settings: { ...SETTINGS, ...settings },
  });
  try {
    await kernel.run(cell("setup"));
    return await body(kernel);
  } finally {
    await kernel.shutdown();
  }
}

export async function runCells(kernel: TestKernel, codes: string[]) {
  const watcher = watch(kernel.pid);
  try {
    for (const code of codes) (await kernel.run(code)).stdout.split("\n").forEach(watcher.take);
  } finally {
    watcher.stop();
  }
  return watcher.results;
}

/** The value of an expression in the kernel. */
export async function evaluate(kernel: TestKernel, expression: string) {
  return JSON.parse((await kernel.run(`console.log(JSON.stringify(await (${expression})))`)).stdout);
}
