// Reads the settings behind some values: whatever another process must hold too, to give the same answers.
// Caches are left out, since they differ between processes and change no answer.

import { createHash, hash } from "node:crypto";
import { types } from "node:util";
import { builtInExport, indexBuiltIns, isNative } from "../built-ins.js";
import { makerOf, packageOf } from "../classes.js";
import { readMembers } from "../exports.js";
import { CELL_SCOPE } from "../format.js";
import { type Scope, surroundingsOf } from "../inspector.js";
import { driverPath } from "../modules.js";
import { isSetterName } from "./changes.js";
import { Contents } from "./contents.js";
import { type Access, accessesOf } from "./variable-access.js";

/** Plain data, which compares between processes. */
export interface State {
  readonly digest: string;
  /** What may be filled in lazily, such as `_months`, by path. Each counts only where both sides have it. */
  readonly lazy: Readonly<Record<string, string>>;
}

export interface ReadingRules {
  /**
   * Of a package: its public members, and the variables that `setters` write. Of the user's own code: also each
   * variable that a function reads and none writes. Of the built-ins: the members that JavaScript did not put there.
   */
  readonly kind: "package" | "own" | "built-ins";
  /** The names of the functions that may have been called to change a setting. */
  readonly setters: readonly string[] | "members";
  /** A package may add public members as it is used. They count only after a line that surely changes something. */
  readonly ignoresAdditions?: boolean;
}

/** How many calls deep a setter's work is followed. */
const SETTER_DEPTH = 3;
/** Values are read breadth first, up to these numbers. */
const MAX_FIRM = 50_000;
const MAX_LAZY = 2000;
const CACHE_KEY = /cache|memo(?!ry)/i;

export function sameState(a: State, b: State): boolean {
  return a.digest === b.digest && Object.keys(a.lazy).every((path) => (b.lazy[path] ?? a.lazy[path]) === a.lazy[path]);
}

/** Whether a member of a built-in object was put there by a program. Tasks have their own `Math.random` and `Date`. */
export function isPatch(owner: object, key: PropertyKey, { value, get, enumerable }: PropertyDescriptor): boolean {
  if ((owner === Math && key === "random") || (owner === Date && key === Symbol.hasInstance)) return false;
  const code = get ?? value;
  return typeof code === "function" ? !isNative(code) : enumerable === true;
}

interface Visit {
  readonly path: string;
  readonly value: unknown;
  /** Its key, if it is a member. */
  readonly key?: string;
  /** It was reached through a variable of a package. */
  readonly hidden?: boolean;
}

export class Reading {
  readonly state: State;
  /** It met an object or function that a package made, which may change by merely being used. */
  metPackage = false;
  /** There was too much to read it all. */
  isPartial = false;
  private readonly contents: Contents[] = [];
  private readonly firmContents: Contents[] = [];
  private readonly modules: [namespace: object, members: [string, unknown][]][] = [];
  /** For each function, the variables that were read through it. */
  private readonly variables = new Map<object, [Access, unknown][]>();
  private readonly seen = new Set<unknown>();
  private readonly firm: Visit[] = [];
  private readonly lazy: Visit[] = [];
  /** What the user's functions read, until it is known whether one of them also writes it. */
  private readonly reads: [fn: object, path: string, access: Access][] = [];
  private readonly written = new Set<string>();

  constructor(
    private readonly roots: readonly unknown[],
    private readonly rules: ReadingRules,
  ) {
    indexBuiltIns();
    const digest = createHash("sha1");
    const lazy: Record<string, string> = {};
    this.firm.push(...roots.map((value, i) => ({ path: String(i), value })));
    for (let next = 0; next < this.firm.length; next++) {
      const visit = this.firm[next];
      const text = this.describe(visit, this.firm);
      const counts = visit.hidden || !rules.ignoresAdditions || this.isAssignedByUser(visit.key ?? "", visit.value);
      if (counts) digest.update(`${visit.key ?? ""}=${text}\n`);
      else if (Object(visit.value) !== visit.value) lazy[shortHash(visit.path)] = shortHash(text);
      if (next === this.firm.length - 1) this.followReads();
    }
    for (let next = 0; next < Math.min(this.lazy.length, MAX_LAZY); next++) {
      const visit = this.lazy[next];
      const text = this.describe(visit, this.lazy);
      const isLeaf = typeof visit.value === "function" || Object(visit.value) !== visit.value;
      if (isLeaf && visit.value != null) lazy[shortHash(visit.path)] = shortHash(text);
    }
    this.state = { digest: digest.digest("base64url"), lazy };
    this.firm.length = this.lazy.length = 0;
    this.seen.clear();
  }

