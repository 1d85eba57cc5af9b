// A record holds no code, so a getter on the record itself is stored as the value that it gave. If it computed that
// from the record, the copy gives the value for as long as it is unchanged, and then refuses.

import { isBinary } from "./binary.js";
import { heldValues, objectsIn } from "./own-state.js";
import { bytesOf } from "./value-bytes.js";

/** Whether a property is a getter that depends on its object, or that has a setter. */
export function isComputed({ get, set }: PropertyDescriptor): boolean {
  return set !== undefined || (get !== undefined && /\bthis\b/.test(String(get)));
}

export function hasComputed(object: object, keys: readonly string[]): boolean {
  return keys.some((key) => isComputed(Object.getOwnPropertyDescriptor(object, key) ?? {}));
}

/** Defines the stand-in for such a getter. Call what it gives once the whole record has been read. */
export function defineComputed(object: object, key: string | symbol, value: unknown, enumerable: boolean): () => void {
  let contents: unknown[] = [];
  Object.defineProperty(object, key, {
    enumerable,
    configurable: true,
    get(): unknown {
      const now = contentsOf(this);
      if (now.length === contents.length && now.every((item, i) => Object.is(item, contents[i]))) return value;
      throw new TypeError(
        `The getter ${String(key)} cannot be run again, since its record was copied without its code and has changed. ` +
          "Declare the getter in a class, and make the record an instance of it.",
      );
    },
  });
  return () => {
    contents = contentsOf(object);
  };
}

/** Every primitive in `root`, in an order that its copies share. */
function contentsOf(root: object): unknown[] {
  return [...objectsIn(root)].flatMap((object) => {
    if (isBinary(object)) return Buffer.from(bytesOf(object)).toString("latin1");
    if (object instanceof Date) return object.getTime();
    return heldValues(object).map((member) => (typeof member === "object" ? null : member));
  });
}
