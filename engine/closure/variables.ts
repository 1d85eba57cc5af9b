// Reads the current values of the variables that a function takes from outside.

import { types } from "node:util";
import { driverOnlyReason } from "../values/value-layout.js";
import { Uncopyable } from "../values/value-path.js";
import { builtInExport, isNative } from "./built-ins.js";
import { CELL_SCOPE } from "./format.js";
import type { FunctionLocation, Scope } from "./inspector.js";
import { type Source, sourceOf } from "./source.js";
import { isReplacedGlobal } from "./state/subjects.js";
import { standardGlobals } from "./syntax.js";
import { isUninitialised } from "./uninitialised.js";
import type { FreeVariable, Usage } from "./usage.js";

export interface Binding {
  readonly variable: FreeVariable;
  readonly value: unknown;
}

function assignment(fn: object, name: string): Uncopyable {
  return new Uncopyable(
    fn,
    `assigns to ${name}, but each task has its own copy of that variable and the change would be lost. ` +
      "Use an accumulator (sc.accumulator) or an action such as reduce",
  );
}

function unset(fn: object, name: string): Uncopyable {
  return new Uncopyable(
    fn,
    `uses ${name}, which is not defined or not yet initialised. Variables are copied at the call, so declare it first`,
  );
}

/** A task has the executor's global object, where such a member would be undefined. */
function refuseDriverGlobals(fn: object, { name, members }: FreeVariable): void {
  for (const [member, { assigned }] of members) {
    if (assigned || standardGlobals().has(member) || !Object.hasOwn(globalThis, member)) continue;
    throw new Uncopyable(fn, `reads ${name}.${member}, which executors lack. Write just ${member} to send its value`);
  }
}

/** A task's copy of an accumulator starts at zero, so a function that does not add to it cannot learn the total. */
export function refuseReading(accumulator: object, usage: Usage): void {
  if (usage.members.has("add") || !["value", "sum", "count", "avg"].some((member) => usage.members.has(member))) return;
  throw new Uncopyable(
    accumulator,
    "is an accumulator, which only the driver can read. Copy its value to a constant first",
  );
}

/** Each task has a `Math.random` of its own, which a retry can repeat. */
function refuseOwnRandom(fn: object, { members }: FreeVariable): void {
  if (!members.has("random") || isNative(Math.random)) return;
  throw new Uncopyable(
    fn,
    "calls Math.random, which was replaced on the driver and cannot be in tasks. " +
      "Create a generator for each partition, in mapPartitionsWithIndex",
  );
}

/** Leaves out the standard globals, which a worker has too. */
export function bindingsOf(
  fn: object,
  source: Source,
  location: FunctionLocation,
  scopes: readonly Scope[],
): Binding[] {
  const read = (owner: object, name: string): unknown => {
    try {
      const value = Reflect.get(owner, name);
      if (value !== undefined || name in owner) return value;
    } catch (error) {
      if (!(error instanceof ReferenceError)) throw error;
    }
    throw unset(fn, name);
  };

  return source.variables.flatMap((variable): Binding[] => {
    const { name } = variable;
    if (variable.assigned) throw assignment(fn, name);
    const scope = scopes.find((candidate) => Object.hasOwn(candidate, name));
    if (!scope && (name === "globalThis" || name === "global")) refuseDriverGlobals(fn, variable);
    if (!scope && name === "Math") refuseOwnRandom(fn, variable);
    const isStandard = !scope && standardGlobals().has(name) && !isReplacedGlobal(name);
    if (isStandard || (!scope && variable.probed && !(name in globalThis))) return [];
    const value = read(scope ?? globalThis, name);
    if (value === undefined && isUninitialised(name, location)) throw unset(fn, name);
    if (name === CELL_SCOPE) {
      for (const [member, usage] of variable.members) {
        if (usage.assigned) throw assignment(fn, member);
        read(value as object, member);
      }
    }
    return [{ variable, value }];
  });
}

/** Whether an object with only the used members of `value` would behave the same in this code. */
export function canNarrow(value: unknown, usage: Usage): value is object {
  if (usage.whole || typeof value !== "object" || value === null || Array.isArray(value)) return false;
  // Test runners and compilers stand in for a module with getters, or with a proxy.
  const isModule = Reflect.get(value, Symbol.toStringTag) === "Module" || Object.hasOwn(value, "__esModule");
  if (types.isProxy(value) && !isModule) return false;
  if (driverOnlyReason(value) !== null || builtInExport(value)) return false;
  return [...usage.members].every(([key, { called }]) => {
    const descriptor = Object.getOwnPropertyDescriptor(value, key);
    if (!isModule && !(descriptor && "value" in descriptor)) return false;
    const member = Reflect.get(value, key);
    if (!called || typeof member !== "function") return true;
    return isNative(member) ? isModule : !sourceOf(member).usesThis;
  });
}
