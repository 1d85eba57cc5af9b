// The types of a file's columns, and the one type that a column has across several files.

import type { FileMetaData, SchemaTree } from "hyparquet";
import { parquetSchema } from "hyparquet/src/metadata.js";
import { isListLike, isMapLike } from "hyparquet/src/schema.js";
import { type IntegerType, integerType, type LeafType, leafTypes } from "./leaves.js";

/** Plain data. A leaf is `allNull` if it has no value, and its type then gives way to any other. */
export type StoredType =
  | (LeafType & { readonly allNull?: boolean })
  | { readonly kind: "list"; readonly element: StoredType }
  | { readonly kind: "map"; readonly key: StoredType; readonly value: StoredType }
  | { readonly kind: "struct"; readonly fields: readonly StoredField[] };

export interface StoredField {
  readonly name: string;
  readonly type: StoredType;
}

export function columnsOf(footer: FileMetaData): StoredField[] {
  const schema = parquetSchema(footer);
  const leaves = new Map<SchemaTree, StoredType>();
  [...leafTypes(footer, schema)].forEach(([leaf, type], index) => {
    const chunks = footer.row_groups.map((group) => group.columns[index]?.meta_data);
    const allNull = chunks.every((chunk) => chunk && chunk.statistics?.null_count === chunk.num_values);
    leaves.set(leaf, allNull ? { ...type, allNull } : type);
  });

  // These two follow the way that hyparquet assembles values. The group inside a list only wraps its element.
  const typeOf = (node: SchemaTree, inList = false): StoredType => {
    const type = typeOfOne(node, inList);
    return node.element.repetition_type === "REPEATED" ? { kind: "list", element: type } : type;
  };
  const typeOfOne = (node: SchemaTree, inList: boolean): StoredType => {
    const [first] = node.children;
    if (!first) return leaves.get(node) ?? { kind: "null" };
    if (inList && node.children.length === 1) return typeOf(first);
    if (isListLike(node)) return typeOf(first, true);
    if (isMapLike(node)) return { kind: "map", key: typeOf(first.children[0]), value: typeOf(first.children[1]) };
    if (node.element.logical_type?.type === "VARIANT") return { kind: "variant" };
    return { kind: "struct", fields: node.children.map(fieldOf) };
  };
  const fieldOf = (node: SchemaTree): StoredField => ({ name: node.element.name, type: typeOf(node) });
  return schema.children.map(fieldOf);
}

export function isAllNull(type: StoredType): boolean {
  return type.kind === "null" || ("allNull" in type && type.allNull === true);
}

/** For each of a file's fields, its place among `merged`, or -1. As in Spark, case alone does not make a new field. */
export function placesOf(own: readonly StoredField[], merged: readonly StoredField[]): number[] {
  const exact = new Map(merged.map(({ name }, index) => [name, index]));
  const like = (name: string, fields: readonly StoredField[]): StoredField[] =>
    fields.filter((field) => field.name.toLowerCase() === name.toLowerCase());
  return own.map(({ name }) => {
    const place = exact.get(name);
    if (place !== undefined) return place;
    const candidates = like(name, merged);
    return candidates.length === 1 && like(name, own).length === 1 ? merged.indexOf(candidates[0]) : -1;
  });
}

/** Two files give one column types that have no common one. */
export class TypeConflict extends Error {
  constructor(
    readonly column: string,
    readonly earlier: string,
    readonly later: string,
  ) {
    super(`${column} is both ${earlier} and ${later}`);
  }
}

function digitsOf(type: StoredType): { precision: number; scale: number } | null {
  if (type.kind === "decimal") return type;
  if (type.kind === "int32") return { precision: 10, scale: 0 };
  return type.kind === "int64" ? { precision: type.unsigned ? 20 : 19, scale: 0 } : null;
}

function isInteger(type: StoredType): type is IntegerType {
  return type.kind === "int32" || type.kind === "int64";
}

function widerInteger(a: IntegerType, b: IntegerType): StoredType {
  const unsigned = Boolean(a.unsigned && b.unsigned);
  // It takes the next width up to hold unsigned values with a sign.
  const needed = (type: IntegerType): number =>
    (type.bits ?? (type.kind === "int64" ? 64 : 32)) * (type.unsigned && !unsigned ? 2 : 1);
  const bits = Math.max(needed(a), needed(b));
  return bits > 64 ? { kind: "decimal", precision: 20, scale: 0 } : integerType(bits, unsigned);
}

function widerNumber(a: StoredType, b: StoredType): StoredType | null {
  if (isInteger(a) && isInteger(b)) return widerInteger(a, b);
  const [first, second] = [digitsOf(a), digitsOf(b)];
  if (!first || !second) {
    return [a, b].every((type) => digitsOf(type) || type.kind === "float" || type.kind === "double")
      ? { kind: "double" }
      : null;
  }
  const scale = Math.max(first.scale, second.scale);
  const whole = Math.max(first.precision - first.scale, second.precision - second.scale);
  return { kind: "decimal", precision: whole + scale, scale };
}

function mergeTypes(a: StoredType, b: StoredType, column: string): StoredType {
  if (isAllNull(b) && a.kind !== "null") return a;
  if (isAllNull(a)) return b;
  if (a.kind === "struct" && b.kind === "struct") {
    return { kind: "struct", fields: mergeFields(a.fields, b.fields, `${column}.`) };
  }
  if (a.kind === "list" && b.kind === "list")
    return { kind: "list", element: mergeTypes(a.element, b.element, column) };
  if (a.kind === "map" && b.kind === "map") {
    return { kind: "map", key: mergeTypes(a.key, b.key, column), value: mergeTypes(a.value, b.value, column) };
  }
  if (a.kind === b.kind && digitsOf(a) === null) return a;
  if (a.kind === "timestamp" && b.kind === "date") return a;
  if (a.kind === "date" && b.kind === "timestamp") return b;
  const number = widerNumber(a, b);
  if (!number) throw new TypeConflict(column, a.kind, b.kind);
  return number;
}

/** All the fields of both, spelled as they first were. Throws a `TypeConflict`. */
export function mergeFields(
  earlier: readonly StoredField[],
  later: readonly StoredField[],
  prefix = "",
): StoredField[] {
  const merged = [...earlier];
  placesOf(later, earlier).forEach((place, index) => {
    if (place < 0) {
      merged.push(later[index]);
      return;
    }
    const { name, type } = earlier[place];
    merged[place] = { name, type: mergeTypes(type, later[index].type, prefix + name) };
  });
  return merged;
}
