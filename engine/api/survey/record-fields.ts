// Reads a record of any shape as a row: an object, a Map, a list, a pair or a single value.

import { inspect } from "node:util";
import {
  type Axis,
  binOf,
  type ColumnSummary,
  type Datum,
  type Field,
  type Identity,
  ISO_TIME,
  timeText,
} from "./survey.js";

const PAIR = ["key", "value"];
/** The field of a record that is a single value. */
const ALONE = "value";
const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity, compact: true };

function isList(record: unknown): record is ArrayLike<unknown> {
  return Array.isArray(record) || ArrayBuffer.isView(record);
}

function isSingleValue(record: unknown): boolean {
  return typeof record !== "object" || record === null || record instanceof Date;
}

export function fieldNamesOf(record: unknown): readonly string[] {
  if (record === null || record === undefined) return [];
  if (isSingleValue(record)) return [ALONE];
  if (record instanceof Map) return Array.from(record.keys(), String);
  return Array.isArray(record) && record.length === 2 ? PAIR : Object.keys(record as object);
}

/** A name with dots is a path, such as "value.delay", only where the record has no field of that very name. */
function valueNamed(record: unknown, name: string): unknown {
  if (isSingleValue(record)) return name === ALONE ? record : undefined;
  const value = record instanceof Map ? record.get(name) : (record as Record<string, unknown>)[name];
  // A name such as "constructor" finds what every object inherits.
  if (value !== undefined && typeof value !== "function") return value;
  if (isList(record) && record.length === 2 && PAIR.includes(name)) return record[PAIR.indexOf(name)];
  const dot = name.indexOf(".");
  return dot < 0 ? undefined : valueNamed(valueNamed(record, name.slice(0, dot)), name.slice(dot + 1));
}

export function valueOfField(record: unknown, { name, textAsTime }: Field): unknown {
  const value = valueNamed(record, name);
  if (!textAsTime || typeof value !== "string" || !ISO_TIME.test(value)) return value;
  // JavaScript takes a time of day with no zone to be local.
  return new Date(/:[\d.]+$/.test(value) ? `${value}Z` : value);
}

/** Null for a value that has no place on its column's axis. */
export function numberOf(value: unknown, { kind }: Pick<ColumnSummary, "kind">): number | null {
  const fits = kind === "time" ? value instanceof Date : typeof value === "number" || typeof value === "bigint";
  const number = fits ? Number(value) : Number.NaN;
  return Number.isFinite(number) ? number : null;
}

export function identityOf(value: unknown, column: Pick<ColumnSummary, "kind">): Identity {
  if (value === null || value === undefined) return null;
  if (column.kind === "time") return numberOf(value, column) ?? String(value);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return value;
  return inspect(value, IN_FULL);
}

export function datumOf(identity: Identity, { kind }: Pick<ColumnSummary, "kind">): Datum {
  const number = numberOf(identity, { kind: "number" });
  if (kind === "time" && number !== null) return { identity, number, text: timeText(number) };
  return { identity, number, text: identity === null ? null : String(identity) };
}

/** The least and the greatest of `range` and `value`. */
export function widened<T>(range: readonly [T, T] | null, value: T): readonly [T, T] {
  if (range === null) return [value, value];
  if (value < range[0]) return [value, range[1]];
  return value > range[1] ? [range[0], value] : range;
}

/** Gives the function that finds a record's key. */
export function keyReader(axis: Axis): (record: unknown) => number | null {
  const { column } = axis;
  if (axis.by === "category") {
    const places = new Map(axis.among.map((identity, place) => [identity, place]));
    const rest = axis.withRest ? axis.among.length : null;
    return (record) => places.get(identityOf(valueOfField(record, column), column)) ?? rest;
  }
  return (record) => {
    const number = numberOf(valueOfField(record, column), column);
    return number === null || axis.by === "number" ? number : binOf(number, axis.bins);
  };
}
