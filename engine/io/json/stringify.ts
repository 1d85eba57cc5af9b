import { types } from "node:util";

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

function objectToJson(value: object): string {
  if (Array.isArray(value) || types.isTypedArray(value) || types.isSet(value) || types.isMap(value)) {
    return `[${Array.from(value as Iterable<unknown>, toJson).join(",")}]`;
  }
  if ("toJSON" in value && typeof value.toJSON === "function") return toJson(value.toJSON());
  if (types.isRegExp(value) || types.isNativeError(value)) return toJson(String(value));
  if (types.isPromise(value))
    throw new TypeError("A promise cannot be saved. Functions given to an RDD cannot be async.");
  let fields = "";
  for (const [name, field] of Object.entries(value)) {
    if (field !== undefined) fields += `${fields && ","}${JSON.stringify(name)}:${toJson(field)}`;
  }
  return `{${fields}}`;
}
