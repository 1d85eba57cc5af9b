// Copies a function, with the code and variables that it uses, at the moment that an operator is called.

import { Recent } from "../values/recent.js";
import { TooLarge } from "../values/value-bytes.js";
import { classKey, localClasses, localKey } from "../values/value-classes.js";
import { withClassKeys } from "../values/value-codec.js";
import type { Class } from "../values/value-layout.js";
import { pathTo, Uncopyable } from "../values/value-path.js";
import { indexGlobals, indexNodeModules } from "./built-ins.js";
import { CaptureSession, moduleClosure } from "./capture-session.js";
import "./classes.js";
import type { Captured, Closure } from "./closure.js";
import { examine, findExport } from "./code.js";
import { discoverPackages, exportOf } from "./exports.js";
import { selfContainedKey } from "./self-contained.js";
import { standardGlobals } from "./syntax.js";

const MIB = 2 ** 20;
const MAX_CLOSURE_BYTES = 128 * MIB;
export const MAX_BROADCAST_BYTES = 1024 * MIB;

/** Something that a function uses cannot be sent to the executors. */
class ClosureError extends Error {
  override readonly name = "ClosureError";
}

/** Class definitions, and the broadcasts that their methods read. */
export interface CapturedClasses {
  readonly classes: Closure[];
  broadcasts(): Closure[];
}

let globalsIndexed = false;

function newSession(limit: number): CaptureSession {
  if (!globalsIndexed) indexGlobals(standardGlobals());
  globalsIndexed = true;
  indexNodeModules();
  discoverPackages();
  return new CaptureSession(limit);
}

/** What went wrong, starting with the path to the culprit, or null for an error that is not about copying. */
function describe(error: unknown, session: CaptureSession, root: unknown): string | null {
  if (error instanceof TooLarge) {
    const last = session.variables.at(-1)?.[0];
    const advice = session.limit < MAX_BROADCAST_BYTES ? "Use sc.broadcast, or an RDD" : "Make it an RDD";
    return `${last ? `with ${last} ` : ""}it passes the limit of ${session.limit / MIB} MiB. ${advice}`;
  }
  if (!(error instanceof Uncopyable)) return null;
  const path = pathTo(error.value, session.variables) ?? pathTo(error.value, [["value", root]]);
  const isAnonymous = typeof error.value === "function" && (error.value === root || path === null);
  return `${isAnonymous ? "the function" : (path ?? "a value")} ${error.reason.replace(/\.$/, "")}`;
}

/** `value` is a function, an object that holds several, or any data. `operator` is for error messages. */
export function capture(value: unknown, operator: string, limit = MAX_CLOSURE_BYTES): Captured {
  const session = newSession(limit);
  try {
    return session.capture(value);
  } catch (error) {
    const problem = describe(error, session, value);
    if (problem === null) throw error;
    throw new ClosureError(`${operator} cannot send its argument to the executors: ${problem}.`);
  }
}

const selfContained = new Recent<string, Captured>(1000);

/** Like `capture`, but a function with no state keeps its closure, which the executors then hold already. */
export function captureOrReuse(fn: object, operator: string): Captured {
  const key = selfContainedKey(fn);
  return key === null ? capture(fn, operator) : selfContained.obtain(key, () => capture(fn, operator));
}

/** Gathers the closures that define some classes. */
class ClassCollector {
  private readonly keys = new Map<Class, string>();
  private readonly classes = new Set<Closure>();
  private readonly copies: Captured[] = [];

  /** Gives the key under which records name the class. */
  add(type: Class): string {
    const key = this.keys.get(type) ?? this.collect(type);
    this.keys.set(type, key);
    return key;
  }

  finish(): CapturedClasses {
    const { classes, copies } = this;
    return { classes: [...classes], broadcasts: () => [...new Set(copies.flatMap((copy) => copy.broadcasts()))] };
  }

  private collect(type: Class): string {
    const session = newSession(MAX_CLOSURE_BYTES);
    const exported = exportOf(type) ?? findExport(type, examine(type));
    if (exported) {
      this.classes.add(moduleClosure(exported.module));
      return classKey(type);
    }
    try {
      const copy = session.captureClass(type);
      this.copies.push(copy);
      for (const closure of copy.classes) this.classes.add(closure);
      return `${localKey(type)}@${copy.closure.id}`;
    } catch (error) {
      const problem = describe(error, session, undefined);
      throw problem === null ? error : new Uncopyable(type, `cannot be sent: ${problem}`);
    }
  }
}

/** Copies the classes of all the instances that `encode` puts in records. */
export function collectClasses<T>(encode: () => T): CapturedClasses & { result: T } {
  const collector = new ClassCollector();
  const result = withClassKeys((type) => collector.add(type), encode);
  return { result, ...collector.finish() };
}

/** Copies every class that a stored file might name: those of the cells, and those that jobs have used. */
export function knownClasses(): CapturedClasses {
  const collector = new ClassCollector();
  for (const type of localClasses()) {
    try {
      collector.add(type);
    } catch (error) {
      // The file may not need it. If it does, reading a record says that the class is missing.
      if (!(error instanceof Uncopyable)) throw error;
    }
  }
  return collector.finish();
}
