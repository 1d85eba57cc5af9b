// The Parquet schema of some records, learnt one value at a time.

import { inspect, types } from "node:util";
import { isDate } from "../../values/dates.js";
import { quoted } from "../errors.js";
import { checkColumnCount, DAY_MILLIS, isSequence, isStruct } from "../fields.js";
import { checkEncodable } from "../text/encodable.js";

export const PARQUET_TYPES = [
  "string",
  "double",
  "float",
  "int32",
  "int64",
  "boolean",
  "timestamp",
  "date",
  "binary",
] as const;
export type ParquetType = (typeof PARQUET_TYPES)[number];

/** Plain data. A list has the child "element", and a map "key" and "value". */
export interface Shape {
  type: ParquetType | "list" | "map" | "struct" | null;
  readonly children: Map<string, Shape>;
}

export function newShape(type: Shape["type"] = null): Shape {
  return { type, children: new Map() };
}

export function childOf(shape: Shape, name: string): Shape {
  let child = shape.children.get(name);
  if (!child) {
    child = newShape();
    checkColumnCount(shape.children.set(name, child).size);
  }
  return child;
}

function settle(shape: Shape, type: Shape["type"], column: string): void {
  if (shape.type && type && shape.type !== type) {
    throw new TypeError(
      `Column ${quoted(column)} holds both ${shape.type} and ${type} values, and a Parquet column has one type. ` +
        "Map the records so that they agree, or use saveAsJsonLines or saveAsObjectFile.",
    );
  }
  shape.type ??= type;
}

function typeOf(value: unknown): Shape["type"] {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return "double";
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "bigint") return "int64";
  if (types.isDate(value)) return "timestamp";
  if (types.isUint8Array(value)) return "binary";
  if (isSequence(value)) return "list";
  if (types.isMap(value)) return "map";
  return isStruct(value) ? "struct" : null;
}

/** The value as a column of this type stores it, or undefined if it does not fit. */
function fitted(value: unknown, type: ParquetType): unknown {
  const whole = Number.isSafeInteger(value) || typeof value === "bigint" ? BigInt(value as number | bigint) : null;
  switch (type) {
    case "int32":
      return whole !== null && BigInt.asIntN(32, whole) === whole ? Number(whole) : undefined;
    case "int64":
      return whole !== null && BigInt.asIntN(64, whole) === whole ? whole : undefined;
    case "float":
      if (typeof value !== "number") return undefined;
      return Number.isFinite(Math.fround(value)) === Number.isFinite(value) ? Math.fround(value) : undefined;
    case "date":
      // Which day a time falls on depends on the time zone, so dropping the time would be a guess.
      return types.isDate(value) && value.getTime() % DAY_MILLIS === 0 ? value : undefined;
    case "timestamp":
      return types.isDate(value) && !Number.isNaN(value.getTime()) ? value : undefined;
    case "string":
      return typeof value === "string" ? checkEncodable(value) : undefined;
    default:
      return typeOf(value) === type ? value : undefined;
  }
}

/** Adds a value to a shape, and gives it as the plain data that the writer takes. */
export function absorb(shape: Shape, value: unknown, column: string, stated?: ParquetType): unknown {
  if (value === null || value === undefined) return null;
  const type = stated ?? typeOf(value);
  settle(shape, type, column);
  const inner = (name: string, item: unknown): unknown => absorb(childOf(shape, name), item, `${column}.${name}`);
  if (type === "list") return Array.from(value as Iterable<unknown>, (item) => inner("element", item));
  if (type === "struct")
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inner(name, item)]));
  if (type === "map") {
    return Array.from(value as Map<unknown, unknown>, ([key, item]) => [inner("key", key), inner("value", item)]);
  }
  const stored = type ? fitted(value, type) : undefined;
  if (stored !== undefined) return stored;
  const shown = inspect(value, { depth: 0, maxStringLength: 60 });
  const advice = type === "date" ? ' A date is a Date at midnight UTC: make it one, or use the type "timestamp".' : "";
  throw new TypeError(
    `Column ${quoted(column)} holds ${shown}, which does not fit ${type ?? "any Parquet type"}.${advice}`,
  );
}

/** Gives `absorb` for the values of a table's column, except that it gives a Date as its milliseconds. */
export function columnAbsorber(shape: Shape, column: string, stated?: ParquetType): (value: unknown) => unknown {
  return (value) => {
    const { type } = shape;
    if (typeof value === "number" && type === "double") return value;
    if (typeof value === "string" && type === "string") return checkEncodable(value);
    if (type === "timestamp" && isDate(value) && !Number.isNaN(value.getTime())) return value.getTime();
    const stored = absorb(shape, value, column, stated);
    return typeof stored === "object" && types.isDate(stored) ? stored.getTime() : stored;
  };
}

export function mergeShapes(into: Shape, other: Shape, column = ""): Shape {
  settle(into, other.type, column);
  for (const [name, child] of other.children)
    mergeShapes(childOf(into, name), child, column ? `${column}.${name}` : name);
  return into;
}
