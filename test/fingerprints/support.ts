import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { startKernel, type TestKernel } from "../support/kernel.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

export function write(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Lets a notebook in `folder` import these of the project's packages. */
export function linkPackages(folder: string, names: string[]) {
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  for (const name of names) symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
}

export function kernelIn(cwd: string, settings: Record<string, string> = {}) {
  return startKernel({ cwd, settings: { "spark.master": "local[1]", "kindling.typecheck": "off", ...settings } });
}

/** Declares `print(rdd)`, which gives the fingerprint that a job would see, and `after(rdd)`, which runs one first. */
export const PRINTING = `
const prints = require(${JSON.stringify(join(ROOT, "dist/engine/lineage/fingerprint/index.js"))});
const { reviewVersions } = require(${JSON.stringify(join(ROOT, "dist/engine/driver/versions.js"))});
const { capture } = require(${JSON.stringify(join(ROOT, "dist/engine/closure/capture.js"))});
const print = (rdd) => (reviewVersions(sc.driver, rdd.lineage), prints.fingerprintOf(rdd.lineage));
const after = async (rdd) => (await rdd.collect(), print(rdd));`;

/** Runs a cell, and gives the value of its last line. */
export async function lastValue(kernel: TestKernel, code: string) {
  const lines = code.trim().split("\n");
  const last = `console.log("=>" + JSON.stringify(${lines.pop()}));`;
  const { stdout } = await kernel.run([...lines, last].join("\n"));
  return JSON.parse(/=>(.*)/.exec(stdout)?.[1] ?? "");
}