  /** Quicker than reading again. False does not mean that a setting has changed: a cache may have. */
  isCurrent(): boolean {
    if (!this.contents.every((contents) => contents.isCurrent())) return false;
    const isSame = ([namespace, members]: [object, [string, unknown][]]): boolean =>
      members.every(([key, value]) => Object.is(Reflect.get(namespace, key), value));
    return this.modules.every(isSame) && this.variablesAreCurrent();
  }

  /** Whether a variable, or data that an object had, has been replaced. What was only filled in does not count. */
  isOverwritten(): boolean {
    const counts = (key: string): boolean => !key.startsWith("_") && !CACHE_KEY.test(key);
    return this.firmContents.some((contents) => contents.isOverwritten(counts)) || !this.variablesAreCurrent();
  }

  private variablesAreCurrent(): boolean {
    return [...this.variables].every(([fn, values]) => {
      const { scopes } = surroundingsOf(fn);
      return values.every(([access, value]) => Object.is(variableValue(access, scopes), value));
    });
  }

  /** This reading if nothing has changed, and otherwise a new one. */
  refreshed(roots: readonly unknown[]): Reading {
    return roots.every((root, i) => root === this.roots[i]) && this.isCurrent() ? this : new Reading(roots, this.rules);
  }

  /** Puts back the members of objects. Nothing can put back a variable. */
  restore(): void {
    for (const contents of this.contents) contents.restore();
  }

  /** Gives the value without its members, and queues those. */
  private describe(visit: Visit, queue: Visit[]): string {
    const { value } = visit;
    if (typeof value === "string") return `"${driverPath(value)}`;
    if (Object(value) !== value) return `${typeof value} ${String(value)}`;
    const object = value as object;
    const isOwner = this.rules.kind === "built-ins" && visit.key === undefined;
    if (types.isProxy(object) || (!isOwner && builtInExport(object))) return "built in";

    const isFunction = typeof object === "function";
    const text = isFunction ? Function.prototype.toString.call(object) : types.isRegExp(object) ? String(object) : "";
    if (isFunction && !isNative(object) && queue === this.firm) this.followFunction(object, visit);
    if (isFunction && queue === this.lazy) return text;
    if (this.seen.has(object) || (this.rules.kind === "built-ins" && !isOwner)) return text;
    this.seen.add(object);
    const isForeign = this.rules.kind === "own" && makerOf(object) !== null;
    this.metPackage ||= isForeign;
    if (isForeign && isFunction && !this.roots.includes(object)) return text;
    const isLazy = isForeign && !this.roots.includes(object) && this.rules.setters !== "members";
    return text + this.queueMembers(object, visit, isLazy ? this.lazy : queue);
  }

  private queueMembers(object: object, { path, hidden, key: role }: Visit, queue: Visit[]): string {
    this.isPartial ||= queue === this.firm && queue.length > MAX_FIRM;
    if (queue.length > MAX_FIRM) return "";
    const isModule = types.isModuleNamespaceObject(object) || Object.hasOwn(object, "__esModule");
    if (isModule) {
      const members = readMembers(object).filter(([key]) => !key.startsWith("_") && key !== "module.exports");
      for (const [key, value] of members) queue.push({ path: `${path}.${key}`, key, value, hidden });
      this.modules.push([object, members]);
      return "";
    }
    const contents = new Contents(object);
    this.contents.push(contents);
    if (queue === this.firm) this.firmContents.push(contents);
    const hasMethods = this.rules.kind === "package" && (role === "prototype" || role === "^");
    const properties = contents.properties.toSorted(([a], [b]) => (String(a) < String(b) ? -1 : 1));
    for (const [name, descriptor] of properties) {
      const key = String(name);
      const isPrivate = key.startsWith("_");
      if (this.rules.kind === "built-ins" ? !isPatch(object, name, descriptor) : CACHE_KEY.test(key)) continue;
      if (isPrivate && this.rules.kind === "package" && !hidden) continue;
      // Some packages put methods on a prototype only when its class is first used.
      const isMethod = hasMethods && (typeof descriptor.value === "function" || !("value" in descriptor));
      const isLazy = isPrivate || (isMethod && !this.isAssignedByUser(key, descriptor.get ?? descriptor.value));
      for (const part of ["value", "get", "set"] as const) {
        if (!(part in descriptor)) continue;
        const step = part === "value" ? key : `${part} ${key}`;
        (isLazy ? this.lazy : queue).push({ path: `${path}.${step}`, key, value: descriptor[part], hidden });
      }
    }
    const prototype = Object.getPrototypeOf(object);
    if (prototype !== null && this.rules.kind !== "built-ins") {
      queue.push({ path: `${path}^`, key: "^", value: prototype, hidden });
    }
    this.isPartial ||= contents.items.length > MAX_FIRM;
    for (const [i, value] of contents.items.slice(0, MAX_FIRM).entries()) {
      queue.push({ path: `${path}[${i}]`, key: "[]", value, hidden });
    }
    if (queue !== this.firm) return "";
    return `${contents.items.length} ${contents.bytes ? shortHash(contents.bytes) : ""}`;
  }

