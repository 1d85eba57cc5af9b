// The driver merges the results of `reduce` and its kin with the user's function, long after the call. It uses a copy,
// so that its variables are what the tasks' were.

import { AccumulatorV2 } from "./accumulator.js";
import { isNative } from "./built-ins.js";
import { CaptureSession } from "./capture-session.js";
import { ClosureReader } from "./closure-reader.js";
import { BROADCAST_VALUE, ClosureWriter } from "./closure-writer.js";
import { codeOf, examine, findExport, isRequire } from "./code.js";
import { compileUnits } from "./compile.js";
import { ClosureTag, codeKeyOf } from "./format.js";
import { sourceOf } from "./source.js";
import { standardGlobals } from "./syntax.js";

/** Copies variables, and keeps the driver's own classes, imports, symbols and shared variables. */
class DriverWriter extends ClosureWriter {
  readonly kept: unknown[] = [];

  protected override object(object: object): void {
    if (BROADCAST_VALUE in object || object instanceof AccumulatorV2) this.keep(object);
    else super.object(object);
  }

  protected override function(fn: object): void {
    if (this.reference(fn) || this.special(fn)) return;
    const surroundings = examine(fn);
    if (isRequire(fn) || findExport(fn, surroundings) || codeOf(fn, surroundings).isClass) this.keep(fn);
    else super.function(fn);
  }

  protected override export(value: object): void {
    this.keep(value);
  }

  protected override uniqueSymbol(symbol: symbol): void {
    this.keep(symbol);
  }

  private keep(value: unknown): void {
    this.output.byte(ClosureTag.borrowed);
    this.output.varint(0);
    this.output.varint(this.kept.push(value) - 1);
  }
}

function usesOnlyGlobals(fn: object): boolean {
  const names = sourceOf(fn).variables.map(({ name }) => name);
  if (names.length === 0) return true;
  if (!names.every((name) => standardGlobals().has(name))) return false;
  return !examine(fn).scopes.some((scope) => names.some((name) => Object.hasOwn(scope, name)));
}

/** `fn` with its variables as they are now. Call it once `capture` has accepted `fn`, in the same turn. */
export function driverCopy<F extends object>(fn: F): F {
  if (!isNative(fn) && usesOnlyGlobals(fn)) return fn;
  return CaptureSession.attempt(Infinity, (session) => {
    const writer = new DriverWriter(session, [], []);
    const { body } = writer.write(fn);
    const { units, kept } = writer;
    const unused = (): never => {
      throw new Error("The driver's copy of a function borrows all that it does not copy");
    };
    return new ClosureReader(body, {
      units,
      factories: compileUnits(codeKeyOf(units), units),
      keptClasses: new Map(),
      borrow: (_closure, index) => kept[index] as object,
      namespace: unused,
      broadcast: unused,
      accumulator: unused,
    }).read().value as F;
  });
}
