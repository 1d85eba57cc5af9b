// hyparquet makes a map an object, which turns its keys into strings and so merges some of them.

import { randomUUID } from "node:crypto";
import type { SchemaTree } from "hyparquet";
import { isMapLike } from "hyparquet/src/schema.js";
import { isStruct } from "../fields.js";

const ENTRIES = randomUUID();

export function hasMaps(node: SchemaTree): boolean {
  return isMapLike(node) || node.children.some(hasMaps);
}

/** hyparquet finds a leaf by its path joined with dots, which is the same for the field "a.b" and for "b" in "a". */
export function leafKey(path: readonly string[]): string {
  return JSON.stringify(path);
}

/** The schema with each map as a struct whose one field holds its entries, and each leaf known by its `leafKey`. */
export function withMapsAsEntries(node: SchemaTree): SchemaTree {
  if (node.children.length === 0) return { ...node, path: [leafKey(node.path)] };
  const children = node.children.map(withMapsAsEntries);
  if (!isMapLike(node)) return { ...node, children };
  const entries = { ...children[0], element: { name: ENTRIES, repetition_type: "REPEATED" } } as const;
  return {
    ...node,
    element: { ...node.element, converted_type: undefined, logical_type: undefined },
    children: [entries],
  };
}

/** A value of that schema with a `Map` in the place of each such struct. */
export function withMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withMaps);
  if (!isStruct(value)) return value;
  const entries = (value as Record<string, object[] | undefined>)[ENTRIES];
  if (entries) return new Map(entries.map((entry) => Object.values(entry).map(withMaps) as [unknown, unknown]));
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withMaps(field)]));
}
