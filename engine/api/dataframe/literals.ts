// JavaScript values as SQL's.

import { decodeVector } from "../../backends/rows/decode.js";
import { encodeVector } from "../../backends/rows/encode.js";
import { typeOf } from "../../backends/rows/infer.js";
import { type LiteralExpression, literal } from "../../sql/index.js";
import { arrayType, type DataType, INT, type Value } from "../../sql/types/index.js";

/** The exact value that a column of this type would hold. */
export function exactValue(value: unknown, type: DataType, name: string, timeZone: string): Value {
  return decodeVector(encodeVector([value], { name, type }, timeZone), type, { exact: true })[0] as Value;
}

function isInt(value: unknown): boolean {
  return Object.is(value, (typeof value === "number" ? value : 0) | 0);
}

/** As in Spark's other languages, a whole number is an int if it fits, and any other number a double. */
export function literalOf(value: unknown): LiteralExpression {
  if (value === undefined) throw new TypeError("A value in a query is undefined. For SQL's NULL, write null.");
  if (isInt(value)) return literal({ type: INT, value: value as number });
  const holdsInts = Array.isArray(value) && value.some(isInt) && value.every((item) => item === null || isInt(item));
  const type = holdsInts ? arrayType(INT) : typeOf(value, "lit");
  return literal({ type, value: exactValue(value, type, "lit", "UTC") });
}
