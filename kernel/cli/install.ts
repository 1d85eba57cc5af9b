import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { KERNELSPEC, kernelCommand } from "./kernelspec.js";

const EXTENSION = fileURLToPath(new URL("../../labextension", import.meta.url));

/** Where Jupyter looks for kernels and extensions: under a prefix such as a venv, or else for this user. */
export function dataDirectory(prefix?: string): string {
  const { JUPYTER_DATA_DIR, XDG_DATA_HOME, APPDATA } = process.env;
  if (prefix) return resolve(prefix, "share", "jupyter");
  if (JUPYTER_DATA_DIR) return resolve(JUPYTER_DATA_DIR);
  if (process.platform === "darwin") return join(homedir(), "Library", "Jupyter");
  if (process.platform === "win32" && APPDATA) return join(APPDATA, "jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "jupyter");
}

/** Registers the kernel and the extension in a Jupyter data directory, and gives their folders. */
export function install(dataDir: string): { kernel: string; extension: string } {
  const manifest = join(EXTENSION, "package.json");
  if (!existsSync(manifest)) throw new Error("The JupyterLab extension is not built. Run `npm run build:extension`.");

  const { name, ...description } = KERNELSPEC;
  const kernel = join(dataDir, "kernels", name);
  const spec = { argv: kernelCommand("{connection_file}"), ...description, interrupt_mode: "message" };
  mkdirSync(kernel, { recursive: true });
  writeFileSync(join(kernel, "kernel.json"), `${JSON.stringify(spec, null, 2)}\n`);

  const extension = join(dataDir, "labextensions", JSON.parse(readFileSync(manifest, "utf8")).name);
  rmSync(extension, { recursive: true, force: true });
  cpSync(EXTENSION, extension, { recursive: true });
  return { kernel, extension };
}
