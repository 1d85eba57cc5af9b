// One call of `capture`. Each class gets a closure of its own, so that a worker defines it once and every closure
// and record of a job agrees on it. Closures borrow the objects that they share with a class.

import { editionKey, localKey } from "../values/value-classes.js";
import type { Class } from "../values/value-layout.js";
import type { Named } from "../values/value-path.js";
import { siteOf } from "./call-site.js";
import { noteLocation, variablesHolding } from "./classes.js";
import type { Captured, CapturedLocals, Closure } from "./closure.js";
import { BROADCAST_VALUE, type ClassCopy, ClosureWriter, type Place, type WriterContext } from "./closure-writer.js";
import { examine } from "./code.js";
import { codeKeyOf, type Header, joinClosure, nextClosureId } from "./format.js";
import { identifyClosure, keepNotes, type WriterNotes } from "./identity/closures.js";
import { ImportChoice, type LocalModules } from "./import-choice.js";
import type { Surroundings } from "./inspector.js";
import { isNodeModule, modulePaths } from "./modules.js";
import { localsOf, signatureOf } from "./signature.js";
import { needsOf, subjectsOfModules } from "./state/uses.js";
import { setupNamed } from "./world/declared.js";
import { noteClosure } from "./world/world.js";

/** Something was learnt that changes what should have been written. */
class StartOver extends Error {}

/** Each batch of instances holds it, so it is short. */
const EDITION_LENGTH = 20;

const moduleClosures = new Map<string, Closure>();
/** A class that has not changed keeps its closure. */
const latestClosures = new WeakMap<Class, WeakRef<Closure>>();
/** The classes and shared variables that must live as long as a closure does. */
const retained = new WeakMap<Closure, unknown>();

function newClosure(header: Header, bytes: Uint8Array, notes?: WriterNotes): Closure {
  const closure: Closure = {
    id: nextClosureId(),
    bytes,
    codeKey: codeKeyOf(header.units),
    modules: modulePaths(header.modules),
  };
  noteClosure(closure, header);
  if (notes) keepNotes(closure, notes);
  if (header.classKeys.length === 0) return closure;
  return Object.assign(closure, { edition: identifyClosure(closure).digest.slice(0, EDITION_LENGTH) });
}

/** A closure that only imports a module, whose classes a task may then meet in records. */
export function moduleClosure(name: string): Closure {
  let closure = moduleClosures.get(name);
  if (!closure) {
    const needs = { subjects: subjectsOfModules([name]), checks: [] };
    const header: Header = {
      units: [],
      modules: [name],
      classes: [],
      broadcasts: [],
      classKeys: [],
      needs,
      onlyImports: true,
    };
    closure = newClosure(header, joinClosure(header, Uint8Array.of(0)));
    moduleClosures.set(name, closure);
  }
  return closure;
}

/** Defined apart from the session, so that the result holds on to none of the user's variables. */
function asCaptured(
  closure: Closure,
  classes: readonly Closure[],
  parts: readonly (() => Closure[])[],
  facts: Pick<Captured, "largest" | "variables" | "locals">,
): Captured {
  return { closure, classes, ...facts, broadcasts: () => [...new Set(parts.flatMap((part) => part()))] };
}

function broadcastClosures(handle: { [BROADCAST_VALUE](): Captured }): () => Closure[] {
  return () => {
    const value = handle[BROADCAST_VALUE]();
    return [value.closure, ...value.broadcasts()];
  };
}

export class CaptureSession implements WriterContext {
  readonly variables: Named[] = [];
  private readonly examined = new Map<object, Surroundings>();
  private readonly copies = new Map<Class, ClassCopy>();
  /** Classes that refer to each other share a closure. */
  private readonly groups = new Map<Class, readonly Class[]>();
  private readonly unfinished: (readonly Class[])[] = [];
  private readonly narrowed = new Set<object>();
  private readonly whole = new Set<object>();

  readonly choice: ImportChoice;
  place: Place = {};

  /** Executors import `modules` before they restore the value. */
  constructor(
    readonly limit: number,
    localModules: LocalModules = "import",
    private readonly modules: readonly string[] = [],
  ) {
    this.choice = new ImportChoice(localModules);
  }

  /** Runs `write` in a new session, again whenever the session learns that it must start over. */
  static attempt<T>(limit: number, write: (session: CaptureSession) => T): T {
    const session = new CaptureSession(limit);
    return session.persist(() => write(session));
  }

  capture(value: unknown): Captured {
    return this.persist(() => this.write(value, []).captured);
  }

  captureClass(type: Class): Captured {
    return this.persist(() => this.copyOf(type).captured);
  }

