// The three ways in which the wide section's workloads are run.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ts from "typescript";
import { startKernel } from "../../support/kernel.js";
import { cellsOf, here, type Results, runCells, runPeer, SETTINGS, submitToSpark } from "../measure.js";
import { flightsFolder } from "./data.js";

const CELLS = cellsOf("wide/workloads.ts");

export const WORKLOADS = [...CELLS.keys()].filter((name) => name !== "setup");

/** The folders that a program reads from and saves to. */
type Folders = { DATA: string; OUT: string };

const codeOf = (names: string[]) => ["setup", ...names].map((name) => CELLS.get(name) as string);

async function cell(names: string[], env: Folders) {
  const kernel = await startKernel({ env, settings: SETTINGS });
  return runCells(kernel, codeOf(names)).finally(() => kernel.shutdown());
}

function script(names: string[], env: Folders) {
  const source = `import { SparkContext, StorageLevel } from ${JSON.stringify(here("../../dist/engine/index.js"))};
    const sc = new SparkContext(${JSON.stringify(SETTINGS)});
    ${codeOf(names).join("\n")}
    await sc.stop();`;
  const path = join(env.OUT, "script.mjs");
  writeFileSync(path, ts.transpile(source, { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022 }));
  return runPeer(process.execPath, [path], env);
}

const scala = (names: string[], env: Folders) =>
  submitToSpark("wide.scala", "Wide", { ...env, WORKLOADS: names.join() });

export const SIDES = { cell, script, scala };
export type Side = keyof typeof SIDES;

/** Runs workloads over so many flights, in processes that have run nothing else. */
export async function runSide(side: Side, names: string[], rows: number): Promise<Results> {
  const folders = { DATA: await flightsFolder(rows), OUT: mkdtempSync(join(tmpdir(), "kindling-bench-")) };
  const results = await SIDES[side](names, folders).finally(() => rmSync(folders.OUT, { recursive: true }));
  const missing = names.filter((name) => !(name in results));
  if (missing.length > 0) throw new Error(`The ${side} side gave no result for ${missing.join(", ")}.`);
  return results;
}
