import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const REQUIREMENT = "jupyterlab>=4.4,<5";
const CONDA_TOOLS = ["micromamba", "mamba", "conda"];
const WINDOWS = process.platform === "win32";

type CommandLine = [command: string, ...args: string[]];

/** The command for JupyterLab 4: the one on PATH, or else a private one, which is set up on first use. */
export function findJupyterLab(): string {
  if (isJupyterLab4("jupyter-lab")) return "jupyter-lab";
  const home = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kindling", "jupyterlab");
  const bin = join(home, WINDOWS ? "Scripts" : "bin");
  const command = join(bin, "jupyter-lab");
  if (isJupyterLab4(command)) {
    console.log(`JupyterLab 4 is not on PATH. Using the private one in ${home}`);
    return command;
  }

  console.log(`JupyterLab 4 is not on PATH. Setting up a private one in ${home}, which takes a minute or two, once.`);
  const withPip: CommandLine[] = [
    [WINDOWS ? "python" : "python3", "-m", "venv", home],
    [join(bin, "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", REQUIREMENT],
  ];
  const withConda = CONDA_TOOLS.map((tool): CommandLine[] => [
    [tool, "create", "--yes", "--quiet", "--prefix", home, "--override-channels", "-c", "conda-forge", REQUIREMENT],
  ]);
  for (const steps of [withPip, ...withConda]) {
    if (versionOf(steps[0][0]) === undefined) continue;
    rmSync(home, { recursive: true, force: true });
    if (steps.every(succeeds) && isJupyterLab4(command)) return command;
  }
  throw new Error(
    "Could not set up JupyterLab. Put JupyterLab 4 on PATH, or install Python 3 with venv " +
      `(python3-venv on Debian) or one of ${CONDA_TOOLS.join(", ")}, and try again.`,
  );
}

/** What `command --version` prints, if the command is there and works. */
export function versionOf(command: string): string | undefined {
  const { status, stdout } = spawnSync(command, ["--version"], { encoding: "utf8" });
  return status === 0 ? stdout : undefined;
}

function isJupyterLab4(command: string): boolean {
  return Number.parseInt(versionOf(command) ?? "", 10) >= 4;
}

function succeeds([command, ...args]: CommandLine): boolean {
  console.log(`  ${command} ${args.join(" ")}`);
  const { status, signal } = spawnSync(command, args, { stdio: "inherit" });
  if (signal) throw new Error(`${command} was stopped by ${signal}.`);
  return status === 0;
}
