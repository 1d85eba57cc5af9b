// The variables and objects of modules as they were before any task could change them.

import { type Scope, scopesOf } from "../../closure/inspector.js";
import { loadCount } from "../../closure/loading.js";
import { standardGlobals } from "../../closure/syntax.js";
import { namesIn } from "./function-names.js";
import { ObjectState } from "./object-state.js";

/** Two scopes that share this many functions are one, which is then read once for all of them. */
const LARGE_SCOPE = 20;

/** The variables of one scope as they first were, and the means to read them again. */
export interface ScopeState {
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
export class Baseline {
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

/** The members that programs have put on the global object. */
function ownGlobals(): Scope {
  const names = Object.keys(globalThis).filter((name) => !standardGlobals().has(name));
  return Object.assign(
    Object.create(null),
    Object.fromEntries(names.map((name) => [name, Reflect.get(globalThis, name)])),
  );
}
