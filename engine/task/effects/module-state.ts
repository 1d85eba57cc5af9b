// Watches the state that outlasts a task: the variables and objects of the modules that its functions use, such as the
// counter behind lodash's `uniqueId`. It follows the names in each function's text through the function's scopes, so
// that a task is compared only with what it could have reached.

import { Module } from "node:module";
import { types } from "node:util";
import { builtInExport, indexBuiltIns, isNative } from "../../closure/built-ins.js";
import { isRequire } from "../../closure/code.js";
import { exportOf, readMembers } from "../../closure/exports.js";
import { CELL_SCOPE } from "../../closure/format.js";
import { boundParts, type Scope, scopesOf } from "../../closure/inspector.js";
import { loadCount } from "../../closure/loading.js";
import { isEngineModule, isPackageFile } from "../../closure/modules.js";
import { standardGlobals } from "../../closure/syntax.js";
import { namesIn, wordsOf } from "./function-names.js";
import { isCacheName, isFilledIn, isObject, ObjectState } from "./object-state.js";

/** Past this many objects, only functions are followed. */
const MOST_OBJECTS = 20_000;
/** Two scopes that share this many functions are one, which is then read once for all of them. */
const LARGE_SCOPE = 20;

/** A call such as `_[name](x)` could be of any member. */
const COMPUTED_CALL = /\]\s*\(/;

/** The variables of one scope as they first were, and the means to read them again. */
interface ScopeState {
  readonly before: Scope;
  /** Its variables' names, by which a scope is known again after an import. */
  readonly signature: string;
  read(): Scope;
}

interface LargeScope {
  readonly state: ScopeState;
  readonly functions: readonly (readonly [name: string, fn: unknown])[];
}

interface FunctionState {
  readonly members: readonly string[];
  readonly variables: readonly { scope: ScopeState; name: string; isAssigned: boolean }[];
  /** The names that it takes from the global object. */
  readonly globals: readonly string[];
}

/** What has been looked at since the last import or set-up. */
class Baseline {
  readonly loads = loadCount();
  readonly #functions = new WeakMap<object, FunctionState>();
  readonly #objects = new WeakMap<object, ObjectState>();
  readonly #largeScopes: LargeScope[] = [];
  readonly globals: ScopeState = { before: ownGlobals(), signature: "globalThis", read: ownGlobals };

  objectState(object: object): ObjectState {
    if (!this.#objects.has(object)) this.#objects.set(object, new ObjectState(object));
    return this.#objects.get(object) as ObjectState;
  }

  functionState(fn: object): FunctionState {
    if (!this.#functions.has(fn)) this.#functions.set(fn, this.#examine(fn));
    return this.#functions.get(fn) as FunctionState;
  }

  #examine(fn: object): FunctionState {
    const { variables, members } = namesIn(Function.prototype.toString.call(fn));
    const all = variables.size > 0 ? scopesOf(fn) : [];
    const scopes = all.map((before, depth) => this.#scopeState(before, () => scopesOf(fn)[depth]));
    const found = [...variables].map(([name, isAssigned]) => ({
      scope: scopes.find(({ before }) => Object.hasOwn(before, name)),
      name,
      isAssigned,
    }));
    return {
      members,
      variables: found.flatMap(({ scope, ...use }) => (scope ? { scope, ...use } : [])),
      globals: found.flatMap(({ scope, name }) => (scope ? [] : name)),
    };
  }

  #scopeState(before: Scope, read: () => Scope): ScopeState {
    const isSame = ({ functions }: LargeScope): boolean => functions.every(([name, fn]) => before[name] === fn);
    const known = this.#largeScopes.find(isSame);
    if (known) return known.state;
    const state = { before, signature: Object.keys(before).join(), read };
    const functions = Object.entries(before).filter(([, value]) => typeof value === "function");
    if (functions.length >= LARGE_SCOPE) this.#largeScopes.push({ state, functions });
    return state;
  }
}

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

  /** Whether any task has changed it. All of it is compared, so that later tasks know which parts. */
  hasChanged(): boolean {
    let hasChanged = this.#isOpaque;
    for (const [object, ofPackage] of this.#objects) {
      if (changedObjects.has(object) || this.#baseline.objectState(object).hasChanged(ofPackage)) {
        changedObjects.add(object);
        hasChanged = true;
      }
    }
    for (const [scope, watched] of this.#variables) {
      if (watched.isAssigned) noteChangedVariables(scope, watched);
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
    if (ofPackage && isCacheName(key) && typeof value !== "function") return;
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
      if (ofPackage && isCacheName(name) && typeof value !== "function") continue;
      this.#watch(scope, [name], ofPackage, isAssigned);
      if (name === CELL_SCOPE) this.#followCellScope(value as Scope, members);
      else this.#reach(value, ofPackage);
    }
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

/** The members that programs have put on the global object. */
function ownGlobals(): Scope {
  const names = Object.keys(globalThis).filter((name) => !standardGlobals().has(name));
  return Object.assign(
    Object.create(null),
    Object.fromEntries(names.map((name) => [name, Reflect.get(globalThis, name)])),
  );
}

function noteChangedVariables({ before, signature, read }: ScopeState, { names, ofPackage }: WatchedVariables): void {
  const now = read();
  for (const name of names) {
    if (Object.is(before[name], now[name]) || (ofPackage && isFilledIn(before[name], now[name]))) continue;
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
