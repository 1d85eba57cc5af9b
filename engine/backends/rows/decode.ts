// A chunk's values as JavaScript's: the ones that `sc.parquet` gives for each type, or exact ones for showing.

import { isAscii } from "node:buffer";
import type { DataType, StructField } from "../../sql/types/data-type.js";
import { decimalText } from "../../sql/types/decimal.js";
import type { Value } from "../../sql/types/value.js";
import { compile, MOST_COMPILED } from "../../values/compile.js";
import { Recent } from "../../values/recent.js";
import { bytesOf, type Chunk, isNull, openChunk, type Vector, wordsOf } from "./chunk.js";

/** What a JavaScript value could not hold: a number's digits past about 15, or a Date's past the millisecond. */
export type Rounding = "decimal" | "timestamp";

interface Reading {
  /** Whether to give a `Value`, in place of what a row holds. */
  readonly exact: boolean;
  readonly rounded?: (what: Rounding) => void;
}

const MILLIS_PER_DAY = 86_400_000;
const LATEST_MILLIS = 8.64e15;
/** A number keeps any decimal of 15 digits, and holds any power of ten up to this one. */
const KEPT_DIGITS = 1e15;
const LARGEST_EXACT_POWER = 22;
/** From here on, the nearest number would be wrong in the hundredths. */
const LARGE_DECIMAL = 2 ** 53 / 100;

const NUMBER_ARRAYS = {
  tinyint: Int8Array,
  smallint: Int16Array,
  int: Int32Array,
  year_month_interval: Int32Array,
  float: Float32Array,
  double: Float64Array,
};

/** The rows as plain objects. `rounded` hears of each column whose values lost digits. */
export function decodeRows(
  chunk: Chunk,
  fields: readonly StructField[],
  rounded?: (column: string, what: Rounding) => void,
): Record<string, unknown>[] {
  const { length, children } = openChunk(chunk);
  const columns = fields.map(({ name, type }, i) =>
    decodeVector(children[i], type, { exact: false, rounded: rounded && ((what) => rounded(name, what)) }),
  );
  return objectBuilder(fields)(columns, length);
}

/** The rows as arrays of exact values. */
export function decodeExactRows(chunk: Chunk, fields: readonly StructField[]): Value[][] {
  return decodeVector(openChunk(chunk), { kind: "struct", fields }, { exact: true }) as Value[][];
}

export function decodeVector(vector: Vector, type: DataType, reading: Reading = { exact: false }): ArrayLike<unknown> {
  const { length, data, children } = vector;
  switch (type.kind) {
    case "void":
      return new Array(length).fill(null);
    case "boolean":
      return eachValue(vector, (i) => data[i] !== 0);
    case "string":
      return decodeStrings(vector);
    case "binary":
      return eachSpan(vector, (start, end) => new Uint8Array(children[0].data.subarray(start, end)));
    case "bigint":
    case "day_time_interval":
      return reading.exact ? decodeBigints(vector) : decodeIntegers(vector);
    case "decimal":
      return reading.exact ? decodeBigints(vector) : decodeDecimals(vector, type.scale, reading);
    case "date": {
      const days = wordsOf(data);
      return eachValue(vector, (i) => (reading.exact ? days[i] : dateAt(days[i] * MILLIS_PER_DAY)));
    }
    case "timestamp":
    case "timestamp_ntz":
      return reading.exact ? decodeBigints(vector) : decodeTimestamps(vector, reading);
    case "interval":
      return eachValue(vector, (i) => {
        const [months, days] = wordsOf(data).subarray(4 * i);
        const micros = bytesOf(data).readBigInt64LE(16 * i + 8);
        return reading.exact ? [months, days, micros] : { months, days, micros: Number(micros) };
      });
    case "array": {
      const elements = decodeVector(children[0], type.element, reading);
      return eachSpan(vector, (start, end) => Array.prototype.slice.call(elements, start, end));
    }
    case "map": {
      const keys = decodeVector(children[0].children[0], type.key, reading);
      const values = decodeVector(children[0].children[1], type.value, reading);
      return eachSpan(vector, (start, end) => {
        const entries = Array.from({ length: end - start }, (_, i) => [keys[start + i], values[start + i]] as const);
        return reading.exact ? entries : new Map(entries);
      });
    }
    case "struct": {
      const columns = type.fields.map((field, i) => decodeVector(children[i], field.type, reading));
      if (reading.exact) return eachValue(vector, (i) => columns.map((column) => column[i]));
      const objects = objectBuilder(type.fields)(columns, length);
      return eachValue(vector, (i) => objects[i]);
    }
    default: {
      const numbers = new NUMBER_ARRAYS[type.kind](data.buffer as ArrayBuffer, data.byteOffset, length);
      return vector.validity.length === 0 ? numbers : eachValue(vector, (i) => numbers[i]);
    }
  }
}

function eachValue<T>(vector: Vector, read: (index: number) => T): (T | null)[] {
  const values = new Array<T | null>(vector.length);
  for (let i = 0; i < values.length; i++) values[i] = isNull(vector, i) ? null : read(i);
  return values;
}

function eachSpan<T>(vector: Vector, read: (start: number, end: number) => T): (T | null)[] {
  const spans = wordsOf(vector.data);
  return eachValue(vector, (i) => read(spans[2 * i], spans[2 * i] + spans[2 * i + 1]));
}

