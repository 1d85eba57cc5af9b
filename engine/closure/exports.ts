// A table from identity to name for what modules export, so that a worker imports it in place of a copy.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import type { Class } from "../values/value-layout.js";
import { builtInExport, dataMembers, type Export } from "./built-ins.js";
import { noteVersion } from "./imports.js";
import { loadedScript, surroundingsOf } from "./inspector.js";
import { whileLoading } from "./loading.js";
import {
  apiFile,
  copyName,
  GLOBALS,
  importModule,
  isEngineModule,
  isNodeModule,
  isPackageFile,
  localPath,
  moduleName,
  packageRoot,
} from "./modules.js";

const require = createRequire(import.meta.url);

const table = new WeakMap<object, Export>();
const prototypeOwners = new WeakMap<object, Class>();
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
  const root = name.startsWith("file:") ? packageRoot(fileURLToPath(name)) : null;
  if (root) noteVersion(root);
}

/** Makes what a set-up declared the exports of a module. Gives the values that no other module had. */
export function registerDeclared(module: string, values: Record<string, unknown>): [name: string, value: object][] {
  namespaces.set(module, values);
  const added: [string, object][] = [];
  for (const [name, value] of Object.entries(values)) {
    if (Object(value) !== value || builtInExport(value as object) || exportOf(value as object)) continue;
    add(value, { module, path: [name] });
    added.push([name, value as object]);
  }
  return added;
}

/** A loaded module's value. That of CommonJS is its `exports`, however it was loaded. */
function moduleValue(module: string): unknown {
  const file = module.startsWith("file:") ? localPath(fileURLToPath(module)) : "";
  return require.cache[file]?.exports ?? namespaces.get(module);
}

export function exportedValue({ module, path }: Export): unknown {
  return path.length === 0
    ? moduleValue(module)
    : follow(module === GLOBALS ? globalThis : (namespaces.get(module) as object), path);
}

/** What executors have imported, with Node's own modules, which `namespaces` leaves out. */
const imported = new Map<string, object>();

function importWatched(name: string): Promise<object> {
  return isEngineModule(name) ? importModule(name) : whileLoading(name, () => importModule(name));
}

/** Imports a module, once. */
export async function loadModule(name: string): Promise<object> {
  let namespace = imported.get(name);
  if (!namespace) {
    namespace = name.startsWith("everywhere:") ? namespaces.get(name) : await importWatched(name);
    if (!namespace)
      throw new Error("The function uses what a set-up declared, and that set-up failed on this executor");
    imported.set(name, namespace);
    registerModule(name, namespace);
    if (name.startsWith("file:")) discoverPackages();
  }
  return namespace;
}

/** Registers a file of a package if the program has run it, and says whether it is registered. */
export function ensureRegistered(module: string): boolean {
  if (!namespaces.has(module) && module.startsWith("file:")) {
    const file = localPath(fileURLToPath(module));
    if (isPackageFile(file) && (file in require.cache || loadedScript(file))) discoverFile(file);
  }
  return namespaces.has(module);
}

function indexPending(): void {
  for (const name of unindexed.splice(0)) index(name);
}

export function exportOf(value: object): Export | null {
  indexPending();
  return table.get(value) ?? null;
}

/** The exported function whose `prototype` this is. */
export function ownerOfPrototype(prototype: object): Class | null {
  indexPending();
  return prototypeOwners.get(prototype) ?? null;
}

/** The step of a path that goes from a function to a variable that it can see. */
export function variableStep(name: string): string {
  return `(${name})`;
}

function step(owner: unknown, key: string): unknown {
  const name = /^\((.+)\)$/.exec(key)?.[1];
  if (name === undefined || typeof owner !== "function") return (owner as Record<string, unknown> | undefined)?.[key];
  return surroundingsOf(owner).scopes.find((scope) => Object.hasOwn(scope, name))?.[name];
}

export function follow(namespace: object, path: readonly string[]): unknown {
  return path.reduce<unknown>(step, namespace);
}

/** Each batch of records asks again, and a step through a variable needs the inspector. */
const functionsByKey = new Map<string, Class>();

let resolved: ((type: Class, module: string) => void) | undefined;

/** Tells `listener`, in place of any other, of each imported class that records are decoded to. */
export function onResolved(listener: (type: Class, module: string) => void): void {
  resolved = listener;
}

/**
 * The function with this key. Records cause no import but of Kindling's own API, which defines the models, so any other
 * module must be loaded, here or at another path.
 */
export function exportedFunction(name: string, key: string): Class | undefined {
  const found = findFunction(name, key);
  if (found) resolved?.(found, exportOf(found)?.module ?? key.slice(0, key.lastIndexOf("#")));
  return found;
}

function findFunction(name: string, key: string): Class | undefined {
  const cut = key.lastIndexOf("#");
  if (cut < 0) return undefined;
  const known = functionsByKey.get(key);
  if (known?.name === name) return known;
  const module = loadedAs(key.slice(0, cut));
  const ownFile = apiFile(module);
  if (ownFile) discoverFile(ownFile);
  else ensureRegistered(module);
  const home = namespaces.get(module);
  const found = (home ? [home] : [...namespaces.values()])
    .map((namespace) => follow(namespace, key.slice(cut + 1).split(".")))
    .find((value): value is Class => typeof value === "function" && value.name === name);
  if (found && home) functionsByKey.set(key, found);
  return found;
}

/** Each kernel keeps its copies of local modules in a folder of its own, under the same names. */
function loadedAs(module: string): string {
  const name = copyName(module);
  return (name && [...namespaces.keys()].find((loaded) => copyName(loaded) === name)) ?? module;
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

/** The exports of a registered module that hold code, and then the functions among their members. */
export function exportsOf(module: string): { path: readonly string[]; value: unknown }[] {
  const exported = members(namespaces.get(module) ?? {}).filter(([, value]) => holdsCode(value));
  const inner = exported.flatMap(([key, owner]) =>
    members(owner as object)
      .filter(([, value]) => typeof value === "function")
      .map(([member, value]) => ({ path: [key, member], value })),
  );
  return [...exported.map(([key, value]) => ({ path: [key], value })), ...inner];
}

function index(module: string): void {
  for (const { path, value } of [{ path: [], value: namespaces.get(module) }, ...exportsOf(module)]) {
    if (!table.has(value as object)) add(value, { module, path });
  }
}

function add(value: unknown, exported: Export): void {
  table.set(value as object, exported);
  const prototype = typeof value === "function" ? value.prototype : undefined;
  if (Object(prototype) === prototype && !prototypeOwners.has(prototype))
    prototypeOwners.set(prototype, value as Class);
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
