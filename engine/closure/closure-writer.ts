import { join } from "node:path";
import { types } from "node:util";
import { type Class, classOf, driverOnlyReason, refuseDriverOnly } from "../values/value-layout.js";
import { memberPath, type Named, Uncopyable } from "../values/value-path.js";
import { ValueWriter } from "../values/value-writer.js";
import { AccumulatorV2, accumulatorId } from "./accumulator.js";
import { builtInExport, type Export } from "./built-ins.js";
import { makerOf } from "./classes.js";
import type { Captured, Closure } from "./closure.js";
import { type Code, changedMembers, codeOf, findExport, isRequire, ownStatics } from "./code.js";
import { exportOf } from "./exports.js";
import { BROADCAST_VALUE, CELL_SCOPE, ClosureTag, displayName, EVERYWHERE, SUPERCLASS, type Unit } from "./format.js";
import type { LocalName } from "./identity/closures.js";
import { Reason } from "./identity/reasons.js";
import type { ImportChoice, Outdated } from "./import-choice.js";
import type { Surroundings } from "./inspector.js";
import { isPackageFile } from "./modules.js";
import { sourceOf } from "./source.js";
import type { Usage } from "./usage.js";
import { type Binding, canNarrow, refuseReading } from "./variables.js";
import { declaredValues } from "./world/declared.js";
import { EnvironmentReads } from "./world/environment.js";

export { BROADCAST_VALUE };

export interface BroadcastHandle {
  [BROADCAST_VALUE](): Captured;
}

/** The closure of one class, or of several that refer to each other. */
export interface ClassCopy {
  readonly captured: Captured;
  readonly objects: ReadonlyMap<object, number>;
  /** The copies that it borrows from, directly or not. */
  readonly lenders: ReadonlySet<ClassCopy>;
}

/** What the writers of one capture share. */
export interface WriterContext {
  readonly limit: number;
  /** Every variable met so far, for the paths in errors. */
  readonly variables: Named[];
  examine(fn: object): Surroundings;
  copyOf(type: Class): ClassCopy;
  /** Asks to send only some members of an object. */
  narrow(object: object): boolean;
  noteWhole(object: object): void;
  readonly choice: ImportChoice;
  place: Place;
}

/** Where a writer is, in terms that the user knows. An error leaves it as it was. */
export interface Place {
  /** The user's variable that is being written. */
  readonly variable?: string;
  /** The package that made the object or function that is being written, or one that leads to it. */
  readonly maker?: string;
  readonly outdated?: Outdated;
}

const symbolIds = new WeakMap<symbol, number>();
let nextSymbolId = 0;

// These are defined apart from the writer, so that what they give holds on to none of the user's variables.
const fixedClosure = (closure: Closure) => (): Closure => closure;
const broadcastClosure = (handle: BroadcastHandle) => (): Closure => handle[BROADCAST_VALUE]().closure;

/** Writes a value with the code and the variables that it reaches. */
export class ClosureWriter extends ValueWriter {
  readonly units: Unit[] = [];
  readonly modules = new Set<string>();
  readonly exports: Export[] = [];
  readonly reads = new EnvironmentReads();
  readonly lenders = new Set<ClassCopy>();
  readonly broadcasts = new Set<BroadcastHandle>();
  readonly accumulators = new Set<object>();
  readonly localNames: LocalName[] = [];
  /** The cells' variables that it copied, or the parts of them that it did. */
  readonly cellVariables: { readonly keys: readonly string[]; readonly value: unknown }[] = [];
  /** An effect that the value is there to have. */
  effect: string | undefined;
  largest: Captured["largest"] = null;
  protected readonly keepsAccessors = true;
  private readonly borrowable = new Map<object, ClassCopy>();
  private readonly unitNumbers = new Map<string, number>();
  /** The file of the function whose variables are being written. */
  private file = join(process.cwd(), "notebook");

  /** `ownClasses` are written in full. Any other class is borrowed from its own closure. */
  constructor(
    private readonly context: WriterContext,
    private readonly ownClasses: readonly Class[],
    lenders: Iterable<ClassCopy>,
  ) {
    super(context.limit);
    for (const lender of lenders) this.borrowFrom(lender);
  }

  write(value: unknown): { body: Uint8Array; objects: ReadonlyMap<object, number> } {
    this.root(value);
    return { body: this.output.finish(), objects: this.objects };
  }

