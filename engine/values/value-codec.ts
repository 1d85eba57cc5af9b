// The general encoding of records, for whatever does not fit typed columns. docs/formats.md gives the bytes.

import { ByteOutput, corrupt, TooLarge } from "./value-bytes.js";
import { classKey, isPackageFunction, isShared, resolveClass } from "./value-classes.js";
import { type Class, classOf, refuseDriverOnly } from "./value-layout.js";
import { pathTo, Uncopyable } from "./value-path.js";
import { ValueReader } from "./value-reader.js";
import { FORMAT_VERSION, Tag } from "./value-tags.js";
import { ValueWriter } from "./value-writer.js";

const MAX_BYTES = 2 ** 30;

const UNAWAITED = "is a Promise. Await it in mapPartitions, whose function may be async";

let keyOf: (type: Class) => string = classKey;

/** Lets `hook` name the classes that `encode` meets, and so learn of them. */
export function withClassKeys<T>(hook: (type: Class) => string, encode: () => T): T {
  const outer = keyOf;
  keyOf = hook;
  try {
    return encode();
  } finally {
    keyOf = outer;
  }
}

/** From now on, refuses instances of a class that was declared in this process, since no other could read them. */
export function refuseLocalClasses(): void {
  keyOf = (type): string => {
    if (isShared(type)) return classKey(type);
    throw new Uncopyable(type, "was declared inside a task or is private to a module. Declare it outside the function");
  };
}

export class RecordWriter extends ValueWriter {
  protected readonly keepsAccessors = false;
  /** The classes and the packages' functions that have been named, with their numbers. */
  private readonly named = new Map<Class, number>();
  private count = 0;

  constructor() {
    super(MAX_BYTES);
  }

  /** Copies a record at once, so that it may be changed afterwards. Gives the bytes that it took. */
  add(record: unknown): number {
    const before = this.output.length;
    if (this.objects.size > 0) this.objects.clear();
    try {
      this.root(record);
    } catch (error) {
      throw explain(error, record);
    }
    this.count++;
    return this.output.length - before;
  }

  /** The objects in the record that was added last. */
  get lastObjects(): Iterable<object> {
    return this.objects.keys();
  }

  finish(): Uint8Array {
    const head = new ByteOutput(MAX_BYTES);
    head.byte(FORMAT_VERSION);
    head.varint(this.count);
    return new Uint8Array(Buffer.concat([head.finish(), this.output.finish()]));
  }

  protected function(value: object): void {
    refuseDriverOnly(value);
    if (!isPackageFunction(value)) {
      throw new Uncopyable(value, "is a function. Keep only data in records, or make it a method of a class");
    }
    this.output.byte(Tag.packageFunction);
    this.name(value);
  }

  protected uniqueSymbol(value: symbol): void {
    throw new Uncopyable(value, "is a symbol that no other process knows. Use Symbol.for or a string");
  }

  protected prototype(prototype: object, instance: object): void {
    const type = classOf(prototype);
    if (!type) throw new Uncopyable(instance, "inherits from an object that belongs to no class");
    try {
      this.name(type);
    } catch (error) {
      if (!(error instanceof Uncopyable)) throw error;
      throw new Uncopyable(instance, `has the class ${type.name}, which ${error.reason}`);
    }
  }

  private name(type: Class): void {
    const index = this.named.get(type);
    this.output.varint(index ?? this.named.size);
    if (index !== undefined) return;
    this.named.set(type, this.named.size);
    this.string(type.name);
    this.string(keyOf(type));
  }
}

function explain(error: unknown, record: unknown): unknown {
  if (error instanceof TooLarge) return new RangeError("A value takes more than 1 GiB. Split it into smaller ones.");
  if (!(error instanceof Uncopyable)) return error;
  const path = pathTo(error.value, [["record", record]]) ?? "a part of it";
  const reason = error.value instanceof Promise ? UNAWAITED : error.reason.replace(/\.$/, "");
  return new TypeError(`Cannot store or send a record: ${path} ${reason}.`);
}

class RecordReader extends ValueReader {
  private readonly named: Class[] = [];

  read(): unknown[] {
    const version = this.input.byte();
    if (version < 1 || version > FORMAT_VERSION)
      throw corrupt(`format ${version} is unknown, or needs a newer Kindling`);
    const records: unknown[] = [];
    for (let count = this.input.varint(); count > 0; count--) {
      records.push(this.root());
      if (this.objects.length > 0) this.objects = [];
    }
    if (this.input.remaining > 0) throw corrupt("bytes follow the last record");
    return records;
  }

  protected prototype(): object {
    return this.name().prototype;
  }

  protected extension(tag: number): Class {
    if (tag !== Tag.packageFunction) throw corrupt(`tag ${tag} is unknown`);
    return this.name();
  }

  private name(): Class {
    const index = this.input.varint();
    if (index === this.named.length) this.named.push(resolveClass(this.string(), this.string()));
    return this.pick(this.named, index);
  }

  protected accessor(): never {
    throw corrupt("a record has a getter");
  }
}

/** Throws, naming the path, if a value holds something that would not come back the same. */
export function encodeValues(values: readonly unknown[]): Uint8Array {
  const writer = new RecordWriter();
  for (const value of values) writer.add(value);
  return writer.finish();
}

/** Gives fresh values, which share nothing with each other or with `bytes`. */
export function decodeValues(bytes: Uint8Array): unknown[] {
  return new RecordReader(bytes).read();
}
