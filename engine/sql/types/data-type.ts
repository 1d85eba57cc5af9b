/** Spark SQL's types, as plain data. Every column, element and field may hold NULL. */
export type DataType = SimpleType | DecimalType | IntervalType | ArrayType | MapType | StructType;

export type IntegralKind = "tinyint" | "smallint" | "int" | "bigint";

/** A type that its name alone describes. `void` is the type of NULL, and `interval` mixes months, days and time. */
export interface SimpleType {
  readonly kind:
    | "void"
    | "boolean"
    | IntegralKind
    | "float"
    | "double"
    | "string"
    | "binary"
    | "date"
    | "timestamp"
    | "timestamp_ntz"
    | "interval";
}

export interface DecimalType {
  readonly kind: "decimal";
  readonly precision: number;
  readonly scale: number;
}

export const INTERVAL_FIELDS = ["year", "month", "day", "hour", "minute", "second"] as const;
export type IntervalField = (typeof INTERVAL_FIELDS)[number];

/** A number of months or of microseconds, such as `interval year to month` or `interval day`. */
export interface IntervalType {
  readonly kind: "year_month_interval" | "day_time_interval";
  readonly start: IntervalField;
  readonly end: IntervalField;
}

export interface ArrayType {
  readonly kind: "array";
  readonly element: DataType;
}

export interface MapType {
  readonly kind: "map";
  readonly key: DataType;
  readonly value: DataType;
}

export interface StructField {
  readonly name: string;
  readonly type: DataType;
}

export interface StructType {
  readonly kind: "struct";
  readonly fields: readonly StructField[];
}

export const MAX_PRECISION = 38;

export const VOID: DataType = { kind: "void" };
export const BOOLEAN: DataType = { kind: "boolean" };
export const TINYINT: DataType = { kind: "tinyint" };
export const SMALLINT: DataType = { kind: "smallint" };
export const INT: DataType = { kind: "int" };
export const BIGINT: DataType = { kind: "bigint" };
export const FLOAT: DataType = { kind: "float" };
export const DOUBLE: DataType = { kind: "double" };
export const STRING: DataType = { kind: "string" };
export const BINARY: DataType = { kind: "binary" };
export const DATE: DataType = { kind: "date" };
export const TIMESTAMP: DataType = { kind: "timestamp" };
export const TIMESTAMP_NTZ: DataType = { kind: "timestamp_ntz" };
export const YEAR_TO_MONTH = intervalType("year", "month");
export const DAY_TO_SECOND = intervalType("day", "second");

export function decimalType(precision: number, scale: number): DecimalType {
  return { kind: "decimal", precision, scale };
}

export function intervalType(start: IntervalField, end: IntervalField = start): IntervalType {
  const countsMonths = start === "year" || start === "month";
  return { kind: countsMonths ? "year_month_interval" : "day_time_interval", start, end };
}

export function arrayType(element: DataType): ArrayType {
  return { kind: "array", element };
}

export function mapType(key: DataType, value: DataType): MapType {
  return { kind: "map", key, value };
}

export function structType(fields: readonly StructField[]): StructType {
  return { kind: "struct", fields };
}

export const INTEGRAL_BITS: Readonly<Record<IntegralKind, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

export function isIntegral(type: DataType): type is SimpleType & { kind: IntegralKind } {
  return type.kind in INTEGRAL_BITS;
}

export function isFloating(type: DataType): boolean {
  return type.kind === "float" || type.kind === "double";
}

export function isNumeric(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === "decimal";
}

export function isDatetime(type: DataType): boolean {
  return type.kind === "date" || type.kind === "timestamp" || type.kind === "timestamp_ntz";
}

export function isAnsiInterval(type: DataType): type is IntervalType {
  return type.kind === "year_month_interval" || type.kind === "day_time_interval";
}

export function isNested(type: DataType): type is ArrayType | MapType | StructType {
  return type.kind === "array" || type.kind === "map" || type.kind === "struct";
}

/** The types directly inside an array, a map or a struct. */
export function innerTypes(type: DataType): DataType[] {
  if (type.kind === "array") return [type.element];
  if (type.kind === "map") return [type.key, type.value];
  return type.kind === "struct" ? type.fields.map((field) => field.type) : [];
}

/** Whether `test` holds for the type or for any type inside it. */
export function containsType(type: DataType, test: (type: DataType) => boolean): boolean {
  return test(type) || innerTypes(type).some((inner) => containsType(inner, test));
}

/** Whether values of the type can be sorted and compared. */
export function isOrderable(type: DataType): boolean {
  return !containsType(type, ({ kind }) => kind === "map" || kind === "interval");
}

export function sameType(a: DataType, b: DataType): boolean {
  return a === b || (a.kind === b.kind && typeDdl(a) === typeDdl(b));
}

/** The name that `df.dtypes` and `typeof` give, such as `array<decimal(10,2)>`. */
export function typeName(type: DataType): string {
  return printType(type, (name) => name);
}

/** The type as Spark SQL reads it: `typeName`, with the names of fields quoted. */
export function typeDdl(type: DataType): string {
  return printType(type, sparkIdentifier);
}

/** The type as Spark's messages and column names show it, such as `ARRAY<STRUCT<a: INT>>`. */
export function typeSql(type: DataType): string {
  if (type.kind === "array") return `ARRAY<${typeSql(type.element)}>`;
  if (type.kind === "map") return `MAP<${typeSql(type.key)}, ${typeSql(type.value)}>`;
  if (type.kind !== "struct") return typeName(type).toUpperCase();
  const quoteIfNeeded = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : sparkIdentifier(name));
  return `STRUCT<${type.fields.map((field) => `${quoteIfNeeded(field.name)}: ${typeSql(field.type)}`).join(", ")}>`;
}

export function sparkIdentifier(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

function printType(type: DataType, fieldName: (name: string) => string): string {
  const print = (inner: DataType): string => printType(inner, fieldName);
  switch (type.kind) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "year_month_interval":
    case "day_time_interval":
      return type.start === type.end ? `interval ${type.start}` : `interval ${type.start} to ${type.end}`;
    case "array":
      return `array<${print(type.element)}>`;
    case "map":
      return `map<${print(type.key)},${print(type.value)}>`;
    case "struct":
      return `struct<${type.fields.map((field) => `${fieldName(field.name)}:${print(field.type)}`).join(",")}>`;
    default:
      return type.kind;
  }
}
