// Tells the record codec where classes come from: modules, and the notebook's variables.

import { useClassFinder } from "../values/class-finder.js";
import type { Class } from "../values/value-layout.js";
import { isBuiltIn } from "./built-ins.js";
import { exportedFunction, exportOf, ownerOfPrototype, readMembers } from "./exports.js";
import { privateMembers, type Surroundings, surroundingsOf } from "./inspector.js";
import { copyName, packageName } from "./modules.js";
import { findInPackage } from "./package-internals.js";

let cellScope: object = {};
const packages = new WeakMap<object, string | null>();

/** Lets files from an earlier process find their classes, and errors their names, among this object's members. */
export function registerCellScope(scope: object): void {
  cellScope = scope;
}

export function cellVariables(): [string, unknown][] {
  return readMembers(cellScope);
}

/** The notebook's variables and imports that hold one of these functions. */
export function variablesHolding(functions: ReadonlySet<unknown>): { keys: string[]; value: unknown }[] {
  return Object.getOwnPropertyNames(cellScope).flatMap((name) => {
    const value = cellValueAt([name]);
    return typeof value === "function" && functions.has(value) ? { keys: [name], value } : [];
  });
}

/** The value of a variable of the notebook, or of a member of one, if it has one. */
export function cellValueAt(keys: readonly string[]): unknown {
  try {
    return keys.reduce<unknown>((owner, key) => Reflect.get(owner as object, key), cellScope);
  } catch {
    return undefined;
  }
}

/** The name of the npm package that defines a function. */
export function packageOf(fn: object): string | null {
  if (!packages.has(fn)) noteLocation(fn, surroundingsOf(fn));
  return packages.get(fn) ?? null;
}

/** Spares `packageOf` a question to the inspector. */
export function noteLocation(fn: object, { location }: Surroundings): void {
  packages.set(fn, packageName(location?.script.file ?? ""));
}

/** The package that made a function, or that defines an object's class. */
export function makerOf(value: object): string | null {
  const code = typeof value === "function" ? value : Object.getPrototypeOf(value)?.constructor;
  return typeof code === "function" ? packageOf(code) : null;
}

function importKey(type: object): string | null {
  const exported = exportOf(type) ?? (packageOf(type) === null ? null : findInPackage(type));
  return exported && `${copyName(exported.module) ?? exported.module}#${exported.path.join(".")}`;
}

function isClass(value: unknown): value is Class {
  return typeof value === "function" && Function.prototype.toString.call(value).startsWith("class");
}

useClassFinder({
  importKey,
  imported: exportedFunction,
  isTopLevel: (type) => Object.getOwnPropertyDescriptor(cellScope, type.name)?.value === type,
  declared: () => cellVariables().flatMap(([, value]) => (isClass(value) ? [value] : [])),
  ownerOf: ownerOfPrototype,
  packageOf,
  isBuiltIn,
  privateMembers,
});
