// The column that says which class each instance has. Its fields are in columns of their own, as a plain object's are.

import { type ByteReader, type ByteWriter, bodyOf } from "./bytes.js";
import { type Column, NumberColumn, readValues } from "./columns.js";
import { compile } from "./compile.js";
import { Instant } from "./instant.js";
import { readIndexes } from "./numbers.js";
import { baseOf } from "./own-state.js";
import { RecordWriter } from "./value-codec.js";
import { classOf } from "./value-layout.js";

/** Whether `object` has a class, and no state but its properties. */
export function isPlainInstance(object: object): boolean {
  const prototype = Object.getPrototypeOf(object);
  if (prototype === null || prototype === Object.prototype || prototype === Instant.prototype) return false;
  return baseOf(object) === "Object" && classOf(prototype) !== null;
}

/** Stores a blank instance of each class, so that the general codec alone names classes and finds them again. */
export class ClassColumn implements Column {
  #blanks = new RecordWriter();
  #prototypes: object[] = [];
  readonly #indexes = new NumberColumn();

  /** Gives false, and adds nothing, for a value that is no plain instance. */
  push(value: object): boolean {
    const prototype = Object.getPrototypeOf(value);
    let index = prototype === this.#prototypes[0] ? 0 : this.#prototypes.indexOf(prototype);
    if (index < 0) {
      if (!isPlainInstance(value) || !this.#canStore(prototype)) return false;
      this.#blanks.add(Object.create(prototype));
      index = this.#prototypes.push(prototype) - 1;
    }
    this.#indexes.push(index);
    return true;
  }

  /** A class that cannot be stored is left to the general codec, whose error gives the path to the instance. */
  #canStore(prototype: object): boolean {
    try {
      new RecordWriter().add(Object.create(prototype));
      return true;
    } catch {
      return false;
    }
  }

  drain(output: ByteWriter, compact: boolean): void {
    const bytes = this.#blanks.finish();
    bodyOf(output.section(0, bytes.length)).set(bytes);
    this.#indexes.drain(output, compact);
    this.#blanks = new RecordWriter();
    this.#prototypes = [];
  }
}

/** Takes the values of an instance's fields. */
type Maker = new (...fields: unknown[]) => object;

const makers = new WeakMap<object, Map<string, Maker>>();

/** Whether assigning `key` to an instance would run a setter, or be refused. */
function isGuarded(prototype: object, key: string): boolean {
  for (let link = prototype; link !== null; link = Object.getPrototypeOf(link)) {
    const descriptor = Object.getOwnPropertyDescriptor(link, key);
    if (descriptor) return !descriptor.writable;
  }
  return false;
}

/** A constructor that runs none of the class's code. */
function makerFor(prototype: object, keys: readonly string[]): Maker {
  const byKeys = makers.get(prototype) ?? new Map<string, Maker>();
  makers.set(prototype, byKeys);
  const text = JSON.stringify(keys);
  let maker = byKeys.get(text);
  if (!maker) {
    const statements = keys.map((key, i) =>
      isGuarded(prototype, key)
        ? `Object.defineProperty(this, ${JSON.stringify(key)}, { value: f${i}, writable: true, enumerable: true, configurable: true });`
        : `this[${JSON.stringify(key)}] = f${i};`,
    );
    maker = compile<Maker>(`function (${keys.map((_, i) => `f${i}`)}) { ${statements.join(" ")} }`);
    maker.prototype = prototype;
    byKeys.set(text, maker);
  }
  return maker;
}

/** The constructor for each instance. */
export function readClasses(input: ByteReader, keys: readonly string[]): Maker[] {
  const byIndex = readValues(input).map((blank) => makerFor(Object.getPrototypeOf(blank), keys));
  const indexes = readIndexes(input);
  const each = new Array<Maker>(indexes.length);
  for (let i = 0; i < indexes.length; i++) each[i] = byIndex[indexes[i]];
  return each;
}
