import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import type { RunningTask } from "./task-context.js";

const KEPT_ERROR_CHARACTERS = 1000;

/**
 * Writes each record as a line to a program, without a shell, and gives the lines that it prints. With a `directory`,
 * which is the driver's, `env` is the whole environment. Otherwise it adds to the executor's.
 */
export async function* pipeThrough(
  context: RunningTask,
  chunks: Iterable<unknown[]>,
  [program, ...args]: readonly string[],
  env: Readonly<Record<string, string>>,
  directory?: string,
): AsyncGenerator<string> {
  const child = spawn(program, args, directory ? { env, cwd: directory } : { env: { ...process.env, ...env } });
  context.onClose(() => child.kill("SIGKILL"));
  await once(child, "spawn");
  const closed = once(child, "close");
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS);
  });

  let failure: { error: unknown } | undefined;
  function* lines(): Generator<string> {
    try {
      for (const chunk of chunks) yield `${chunk.map(String).join("\n")}\n`;
    } catch (error) {
      failure = { error };
    }
  }
  // A program such as `head` may stop reading early. Its exit code says whether that was a failure.
  const written = pipeline(lines, child.stdin).catch(() => {});
  yield* createInterface({ input: child.stdout, crlfDelay: Infinity });
  const [[code, signal]] = await Promise.all([closed, written]);
  if (failure) throw failure.error;
  if (code !== 0) throw new Error(`${program} ended with ${signal ?? `exit code ${code}`}. ${errors}`.trim());
}
