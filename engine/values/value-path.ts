import { inspect, types } from "node:util";

/** Thrown inside a writer. The caller knows the roots, so it finds the path and words the error. */
export class Uncopyable extends Error {
  /** `reason` continues a sentence that starts with the path, such as "is a WeakSet". */
  constructor(
    readonly value: unknown,
    readonly reason: string,
  ) {
    super(reason);
  }
}

export type Named = readonly [path: string, value: unknown];

export function memberPath(path: string, key: string | symbol): string {
  if (typeof key === "symbol") return `${path}[${key.toString()}]`;
  if (/^\d+$/.test(key)) return `${path}[${key}]`;
  if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(key)) return `${path}[${brief(key)}]`;
  return path ? `${path}.${key}` : key;
}

/** The shortest path from one of the roots to `target`. Only errors need one, so writers track none. */
export function pathTo(target: unknown, roots: readonly Named[]): string | null {
  const queue = [...roots];
  const seen = new Set<unknown>();
  for (const [path, value] of queue) {
    if (value === target) return path.length > 200 ? `${path.slice(0, 100)}…${path.slice(-100)}` : path;
    if (Object(value) !== value || seen.has(value)) continue;
    seen.add(value);
    for (const member of members(path, value as object)) queue.push(member);
  }
  return null;
}

function* members(path: string, object: object): Iterable<Named> {
  if (types.isProxy(object) || ArrayBuffer.isView(object)) return;
  if (types.isMap(object)) {
    for (const [key, value] of object) {
      if (hasIdentity(key)) yield [`a key of ${path}`, key];
      if (hasIdentity(value)) yield [`${path}.get(${brief(key)})`, value];
    }
  } else if (types.isSet(object)) {
    for (const value of object) if (hasIdentity(value)) yield [`an element of ${path}`, value];
  }
  for (const key of Reflect.ownKeys(object)) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
    for (const member of [value, get, set]) if (hasIdentity(member)) yield [memberPath(path, key), member];
    if (typeof key === "symbol") yield [`a key of ${path}`, key];
  }
}

function hasIdentity(value: unknown): boolean {
  return Object(value) === value || typeof value === "symbol";
}

function brief(key: unknown): string {
  return typeof key === "string" ? JSON.stringify(key.slice(0, 40)) : inspect(key, { depth: -1 });
}
