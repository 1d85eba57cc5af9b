// Copies a record inside a task, without encoding it.

import { type Binary, isBinary, type Place, placeApart, placeOverlapping, type ViewType, viewOf } from "./binary.js";
import { isDate, NativeDate } from "./dates.js";
import { isComputed } from "./getters.js";
import { literalLayoutOf } from "./literals.js";
import { ObjectList } from "./object-list.js";
import { baseOf, hasHiddenKeys, isKnownNumeric, namedKeysOf } from "./own-state.js";
import { isPackageInstance, UncopiedParts } from "./uncopied-parts.js";
import { isPackageFunction } from "./value-classes.js";
import { VALUE_MAP_METHODS, ValueMap } from "./value-map.js";
import { define } from "./value-reader.js";
import { ERROR_TYPES } from "./value-tags.js";

type Fields = Record<string | symbol, unknown>;

const NO_PLACES: ReadonlyMap<object, Place> = new Map();

/** Unlike a descriptor, it allocates nothing. */
const { __lookupGetter__: getterOf } = Object.prototype as { __lookupGetter__(this: object, key: string): unknown };

/** A copy keeps what its record shares within itself, and has in common with it only what cannot be copied. */
export class Copier {
  readonly #originals = new ObjectList();
  #copies: object[] = [];
  /** For each copy, whether it is an object with nothing but ordinary fields. */
  readonly #isPlain: boolean[] = [];
  #places = NO_PLACES;
  #binaries = 0;
  readonly #uncopied = new UncopiedParts();

  /** `guardsChanges` says that some code may change the records, and so a part that was not copied. */
  constructor(private readonly guardsChanges: boolean) {}

  readonly copy = (record: unknown): unknown =>
    typeof record === "object" && record !== null ? this.#copyRecord(record) : record;

  #copyRecord(record: object): unknown {
    const flat = copyIfFlat(record);
    if (flat) return flat;
    let copy = this.#walk(record, NO_PLACES);
    const { items, length } = this.#originals;
    if (this.#binaries > 1) {
      const places = placeOverlapping(items.slice(0, length));
      if (places.size > 0) copy = this.#walk(record, places);
    }
    if (this.guardsChanges) this.#checkUncopied(record);
    return copy;
  }

  /** The list of originals is the queue too, so no depth overflows the stack. */
  #walk(record: object, places: ReadonlyMap<object, Place>): unknown {
    const originals = this.#originals;
    if (originals.length > 1024) this.#copies = [];
    originals.clear();
    this.#places = places;
    this.#binaries = 0;
    const copy = this.#member(record);
    for (let i = 0; i < originals.length; i++) {
      if (this.#isPlain[i]) this.#fillFields(this.#copies[i] as Fields);
      else if (this.#copies[i] !== originals.items[i]) this.#fill(this.#copies[i], originals.items[i]);
    }
    return copy;
  }

  /** The copy of a value, whose own members may still be the original's. */
  #member(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    const known = this.#originals.indexOf(value);
    if (known >= 0) return this.#copies[known];
    const isPlain = isPlainData(value);
    const copy = isPlain ? (literalLayoutOf(value)?.copy(value) ?? { ...value }) : this.#shallow(value);
    this.#isPlain[this.#originals.length] = isPlain;
    this.#copies[this.#originals.length] = copy;
    this.#originals.add(value);
    return copy;
  }

  #shallow(object: object): object {
    const prototype = Object.getPrototypeOf(object);
    if (prototype === Date.prototype && namedKeysOf(object).length === 0)
      return new NativeDate((object as Date).getTime());
    if (prototype === Array.prototype && Array.isArray(object)) {
      return withProperties(object.slice(), object, namedKeysOf(object));
    }
    const base = baseOf(object);
    if (base === null) return object;
    if (isBinary(object)) return withProperties(this.#binary(base, object), object, namedKeysOf(object));
    const keys = Reflect.ownKeys(object).filter((key) => !isValueMapMethod(object, key));
    // A package's instance with no property keeps its state elsewhere, by its identity.
    if (base === "Object" && keys.length === 0 && isPackageInstance(object)) return object;
    // A function of the user's may refer to the object that holds it, and would not follow the copy.
    if (keys.some((key) => isUsersFunction(Object.getOwnPropertyDescriptor(object, key)?.value))) return object;
    return withProperties(Object.setPrototypeOf(emptyLike(base, object), prototype), object, keys);
  }

  #binary(base: string, binary: Binary): object {
    this.#binaries++;
    if (base === "ArrayBuffer") return placeApart(binary).buffer;
    const shared = this.#places.get(binary);
    const place = shared ? { ...shared, buffer: this.#member(shared.buffer) as ArrayBuffer } : placeApart(binary);
    return viewOf(base as ViewType, place, binary.byteLength);
  }

  #fill(copy: object, original: object): void {
    if (Array.isArray(copy)) {
      if (isKnownNumeric(copy)) return;
      for (let i = 0; i < copy.length; i++) {
        const item = copy.at(i);
        if (typeof item === "object") copy[i] = this.#member(item);
      }
      this.#fillProperties(copy, namedKeysOf(copy));
      return;
    }
    if (original instanceof Map) {
      for (const [key, value] of Map.prototype.entries.call(original)) {
        Map.prototype.set.call(copy, this.#member(key), this.#member(value));
      }
    } else if (original instanceof Set) {
      for (const value of Set.prototype.values.call(original)) Set.prototype.add.call(copy, this.#member(value));
    }
    this.#fillProperties(copy, isBinary(copy) || isDate(copy) ? namedKeysOf(copy) : Reflect.ownKeys(copy));
  }

  #fillFields(copy: Fields): void {
    for (const key in copy) {
      const value = copy[key];
      if (typeof value === "object") copy[key] = this.#member(value);
    }
  }

  #fillProperties(copy: object, keys: readonly (string | symbol)[]): void {
    for (const key of keys) {
      const value = Object.getOwnPropertyDescriptor(copy, key)?.value;
      if (typeof value === "object") (copy as Fields)[key] = this.#member(value);
    }
  }

  #checkUncopied(record: object): void {
    const { items, length } = this.#originals;
    for (let i = 0; i < length; i++) if (this.#copies[i] === items[i]) this.#uncopied.check(items[i], record);
  }
}

