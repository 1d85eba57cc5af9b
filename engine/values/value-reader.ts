import { type Place, type ViewType, viewOf } from "./binary.js";
import { defineComputed } from "./getters.js";
import { ByteInput, corrupt } from "./value-bytes.js";
import { ValueMap } from "./value-map.js";
import { BINARY_TYPES, ERROR_TYPES, INLINE_DEPTH, PropertyFlag, Tag } from "./value-tags.js";

interface KeyList {
  readonly keys: readonly string[];
  /** A prototype under which assigning these keys is the same as defining them. */
  assignableUnder?: object | null;
}

export function define(object: object, key: PropertyKey, value: unknown, enumerable = true): void {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

/** The mirror of `ValueWriter`. It runs none of the user's code: no constructor, setter or overridden method. */
export abstract class ValueReader {
  protected readonly input: ByteInput;
  protected objects: object[] = [];
  private readonly deferred: (() => void)[] = [];
  /** What waits for the root to be whole. */
  private readonly finishers: (() => void)[] = [];
  private readonly shapes: KeyList[] = [];
  private depth = 0;

  constructor(bytes: Uint8Array) {
    this.input = new ByteInput(bytes);
  }

  /** Reads what follows `Tag.prototype`. */
  protected abstract prototype(): object;
  /** Reads a function, or a value whose tag is not one of `Tag`. */
  protected abstract extension(tag: number): unknown;
  /** Reads a getter and a setter, and defines them. */
  protected abstract accessor(object: object, key: string | symbol, enumerable: boolean): void;

  protected root(): unknown {
    const value = this.value();
    if (this.deferred.length === 0 && this.finishers.length === 0) return value;
    for (const read of this.deferred) read();
    this.deferred.length = 0;
    for (const finish of this.finishers.splice(0)) finish();
    return value;
  }

  protected defer(read: () => void): void {
    this.deferred.push(read);
  }

  protected value(): unknown {
    const { input } = this;
    const tag = input.byte();
    switch (tag) {
      case Tag.undefined:
        return undefined;
      case Tag.null:
        return null;
      case Tag.false:
        return false;
      case Tag.true:
        return true;
      case Tag.natural:
        return input.varint();
      case Tag.negative:
        return -input.varint();
      case Tag.double:
        return input.double();
      case Tag.utf8:
        return input.text("utf8");
      case Tag.utf16:
        return input.text("utf16le");
      case Tag.bigint:
        return this.bigint();
      case Tag.registeredSymbol:
        return Symbol.for(this.string());
      case Tag.wellKnownSymbol:
        return this.wellKnownSymbol();
      case Tag.nullPrototype:
        return this.object(input.byte(), null);
      case Tag.prototype: {
        const prototype = this.prototype();
        return this.object(input.byte(), prototype);
      }
      default:
        return tag > Tag.valueMap ? this.extension(tag) : this.object(tag);
    }
  }

  protected string(): string {
    const tag = this.input.byte();
    if (tag !== Tag.utf8 && tag !== Tag.utf16) throw corrupt("a string is missing");
    return this.input.text(tag === Tag.utf8 ? "utf8" : "utf16le");
  }

  protected properties(object: object): void {
    for (let count = this.input.varint(); count > 0; count--) {
      const key = this.value();
      if (typeof key !== "string" && typeof key !== "symbol") throw corrupt("a key is missing");
      const flags = this.input.byte();
      const enumerable = (flags & PropertyFlag.enumerable) !== 0;
      if (flags & PropertyFlag.accessor) this.accessor(object, key, enumerable);
      else if (key === "lastIndex" && object instanceof RegExp) object.lastIndex = this.value() as number;
      else if (key === "length" && Array.isArray(object)) throw corrupt("an array has two lengths");
      else if (ArrayBuffer.isView(object) && typeof key === "string" && String(+key) === key)
        throw corrupt("a view has an index for a key");
      else if (flags & PropertyFlag.computed && !Array.isArray(object))
        this.finishers.push(defineComputed(object, key, this.value(), enumerable));
      else define(object, key, this.value(), enumerable);
    }
  }

  private bigint(): bigint {
    const match = /^(-?)([0-9a-f]+)$/.exec(this.string());
    if (!match) throw corrupt("a bigint is malformed");
    return match[1] ? -BigInt(`0x${match[2]}`) : BigInt(`0x${match[2]}`);
  }

  private wellKnownSymbol(): symbol {
    const symbol = Object.getOwnPropertyDescriptor(Symbol, this.string())?.value;
    if (typeof symbol !== "symbol") throw corrupt("a symbol is unknown");
    return symbol;
  }

  /** Numbers a new object and reads its contents, now or later as the writer chose. */
  private fill<T extends object>(object: T, prototype: object | null | undefined, read: (object: T) => void): T {
    if (prototype !== undefined) Object.setPrototypeOf(object, prototype);
    this.objects.push(object);
    if (this.depth >= INLINE_DEPTH) this.defer(() => read(object));
    else {
      this.depth++;
      read(object);
      this.depth--;
    }
    return object;
  }

  private object(tag: number, prototype?: object | null): object {
    const { input } = this;
    switch (tag) {
      case Tag.reference:
        return this.pick(this.objects, input.varint());
      case Tag.object:
        return this.plain(prototype === undefined ? Object.prototype : prototype);
      case Tag.dictionary:
        return this.fill({}, prototype, (object) => this.properties(object));
      case Tag.array: {
        const length = input.varint();
        return this.fill<unknown[]>([], prototype, (array) => {
          for (let i = 0; i < length; i++) array[i] = this.value();
        });
      }
      case Tag.doubles:
        return this.doubles();
      case Tag.irregularArray:
        return this.fill(holes(input.varint()), prototype, (array) => this.properties(array));
      case Tag.map:
      case Tag.valueMap:
        return this.fill(tag === Tag.map ? new Map() : new ValueMap(), prototype, (map) => {
          for (let n = input.varint(); n > 0; n--) Map.prototype.set.call(map, this.value(), this.value());
          this.properties(map);
        });
      case Tag.set:
        return this.fill(new Set(), prototype, (set) => {
          for (let n = input.varint(); n > 0; n--) Set.prototype.add.call(set, this.value());
          this.properties(set);
        });
      case Tag.date:
        return this.fill(new Date(input.double()), prototype, (date) => this.properties(date));
      case Tag.regExp:
        return this.fill(this.regExp(), prototype, (regExp) => this.properties(regExp));
      case Tag.error: {
        const type = globalThis[this.pick(ERROR_TYPES, input.byte())];
        const error = new Error();
        delete error.stack;
        return this.fill(error, prototype ?? type.prototype, () => this.properties(error));
      }
      case Tag.binary:
        return this.binary();
      case Tag.view:
        return this.fill(this.sharedView(), undefined, (view) => this.properties(view));
      default:
        throw corrupt(`tag ${tag} does not start an object`);
    }
  }

  protected pick<T>(list: readonly T[], index: number): T {
    if (index >= list.length) throw corrupt("an index is out of range");
    return list[index];
  }

  private plain(prototype: object | null): object {
    const index = this.input.varint();
    if (index === this.shapes.length) {
      const keys: string[] = [];
      for (let count = this.input.varint(); count > 0; count--) keys.push(this.string());
      this.shapes.push({ keys });
    }
    const shape = this.pick(this.shapes, index);
    const empty: Record<string, unknown> = prototype === Object.prototype ? {} : Object.create(prototype);
    return this.fill(empty, undefined, (object) => {
      if (shape.assignableUnder === prototype) {
        for (const key of shape.keys) object[key] = this.value();
        return;
      }
      // Defining the first object's keys also lays down a hidden class, which keeps wide objects in fast mode.
      for (const key of shape.keys) define(object, key, this.value());
      if (prototype === null || !shape.keys.some((key) => key in prototype)) shape.assignableUnder = prototype;
    });
  }

  private doubles(): number[] {
    const length = this.input.varint();
    // Starting from a fraction gives a packed array of doubles, even if every element is an integer.
    const array = [0.5];
    array[0] = this.input.double();
    for (let i = 1; i < length; i++) array.push(this.input.double());
    this.objects.push(array);
    return array;
  }

  private regExp(): RegExp {
    const [source, flags] = [this.string(), this.string()];
    try {
      return new RegExp(source, flags);
    } catch {
      throw corrupt("a regular expression is malformed");
    }
  }

  private binary(): object {
    const name = this.pick(BINARY_TYPES, this.input.byte());
    const source = this.input.bytes();
    const { buffer } = new Uint8Array(source);
    const value = name === "ArrayBuffer" ? buffer : checkedView(name, { buffer, offset: 0 }, buffer.byteLength);
    this.objects.push(value);
    this.copiedBinary(value, source);
    return value;
  }

  /** `source` is the part of the input that `binary` is a copy of. */
  protected copiedBinary(_binary: object, _source: Uint8Array): void {}

  private sharedView(): object {
    const name = this.pick(BINARY_TYPES, this.input.byte());
    const buffer = this.value();
    if (name === "ArrayBuffer" || !(buffer instanceof ArrayBuffer)) throw corrupt("a view has no buffer");
    return checkedView(name, { buffer, offset: this.input.varint() }, this.input.varint());
  }
}

function checkedView(type: ViewType, place: Place, byteLength: number): ArrayBufferView {
  try {
    return viewOf(type, place, byteLength);
  } catch {
    throw corrupt(`a ${type} does not fit its bytes`);
  }
}

/** Setting `length` would allocate every hole. An element far past the end does not. */
function holes(length: number): unknown[] {
  const array: unknown[] = [];
  if (length === 0) return array;
  array[length - 1] = undefined;
  delete array[length - 1];
  return array;
}
