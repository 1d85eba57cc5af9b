// Encoded records name their classes by key and hold no code. This is where keys and classes meet.
//
// An imported class has the key `MODULE#EXPORT`. Any other has the key of its family, `TEXT/SERIAL`, followed by
// `@EDITION` once it has been copied: a class is copied again whenever a variable that its methods use has changed.
// `TEXT` and `EDITION` are digests, so that the same program gives the same keys in any process, and records that one
// run of a cell stored serve the next. For that, a cell that is run again declares a class of the same family.

import { hash } from "node:crypto";
import { classFinder } from "./class-finder.js";
import type { Class } from "./value-layout.js";

const keys = new WeakMap<Class, string>();
/** The classes of each family that this process declared, oldest first. */
const originals = new Map<string, WeakRef<Class>[]>();
const collected = new FinalizationRegistry<string>((family) => {
  if (membersOf(family).length === 0) originals.delete(family);
});
/** How many classes of each text have had a family to themselves. */
const serials = new Map<string, number>();
/** The keys under which each of this process's classes has been copied. */
const editions = new WeakMap<Class, Set<string>>();

/** The copies that the running task has restored, oldest first. */
let copies = new Map<string, Class>();

function unversioned(key: string): string {
  return key.replace(/@[\da-f]+$/, "");
}

function membersOf(family: string): Class[] {
  return originals.get(family)?.flatMap((reference) => reference.deref() ?? []) ?? [];
}

function newFamily(type: Class): string {
  const text = hash("sha256", `${type.name} ${Function.prototype.toString.call(type)}`, "base64url").slice(0, 16);
  if (classFinder.isTopLevel(type)) return `${text}/0`;
  serials.set(text, (serials.get(text) ?? 0) + 1);
  return `${text}/${serials.get(text)}`;
}

/** The key of a class that is not imported. */
export function localKey(type: Class): string {
  let key = keys.get(type);
  if (key === undefined) {
    key = newFamily(type);
    keys.set(type, key);
    originals.set(
      key,
      [...membersOf(key), type].map((member) => new WeakRef(member)),
    );
    collected.register(type, key);
  }
  return key;
}

/** The key of a class as it has just been copied. Records that have this key decode to it. */
export function editionKey(type: Class, edition: string): string {
  const key = `${localKey(type)}@${edition}`;
  editions.set(type, (editions.get(type) ?? new Set<string>()).add(key));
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
  return [...[...originals.keys()].flatMap(membersOf), ...classFinder.declared()];
}

export function forgetCopies(): void {
  copies = new Map();
}

/** Makes a restored class stand for `key`. Copies of one class accept each other's instances. */
export function registerCopy(type: Class, key: string): void {
  const family = unversioned(key);
  const relatives = [...copies].filter(([other, copy]) => copy !== type && unversioned(other) === family);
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
  const members = membersOf(family);
  const type =
    members.findLast((member) => editions.get(member)?.has(key)) ??
    members.at(-1) ??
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
