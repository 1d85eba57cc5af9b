#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { program } from "commander";
import { VERSION } from "../protocol/kernel-info.js";
import { versionOf } from "./find-jupyterlab.js";
import { dataDirectory, install } from "./install.js";
import { lab } from "./lab.js";
import { run } from "./run.js";

const PAPERMILL_PLUGIN = fileURLToPath(new URL("../../../papermill-plugin", import.meta.url));

program
  .name("kindling")
  .description("A TypeScript Jupyter kernel that keeps a SparkContext and its cache alive across cells")
  .version(VERSION)
  .enablePositionalOptions();

program
  .command("lab")
  .description("open JupyterLab with the kernel and the extension")
  .usage("[FILE] [JupyterLab options]")
  .argument("[FILE...]", "a notebook or folder to open, then options for JupyterLab, such as --no-browser")
  .allowUnknownOption()
  .action(async (args: string[]) => {
    process.exitCode = await lab(args);
  });

program
  .command("install")
  .description("register the kernel and the extension with Jupyter, for this user or in JUPYTER_DATA_DIR")
  .option("--prefix <DIR>", "register them in DIR/share/jupyter, such as for a venv")
  .action(({ prefix }: { prefix?: string }) => {
    const { kernel, extension } = install(dataDirectory(prefix));
    console.log(`Installed the kernel in ${kernel}\nInstalled the extension in ${extension}`);
    if (versionOf("papermill")) console.log(`For papermill's parameters, also run: pip install "${PAPERMILL_PLUGIN}"`);
  });

program
  .command("run")
  .description("run a notebook, and exit with 1 if a cell fails")
  .argument("<IN.ipynb>")
  .option("-o, --output <OUT.ipynb>", "save the notebook with its outputs")
  .option("--html <FILE>", "save a self-contained report")
  .option("--conf <K=V>", "a setting, as for %config; may be repeated", (pair, pairs: string[] = []) => [
    ...pairs,
    pair,
  ])
  .option("--server <URL>", "run on a Jupyter server; the token is the URL's or JUPYTER_TOKEN")
  .action(run);

// A reader that has seen enough, such as `head`, should not cost the run its saved notebook.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  console.error(`kindling: ${(error as Error).message}`);
  process.exitCode = 1;
}
