// Watches the state that outlasts a task: the variables and objects of the modules that its functions use, such as the
// counter behind lodash's `uniqueId`. It follows the names in each function's text through the function's scopes, so
// that a task is compared only with what it could have reached.

import { Module } from "node:module";
import { types } from "node:util";
import { builtInExport, indexBuiltIns, isNative } from "../../closure/built-ins.js";
import { isRequire } from "../../closure/code.js";
import { exportOf, readMembers } from "../../closure/exports.js";
import { CELL_SCOPE } from "../../closure/format.js";
import { boundParts, type Scope } from "../../closure/inspector.js";
import { loadCount } from "../../closure/loading.js";
import { isEngineModule, isPackageFile } from "../../closure/modules.js";
import { standardGlobals } from "../../closure/syntax.js";
import { Baseline, type ScopeState } from "./baseline.js";
import { wordsOf } from "./function-names.js";
import { isCacheName, isFilledIn, isObject } from "./object-state.js";

/** Past this many objects, only functions are followed. */
const MOST_OBJECTS = 20_000;

/** A call such as `_[name](x)` could be of any member. */
const COMPUTED_CALL = /\]\s*\(/;

let baseline = new Baseline();
/** What any task has changed. A task that merely reads one of these depends on the tasks that came before it. */
const changedObjects = new WeakSet<object>();
const changedVariables = new Map<string, Set<string>>();

interface WatchedVariables {
  readonly names: Set<string>;
  readonly ofPackage: boolean;
  isAssigned: boolean;
}

/** All the state that some code can reach from the modules' values that it holds. */
export class ModuleState {
  readonly #loads = loadCount();
  /** Whether each belongs to a package. */
  readonly #objects = new Map<object, boolean>();
  /** The caches of packages, whose contents are not followed. */
  readonly #caches = new Set<object>();
  readonly #variables = new Map<ScopeState, WatchedVariables>();
  readonly #baseline: Baseline;
  readonly #queue: [value: object, ofPackage: boolean][] = [];
  /** The names in all code that has been reached. */
  readonly #names: Set<string>;
  /** The functions of a package's API that no code has named yet. */
  readonly #unnamed = new Map<string, [value: unknown, ofPackage: boolean][]>();
  readonly #takesAll: boolean;
  /** It reaches something whose state cannot be read. */
  #isOpaque = false;
  #usesGlobals = false;

  constructor(
    private readonly roots: readonly object[],
    code: string,
  ) {
    if (baseline.loads !== loadCount()) baseline = new Baseline();
    this.#baseline = baseline;
    this.#names = new Set(wordsOf(code));
    this.#takesAll = COMPUTED_CALL.test(code);
    indexBuiltIns();
    for (const root of roots) this.#reach(root, false);
    for (const [value, ofPackage] of this.#queue) this.#follow(value, ofPackage);
    this.#queue.length = 0;
    if (this.#usesGlobals) this.#watch(baseline.globals, this.#names, false, true);
    this.#unnamed.clear();
  }

  /** An import or a set-up may rightly change what was watched. */
  get isOutdated(): boolean {
    return this.#loads !== loadCount();
  }

  /**
   * Whether any task has changed it. All of it is compared, so that later tasks know which parts. If it `trustsCaches`,
   * what a package has only cached or filled in does not count.
   */
  hasChanged(trustsCaches: boolean): boolean {
    let hasChanged = this.#isOpaque;
    const compare = (object: object, isLenient: boolean): void => {
      if (!changedObjects.has(object) && !this.#baseline.objectState(object).hasChanged(isLenient)) return;
      changedObjects.add(object);
      hasChanged = true;
    };
    for (const [object, ofPackage] of this.#objects) compare(object, ofPackage && trustsCaches);
    for (const cache of this.#caches) if (!trustsCaches || changedObjects.has(cache)) compare(cache, false);
    for (const [scope, watched] of this.#variables) {
      if (watched.isAssigned) noteChangedVariables(scope, watched.names, watched.ofPackage && trustsCaches);
      for (const name of changedVariables.get(scope.signature) ?? []) hasChanged ||= watched.names.has(name);
    }
    return hasChanged;
  }

  #reach(value: unknown, viaPackage: boolean): void {
    if (!isObject(value) || this.#objects.has(value)) return;
    if (typeof value !== "function" && this.#objects.size > MOST_OBJECTS) return;
    this.#usesGlobals ||= value === globalThis;
    if (builtInExport(value) || (!types.isProxy(value) && (isRequire(value) || value instanceof Module))) return;
    const home = types.isProxy(value) ? undefined : homeOf(value);
    if (home && isEngineModule(home)) return;
    const ofPackage = viaPackage || isPackageFile(home ?? "");
    if (isOpaque(value)) {
      this.#isOpaque ||= !ofPackage || types.isGeneratorObject(value);
      return;
    }
    this.#objects.set(value, ofPackage);
    this.#queue.push([value, ofPackage]);
  }

  #follow(object: object, ofPackage: boolean): void {
    const { contents, hidden } = this.#baseline.objectState(object);
    if (typeof object === "function") this.#followCode(object, ofPackage);
    for (const value of [...hidden, ...(contents?.items ?? []), Object.getPrototypeOf(object)]) {
      this.#reach(value, ofPackage);
    }
    // Compilers turn the exports of an ES module into getters.
    const exported = Object.hasOwn(object, "__esModule") ? readMembers(object) : [];
    for (const [key, value] of exported) this.#reachMember(object, key, value, ofPackage);
    for (const [key, { value, get, set }] of exported.length > 0 ? [] : (contents?.properties ?? [])) {
      if (key === "prototype" && isObject(value) && Reflect.ownKeys(value).length <= 1) {
        this.#reach(Object.getPrototypeOf(value), ofPackage);
      } else for (const member of [value, get, set]) this.#reachMember(object, key, member, ofPackage);
    }
  }

  #reachMember(owner: object, key: string | symbol, value: unknown, ofPackage: boolean): void {
    if (ofPackage && this.#takeAsCache(key, value)) return;
    if (typeof key === "symbol" || typeof value !== "function" || this.#names.has(key) || !this.#isApi(owner, key)) {
      this.#reach(value, ofPackage);
    } else this.#unnamed.set(key, [...(this.#unnamed.get(key) ?? []), [value, ofPackage]]);
  }

  /** Whether code would call this member by its name. Lodash has each of its functions on its prototype too. */
  #isApi(owner: object, key: string): boolean {
    if (this.#takesAll || /^(default|constructor|toString|toJSON|valueOf)$/.test(key)) return false;
    return this.roots.some((root) =>
      typeof root === "function" && (owner === root || owner === root.prototype)
        ? Object.hasOwn(root, key)
        : owner === root && exportOf(root)?.path.every((step) => step === "default"),
    );
  }

  #followCode(fn: object, ofPackage: boolean): void {
    if (isNative(fn)) {
      for (const part of boundParts(fn) ?? []) this.#reach(part, ofPackage);
      return;
    }
    const { members, variables, globals } = this.#baseline.functionState(fn);
    // The user's own code may be handed a package in any way.
    for (const name of ofPackage ? members : wordsOf(Function.prototype.toString.call(fn))) this.#addName(name);
    for (const name of globals) {
      if (name === "globalThis" || name === "global") this.#usesGlobals = true;
      else if (!standardGlobals().has(name)) {
        this.#usesGlobals = true;
        this.#addName(name);
      }
    }
    for (const { scope, name, isAssigned } of variables) {
      const value = scope.before[name];
      this.#watch(scope, [name], ofPackage, isAssigned);
      if (ofPackage && this.#takeAsCache(name, value)) continue;
      if (name === CELL_SCOPE) this.#followCellScope(value as Scope, members);
      else this.#reach(value, ofPackage);
    }
  }

  #takeAsCache(name: string | symbol, value: unknown): boolean {
    if (!isCacheName(name) || typeof value !== "object" || value === null || types.isProxy(value)) return false;
    this.#caches.add(value);
    this.#baseline.objectState(value);
    return true;
  }

  #addName(name: string): void {
    this.#names.add(name);
    for (const member of this.#unnamed.get(name) ?? []) this.#reach(...member);
    this.#unnamed.delete(name);
    if (this.#baseline.globals.before[name] !== undefined) this.#reach(this.#baseline.globals.before[name], true);
  }

  /** The variables of set-ups are the members of one object, of which a function uses few. */
  #followCellScope(cell: Scope, members: readonly string[]): void {
    const used = members.filter((name) => Object.hasOwn(cell, name));
    this.#watch({ before: { ...cell }, signature: CELL_SCOPE, read: () => cell }, used, false, true);
    for (const name of used) this.#reach(cell[name], false);
  }

  #watch(scope: ScopeState, names: Iterable<string>, ofPackage: boolean, isAssigned: boolean): void {
    const watched = this.#variables.get(scope) ?? { names: new Set(), ofPackage, isAssigned };
    this.#variables.set(scope, watched);
    for (const name of names) watched.names.add(name);
    watched.isAssigned ||= isAssigned;
  }
}

function noteChangedVariables(
  { before, signature, read }: ScopeState,
  names: Iterable<string>,
  isLenient: boolean,
): void {
  const now = read();
  for (const name of names) {
    const isHarmless = isLenient && (isCacheName(name) || isFilledIn(before[name], now[name]));
    if (isHarmless || Object.is(before[name], now[name])) continue;
    changedVariables.set(signature, (changedVariables.get(signature) ?? new Set<string>()).add(name));
  }
}

/** The module that exports a value, or its class. */
function homeOf(value: object): string | undefined {
  const type = Object.getPrototypeOf(value)?.constructor;
  const home = exportOf(value)?.module;
  const maker = isObject(type) ? exportOf(type)?.module : undefined;
  return maker && isPackageFile(maker) ? maker : home;
}

function isOpaque(value: object): boolean {
  const tests = [types.isProxy, types.isWeakMap, types.isWeakSet, types.isGeneratorObject, types.isMapIterator];
  return tests.some((test) => test(value));
}
