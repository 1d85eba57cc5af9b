// Decides how a function reaches a worker: by name if the worker can import it, and otherwise as text.

import { Recent } from "../values/recent.js";
import { Uncopyable } from "../values/value-path.js";
import { builtInExport, type Export, indexGlobals, isNative } from "./built-ins.js";
import { ANY_EFFECTS } from "./effects.js";
import { discoverFile, exportOf } from "./exports.js";
import { EVERYWHERE, type Unit } from "./format.js";
import { boundParts, type Surroundings, surroundingsOf } from "./inspector.js";
import { isEngineModule, isNodeModule, isPackageFile, moduleName } from "./modules.js";
import { findInPackage } from "./package-internals.js";
import { selfContainedKey } from "./self-contained.js";
import { sourceOf } from "./source.js";
import { noteFile } from "./state/user-code.js";
import { standardGlobals } from "./syntax.js";
import { unused } from "./usage.js";
import { type Binding, bindingsOf } from "./variables.js";

/** A function as text, with the values of its variables. */
export interface Code {
  readonly unit: Unit;
  readonly bindings: readonly Binding[];
  /** Whether records can be its instances: a class, or a function that is written like a constructor. */
  readonly isClass: boolean;
}

const INTRINSIC_KEYS = new Set<PropertyKey>(["length", "name", "prototype", "arguments", "caller"]);

/** Functions with no variables, whose scopes do not matter. The inspector is slow, so it is asked about each once. */
const knownByIdentity = new WeakMap<object, Surroundings>();
const knownByKey = new Recent<string, Surroundings>(1000);

export function examine(fn: object): Surroundings {
  const known = knownByIdentity.get(fn);
  if (known) return known;
  const key = selfContainedKey(fn);
  if (key === null) return surroundingsOf(fn);
  return knownByKey.obtain(key, () => ({ location: surroundingsOf(fn).location, scopes: [] }));
}

/** Looks for a function among the exports of the module that defines it. */
export function findExport(fn: object, { location }: Surroundings): Export | null {
  const file = location?.script.file;
  if (file !== undefined && !isNodeModule(file)) {
    discoverFile(file);
    return exportOf(fn) ?? (isPackageFile(file) ? findInPackage(fn) : null);
  }
  // Node defines many globals only when they are first read.
  indexGlobals(standardGlobals());
  return builtInExport(fn);
}

/** Every module, and every notebook, has a `require` of its own. */
export function isRequire(fn: object): boolean {
  return ["resolve", "cache", "extensions"].every((key) => Object.hasOwn(fn, key));
}

export function codeOf(fn: object, { location, scopes }: Surroundings): Code {
  const parts = isNative(fn) ? boundParts(fn) : null;
  if (parts) return boundCode(parts);
  if (!location || isNative(fn) || isNodeModule(location.script.file)) {
    throw new Uncopyable(
      fn,
      `is a native or internal function that no module exports. Create it inside the task, or in ${EVERYWHERE}`,
    );
  }
  noteFile(location.script.file);
  const source = sourceOf(fn);
  if (source.obstacle) throw new Uncopyable(fn, source.obstacle);
  if (source.variables.length === 0) knownByIdentity.set(fn, { location, scopes: [] });
  const bindings = bindingsOf(fn, source, location, scopes);
  const module = moduleName(location.script.file);
  const unit: Unit = {
    kind: source.kind,
    expression: source.expression,
    // Only sloppy functions have a `caller` of their own.
    strict: !Object.hasOwn(fn, "caller"),
    effects: source.effects,
    standIns: source.standIns,
    additions: source.additions,
    names: bindings.map(({ variable }) => variable.name),
    file: isEngineModule(module) ? module : location.script.file,
    line: location.line - source.headLines,
  };
  const { prototype } = fn as { prototype?: object };
  const constructs = prototype?.constructor === fn && (source.usesThis || Reflect.ownKeys(prototype).length > 1);
  const inherits = source.usesThis && Object.keys(prototype ?? {}).length > 0;
  return { unit, bindings, isClass: source.kind === "class" || constructs || inherits };
}

function boundCode(parts: readonly unknown[]): Code {
  const names = ["boundFunction", "boundThis", "boundArguments"];
  const expression = "((...rest) => boundFunction.call(boundThis, ...boundArguments, ...rest))";
  const usage = { ...unused(), whole: true, probed: false, early: false };
  return {
    unit: {
      kind: "function",
      expression,
      strict: true,
      effects: ANY_EFFECTS,
      standIns: [],
      names,
      file: "kindling:bound",
      line: 0,
    },
    bindings: names.map((name, i) => ({ variable: { ...usage, name }, value: parts[i] })),
    isClass: false,
  };
}

/** The keys of `owner` whose values the text of `fn` would not recreate. */
export function changedMembers(owner: object, fn: object): (string | symbol)[] {
  const text = Function.prototype.toString.call(fn);
  const isDeclared = (member: unknown): boolean =>
    typeof member === "function" && text.includes(Function.prototype.toString.call(member));
  return Reflect.ownKeys(owner).filter((key) => {
    const { value, get, set, enumerable } = Object.getOwnPropertyDescriptor(owner, key) as PropertyDescriptor;
    return key !== "constructor" && (enumerable || !text.startsWith("class") || !isDeclared(value ?? get ?? set));
  });
}

/** Static fields, and whatever else was put on the function. */
export function ownStatics(fn: object): (string | symbol)[] {
  return changedMembers(fn, fn).filter((key) => !INTRINSIC_KEYS.has(key));
}
