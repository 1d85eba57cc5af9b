// The kernel process: `main.js CONNECTION_FILE [--conf K=V]...`

import { readFileSync, writeSync } from "node:fs";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { parseSettings } from "./cli/settings.js";
import { FrontEnd } from "./protocol/front-end.js";
import type { Kernel } from "./protocol/kernel.js";

function fail(error: Error): never {
  writeSync(2, `kindling: ${error.message}\n`);
  process.exit(1);
}

// Node 20 has no middle compiler. Optimising the type checker's lukewarm code would take a core from every cell's tasks.
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");

let kernel: Kernel | undefined;
// Terminals and some clients signal the process, whatever the kernelspec says.
process.on("SIGINT", () => kernel?.interrupt());

try {
  // Not strict: some front ends add arguments of their own.
  const { values, positionals } = parseArgs({ options: { conf: { type: "string", multiple: true } }, strict: false });
  const frontEnd = new FrontEnd(JSON.parse(readFileSync(positionals[0], "utf8")), fail);
  // Loaded once the socket thread is on its way, since that thread answers kernel_info.
  const { createLanguage } = await import("./cells/language.js");
  const { Kernel } = await import("./protocol/kernel.js");
  kernel = new Kernel(frontEnd, createLanguage({ settings: parseSettings((values.conf ?? []).map(String)) }));
  frontEnd.listen(kernel);
} catch (error) {
  fail(error as Error);
}
