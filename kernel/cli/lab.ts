import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { findJupyterLab } from "./find-jupyterlab.js";
import { install } from "./install.js";

/** Runs JupyterLab until it ends, and gives its exit code. Nothing is registered outside this one server. */
export async function lab(args: readonly string[]): Promise<number> {
  const path = args[0]?.startsWith("-") ? undefined : args[0];
  const given = path === undefined ? args : args.slice(1);
  const defaults = ["--ip=127.0.0.1", ...(path === undefined ? [] : opening(path))];
  // Root is the only user in most containers.
  if (process.getuid?.() === 0) defaults.push("--allow-root");
  // Jupyter refuses an option that is given twice.
  const options = [...defaults.filter((option) => !given.some((arg) => nameOf(arg) === nameOf(option))), ...given];

  const command = findJupyterLab();
  const dataDir = mkdtempSync(join(tmpdir(), "kindling-lab-"));
  try {
    install(dataDir);
    const JUPYTER_PATH = [dataDir, process.env.JUPYTER_PATH].filter(Boolean).join(delimiter);
    const server = spawn(command, options, { stdio: "inherit", env: { ...process.env, JUPYTER_PATH } });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.kill("SIGTERM"));
    const [code] = await once(server, "exit");
    return code ?? 1;
  } finally {
    rmSync(dataDir, { recursive: true, force: true });
  }
}

/** Options that put a file in the URLs that Jupyter prints, as well as in the one it opens. */
function opening(path: string): string[] {
  if (!existsSync(path)) throw new Error(`${path} does not exist.`);
  if (statSync(path).isDirectory()) return [`--notebook-dir=${resolve(path)}`];
  const fromHere = relative(".", path);
  const root = resolve(fromHere.split(sep)[0] === ".." || isAbsolute(fromHere) ? dirname(path) : ".");
  const url = relative(root, path).split(sep).map(encodeURIComponent).join("/");
  return [`--notebook-dir=${root}`, `--LabApp.default_url=/lab/tree/${url}`];
}

function nameOf(option: string): string {
  return option.split("=")[0];
}
