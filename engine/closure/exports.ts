// A table from identity to name for what modules export, so that a worker imports it in place of a copy.

import { createRequire } from "node:module";
import { sep } from "node:path";
import { types } from "node:util";
import type { Class } from "../values/value-layout.js";
import { dataMembers, type Export } from "./built-ins.js";
import { isEngineModule, isNodeModule, moduleName } from "./modules.js";

const require = createRequire(import.meta.url);

const table = new WeakMap<object, Export>();
const namespaces = new Map<string, object>();
/** Most workers never look an export up, so modules are indexed at the first look-up. */
const unindexed: string[] = [];
const seenFiles = new Set<string>();

/** Declares that a worker gets `namespace` by importing this file URL or Node module. */
export function registerModule(location: string, namespace: object): void {
  const name = moduleName(location);
  if (isNodeModule(name) || name.endsWith(".json") || namespaces.has(name)) return;
  namespaces.set(name, namespace);
  unindexed.push(name);
}

export function exportOf(value: object): Export | null {
  for (const name of unindexed.splice(0)) index(name, namespaces.get(name) as object);
  return table.get(value) ?? null;
}

export function follow(namespace: object, path: readonly string[]): unknown {
  return path.reduce<unknown>((owner, key) => (owner as Record<string, unknown> | undefined)?.[key], namespace);
}

/** The class with this key. Records never cause an import, so its module must be loaded, here or at another path. */
export function exportedClass(name: string, key: string): Class | undefined {
  const cut = key.lastIndexOf("#");
  if (cut < 0) return undefined;
  const path = key.slice(cut + 1).split(".");
  const home = namespaces.get(key.slice(0, cut));
  return (home ? [home] : [...namespaces.values()])
    .map((namespace) => follow(namespace, path))
    .find((value): value is Class => typeof value === "function" && value.name === name && "prototype" in value);
}

export function isPackageFile(file: string): boolean {
  return file.includes(`${sep}node_modules${sep}`) && /\.[cm]?js$/.test(file);
}

function registerRequired(file: string, exports: unknown): void {
  registerModule(file, types.isModuleNamespaceObject(exports) ? (exports as object) : { default: exports });
}

/** Registers the CommonJS packages that the program has loaded. A script has no host to do that. */
export function discoverPackages(): void {
  for (const file in require.cache) {
    const module = seenFiles.has(file) ? undefined : require.cache[file];
    if (!module?.loaded) continue;
    seenFiles.add(file);
    if (isPackageFile(file)) registerRequired(file, module.exports);
  }
}

/**
 * Registers the file that defines some function, if it belongs to a package or the engine. A script's own files
 * are left out: importing one might run the whole program again.
 */
export function discoverFile(file: string): void {
  const name = moduleName(file);
  if (namespaces.has(name) || !(isEngineModule(name) || isPackageFile(file))) return;
  try {
    registerRequired(file, require(file));
  } catch {
    // A module with a top-level await cannot be required. Its functions are copied like the user's own.
  }
}

function index(module: string, namespace: object): void {
  const add = (value: unknown, path: string[]): void => {
    if (!table.has(value as object)) table.set(value as object, { module, path });
  };
  add(namespace, []);
  const exported = members(namespace).filter(([, value]) => holdsCode(value));
  for (const [key, value] of exported) add(value, [key]);
  for (const [key, value] of exported) {
    for (const [inner, member] of members(value as object)) {
      if (typeof member === "function") add(member, [key, inner]);
    }
  }
}

/** Compilers turn the exports of an ES module into getters. Other getters may do anything, and are not run. */
function members(owner: object): [string, unknown][] {
  if (ArrayBuffer.isView(owner) || Array.isArray(owner)) return [];
  const isModule = Object.hasOwn(owner, "__esModule") || types.isModuleNamespaceObject(owner);
  return isModule ? readMembers(owner) : dataMembers(owner);
}

/** Leaves out the bindings that are not yet initialised. */
export function readMembers(owner: object): [string, unknown][] {
  return Object.keys(owner).flatMap((key): [string, unknown][] => {
    try {
      return [[key, Reflect.get(owner, key)]];
    } catch {
      return [];
    }
  });
}

/** Exported data is copied, not imported, since the driver may have changed it. */
function holdsCode(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "function";
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== null && prototype !== Object.prototype) {
    return !(types.isMap(value) || types.isSet(value) || types.isDate(value) || types.isRegExp(value));
  }
  return members(value).some(([, member]) => typeof member === "function");
}
