// What each leaf column of a file holds. Parquet says so in three ways, and other programs add to it in the footer.

import type { FileMetaData, SchemaElement, SchemaTree } from "hyparquet";
import { durationUnits, type TimeUnit } from "./arrow-durations.js";

export interface IntegerType {
  readonly kind: "int32" | "int64";
  /** Given if the values are narrower than their storage. */
  readonly bits?: 8 | 16;
  readonly unsigned?: true;
}

export type LeafType =
  | IntegerType
  | { readonly kind: "null" | "boolean" | "float" | "double" | "string" | "binary" }
  | { readonly kind: "date" | "interval" | "json" | "variant" | "geometry" }
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number }
  | { readonly kind: "time" | "duration"; readonly unit: TimeUnit }
  /** `local` is a time on a clock, in no time zone: Spark's TIMESTAMP_NTZ. */
  | { readonly kind: "timestamp"; readonly unit: TimeUnit; readonly local: boolean };

export function keyValuesOf(footer: FileMetaData): Map<string, string | undefined> {
  return new Map(footer.key_value_metadata?.map(({ key, value }) => [key, value]));
}

function leavesOf(node: SchemaTree): SchemaTree[] {
  return node.children.length > 0 ? node.children.flatMap(leavesOf) : [node];
}

export function integerType(bits: number, unsigned: boolean): IntegerType {
  return {
    kind: bits === 64 ? "int64" : "int32",
    ...((bits === 8 || bits === 16) && { bits }),
    ...(unsigned && { unsigned }),
  };
}

function leafType(element: SchemaElement, durationUnit: TimeUnit | null): LeafType {
  const { type, converted_type: converted, logical_type: logical } = element;
  if (type === "INT96") return { kind: "timestamp", unit: "NANOS", local: false };
  if (logical?.type === "TIMESTAMP") return { kind: "timestamp", unit: logical.unit, local: !logical.isAdjustedToUTC };
  if (logical?.type === "TIME") return { kind: "time", unit: logical.unit };
  if (logical?.type === "DECIMAL") return { kind: "decimal", precision: logical.precision, scale: logical.scale };
  // The logical type of an interval is "unknown", which is also that of a column of nulls.
  if (converted === "INTERVAL") return { kind: "interval" };
  if (logical?.type === "INTEGER" && !durationUnit) return integerType(logical.bitWidth, !logical.isSigned);
  const integer = /^(U?)INT_(\d+)$/.exec(converted ?? "");
  if (integer && !durationUnit) return integerType(Number(integer[2]), integer[1] === "U");
  const unit = converted?.endsWith("MILLIS") ? "MILLIS" : "MICROS";
  switch (logical?.type ?? converted) {
    case "TIMESTAMP_MILLIS":
    case "TIMESTAMP_MICROS":
      return { kind: "timestamp", unit, local: false };
    case "TIME_MILLIS":
    case "TIME_MICROS":
      return { kind: "time", unit };
    case "DECIMAL":
      return { kind: "decimal", precision: element.precision ?? 38, scale: element.scale ?? 0 };
    case "DATE":
      return { kind: "date" };
    case "STRING":
    case "UTF8":
    case "ENUM":
    case "UUID":
      return { kind: "string" };
    case "JSON":
      return { kind: "json" };
    case "NULL":
      return { kind: "null" };
    case "FLOAT16":
      return { kind: "float" };
    case "GEOMETRY":
    case "GEOGRAPHY":
      return { kind: "geometry" };
  }
  if (type === "INT64") return durationUnit ? { kind: "duration", unit: durationUnit } : { kind: "int64" };
  if (type === "INT32") return { kind: "int32" };
  if (type === "BOOLEAN") return { kind: "boolean" };
  if (type === "FLOAT") return { kind: "float" };
  return { kind: type === "DOUBLE" ? "double" : "binary" };
}

/** The type of each leaf of `schema`, in the order of a row group's columns. */
export function leafTypes(footer: FileMetaData, schema: SchemaTree): Map<SchemaTree, LeafType> {
  const leaves = schema.children.flatMap(leavesOf);
  const arrowSchema = keyValuesOf(footer).get("ARROW:schema");
  const units = arrowSchema ? durationUnits(arrowSchema) : [];
  // A program that rewrites a file may carry over the metadata of other columns.
  const fits = units.length === leaves.length;
  return new Map(leaves.map((leaf, index) => [leaf, leafType(leaf.element, fits ? units[index] : null)]));
}