  examine(fn: object): Surroundings {
    const surroundings = this.examined.get(fn) ?? examine(fn);
    this.examined.set(fn, surroundings);
    noteLocation(fn, surroundings);
    return surroundings;
  }

  copyOf(type: Class): ClassCopy {
    const known = this.copies.get(type);
    if (known) return known;
    const cycleStart = this.unfinished.findIndex((group) => group.includes(type));
    if (cycleStart >= 0) {
      const merged = this.unfinished.slice(cycleStart).flat();
      merged.sort((a, b) => (localKey(a) < localKey(b) ? -1 : 1));
      for (const member of merged) this.groups.set(member, merged);
      throw new StartOver();
    }
    const group = this.groups.get(type) ?? [type];
    for (const member of group) this.variables.push([member.name, member]);
    this.unfinished.push(group);
    const copy = this.write(group, group);
    this.unfinished.pop();
    for (const member of group) this.copies.set(member, copy);
    return copy;
  }

  // An object is never sent both whole and in part, or a change to one would not show in the other.
  narrow(object: object): boolean {
    if (this.whole.has(object)) return false;
    this.narrowed.add(object);
    return true;
  }

  noteWhole(object: object): void {
    this.whole.add(object);
    if (this.narrowed.has(object)) throw new StartOver();
  }

  private persist<T>(attempt: () => T): T {
    for (;;) {
      try {
        return attempt();
      } catch (error) {
        if (!(error instanceof StartOver)) throw error;
        this.place = {};
        this.copies.clear();
        this.narrowed.clear();
        this.unfinished.length = 0;
      }
    }
  }

  private write(value: unknown, ownClasses: readonly Class[], lenders: Iterable<ClassCopy> = []): ClassCopy {
    const writer = new ClosureWriter(this, ownClasses, lenders);
    const { body, objects } = writer.write(value);
    if (writer.duplicates) return this.write(value, ownClasses, writer.lenders);

    const borrowed = [...writer.lenders].map((lender) => lender.captured);
    const handles = [...writer.broadcasts];
    const broadcasts = handles.map((handle) => handle[BROADCAST_VALUE]());
    // A module that was copied from is imported too, since it may set up a package.
    const modules = new Set([...this.modules, ...writer.modules, ...this.choice.copiedFrom]);
    const { units, exports, reads } = writer;
    const header: Header = {
      units,
      ...needsOf({ units, modules, exports, reads }),
      classes: borrowed.map(({ closure }) => closure.id),
      broadcasts: broadcasts.map(({ closure }) => closure.id),
      classKeys: ownClasses.map(localKey),
    };
    const bytes = joinClosure(header, body);
    const latest = ownClasses.length > 0 ? latestClosures.get(ownClasses[0])?.deref() : undefined;
    const notes = { localNames: writer.localNames, exports, effect: writer.effect };
    const closure = latest && Buffer.compare(latest.bytes, bytes) === 0 ? latest : newClosure(header, bytes, notes);
    if (ownClasses.length > 0) latestClosures.set(ownClasses[0], new WeakRef(closure));
    for (const type of ownClasses) editionKey(type, closure.edition as string);
    retained.set(closure, [ownClasses, writer.accumulators, handles]);

    const classes = new Set([
      ...header.modules.filter((name) => !isNodeModule(name)).map(moduleClosure),
      ...header.modules.flatMap((name) => setupNamed(name)?.captured.classes ?? []),
      ...[...borrowed, ...broadcasts].flatMap((part) => part.classes),
      ...(ownClasses.length > 0 ? [closure] : []),
    ]);
    const parts = [...borrowed.map((part) => part.broadcasts), ...handles.map(broadcastClosures)];
    const sizes = [writer.largest, ...borrowed.map((part) => part.largest)].filter((size) => size !== null);
    const largest = sizes.sort((a, b) => b.bytes - a.bytes)[0] ?? null;
    // A function that is given by its name, as in `map(parse)`, is a variable too.
    const named = variablesHolding(new Set([value, ...this.examined.keys()]));
    const variables = [
      ...[...writer.cellVariables, ...named].map(({ keys, value: copied }) => ({
        keys,
        signature: signatureOf(copied),
      })),
      ...borrowed.flatMap((part) => part.variables ?? []),
    ];
    const facts = { largest, variables, locals: this.localsOf(value) };
    return { captured: asCaptured(closure, [...classes], parts, facts), objects, lenders: writer.lenders };
  }

  private localsOf(value: unknown): CapturedLocals | undefined {
    const { location, scopes = [] } = this.examined.get(value as object) ?? {};
    if (!location || siteOf(location.script.file, 0, 0).cell === null) return undefined;
    const signatures = localsOf(value as object, scopes);
    return signatures.size > 0 ? { fn: new WeakRef(value as object), signatures } : undefined;
  }
}
