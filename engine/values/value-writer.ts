import { type Binary, type Place, placeApart, placeOverlapping } from "./binary.js";
import { hasComputed, isComputed } from "./getters.js";
import { Instant } from "./instant.js";
import { hasHoles, namedKeysOf, objectsIn } from "./own-state.js";
import { ByteOutput, bytesOf } from "./value-bytes.js";
import { layoutOf } from "./value-layout.js";
import { VALUE_MAP_METHODS, ValueMap } from "./value-map.js";
import { Uncopyable } from "./value-path.js";
import { BINARY_TYPES, ERROR_TYPES, INLINE_DEPTH, PropertyFlag, Tag } from "./value-tags.js";

/** An object with more keys is taken for a lookup table, whose keys no other object repeats. */
const MAX_SHAPE_KEYS = 128;
const LONE_SURROGATE = /\p{Surrogate}/u;

interface ShapeNode {
  index?: number;
  next?: Map<string, ShapeNode>;
}

/** Writes data in the format of docs/formats.md. A subclass decides what becomes of code. */
export abstract class ValueWriter {
  protected readonly output: ByteOutput;
  /** The objects written so far, numbered as the reader will number them. */
  protected readonly objects = new Map<object, number>();
  /** Whether a getter is copied as code, or as the value that it gives. */
  protected abstract readonly keepsAccessors: boolean;
  private readonly deferred: (() => void)[] = [];
  private readonly shapes: ShapeNode = {};
  private shapeCount = 0;
  private depth = 0;
  /** The last object that was written inside no other. */
  private outermost: object = {};
  /** The objects that were last searched for views which share bytes, and the places of those views. */
  private survey: { objects: ReadonlySet<object>; places: ReadonlyMap<object, Place> } | undefined;

  constructor(limit: number) {
    this.output = new ByteOutput(limit);
  }

  protected abstract function(value: object): void;
  protected abstract uniqueSymbol(value: symbol): void;
  /** Writes what follows `Tag.prototype`. */
  protected abstract prototype(prototype: object, instance: object): void;

  /** Writes a value and all that it reaches. */
  protected root(value: unknown): void {
    this.survey = undefined;
    this.value(value);
    if (this.deferred.length === 0) return;
    for (const write of this.deferred) write();
    this.deferred.length = 0;
  }

  /** Runs `write` once the root and all that was deferred earlier are written. */
  protected defer(write: () => void): void {
    this.deferred.push(write);
  }

  protected value(value: unknown): void {
    if (typeof value === "number") this.number(value);
    else if (typeof value === "string") this.string(value);
    else if (value === null) this.output.byte(Tag.null);
    else if (value instanceof Instant) this.object(new Date(value.time));
    else if (typeof value === "object") this.object(value);
    else if (value === undefined) this.output.byte(Tag.undefined);
    else if (typeof value === "boolean") this.output.byte(value ? Tag.true : Tag.false);
    else if (typeof value === "bigint") this.tagged(Tag.bigint, value.toString(16));
    else if (typeof value === "symbol") this.symbol(value);
    else this.function(value as object);
  }

  protected tagged(tag: number, text: string): void {
    this.output.byte(tag);
    this.string(text);
  }

  protected string(value: string): void {
    const wellFormed = !LONE_SURROGATE.test(value);
    this.output.byte(wellFormed ? Tag.utf8 : Tag.utf16);
    this.output.text(value, wellFormed ? "utf8" : "utf16le");
  }

  /** Writes a reference if the object was written before. */
  protected reference(object: object): boolean {
    const index = this.objects.get(object);
    if (index === undefined) return false;
    this.output.byte(Tag.reference);
    this.output.varint(index);
    return true;
  }

  /** Writes the tag that makes the reader create the object. */
  protected begin(tag: number, object: object): void {
    this.output.byte(tag);
    this.objects.set(object, this.objects.size);
  }

  protected object(object: object): void {
    if (this.reference(object)) return;
    if (this.depth === 0) this.outermost = object;
    const prototype = Object.getPrototypeOf(object);
    let base = "Object";
    if (prototype === Array.prototype) base = "Array";
    else if (prototype === null) this.output.byte(Tag.nullPrototype);
    else if (prototype !== Object.prototype) {
      const layout = layoutOf(object, prototype);
      base = layout.base;
      if (layout.derived) {
        this.output.byte(Tag.prototype);
        this.prototype(prototype, object);
        // A prototype that is copied may itself lead to the object.
        if (this.reference(object)) return;
      }
    }
    if (base === "Object") this.plain(object);
    else if (base === "Array") this.array(object as unknown[]);
    else this.builtIn(base, object);
  }