function decodeStrings(vector: Vector): (string | null)[] {
  const bytes = bytesOf(vector.children[0].data);
  if (!isAscii(bytes) || bytes.length > 2 ** 28) {
    return eachSpan(vector, (start, end) => bytes.toString("utf8", start, end));
  }
  const text = bytes.toString("latin1");
  const spans = wordsOf(vector.data);
  const strings = new Array<string | null>(vector.length);
  for (let i = 0; i < strings.length; i++) {
    strings[i] = isNull(vector, i) ? null : text.slice(spans[2 * i], spans[2 * i] + spans[2 * i + 1]);
  }
  return strings;
}

/** Integers of 2, 4, 8 or 16 bytes. */
function bigintAt({ data, length }: Vector, index: number): bigint {
  const width = data.length / length;
  const bytes = bytesOf(data);
  if (width < 8) return BigInt(bytes.readIntLE(index * width, width));
  if (width === 8) return bytes.readBigInt64LE(index * width);
  return (bytes.readBigInt64LE(index * width + 8) << 64n) + bytes.readBigUInt64LE(index * width);
}

function decodeBigints(vector: Vector): (bigint | null)[] {
  return eachValue(vector, (i) => bigintAt(vector, i));
}

/** Numbers while they are exact, and bigints beyond. */
function decodeIntegers(vector: Vector): (number | bigint | null)[] {
  const wordsEach = vector.data.length / vector.length / 4;
  if (wordsEach < 2) {
    const { buffer, byteOffset } = vector.data;
    const narrow = new (wordsEach < 1 ? Int16Array : Int32Array)(buffer as ArrayBuffer, byteOffset, vector.length);
    return eachValue(vector, (i) => narrow[i]);
  }
  const words = wordsOf(vector.data);
  const integers = new Array<number | bigint | null>(vector.length);
  for (let i = 0, at = 0; i < integers.length; i++, at += wordsEach) {
    const low = words[at];
    const high = words[at + 1];
    const sign = high >> 31;
    const fits64 = wordsEach === 2 || (words[at + 2] === sign && words[at + 3] === sign);
    const value = high === low >> 31 ? low : high * 2 ** 32 + (low >>> 0);
    if (isNull(vector, i)) integers[i] = null;
    else integers[i] = fits64 && Number.isSafeInteger(value) ? value : bigintAt(vector, i);
  }
  return integers;
}

/** The nearest numbers, but for large decimals that they would change, which are given as text. */
function decodeDecimals(vector: Vector, scale: number, reading: Reading): unknown[] {
  const unscaled = decodeIntegers(vector);
  if (scale === 0) return unscaled;
  const divisor = Number(`1e${scale}`);
  return unscaled.map((digits) => {
    if (digits === null) return null;
    if (typeof digits === "number" && Math.abs(digits) < KEPT_DIGITS && scale <= LARGEST_EXACT_POWER) {
      return digits / divisor;
    }
    const nearest = Number(`${digits}e-${scale}`);
    if (significantDigits(String(digits)) === significantDigits(String(nearest))) return nearest;
    if (Math.abs(nearest) >= LARGE_DECIMAL) return decimalText(BigInt(digits), scale);
    reading.rounded?.("decimal");
    return nearest;
  });
}

export function significantDigits(number: string): string {
  return number.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}

function decodeTimestamps(vector: Vector, reading: Reading): (Date | null)[] {
  const micros = decodeIntegers(vector);
  const dates = new Array<Date | null>(micros.length);
  let rounded = false;
  for (let i = 0; i < micros.length; i++) {
    const value = micros[i];
    if (value === null) {
      dates[i] = null;
      continue;
    }
    const millis = typeof value === "number" ? Math.trunc(value / 1000) : Number(value / 1000n);
    const rest = typeof value === "number" ? value - millis * 1000 : Number(value % 1000n);
    rounded ||= rest !== 0;
    dates[i] = dateAt(rest < 0 ? millis - 1 : millis);
  }
  if (rounded) reading.rounded?.("timestamp");
  return dates;
}

function dateAt(millis: number): Date {
  if (Math.abs(millis) <= LATEST_MILLIS) return new Date(millis);
  throw new RangeError("A date or a timestamp is beyond the range of a Date. Cast its column to string.");
}

/** The property that holds each column. An object has a name once, so a second `id` becomes `id_2`. */
export function propertyNames(fields: readonly { readonly name: string }[]): string[] {
  const taken = new Set(fields.map(({ name }) => name));
  const seen = new Set<string>();
  return fields.map(({ name }) => {
    let property = name;
    for (let copy = 2; seen.has(name) && taken.has(property); copy++) property = `${name}_${copy}`;
    seen.add(name);
    taken.add(property);
    return property;
  });
}

type ObjectBuilder = (columns: readonly ArrayLike<unknown>[], length: number) => Record<string, unknown>[];

const builders = new Recent<string, ObjectBuilder>(MOST_COMPILED);

/** An object literal in generated code is several times as fast as adding properties by name. */
function objectBuilder(fields: readonly StructField[]): ObjectBuilder {
  // Only a computed "__proto__" makes a property like any other.
  const keys = propertyNames(fields).map((name) => (name === "__proto__" ? '["__proto__"]' : JSON.stringify(name)));
  const literal = `{ ${keys.map((key, i) => `${key}: c${i}[i]`).join(", ")} }`;
  return builders.obtain(literal, () =>
    compile(`([${keys.map((_, i) => `c${i}`).join(", ")}], length) => {
      const objects = new Array(length);
      for (let i = 0; i < length; i++) objects[i] = ${literal};
      return objects;
    }`),
  );
}
