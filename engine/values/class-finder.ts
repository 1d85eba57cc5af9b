// Values know nothing of modules or of the inspector. Whoever does tells them, through `useClassFinder`.

import type { Class } from "./value-layout.js";

export interface ClassFinder {
  /** `MODULE#PATH`, if any process can get this class or function by loading a module. */
  importKey(type: object): string | null;
  /** The reverse of `importKey`, among the modules that are loaded. */
  imported(name: string, key: string): Class | undefined;
  /** The classes that the notebook's variables hold. */
  declared(): Class[];
  /** Whether the notebook's variable of the class's own name holds it. */
  isTopLevel(type: Class): boolean;
  /** The imported class whose prototype this is, for a prototype that has no `constructor`. */
  ownerOf(prototype: object): Class | null;
  /** The npm package that defines a function, or null for any other. */
  packageOf(fn: object): string | null;
  /** Whether JavaScript or Node provides the class. */
  isBuiltIn(type: Class): boolean;
  /** The names of an object's #private members. */
  privateMembers(object: object): string[];
}

/** Until it is told more, it knows no module, and assumes the worst of a class that has a `#` in its text. */
export let classFinder: ClassFinder = {
  importKey: () => null,
  imported: () => undefined,
  declared: () => [],
  isTopLevel: () => false,
  ownerOf: () => null,
  packageOf: () => null,
  isBuiltIn: (type) => Reflect.get(globalThis, type.name) === type,
  privateMembers: () => ["#members"],
};

export function useClassFinder(finder: ClassFinder): void {
  classFinder = finder;
}

export function isNative(fn: object): boolean {
  return /^function [^(]*\(\) \{ \[native code\] \}$/.test(Function.prototype.toString.call(fn));
}
