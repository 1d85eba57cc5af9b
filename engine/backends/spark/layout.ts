// Where the installed package keeps what the bridge compiles and ships.

import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ENGINE_DIRECTORY = resolve(fileURLToPath(import.meta.url), "../../..");
export const PACKAGE_ROOT = resolve(ENGINE_DIRECTORY, "../..");
export const JAVA_DIRECTORY = join(PACKAGE_ROOT, "engine/backends/spark/java");
export const WORKER_ENTRY = join(ENGINE_DIRECTORY, "backends/spark/worker/main.js");
