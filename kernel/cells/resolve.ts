// Where an import leads: first from the importer's folder, then from Kindling's own.

import { statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { moduleResolve } from "import-meta-resolve";

const CONDITIONS = new Set(["node", "import"]);
const ENDINGS = ["", ".ts", ".mts", ".js", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];

/** A second copy of these would know nothing of this kernel, so the notebook's folder is never asked. */
export function isOurs(specifier: string): boolean {
  return specifier === "kindling-kernel" || specifier === "tslab";
}

/** Gives a `file:`, `node:` or other URL. `importer` is a file's path. */
export function resolveImport(specifier: string, importer: string): string {
  if (isBuiltin(specifier)) return specifier.replace(/^(node:)?/, "node:");
  const isPath = /^\.\.?(\/|$)|^file:/.test(specifier) || isAbsolute(specifier);
  const parent = pathToFileURL(importer);
  if (isPath) {
    const file = findFile(isAbsolute(specifier) ? specifier : fileURLToPath(new URL(specifier, parent)));
    if (file) return pathToFileURL(file).href;
    throw notFound(`Cannot find "${specifier}" from ${fileURLToPath(new URL(".", parent))}.`);
  }
  const ours = new URL(import.meta.url);
  const url = (isOurs(specifier) ? undefined : findPackage(specifier, parent)) ?? findPackage(specifier, ours);
  if (url) return url;
  throw notFound(`Cannot find the package "${specifier}". Install it with npm in the notebook's folder.`);
}

/** As in TypeScript, the extension may be left out, and `.js` may stand for `.ts`. */
function findFile(path: string): string | undefined {
  const candidates = [path.replace(/\.(m?)js$/, ".$1ts"), ...ENDINGS.map((ending) => path + ending)];
  return candidates.find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

function findPackage(specifier: string, parent: URL): string | undefined {
  try {
    return moduleResolve(specifier, parent, CONDITIONS).href;
  } catch (error) {
    // `require` finds more, such as "lodash/fp" with no extension.
    try {
      return pathToFileURL(createRequire(parent).resolve(specifier)).href;
    } catch {
      if ((error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND") return undefined;
      throw error;
    }
  }
}

function notFound(message: string): Error {
  return Object.assign(new Error(message), { code: "ERR_MODULE_NOT_FOUND" });
}