  private isAssignedByUser(key: string, value: unknown): boolean {
    return typeof value === "function" && this.rules.setters.includes(key) && packageOf(value) === null;
  }

  private followFunction(fn: object, { path, key }: Visit): void {
    const { kind, setters } = this.rules;
    const name = Object.getOwnPropertyDescriptor(fn, "name")?.value;
    const isSetter =
      setters === "members"
        ? /^\d+\.[^.]+$/.test(path) && packageOf(fn) !== null
        : setters.includes(key ?? "") || setters.includes(name);
    if (isSetter) {
      const isSure = setters === "members" || isSetterName(key ?? "") || isSetterName(String(name));
      this.followSetter(fn, path, isSure, isSure && setters !== "members" ? SETTER_DEPTH : 0);
    }
    if (kind !== "own" || this.seen.has(fn) || packageOf(fn) !== null) return;
    for (const access of accessesOf(fn)) {
      if (access.writes) this.written.add(nameOf(access));
      if (access.reads) this.reads.push([fn, path, access]);
    }
  }

  /** `isSure` says that what the function writes is a setting even if it reads it too, as `locale(name?)` does. */
  private followSetter(fn: object, path: string, isSure: boolean, depth: number): void {
    const accesses = accessesOf(fn);
    const isRead = (variable: string): boolean => accesses.some((each) => each.variable === variable && each.reads);
    const settings = accesses.filter(
      ({ variable, writes }) => writes && !CACHE_KEY.test(variable) && (isSure || !isRead(variable)),
    );
    const callees = depth > 0 ? accesses.filter(({ calls }) => calls) : [];
    if (settings.length + callees.length === 0) return;
    const { scopes } = surroundingsOf(fn);
    for (const access of settings) this.queueVariable(fn, path, access, scopes);
    for (const access of callees) {
      const callee = variableValue(access, scopes);
      if (typeof callee !== "function" || isNative(callee) || builtInExport(callee)) continue;
      this.followSetter(callee, `${path}>${nameOf(access)}`, false, depth - 1);
    }
  }

  /** Functions come first, so that as many writers as possible are known before any data is read. */
  private followReads(): void {
    const scopes = new Map<object, readonly Scope[]>();
    const reads = this.reads.splice(0).map(([fn, path, access]) => {
      if (!scopes.has(fn)) scopes.set(fn, surroundingsOf(fn).scopes);
      return { fn, path, access, isCode: typeof variableValue(access, scopes.get(fn) ?? []) === "function" };
    });
    const hasCode = reads.some(({ isCode }) => isCode);
    for (const { fn, path, access, isCode } of reads) {
      if (hasCode && !isCode) this.reads.push([fn, path, access]);
      else if (isCode || !this.isWritten(access)) this.queueVariable(fn, path, access, scopes.get(fn) ?? []);
    }
  }

  private isWritten(access: Access): boolean {
    const { variable, member } = access;
    if (this.written.has(nameOf(access)) || this.written.has(variable)) return true;
    return member === null && [...this.written].some((name) => name.startsWith(`${variable}.`));
  }

  private queueVariable(fn: object, path: string, access: Access, scopes: readonly Scope[]): void {
    const value = variableValue(access, scopes);
    this.variables.set(fn, [...(this.variables.get(fn) ?? []), [access, value]]);
    const key = `(${nameOf(access)})`;
    this.firm.push({ path: path + key, key, value, hidden: true });
  }
}

function nameOf({ variable, member }: Access): string {
  return member === null ? variable : `${variable}.${member}`;
}

/** Undefined for a global, and for a member that only a getter could give. */
function variableValue({ variable, member }: Access, scopes: readonly Scope[]): unknown {
  const owner = scopes.find((scope) => Object.hasOwn(scope, variable))?.[variable];
  if (member === null || Object(owner) !== owner) return owner;
  if (builtInExport(owner as object)) return undefined;
  const descriptor = Object.getOwnPropertyDescriptor(owner, member);
  if (variable === CELL_SCOPE) return descriptor?.get ? descriptor.get() : descriptor?.value;
  return descriptor && "value" in descriptor ? descriptor.value : owner;
}

function shortHash(data: string | Uint8Array): string {
  return hash("sha1", data, "base64url").slice(0, 8);
}
