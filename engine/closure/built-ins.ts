// The functions and objects that JavaScript and Node provide. They cannot be copied, and every worker has its own.

import { createRequire, isBuiltin } from "node:module";
import { GLOBALS, moduleName } from "./modules.js";
import { standardGlobals } from "./syntax.js";

/** Where a worker finds a value: it imports the module and follows the path. */
export interface Export {
  readonly module: string;
  readonly path: readonly string[];
}

const require = createRequire(import.meta.url);

/** Reading any other getter of the global object would load a large part of Node, or print a warning. */
const CHEAP_GETTERS = new Set([
  "process",
  "Buffer",
  "performance",
  "crypto",
  "TextEncoder",
  "TextDecoder",
  "atob",
  "btoa",
]);

const table = new WeakMap<object, Export>();
const moduleNames = new Map<unknown, string>();
const indexedModules = new Set<string>();
let loadListLength = 0;

export { isNative } from "../values/class-finder.js";

/** Own members, without running getters. */
export function dataMembers(owner: object): [string, unknown][] {
  return Object.entries(Object.getOwnPropertyDescriptors(owner)).map(([key, { value }]) => [key, value]);
}

function add(value: unknown, module: string, path: readonly string[], depth: number): void {
  if (Object(value) !== value || table.has(value as object)) return;
  table.set(value as object, { module, path });
  if (depth === 0) return;
  for (const [key, member] of dataMembers(value as object)) {
    if (key === "constructor" || key.startsWith("_")) continue;
    if (typeof member === "function" || key === "prototype") add(member, module, [...path, key], depth - 1);
  }
}

let globalsIndexed = false;

/** Brings up to date what `builtInExport` knows. */
export function indexBuiltIns(): void {
  if (!globalsIndexed) indexGlobals(standardGlobals());
  globalsIndexed = true;
  indexNodeModules();
}

/** Only `names` count, since the program may have added globals of its own. */
export function indexGlobals(names: Iterable<string>): void {
  add(globalThis, GLOBALS, [], 0);
  add(process.env, GLOBALS, ["process", "env"], 0);
  for (const name of names) {
    const { value, get } = Object.getOwnPropertyDescriptor(globalThis, name) ?? {};
    add(get && CHEAP_GETTERS.has(name) ? Reflect.get(globalThis, name) : value, GLOBALS, [name], 2);
  }
}

/** Indexes the Node modules that the program has loaded. Loading the rest would have side effects. */
function indexNodeModules(): void {
  const loadList: readonly string[] = Reflect.get(process, "moduleLoadList");
  if (loadList.length === loadListLength) return;
  loadListLength = loadList.length;
  for (const name of ["fs/promises", ...loadList.map((entry) => entry.replace("NativeModule ", "node:"))]) {
    if (!isBuiltin(name) || name.startsWith("node:_") || indexedModules.has(name)) continue;
    indexedModules.add(name);
    const main = require(name);
    moduleNames.set(main, moduleName(name));
    add(main, moduleName(name), ["default"], 2);
  }
}

/** What `import * as` gives for one of Node's modules. A test runner may put a look-alike in its place. */
function namespaceExport(value: object): Export | null {
  if (!Object.hasOwn(value, Symbol.toStringTag) || Reflect.get(value, Symbol.toStringTag) !== "Module") return null;
  const main = Reflect.get(value, "default");
  const module = moduleNames.get(main);
  return module && Object.keys(value).every((key) => key === "default" || key in main) ? { module, path: [] } : null;
}

export function builtInExport(value: object): Export | null {
  // Kernels and test runners replace the console's methods at any time.
  const method = typeof value === "function" && Object.keys(console).find((key) => Reflect.get(console, key) === value);
  return method ? { module: GLOBALS, path: ["console", method] } : (table.get(value) ?? namespaceExport(value));
}

export function isBuiltIn(type: { readonly name: string }): boolean {
  indexNodeModules();
  const global = Object.getOwnPropertyDescriptor(globalThis, type.name);
  return table.has(type) || (global?.value === type && !global.enumerable);
}