function arePrimitives(values: readonly unknown[]): boolean {
  for (let i = 0; i < values.length; i++) {
    const value = values.at(i);
    if ((typeof value === "object" && value !== null) || typeof value === "function") return false;
  }
  return true;
}

/** A longer array is likely to be one of numbers, which the walk knows without looking at them. */
const LONGEST_FLAT = 16;

/** The copy of a tuple or a literal that holds only primitives, or else null. */
function copyIfFlat(record: object): object | null {
  if (!Array.isArray(record)) {
    const layout = literalLayoutOf(record);
    return layout && arePrimitives(Object.values(record)) ? layout.copy(record) : null;
  }
  const isTuple = record.length <= LONGEST_FLAT && record.constructor === Array && arePrimitives(record);
  return isTuple && namedKeysOf(record).length === 0 ? record.slice() : null;
}

function isPlainData(object: object): boolean {
  if (Array.isArray(object) || Object.getPrototypeOf(object) !== Object.prototype) return false;
  if (literalLayoutOf(object)) return !Object.values(object).some((value) => typeof value === "function");
  let visible = 0;
  for (const key in object) {
    if (getterOf.call(object, key) !== undefined || typeof (object as Fields)[key] === "function") return false;
    visible++;
  }
  return !hasHiddenKeys(object, visible);
}

const isUsersFunction = (value: unknown): boolean => typeof value === "function" && !isPackageFunction(value);

const isValueMapMethod = (object: object, key: string | symbol): boolean =>
  object instanceof ValueMap && (VALUE_MAP_METHODS as readonly unknown[]).includes(key);

/** An object of the same built-in type, with no property and no entry. */
function emptyLike(base: string, object: object): object {
  if (base === "Array") return [];
  if (base === "Map") return object instanceof ValueMap ? new ValueMap() : new Map();
  if (base === "Set") return new Set();
  if (base === "Date") return new NativeDate(Date.prototype.getTime.call(object));
  if (base === "RegExp") return new RegExp(object as RegExp);
  return (ERROR_TYPES as readonly string[]).includes(base) ? new Error() : {};
}

function withProperties<T extends object>(copy: T, original: object, keys: readonly (string | symbol)[]): T {
  for (const key of keys) {
    const descriptor = Object.getOwnPropertyDescriptor(original, key) as PropertyDescriptor;
    if (isComputed(descriptor)) Object.defineProperty(copy, key, descriptor);
    else if (Object.hasOwn(copy, key)) Reflect.set(copy, key, Reflect.get(original, key));
    else define(copy, key, Reflect.get(original, key), descriptor.enumerable);
  }
  return copy;
}
