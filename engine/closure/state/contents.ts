import { types } from "node:util";
import { bytesOf } from "../../values/value-bytes.js";

const sameItems = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, i) => Object.is(item, b[i]));

/** What one object held at some moment, with the means to put that back. No getter is run. */
export class Contents {
  readonly properties: [key: string | symbol, descriptor: PropertyDescriptor][];
  /** The elements of an array or a Set, the keys and values of a Map in turn, or the time of a Date. */
  readonly items: readonly unknown[];
  readonly bytes: Uint8Array | null;

  constructor(private readonly object: object) {
    this.properties = keysOf(object).map((key) => [key, Object.getOwnPropertyDescriptor(object, key) ?? {}]);
    this.items = itemsOf(object).slice();
    this.bytes = ArrayBuffer.isView(object) ? bytesOf(object).slice() : null;
  }

  isCurrent(): boolean {
    const { object, properties, items, bytes } = this;
    if (bytes) return Buffer.compare(bytes, bytesOf(object as ArrayBufferView)) === 0;
    if (keysOf(object).length !== properties.length || !sameItems(itemsOf(object), items)) return false;
    return properties.every(([key, { value, get }]) => {
      const now = Object.getOwnPropertyDescriptor(object, key);
      return now !== undefined && Object.is(now.value, value) && now.get === get;
    });
  }

  /** Whether data that it had has been replaced. Members that were added, or were getters, do not count. */
  isOverwritten(counts: (key: string) => boolean): boolean {
    const { object, properties, items, bytes } = this;
    if (bytes || !sameItems(itemsOf(object), items)) return !this.isCurrent();
    return properties.some(
      ([key, { value }]) =>
        value != null && counts(String(key)) && !Object.is(Object.getOwnPropertyDescriptor(object, key)?.value, value),
    );
  }

  restore(): void {
    if (this.isCurrent()) return;
    const { object, properties, items, bytes } = this;
    const keys = new Set(properties.map(([key]) => key));
    for (const key of keysOf(object)) if (!keys.has(key)) Reflect.deleteProperty(object, key);
    for (const [key, descriptor] of properties) Reflect.defineProperty(object, key, descriptor);
    if (bytes) bytesOf(object as ArrayBufferView).set(bytes);
    else if (Array.isArray(object)) Object.assign(object, { length: items.length }, items);
    else if (types.isDate(object)) object.setTime(items[0] as number);
    else if (types.isSet(object)) {
      object.clear();
      for (const item of items) object.add(item);
    } else if (types.isMap(object)) {
      object.clear();
      for (let i = 0; i < items.length; i += 2) object.set(items[i], items[i + 1]);
    }
  }
}

/** What every function has, and what merely using a regular expression changes. */
const INTRINSIC_KEYS = new Set<PropertyKey>(["length", "name", "arguments", "caller"]);

function keysOf(object: object): (string | symbol)[] {
  const isList = Array.isArray(object) && object !== Array.prototype;
  if (isList || ArrayBuffer.isView(object) || types.isRegExp(object)) return [];
  const keys = Reflect.ownKeys(object);
  return typeof object === "function" ? keys.filter((key) => !INTRINSIC_KEYS.has(key)) : keys;
}

function itemsOf(object: object): readonly unknown[] {
  if (Array.isArray(object)) return object;
  if (types.isMap(object)) return [...Map.prototype.entries.call(object)].flat();
  if (types.isSet(object)) return [...Set.prototype.values.call(object)];
  return types.isDate(object) ? [object.getTime()] : [];
}
