import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** The `kindling` command of this checkout. */
export const KINDLING = [process.execPath, `${CHECKOUT}dist/kernel/cli/main.js`];

export interface Command {
  readonly child: ChildProcess;
  /** Both streams so far, as a terminal would show them. */
  output: string;
  stdout: string;
  readonly ended: Promise<{ code: number | null; output: string; stdout: string }>;
}

/** Starts a program. `env` adds to this process's environment. */
export function startCommand([program, ...args]: readonly string[], options: SpawnOptions = {}) {
  const env = { ...process.env, ...options.env };
  const child = spawn(program, args, { ...options, env, stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(child, "close").then(([code]) => ({ code, output: command.output, stdout: command.stdout }));
  const command: Command = { child, output: "", stdout: "", ended };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    command.output += text;
    command.stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    command.output += text;
  });
  return command;
}

/** Runs a program to its end, and throws with its output unless it succeeds. */
export async function runCommand(commandLine: readonly string[], options: SpawnOptions = {}) {
  const result = await startCommand(commandLine, options).ended;
  if (result.code !== 0) throw new Error(`${commandLine.join(" ")} ended with ${result.code}:\n${result.output}`);
  return result;
}