  /** Whether it copied an object before it learnt that a class has it too. */
  get duplicates(): boolean {
    return [...this.borrowable.keys()].some((object) => this.objects.has(object));
  }

  protected override object(object: object): void {
    if (this.reference(object) || this.special(object)) return;
    const owner = classOf(object);
    if (owner) {
      this.output.byte(ClosureTag.prototypeOf);
      this.value(owner);
    } else if (BROADCAST_VALUE in object) this.broadcast(object as BroadcastHandle);
    else if (object instanceof AccumulatorV2) this.accumulator(object);
    else {
      this.context.noteWhole(object);
      this.within(object, () => super.object(object));
    }
  }

  protected override defer(write: () => void): void {
    const { place } = this.context;
    super.defer(() => {
      this.context.place = place;
      write();
    });
  }

  /** Runs `write`, with the place saying what an error should know about `value`. */
  private within(value: object, write: () => void): void {
    const { context } = this;
    const { place } = context;
    const maker = place.maker ?? makerOf(value) ?? undefined;
    const outdated = place.outdated ?? context.choice.outdated(value) ?? undefined;
    if (maker !== place.maker || outdated !== place.outdated) context.place = { ...place, maker, outdated };
    write();
    context.place = place;
  }

  protected function(fn: object): void {
    if (this.reference(fn) || this.special(fn)) return;
    if (isRequire(fn)) {
      this.tagged(ClosureTag.require, this.file);
      this.effect ??= Reason.loads;
      return;
    }
    const surroundings = this.context.examine(fn);
    const exported = findExport(fn, surroundings);
    if (exported && this.context.choice.imports(fn, exported)) this.export(fn, exported);
    else this.within(fn, () => this.copyFunction(fn, codeOf(fn, surroundings)));
  }

  private copyFunction(fn: object, code: Code): void {
    this.context.choice.checkCopy(fn, code);
    if (code.isClass && !this.ownClasses.includes(fn as Class)) {
      this.borrowFrom(this.context.copyOf(fn as Class));
      this.special(fn);
    } else this.code(fn, code);
  }

  protected prototype(prototype: object): void {
    this.value(prototype);
  }

  protected uniqueSymbol(symbol: symbol): void {
    if (!symbolIds.has(symbol)) symbolIds.set(symbol, nextSymbolId++);
    this.tagged(ClosureTag.symbol, `${symbolIds.get(symbol)} ${symbol.description ?? ""}`);
  }

  /** Writes the objects and functions that are named, not copied. */
  protected special(value: object): boolean {
    const lender = this.borrowable.get(value);
    if (lender) {
      this.output.byte(ClosureTag.borrowed);
      this.closureId(fixedClosure(lender.captured.closure));
      this.output.varint(lender.objects.get(value) as number);
      return true;
    }
    const reason = driverOnlyReason(value);
    // A class is sent whole, and may well have methods that are meant only for the driver.
    if (reason !== null && this.ownClasses.length > 0) {
      this.tagged(ClosureTag.driverOnly, reason);
      return true;
    }
    refuseDriverOnly(value);
    const exported = builtInExport(value) ?? exportOf(value);
    if (exported && this.context.choice.imports(value, exported)) {
      this.reads.readsAll ||= value === process.env;
      this.export(value, exported);
      return true;
    }
    if (types.isProxy(value))
      throw new Uncopyable(value, `is a Proxy, which cannot be copied. Declare it in ${EVERYWHERE}`);
    return false;
  }

  private borrowFrom(copy: ClassCopy): void {
    for (const lender of [...copy.lenders, copy]) {
      if (this.lenders.has(lender)) continue;
      this.lenders.add(lender);
      for (const object of lender.objects.keys()) if (!this.borrowable.has(object)) this.borrowable.set(object, lender);
    }
  }

  protected export(_value: object, { module, path }: Export): void {
    this.modules.add(module);
    this.exports.push({ module, path });
    const start = this.output.length;
    this.tagged(ClosureTag.export, module);
    this.localNames.push({ start, end: this.output.length, meaning: module });
    this.output.varint(path.length);
    for (const key of path) this.string(key);
  }

  private broadcast(handle: BroadcastHandle): void {
    this.broadcasts.add(handle);
    this.output.byte(ClosureTag.broadcast);
    this.closureId(broadcastClosure(handle));
  }

