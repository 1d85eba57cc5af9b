// Where an import leads: first from the importer's folder, then from Kindling's own.

import { statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { moduleResolve } from "import-meta-resolve";
import { checkVersion, installRemedy, packageFolder, parsePackage, withoutNpm } from "./packages.js";

const CONDITIONS = new Set(["node", "import"]);
const ENDINGS = ["", ".ts", ".mts", ".js", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];

/** A second copy of these would know nothing of this kernel, so the notebook's folder is never asked. */
export function isOurs(specifier: string): boolean {
  return ["kindling-kernel", "tslab"].includes(withoutNpm(specifier));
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
  if (isOurs(specifier)) return findPackage(withoutNpm(specifier), ours) as string;
  const url = findPackage(specifier, parent) ?? findPackage(specifier, ours);
  if (url) return url;
  throw notFound(`Cannot find the package "${specifier}". ${installRemedy(specifier)}`);
}

/** The same for `require`, to which a package may give another file than to `import`. */
export function resolveRequire(specifier: string, importer: string): string {
  const isOwnFile = specifier.startsWith(".") || isAbsolute(specifier);
  const parent = pathToFileURL(importer);
  const mayFind = isOwnFile || (!isOurs(specifier) && !isBuiltin(specifier) && isInstalled(specifier, parent));
  return resolveImport((mayFind && findRequired(withoutNpm(specifier), parent)) || specifier, importer);
}

/** As in TypeScript, the extension may be left out, and `.js` may stand for `.ts`. */
function findFile(path: string): string | undefined {
  const candidates = [path.replace(/\.(m?)js$/, ".$1ts"), ...ENDINGS.map((ending) => path + ending)];
  return candidates.find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Throws if it is, but not in the version that the specifier asks for. */
function isInstalled(specifier: string, parent: URL): boolean {
  const folder = packageFolder(parsePackage(specifier).name, parent);
  if (folder) checkVersion(specifier, folder);
  return folder !== undefined;
}

function findPackage(specifier: string, parent: URL): string | undefined {
  const isThere = isInstalled(specifier, parent);
  try {
    return moduleResolve(withoutNpm(specifier), parent, CONDITIONS).href;
  } catch (error) {
    // `require` finds more, such as "lodash/fp" with no extension. It is not asked about a package that is missing,
    // since Node would remember that it has no package.json, even once it is installed.
    const url = isThere ? findRequired(withoutNpm(specifier), parent) : undefined;
    if (url || (error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND") return url;
    throw error;
  }
}

function findRequired(specifier: string, parent: URL): string | undefined {
  try {
    return pathToFileURL(createRequire(parent).resolve(specifier)).href;
  } catch {
    return undefined;
  }
}

function notFound(message: string): Error {
  return Object.assign(new Error(message), { code: "ERR_MODULE_NOT_FOUND" });
}
