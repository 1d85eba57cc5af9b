/** Which type Spark chooses in ANSI mode where values of different types meet. */
import {
  arrayType,
  BIGINT,
  type DataType,
  DOUBLE,
  INTERVAL_FIELDS,
  type IntervalType,
  intervalType,
  isAnsiInterval,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  mapType,
  type StructField,
  type StructType,
  sameType,
  structType,
  VOID,
} from "./data-type.js";
import { asDecimal, widerDecimal } from "./decimal.js";

const NUMERIC_ORDER = ["tinyint", "smallint", "int", "bigint", "float", "double"];
const DATETIME_ORDER = ["date", "timestamp_ntz", "timestamp"];

/** The type that all of `types` widen to, as in a UNION, a CASE or an array. Undefined if there is none. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  let common: DataType | undefined = VOID;
  for (const type of types) common = common && widerType(common, type);
  return common;
}

export function widerType(a: DataType, b: DataType): DataType | undefined {
  if (b.kind === "void" || sameType(a, b)) return a;
  if (a.kind === "void") return b;
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (isDatetime(a) && isDatetime(b)) return later(DATETIME_ORDER, a, b);
  if (isAnsiInterval(a) && isAnsiInterval(b)) return widerInterval(a, b);
  if (a.kind === "string") return promoteString(b);
  if (b.kind === "string") return promoteString(a);
  if (a.kind === "array" && b.kind === "array") {
    const element = widerType(a.element, b.element);
    return element && arrayType(element);
  }
  if (a.kind === "map" && b.kind === "map") {
    const key = widerType(a.key, b.key);
    const value = widerType(a.value, b.value);
    // A key that is parsed from a string could turn out NULL.
    const parsesKey = key?.kind !== "string" && (a.key.kind === "string" || b.key.kind === "string");
    return key && value && !parsesKey ? mapType(key, value) : undefined;
  }
  return a.kind === "struct" && b.kind === "struct" ? widerStruct(a, b) : undefined;
}

/** Whether an argument of type `from` may be passed where a function wants `to`. */
export function canCastImplicitly(from: DataType, to: DataType): boolean {
  if (from.kind === "void" || sameType(from, to)) return true;
  if (from.kind === "array" && to.kind === "array") return canCastImplicitly(from.element, to.element);
  if (isNested(from) || isNested(to) || from.kind === "interval") return false;
  if (from.kind === "string") return to.kind !== "interval";
  if (to.kind === "string") return true;
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to)) || from.kind === to.kind;
}

function later(order: readonly string[], a: DataType, b: DataType): DataType {
  return order.indexOf(a.kind) > order.indexOf(b.kind) ? a : b;
}

function widerNumber(a: DataType, b: DataType): DataType {
  // A float holds too few digits for an integer or a decimal.
  if (isFloating(a) || isFloating(b)) return DOUBLE;
  return isIntegral(a) && isIntegral(b) ? later(NUMERIC_ORDER, a, b) : widerDecimal(asDecimal(a), asDecimal(b));
}

function widerInterval(a: IntervalType, b: IntervalType): DataType | undefined {
  if (a.kind !== b.kind) return undefined;
  const fields = INTERVAL_FIELDS.filter((field) => [a.start, a.end, b.start, b.end].includes(field));
  return intervalType(fields[0], fields.at(-1));
}

/** The type that a string is parsed as when it meets a value of type `other`. */
function promoteString(other: DataType): DataType | undefined {
  if (isIntegral(other)) return BIGINT;
  if (isNumeric(other)) return DOUBLE;
  return isNested(other) || isAnsiInterval(other) || other.kind === "interval" ? undefined : other;
}

function widerStruct(a: StructType, b: StructType): DataType | undefined {
  if (a.fields.length !== b.fields.length) return undefined;
  const fields: StructField[] = [];
  for (const [index, { name, type }] of a.fields.entries()) {
    const other = b.fields[index];
    const wider = widerType(type, other.type);
    if (wider === undefined || name.toLowerCase() !== other.name.toLowerCase()) return undefined;
    fields.push({ name, type: wider });
  }
  return structType(fields);
}
