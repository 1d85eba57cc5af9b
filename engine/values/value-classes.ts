// Encoded records name their classes by key and hold no code. This is where keys and classes meet.
//
// An imported class has the key `MODULE#EXPORT`. Any other has `PROCESS/SERIAL`, followed by `@CLOSURE` once it
// has been copied: a class is copied again whenever a variable that its methods use has changed.

import { randomBytes } from "node:crypto";
import { classFinder } from "./class-finder.js";
import type { Class } from "./value-layout.js";

const PROCESS = randomBytes(6).toString("base64url");

const keys = new WeakMap<Class, string>();
const originals = new Map<string, WeakRef<Class>>();
const collected = new FinalizationRegistry<string>((key) => originals.delete(key));
let nextSerial = 0;

/** The copies that the running task has restored, oldest first. */
let copies = new Map<string, Class>();

function unversioned(key: string): string {
  return key.replace(/@\d+$/, "");
}

/** The key of a class that is not imported. */
export function localKey(type: Class): string {
  let key = keys.get(type);
  if (key === undefined) {
    key = `${PROCESS}/${nextSerial++}`;
    keys.set(type, key);
    originals.set(key, new WeakRef(type));
    collected.register(type, key);
  }
  return key;
}

export function classKey(type: Class): string {
  return keys.get(type) ?? classFinder.importKey(type) ?? localKey(type);
}

/** Whether the class is one that the driver sent, or imported. */
export function isShared(type: Class): boolean {
  return keys.has(type) || classFinder.importKey(type) !== null;
}

/** Whether a record may refer to this function, as a Decimal does to its constructor. It is named like a class. */
export function isPackageFunction(fn: object): fn is Class {
  return classFinder.packageOf(fn) !== null && classFinder.importKey(fn) !== null;
}

/** The classes that this process could give to a file's records, the likeliest last. */
export function localClasses(): Class[] {
  return [...[...originals.values()].flatMap((reference) => reference.deref() ?? []), ...classFinder.declared()];
}

export function forgetCopies(): void {
  copies = new Map();
}

/** Makes a restored class stand for `key`. Copies of one class accept each other's instances. */
export function registerCopy(type: Class, key: string): void {
  const family = unversioned(key);
  const relatives = [...copies].filter(([other]) => other !== key && unversioned(other) === family);
  keys.set(type, key);
  copies.set(key, type);
  if (relatives.length === 0 && !originals.has(family)) return;
  for (const copy of [type, ...relatives.map(([, relative]) => relative)]) {
    if (copy[Symbol.hasInstance] === Function.prototype[Symbol.hasInstance]) {
      Object.defineProperty(copy, Symbol.hasInstance, { value: hasInstanceOfAnyCopy, configurable: true });
    }
  }
}

function hasInstanceOfAnyCopy(this: Class, value: unknown): boolean {
  if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
  const key = keys.get(this);
  if (key === undefined || Object(value) !== value) return false;
  for (let link = Object.getPrototypeOf(value); link !== null; link = Object.getPrototypeOf(link)) {
    const other = keys.get(link.constructor);
    if (other !== undefined && unversioned(other) === unversioned(key)) return true;
  }
  return false;
}

export function resolveClass(name: string, key: string): Class {
  const family = unversioned(key);
  const type =
    originals.get(family)?.deref() ??
    copies.get(key) ??
    [...copies].findLast(([other]) => unversioned(other) === family)?.[1] ??
    classFinder.imported(name, key) ??
    [...copies.values(), ...localClasses()].findLast((candidate) => name !== "" && candidate.name === name);
  if (type) return type;
  throw new Error(
    `A record is an instance of class ${name || "(anonymous)"}, which is not defined here. ` +
      "Declare or import a class of that name in an earlier cell, or use it in one of the job's functions.",
  );
}
