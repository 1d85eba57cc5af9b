/** The pieces of DuckDB text that casts and functions are made of. */
import type { DataType, StructType } from "./data-type.js";
import { unsupported } from "./errors.js";

/**
 * What every DuckDB connection must run first. DuckDB's own time zone is always UTC: the text of a query names the
 * session's zone wherever it matters.
 */
export const DUCKDB_SETUP: readonly string[] = ["SET TimeZone = 'UTC'"];

/**
 * How DuckDB holds each type. A `year_month_interval` is a count of months and a `day_time_interval` a count of
 * microseconds, so that they compare, add and overflow as Spark's do.
 */
export function duckType(type: DataType): string {
  switch (type.kind) {
    case "void":
    case "int":
    case "year_month_interval":
      return "INTEGER";
    case "day_time_interval":
      return "BIGINT";
    case "string":
      return "VARCHAR";
    case "binary":
      return "BLOB";
    case "timestamp":
      return "TIMESTAMPTZ";
    case "timestamp_ntz":
      return "TIMESTAMP";
    case "decimal":
      return `DECIMAL(${type.precision},${type.scale})`;
    case "array":
      return `${duckType(type.element)}[]`;
    case "map":
      return `MAP(${duckType(type.key)}, ${duckType(type.value)})`;
    case "struct": {
      const names = duckFieldNames(type);
      return `STRUCT(${type.fields.map((field, index) => `${names[index]} ${duckType(field.type)}`).join(", ")})`;
    }
    default:
      return type.kind.toUpperCase();
  }
}

export function duckIdentifier(name: string): string {
  if (name.includes("\0")) throw unsupported("A name with a NUL character");
  return `"${name.replaceAll('"', '""')}"`;
}

export function duckString(text: string): string {
  const parts = text.split("\0").map((part) => `'${part.replaceAll("'", "''")}'`);
  return parts.length === 1 ? parts[0] : `(${parts.join(" || chr(0) || ")})`;
}

export function duckNull(type: DataType): string {
  return `CAST(NULL AS ${duckType(type)})`;
}

/** A struct of the given type, from the text of each field. */
export function duckStruct(type: StructType, fields: readonly string[]): string {
  const names = duckFieldNames(type);
  return `struct_pack(${fields.map((field, index) => `${names[index]} := ${field}`).join(", ")})`;
}

/** The field of a struct at `index`, counted from 0. */
export function duckField(struct: string, type: StructType, index: number): string {
  return `struct_extract(${struct}, ${duckString(type.fields[index].name)})`;
}

function duckFieldNames({ fields }: StructType): string[] {
  const distinct = new Set(fields.map(({ name }) => name.toLowerCase()));
  if (fields.length === 0 || distinct.has("")) throw unsupported("A struct without a named field");
  if (distinct.size < fields.length) throw unsupported("A struct with two fields of one name", "Rename one of them.");
  return fields.map(({ name }) => duckIdentifier(name));
}

/** Fails the query with Spark's error class. Each of `values` is an expression whose text replaces a `{}`. */
export function raise(errorClass: string, message: string, ...values: string[]): string {
  const parts = `[${errorClass}] ${message}`.split("{}").map(duckString);
  const pieces = parts.flatMap((part, index) => (index < values.length ? [part, values[index]] : [part]));
  return values.length === 0 ? `error(${parts.join(" || '{}' || ")})` : `error(concat(${pieces.join(", ")}))`;
}

/** `attempt`, or `failure` where `attempt` is NULL although `input` is not. */
export function orElse(attempt: string, input: string, failure: string): string {
  return `coalesce(${attempt}, CASE WHEN ${input} IS NOT NULL THEN ${failure} END)`;
}

/** Integer division by a positive constant, rounding down where DuckDB's `//` rounds towards zero. */
export function floorDivide(dividend: string, divisor: bigint | number): string {
  return `(${dividend} // ${divisor} - CAST(${dividend} % ${divisor} < 0 AS INTEGER))`;
}

/** Any of Spark's three kinds of interval as a DuckDB INTERVAL. */
export function toDuckInterval(interval: string, type: DataType): string {
  if (type.kind === "year_month_interval") return `to_months(${interval})`;
  return type.kind === "day_time_interval" ? `to_microseconds(${interval})` : interval;
}

/** Whether an RE2 pattern matches all of the text. */
export function isMatch(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${duckString(pattern)})`;
}
