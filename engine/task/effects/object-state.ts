// What one object of a module held when a task first could have changed it.

import { types } from "node:util";
import { privateValues } from "../../closure/inspector.js";
import { Contents } from "../../closure/state/contents.js";

/** A larger collection is a table, of which only the size is watched. */
const MOST_ITEMS = 10_000;

/** A package's cache is known by its name. */
export const isCacheName = (name: string | symbol): boolean => /cache|memo(?!ry)/i.test(String(name));

export const isObject = (value: unknown): value is object => Object(value) === value;

/** Whether a package has only filled in something that it makes at first use, which changes no answer. */
export const isFilledIn = (before: unknown, now: unknown): boolean => before == null && isObject(now);

function sizeOf(object: object): number {
  if (Array.isArray(object)) return object.length;
  if (ArrayBuffer.isView(object)) return object.byteLength / 8;
  return types.isMap(object) || types.isSet(object) ? object.size : 0;
}

function hasPrivateMembers(object: object): boolean {
  let type = typeof object === "function" ? object : Object.getPrototypeOf(object)?.constructor;
  for (; typeof type === "function"; type = Object.getPrototypeOf(type)) {
    if (/^class\b.*\.#/s.test(Function.prototype.toString.call(type))) return true;
  }
  return false;
}

export class ObjectState {
  /** Null for a table. */
  readonly contents: Contents | null;
  /** The values of its #private fields, or the position of a regular expression. */
  readonly hidden: readonly unknown[];
  readonly #size: number;
  readonly #readHidden: () => unknown[];

  constructor(private readonly object: object) {
    this.#size = sizeOf(object);
    this.contents = this.#size > MOST_ITEMS ? null : new Contents(object);
    if (types.isRegExp(object)) this.#readHidden = () => [object.lastIndex];
    else this.#readHidden = hasPrivateMembers(object) ? () => privateValues(object) : () => [];
    this.hidden = this.#readHidden();
  }

  /** `ofPackage` lets pass what packages do in order to be quick: caches, and parts that are made at first use. */
  hasChanged(ofPackage: boolean): boolean {
    const { object, contents, hidden } = this;
    if (ofPackage && types.isRegExp(object)) return false;
    const differs = (before: unknown, now: unknown): boolean =>
      !Object.is(before, now) && !(ofPackage && isFilledIn(before, now));
    if (hidden.length > 0 && this.#readHidden().some((now, i) => differs(hidden[i], now))) return true;
    if (!contents) return sizeOf(object) !== this.#size;
    if (contents.isCurrent()) return false;
    if (!ofPackage || contents.isOverwritten((key) => !isCacheName(key))) return true;
    const before = new Map(contents.properties);
    return new Contents(object).properties.some(([key, { value }]) => {
      const wasGetter = before.get(key)?.get !== undefined;
      return !wasGetter && !isCacheName(key) && differs(before.get(key)?.value, value);
    });
  }
}