  protected properties(object: object, keys: readonly (string | symbol)[], asData = !this.keepsAccessors): void {
    this.output.varint(keys.length);
    for (const key of keys) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
      const accessor = !asData && !("value" in descriptor);
      this.value(key);
      let flags = descriptor.enumerable ? PropertyFlag.enumerable : 0;
      if (accessor) flags |= PropertyFlag.accessor;
      else if (isComputed(descriptor)) flags |= PropertyFlag.computed;
      this.output.byte(flags);
      this.value(accessor ? descriptor.get : Reflect.get(object, key));
      if (accessor) this.value(descriptor.set);
    }
  }

  private contents(write: () => void): void {
    if (this.depth >= INLINE_DEPTH) {
      this.defer(write);
      return;
    }
    this.depth++;
    write();
    this.depth--;
  }

  private number(value: number): void {
    if ((value | 0) !== value || Object.is(value, -0)) {
      this.output.byte(Tag.double);
      this.output.double(value);
    } else {
      this.output.byte(value < 0 ? Tag.negative : Tag.natural);
      this.output.varint(Math.abs(value));
    }
  }

  private symbol(value: symbol): void {
    const key = Symbol.keyFor(value);
    const name = value.description?.replace(/^Symbol\./, "") ?? "";
    if (key !== undefined) this.tagged(Tag.registeredSymbol, key);
    else if (Reflect.get(Symbol, name) === value) this.tagged(Tag.wellKnownSymbol, name);
    else this.uniqueSymbol(value);
  }

  private plain(object: object): void {
    const keys = Object.keys(object);
    const allKeys = Reflect.ownKeys(object);
    const regular = keys.length === allKeys.length && keys.length <= MAX_SHAPE_KEYS && !this.hasGetters(object, keys);
    this.begin(regular ? Tag.object : Tag.dictionary, object);
    if (regular) this.shape(keys);
    this.contents(() => {
      if (!regular) this.properties(object, allKeys);
      else for (const key of keys) this.value((object as Record<string, unknown>)[key]);
    });
  }

  /** Whether some of these properties cannot be written as plain values. */
  private hasGetters(object: object, keys: readonly string[]): boolean {
    if (!this.keepsAccessors) return hasComputed(object, keys);
    return keys.some((key) => !("value" in (Object.getOwnPropertyDescriptor(object, key) ?? {})));
  }

  /** Writes the number of this list of keys, and the keys too if it is new. */
  private shape(keys: readonly string[]): void {
    let node = this.shapes;
    for (const key of keys) {
      node.next ??= new Map();
      let next = node.next.get(key);
      if (!next) {
        next = {};
        node.next.set(key, next);
      }
      node = next;
    }
    this.output.varint(node.index ?? this.shapeCount);
    if (node.index !== undefined) return;
    node.index = this.shapeCount++;
    this.output.varint(keys.length);
    for (const key of keys) this.string(key);
  }

  private array(array: readonly unknown[]): void {
    const { length } = array;
    const regular = namedKeysOf(array).length === 0 && !hasHoles(array);
    let numbers = 0;
    while (numbers < length && typeof array[numbers] === "number") numbers++;
    if (regular && length > 0 && numbers === length && Object.getPrototypeOf(array) === Array.prototype) {
      this.begin(Tag.doubles, array);
      this.output.varint(length);
      this.output.doubles(array as number[]);
      return;
    }
    this.begin(regular ? Tag.array : Tag.irregularArray, array);
    this.output.varint(length);
    this.contents(() => {
      if (!regular)
        this.properties(
          array,
          Reflect.ownKeys(array).filter((key) => key !== "length"),
        );
      else for (let i = 0; i < length; i++) this.value(array[i]);
    });
  }

  private builtIn(base: string, object: object): void {
    const binaryType = (BINARY_TYPES as readonly string[]).indexOf(base);
    const errorType = (ERROR_TYPES as readonly string[]).indexOf(base);
    if (binaryType >= 0) this.binary(binaryType, object as Binary);
    else if (errorType >= 0) this.error(errorType, object);
    else if (base === "Map" || base === "Set") this.collection(base, object);
    else {
      if (base === "Date") {
        this.begin(Tag.date, object);
        this.output.double(Date.prototype.getTime.call(object));
      } else {
        this.begin(Tag.regExp, object);
        this.string((object as RegExp).source);
        this.string((object as RegExp).flags);
      }
      this.contents(() => this.properties(object, Reflect.ownKeys(object)));
    }
  }

  private binary(type: number, value: Binary): void {
    const keys = namedKeysOf(value);
    const shared = ArrayBuffer.isView(value) ? this.sharedPlace(value) : undefined;
    if (!shared && keys.length === 0) {
      this.begin(Tag.binary, value);
      this.output.byte(type);
      this.output.bytes(bytesOf(value));
      return;
    }
    if (!ArrayBuffer.isView(value))
      throw new Uncopyable(value, "is an ArrayBuffer with properties. Put them beside it");
    const { buffer, offset } = shared ?? placeApart(value);
    this.output.byte(Tag.view);
    this.output.byte(type);
    this.value(buffer);
    this.output.varint(offset);
    this.output.varint(value.byteLength);
    this.objects.set(value, this.objects.size);
    this.contents(() => this.properties(value, keys));
  }

  private sharedPlace(view: ArrayBufferView): Place | undefined {
    if (!this.survey?.objects.has(view)) {
      const objects = objectsIn(this.outermost).add(view);
      this.survey = { objects, places: placeOverlapping(objects) };
    }
    return this.survey.places.get(view);
  }

  private error(type: number, error: object): void {
    this.begin(Tag.error, error);
    this.output.byte(type);
    // Node marks its own errors with private symbols and a hidden toString, which are not the user's data.
    const keys = Reflect.ownKeys(error).filter((key) =>
      typeof key === "symbol" ? Symbol.keyFor(key)?.startsWith("nodejs.") === false : key !== "toString",
    );
    this.contents(() => this.properties(error, keys, true));
  }

  private collection(base: "Map" | "Set", collection: object): void {
    const { prototype } = globalThis[base];
    const byValue = collection instanceof ValueMap;
    const builtInKeys: readonly unknown[] = byValue ? VALUE_MAP_METHODS : [];
    this.begin(byValue ? Tag.valueMap : base === "Map" ? Tag.map : Tag.set, collection);
    this.contents(() => {
      this.output.varint(Reflect.get(prototype, "size", collection));
      Reflect.apply(prototype.forEach, collection, [
        (value: unknown, key: unknown): void => {
          if (base === "Map") this.value(key);
          this.value(value);
        },
      ]);
      this.properties(
        collection,
        Reflect.ownKeys(collection).filter((key) => !builtInKeys.includes(key)),
      );
    });
  }
}
