// A shape is the layout that a batch's records share. It is stored in the batch as JSON.

import { hasComputed } from "./getters.js";
import { isPlainInstance } from "./instances.js";
import { Instant } from "./instant.js";
import { hasHoles } from "./own-state.js";

export const VECTORS = { Float64Array, Float32Array, Int32Array };

export type Shape =
  /** `never` fits nothing, and `any` everything, through the general value codec. */
  | "never"
  | "any"
  | "null"
  | "undefined"
  | "boolean"
  | "number"
  | "string"
  | "date"
  | keyof typeof VECTORS
  | { readonly tuple: readonly Shape[] }
  | { readonly list: Shape }
  /** A plain object, or with `instance` one of any class. */
  | { readonly keys: readonly string[]; readonly fields: readonly Shape[]; readonly instance?: true }
  /** At most one member of each family. */
  | { readonly union: readonly Shape[] };

const MOST_TUPLE_ITEMS = 24;
const MOST_FIELDS = 200;
const MOST_DEPTH = 8;
const MOST_SHAPE_TEXT = 16_000;

class TooDeep extends Error {}

/** The narrowest shape that fits `record` and all that `shape` fits. */
export function widen(shape: Shape, record: unknown): Shape {
  try {
    const wider = unify(shape, shapeOf(record, 0));
    return JSON.stringify(wider).length > MOST_SHAPE_TEXT ? "any" : wider;
  } catch (error) {
    // Such a record may hold a cycle, which only the general codec keeps.
    if (error instanceof TooDeep) return "any";
    throw error;
  }
}

function shapeOf(value: unknown, depth: number): Shape {
  const type = typeof value;
  if (type === "number" || type === "string" || type === "boolean" || type === "undefined") return type;
  if (value === null) return "null";
  if (type !== "object") return "any";
  if (depth === MOST_DEPTH) throw new TooDeep();
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype && Array.isArray(value)) {
    if (hasHoles(value)) return "any";
    if (value.length <= MOST_TUPLE_ITEMS) return { tuple: Array.from(value, (item) => shapeOf(item, depth + 1)) };
    let list: Shape = "never";
    for (const item of value) list = unify(list, shapeOf(item, depth + 1));
    return { list };
  }
  if (prototype === Date.prototype || prototype === Instant.prototype) return "date";
  const isInstance = isPlainInstance(value as object);
  if (prototype === Object.prototype || isInstance) {
    const object = value as Record<string, unknown>;
    const keys = Object.keys(object);
    if (keys.length > MOST_FIELDS || keys.includes("__proto__") || hasComputed(object, keys)) return "any";
    const fields = keys.map((key) => shapeOf(object[key], depth + 1));
    return isInstance ? { keys, fields, instance: true } : { keys, fields };
  }
  return (
    (Object.keys(VECTORS) as (keyof typeof VECTORS)[]).find((name) => VECTORS[name].prototype === prototype) ?? "any"
  );
}

/** What a cheap test can tell apart at run time. */
export function familyOf(shape: Shape): string {
  if (typeof shape === "string") return shape;
  if (!("keys" in shape)) return "array";
  return shape.instance ? "instance" : "object";
}

export const membersOf = (shape: Shape): readonly Shape[] =>
  typeof shape === "object" && "union" in shape ? shape.union : [shape];

function unify(a: Shape, b: Shape): Shape {
  if (a === b || b === "never") return a;
  if (a === "never") return b;
  const members = [...membersOf(a)];
  for (const member of membersOf(b)) {
    const at = members.findIndex((other) => familyOf(other) === familyOf(member));
    if (at < 0) members.push(member);
    else members[at] = unifyInFamily(members[at], member);
  }
  if (members.includes("any")) return "any";
  // One order, so that batches whose rows came in another order still share their generated code.
  members.sort((x, y) => (familyOf(x) < familyOf(y) ? -1 : 1));
  return members.length === 1 ? members[0] : { union: members };
}

function unifyInFamily(a: Shape, b: Shape): Shape {
  if (typeof a === "string" || typeof b === "string") return a;
  if ("keys" in a && "keys" in b) {
    const sameKeys = a.keys.length === b.keys.length && a.keys.every((key, i) => key === b.keys[i]);
    return sameKeys ? { ...a, fields: a.fields.map((field, i) => unify(field, b.fields[i])) } : "any";
  }
  if ("tuple" in a && "tuple" in b && a.tuple.length === b.tuple.length) {
    return { tuple: a.tuple.map((item, i) => unify(item, b.tuple[i])) };
  }
  const items = [a, b].flatMap((array) => ("tuple" in array ? array.tuple : "list" in array ? [array.list] : []));
  return { list: items.reduce(unify, "never") };
}
