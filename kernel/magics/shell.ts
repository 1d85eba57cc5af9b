// `!command` and `%npm`: programs whose output goes to the cell.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { currentOwner } from "../cells/owner.js";
import { replacedPackages } from "../cells/packages.js";
import type { CellOutput } from "../protocol/language.js";
import { type Magic, UsageError } from "./magic.js";
import { SHELL_MAGIC } from "./shell-line.js";

/** How long an interrupted program has to end before it is killed. */
const GRACE_MS = 2000;
/** Imports are resolved from here, even after `process.chdir`. */
const NOTEBOOK_FOLDER = process.cwd();

/** A program that failed. It is shown without a stack, as its own output says what went wrong. */
class CommandError extends UsageError {
  override name = "CommandError";
}

export const shellMagic: Magic = {
  name: SHELL_MAGIC,
  usage: "!COMMAND",
  help:
    "Runs the rest of the line in a shell, and shows its output as it comes.\n" +
    "The cell fails if the command does. A line that could be JavaScript, such as !done for a variable done, is JavaScript.",
  run: ({ body, output }) => runProgram("The command", "/bin/sh", ["-c", body], process.cwd(), output),
};

export const npmMagic: Magic = {
  name: "%npm",
  usage: "%npm install PACKAGE",
  help:
    "Runs npm in the notebook's folder.\n" +
    "What it installs can be imported at once, with its types, in cells and in tasks.",
  async run({ args, output }) {
    if (args.length === 0) throw new UsageError(`Usage: ${npmMagic.usage}`);
    const before = replacedPackages();
    await runProgram("npm", "npm", args, NOTEBOOK_FOLDER, output);
    const replaced = replacedPackages().filter((name) => !before.includes(name));
    if (replaced.length === 0) return;
    output.stream(
      "stderr",
      `This kernel has loaded ${replaced.join(", ")}. Restart it to use what is installed now.\n`,
    );
  },
};

async function runProgram(
  title: string,
  program: string,
  args: readonly string[],
  cwd: string,
  output: CellOutput,
): Promise<void> {
  // In a process group of its own, so that an interrupt reaches all that it starts.
  const child = spawn(program, args, { cwd, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => output.stream(name, text));
  }
  const send = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-(child.pid as number), signal);
    } catch {
      // All of them have ended.
    }
  };
  const kill = (): void => send("SIGKILL");
  const interrupt = (): void => {
    send("SIGINT");
    setTimeout(kill, GRACE_MS).unref();
  };
  const signal = currentOwner()?.signal;
  signal?.addEventListener("abort", interrupt);
  process.on("exit", kill);
  try {
    const [code, killedBy] = await once(child, "close").catch((error: Error) => {
      throw new CommandError(`${title} could not be started: ${error.message}`);
    });
    if (code !== 0) throw new CommandError(`${title} ended with ${killedBy ?? `exit code ${code}`}.`);
  } finally {
    signal?.removeEventListener("abort", interrupt);
    process.off("exit", kill);
  }
}
