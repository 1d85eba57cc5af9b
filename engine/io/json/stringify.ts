import { types } from "node:util";
import { isStruct } from "../fields.js";

/** Text that reads back as the same number. Beyond 2^53, plain digits would be taken for an exact integer. */
export function numberText(value: number): string {
  if (Object.is(value, -0)) return "-0";
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}

/**
 * JSON for any record. It differs from `JSON.stringify` where that would throw or lose data: a bigint is its digits,
 * NaN and the infinities are strings as in Spark, a Map is its entries, and a Set or a typed array is an array.
 */
export function toJson(value: unknown): string {
  switch (typeof value) {
    case "string":
      return JSON.stringify(value);
    case "number":
      return Number.isFinite(value) ? numberText(value) : `"${value}"`;
    case "bigint":
    case "boolean":
      return String(value);
    case "undefined":
      return "null";
    case "object":
      return value === null ? "null" : objectToJson(value);
    default:
      throw new TypeError(`A ${typeof value} cannot be saved. Map the records to plain data first.`);
  }
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof value === "object" && value !== null && "toJSON" in value && typeof value.toJSON === "function";
}

/** What a value asks to be saved as: the text of a date or a Decimal, say. */
export function jsonValueOf(value: unknown): unknown {
  return hasToJson(value) && !types.isTypedArray(value) ? value.toJSON() : value;
}

/** A record that is to lose some of its fields to its folders. */
export function jsonStructOf(record: unknown): object {
  const value = jsonValueOf(record);
  if (isStruct(value)) return value;
  throw new TypeError("With partitionBy, saveAsJsonLines needs records that are objects. Map them to objects first.");
}

function objectToJson(value: object): string {
  if (Array.isArray(value) || types.isTypedArray(value) || types.isSet(value) || types.isMap(value)) {
    return `[${Array.from(value as Iterable<unknown>, toJson).join(",")}]`;
  }
  if (hasToJson(value)) return toJson(value.toJSON());
  if (types.isBoxedPrimitive(value)) return toJson(value.valueOf());
  if (types.isRegExp(value) || types.isNativeError(value)) return toJson(String(value));
  if (types.isPromise(value))
    throw new TypeError("A promise cannot be saved. Functions given to an RDD cannot be async.");
  if (!isStruct(value) && Object.keys(value).length === 0) {
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    throw new TypeError(
      `JSON would keep nothing of this ${kind}. Map the records to plain data, or use saveAsObjectFile.`,
    );
  }
  let fields = "";
  for (const [name, field] of Object.entries(value)) {
    if (field !== undefined) fields += `${fields && ","}${JSON.stringify(name)}:${toJson(field)}`;
  }
  return `{${fields}}`;
}
