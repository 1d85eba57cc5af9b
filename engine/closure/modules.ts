// A module is named in a way that means the same on every machine that runs a job: `node:fs`, a `kindling:` path
// inside the engine, or the driver's file URL.

import { isBuiltin } from "node:module";
import { basename, isAbsolute, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Recent } from "../values/recent.js";

/** The module whose exports are the standard globals. */
export const GLOBALS = "node:globalThis";

const ENGINE_URL = new URL("../", import.meta.url).href;
const ENGINE = "kindling:";
/** The build's folder, which holds the kernel beside the engine. */
const BUILD_FOLDER = fileURLToPath(new URL("../", ENGINE_URL));

let relocate = (path: string): string => path;

/** Tells a worker where to find each of the paths in `Closure.modules`, when it is not on the driver's machine. */
export function relocateModules(mapping: (driverPath: string) => string): void {
  relocate = mapping;
}

/** Where this process has the file that the driver has at `driverPath`. */
export function localPath(driverPath: string): string {
  return relocate(driverPath);
}

/** The reverse of `localPath`. */
export function driverPath(path: string): string {
  const root = relocate("");
  return path.startsWith(root) ? path.slice(root.length) : path;
}

/** Kept, since each capture asks about every function. */
const names = new Recent<string, string>(1000);

/** The name for a path, a URL or a Node module. */
export const moduleName = (location: string): string => names.obtain(location, () => nameOf(location));

function nameOf(location: string): string {
  if (isBuiltin(location)) return `node:${location.replace(/^node:/, "")}`;
  const url = isAbsolute(location) ? pathToFileURL(location).href : location;
  if (url.startsWith(ENGINE_URL)) return ENGINE + url.slice(ENGINE_URL.length);
  return isAbsolute(location) ? pathToFileURL(driverPath(location)).href : url;
}

export function isPackageFile(file: string): boolean {
  return file.includes(`${sep}node_modules${sep}`) && /\.[cm]?js$/.test(file);
}

/** The folder of the package that holds a file, or null for a file outside any package. */
export function packageRoot(file: string): string | null {
  return /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\.][^/\\]*(?=[/\\]|$)/.exec(file)?.[0] ?? null;
}

/** Such as "dayjs". Null outside a package, and for the engine, which may be installed as one. */
export function packageName(file: string): string | null {
  const root = isEngineModule(moduleName(file)) ? null : packageRoot(file);
  return root?.slice(root.lastIndexOf("node_modules") + "node_modules/".length) ?? null;
}

/** For the copy that a notebook runs of a local module: its name, which has a hash of its text and all that it imports. */
export function copyName(module: string): string | null {
  return /(?:^|\/)([^/]+-[\da-f]{16}\.mjs)$/.exec(module)?.[1] ?? null;
}

/** What the user calls a module: a package's name, or a local file's without its extension. */
export function moduleLabel(module: string): string {
  if (module.startsWith("everywhere:")) return "a %%everywhere cell";
  return packageName(module) ?? basename(module).replace(/-[\da-f]{16}\.mjs$/, "");
}

export function isEngineModule(name: string): boolean {
  return name.startsWith(ENGINE);
}

/** The models, and what applies them, are the files at the top of `api/ml`. None of them changes what it is given. */
export function isModelModule(name: string): boolean {
  return /^kindling:api\/ml\/[\w-]+\.js$/.test(name);
}

/** The file of a module in the engine's `api` folder, where loading one only defines things. Null for any other. */
export function apiFile(name: string): string | null {
  const path = /^kindling:(api(?:\/[\w-]+)+\.js)$/.exec(name)?.[1];
  return path ? fileURLToPath(ENGINE_URL + path) : null;
}

export function isKindlingFile(file: string): boolean {
  return file.startsWith(BUILD_FOLDER);
}

export function isNodeModule(name: string): boolean {
  return name.startsWith("node:");
}

/** The files among these modules that an executor would not otherwise have. */
export function modulePaths(names: readonly string[]): string[] {
  return names.filter((name) => name.startsWith("file:")).map((name) => fileURLToPath(name));
}

export async function importModule(name: string): Promise<object> {
  if (name === GLOBALS) return globalThis;
  if (isEngineModule(name)) return import(ENGINE_URL + name.slice(ENGINE.length));
  if (!name.startsWith("file:")) return import(name);
  return import(pathToFileURL(relocate(fileURLToPath(name))).href + new URL(name).search);
}