  private closureId(meaning: () => Closure): void {
    const start = this.output.length;
    this.output.varint(meaning().id);
    this.localNames.push({ start, end: this.output.length, meaning });
  }

  private accumulator(accumulator: AccumulatorV2<unknown, unknown>): void {
    this.accumulators.add(accumulator);
    this.effect ??= Reason.accumulator;
    this.output.byte(ClosureTag.accumulator);
    this.output.varint(accumulatorId(accumulator));
    const zero = accumulator.copyAndReset();
    this.context.variables.push([accumulator.name ?? "accumulator", zero]);
    if (zero === accumulator || !zero.isZero()) {
      throw new Uncopyable(
        accumulator,
        "must give a new accumulator from copy(), for which isZero() holds after reset()",
      );
    }
    super.object(zero);
  }

  private code(fn: object, { unit, bindings, isClass }: Code): void {
    const text = JSON.stringify(unit);
    if (!this.unitNumbers.has(text)) this.unitNumbers.set(text, this.units.push(unit) - 1);
    this.output.byte(ClosureTag.function);
    this.output.varint(this.unitNumbers.get(text) as number);
    this.output.byte(Number(isClass));
    this.string(String(Object.getOwnPropertyDescriptor(fn, "name")?.value ?? ""));
    this.value(unit.kind === "class" && unit.expression.includes(SUPERCLASS) ? Object.getPrototypeOf(fn) : null);
    this.bindings(bindings, unit, true);
    this.objects.set(fn, this.objects.size);
    for (const variable of sourceOf(fn).variables) {
      const isGlobal = ["process", "globalThis"].includes(variable.name) && !unit.names.includes(variable.name);
      if (isGlobal) this.reads.noteUsage(Reflect.get(globalThis, variable.name), variable);
    }

    this.defer(() => {
      this.bindings(bindings, unit, false);
      this.properties(fn, ownStatics(fn));
      if (!isClass) return;
      const { prototype } = fn as Class;
      this.value(unit.kind === "class" ? undefined : Object.getPrototypeOf(prototype));
      this.properties(prototype, changedMembers(prototype, fn));
    });
  }

  private bindings(bindings: readonly Binding[], unit: Unit, onlyEarly: boolean): void {
    for (const { variable, value } of bindings) {
      this.file = unit.file;
      if (onlyEarly && !variable.early) this.value(undefined);
      else this.variable(displayName(variable.name), value, variable, variable.name === CELL_SCOPE ? [] : null);
    }
  }

  /** `keys` lead to the value from the cells' scope, if it was reached from there. */
  private variable(path: string, value: unknown, usage: Usage, keys: readonly string[] | null): void {
    const isCellScope = keys?.length === 0;
    const { context } = this;
    const { place } = context;
    if (!isCellScope && !isPackageFile(this.file) && !this.file.startsWith("kindling:")) {
      context.place = { variable: path.split(/[.[]/)[0], outdated: place.outdated };
    }
    this.variableValue(path, value, usage, keys);
    context.place = place;
  }

  private variableValue(path: string, value: unknown, usage: Usage, keys: readonly string[] | null): void {
    this.reads.noteUsage(value, usage);
    // A class may have methods that are meant only for the driver.
    if (value instanceof AccumulatorV2 && this.ownClasses.length === 0) {
      this.context.variables.push([path, value]);
      refuseReading(value, usage);
    }
    if (value === process.env) {
      this.export(process.env, builtInExport(process.env) as Export);
      return;
    }
    const isDeclared = declaredValues.has(value as object) && !this.context.choice.outdated(value as object);
    if (keys?.length === 0 || (!isDeclared && canNarrow(value, usage) && this.context.narrow(value))) {
      this.output.byte(ClosureTag.view);
      this.output.varint(usage.members.size);
      for (const [key, member] of usage.members) {
        this.string(key);
        this.variable(memberPath(path, key), Reflect.get(value as object, key), member, keys && [...keys, key]);
      }
      return;
    }
    this.context.variables.push([path, value]);
    if (keys) this.cellVariables.push({ keys, value });
    const start = this.output.length;
    this.value(value);
    const bytes = this.output.length - start;
    if (bytes > (this.largest?.bytes ?? 0)) this.largest = { path, bytes };
  }
}
