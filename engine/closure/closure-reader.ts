import { createRequire } from "node:module";
import { corrupt } from "../values/value-bytes.js";
import type { Class } from "../values/value-layout.js";
import { memberPath, type Named } from "../values/value-path.js";
import { define, ValueReader } from "../values/value-reader.js";
import type { Export } from "./built-ins.js";
import type { Factory, Instance } from "./compile.js";
import { follow } from "./exports.js";
import { ClosureTag, displayName, type Unit } from "./format.js";

/** A class that outlives its task. Only its variables and static fields are set afresh for the next. */
export interface KeptClass {
  readonly type: object;
  readonly instance: Instance;
  /** Its static keys before any task ran. */
  keys?: ReadonlySet<PropertyKey>;
}

/** What a closure refers to outside its own bytes. All of it is ready before reading starts. */
export interface ReaderContext {
  readonly units: readonly Unit[];
  readonly factories: readonly Factory[];
  /** By object number. */
  readonly keptClasses: Map<number, KeptClass>;
  namespace(module: string): object;
  borrow(closure: number, index: number): object;
  broadcast(id: number): object;
  /** The task's copy of an accumulator, which is `zero` if it has none yet. */
  accumulator(id: number, zero: object): object;
}

export interface Restored {
  readonly value: unknown;
  /** Every object that was created, by number. */
  readonly objects: readonly object[];
  /** The part of `objects` that a task should leave unchanged: all but the accumulators. */
  readonly watched: readonly object[];
  readonly withAccessors: ReadonlySet<object>;
  /** For binary data, the bytes of the closure that it was copied from. */
  readonly sources: ReadonlyMap<object, Uint8Array>;
  readonly variables: readonly Named[];
  /** What it took from modules. */
  readonly imported: readonly Imported[];
}

export interface Imported extends Export {
  readonly value: object;
}

const symbols = new Map<string, symbol>();

/** The mirror of `ClosureWriter`. */
export class ClosureReader extends ValueReader {
  private readonly variables: Named[] = [];
  private readonly imported: Imported[] = [];
  private readonly withAccessors = new Set<object>();
  private readonly sources = new Map<object, Uint8Array>();
  private readonly accumulated = new Set<object>();
  /** The path of the variable that is being read. */
  private path = "";

  constructor(
    body: Uint8Array,
    private readonly context: ReaderContext,
  ) {
    super(body);
  }

  read(): Restored {
    const value = this.root();
    const { objects, variables, withAccessors, sources, accumulated, imported } = this;
    const watched = accumulated.size > 0 ? objects.filter((object) => !accumulated.has(object)) : objects;
    return { value, objects, watched, withAccessors, sources, variables, imported };
  }

  protected prototype(): object {
    return this.value() as object;
  }

  protected override copiedBinary(binary: object, source: Uint8Array): void {
    this.sources.set(binary, source);
  }

  protected accessor(object: object, key: string | symbol, enumerable: boolean): void {
    const [get, set] = [this.value(), this.value()] as [() => unknown, () => void];
    Object.defineProperty(object, key, { get, set, enumerable, configurable: true });
    this.withAccessors.add(object);
  }

  protected extension(tag: number): unknown {
    const { input, context } = this;
    switch (tag) {
      case ClosureTag.function:
        return this.function();
      case ClosureTag.view:
        return this.view();
      case ClosureTag.export:
        return this.export();
      case ClosureTag.borrowed:
        return context.borrow(input.varint(), input.varint());
      case ClosureTag.prototypeOf:
        return (this.value() as Class).prototype;
      case ClosureTag.symbol:
        return uniqueSymbol(this.string());
      case ClosureTag.broadcast:
        return context.broadcast(input.varint());
      case ClosureTag.accumulator:
        return this.accumulator();
      case ClosureTag.require:
        return createRequire(this.string());
      case ClosureTag.driverOnly:
        return driverOnly(this.string());
      default:
        throw corrupt(`tag ${tag} is unknown`);
    }
  }

  private export(): unknown {
    const module = this.string();
    const path = Array.from({ length: this.input.varint() }, () => this.string());
    const value = follow(this.context.namespace(module), path);
    if (value === undefined) throw new Error(`On the executor, ${module} does not export ${path.join(".")}`);
    this.imported.push({ module, path, value: value as object });
    return value;
  }

  private accumulator(): object {
    const id = this.input.varint();
    const first = this.objects.length;
    const zero = this.value() as object;
    for (const object of this.objects.slice(first)) this.accumulated.add(object);
    return this.context.accumulator(id, zero);
  }

  private function(): object {
    const number = this.input.varint();
    const unit = this.context.units[number];
    const isClass = this.input.byte() === 1;
    const name = this.string();
    const superclass = this.value();
    const early = this.bindings(unit);

    let kept = this.context.keptClasses.get(this.objects.length);
    if (!kept) {
      const instance = this.context.factories[number]();
      instance.bind(early);
      kept = { type: instance.create(superclass), instance };
      if (Reflect.get(kept.type, "name") !== name) Object.defineProperty(kept.type, "name", { value: name });
      if (isClass) this.context.keptClasses.set(this.objects.length, kept);
    }
    const { type, instance } = kept;
    this.objects.push(type);
    this.defer(() => {
      instance.bind(this.bindings(unit));
      this.properties(type);
      if (isClass) this.classState(kept);
    });
    return type;
  }

  private classState(kept: KeptClass): void {
    const { prototype, name } = kept.type as Class;
    const parent = this.value() as object | null | undefined;
    if (parent !== undefined) Object.setPrototypeOf(prototype, parent);
    this.properties(prototype);
    this.variables.push([name, kept.type]);
    kept.keys ??= new Set(Object.keys(kept.type));
    for (const key of Object.keys(kept.type)) if (!kept.keys.has(key)) Reflect.deleteProperty(kept.type, key);
  }

  private bindings(unit: Unit): unknown[] {
    return unit.names.map((name) => this.variable(displayName(name)));
  }

  private variable(path: string): unknown {
    this.path = path;
    const value = this.value();
    if (Object(value) === value) this.variables.push([path, value]);
    return value;
  }

  private view(): object {
    const { path } = this;
    const view = {};
    for (let count = this.input.varint(); count > 0; count--) {
      const key = this.string();
      define(view, key, this.variable(memberPath(path, key)));
    }
    return view;
  }
}

/** `label` is the symbol's number on the driver, then its description. */
function uniqueSymbol(label: string): symbol {
  const symbol = symbols.get(label) ?? Symbol(label.replace(/^\d+ /, ""));
  symbols.set(label, symbol);
  return symbol;
}

/** Stands in for an RDD or the context in a method that is meant for the driver. */
function driverOnly(reason: string): object {
  const refuse = (): never => {
    throw new Error(reason);
  };
  return new Proxy(() => {}, { get: refuse, set: refuse, apply: refuse, construct: refuse });
}
