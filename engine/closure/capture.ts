// Copies a function, with the code and variables that it uses, at the moment that an operator is called.

import { Recent } from "../values/recent.js";
import { classKey, editionKey, localClasses } from "../values/value-classes.js";
import { withClassKeys } from "../values/value-codec.js";
import type { Class } from "../values/value-layout.js";
import { Uncopyable } from "../values/value-path.js";
import { indexBuiltIns } from "./built-ins.js";
import { CaptureSession, moduleClosure } from "./capture-session.js";
import "./classes.js";
import type { Captured, Closure } from "./closure.js";
import { examine, findExport } from "./code.js";
import { discoverPackages, exportOf } from "./exports.js";
import type { LocalModules } from "./import-choice.js";
import { describeRefusal } from "./refusals.js";
import { selfContainedKey } from "./self-contained.js";
import { builtInChecks } from "./state/checks.js";
import type { SetupCode } from "./world/run-setups.js";

const MIB = 2 ** 20;
const MAX_CLOSURE_BYTES = 128 * MIB;
/** Past this size, importing a local module is cheaper than sending its data with each task. */
const MAX_MODULE_COPY_BYTES = MIB;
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

function newSession(limit: number, localModules?: LocalModules, modules?: readonly string[]): CaptureSession {
  indexBuiltIns();
  discoverPackages();
  return new CaptureSession(limit, localModules, modules);
}

function describe(error: unknown, session: CaptureSession, root: unknown): string | null {
  const advice = session.limit < MAX_BROADCAST_BYTES ? "Use sc.broadcast, or an RDD" : "Make it an RDD";
  return describeRefusal(error, session, root, advice);
}

function captureWith(session: CaptureSession, value: unknown, failure: string): Captured {
  try {
    return session.capture(value);
  } catch (error) {
    const problem = describe(error, session, value);
    if (problem === null) throw error;
    throw new ClosureError(`${failure}: ${problem}.`);
  }
}

/** `value` is a function, an object that holds several, or any data. `operator` is for error messages. */
export function capture(value: unknown, operator: string, limit = MAX_CLOSURE_BYTES): Captured {
  const failure = `${operator} cannot send its argument to the executors`;
  const session = newSession(limit, "copy");
  const { choice } = session;
  try {
    const captured = captureWith(session, value, failure);
    const isLarge = captured.closure.bytes.length > MAX_MODULE_COPY_BYTES && limit === MAX_CLOSURE_BYTES;
    if (choice.copiedFrom.size === 0 || !isLarge || choice.copiedChanges) return captured;
  } catch (error) {
    if (choice.copiedFrom.size === 0 || !(error instanceof ClosureError)) throw error;
  }
  return captureWith(newSession(limit, "import"), value, failure);
}

/** Copies code that is to run everywhere, after importing `modules`. Also gives the values that it only names. */
export function captureSetup(
  code: SetupCode,
  modules: readonly string[],
): { captured: Captured; named: ReadonlySet<object> } {
  const session = newSession(MAX_CLOSURE_BYTES, "setup", modules);
  if (typeof code !== "function") session.variables.push(...Object.entries(code.inputs));
  const captured = captureWith(session, code, "This code cannot run everywhere");
  return { captured, named: session.choice.named };
}

const selfContained = new Recent<string, Captured>(1000);

/** Like `capture`, but a function with no state keeps its closure, which the executors then hold already. */
export function captureOrReuse(fn: object, operator: string): Captured {
  const key = selfContainedKey(fn);
  if (key === null || builtInChecks(key, []).length > 0) return capture(fn, operator);
  return selfContained.obtain(`${process.env.TZ}\n${key}`, () => capture(fn, operator));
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
      return editionKey(type, copy.closure.edition as string);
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
