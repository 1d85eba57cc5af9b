// What a Parquet value becomes in a record, where hyparquet's own choice would round it, share it or hide a fault.

import type { ParquetParsers, SchemaElement } from "hyparquet";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import type { ParquetSplit } from "../source.js";

type Style = Pick<ParquetSplit, "int64" | "timestamps">;

/** How to read one leaf column: the element that hyparquet decodes it as, and what then happens to each value. */
export interface LeafReading {
  readonly element: SchemaElement;
  readonly finish: (value: unknown) => unknown;
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
}

export function parsersOf({ timestamps }: Style): ParquetParsers {
  const fromMicros = (micros: bigint): Date | bigint => {
    if (timestamps === "micros") return micros;
    const date = new Date(Number(floorDivide(micros, 1000n)));
    if (!Number.isNaN(date.getTime())) return date;
    throw new RangeError('a timestamp is beyond the range of a Date. Pass { timestamps: "micros" }');
  };
  return {
    ...DEFAULT_PARSERS,
    stringFromBytes: (bytes) => bytes && utf8.decode(bytes),
    timestampFromMilliseconds: (millis) => fromMicros(millis * 1000n),
    timestampFromMicroseconds: fromMicros,
    timestampFromNanoseconds: (nanos) => fromMicros(floorDivide(nanos, 1000n)),
  };
}

function integer(value: bigint, { int64 }: Style): number | bigint {
  if (int64 === "bigint") return value;
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw new RangeError(`${value} has more digits than a number can hold. Pass { int64: "bigint" }`);
}

function unscaled(value: unknown): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value as number | bigint);
  return BigInt.asIntN(value.length * 8, BigInt(`0x0${Buffer.from(value).toString("hex")}`));
}

/** Spark's arithmetic, which wraps around for years past 287,000 in the same way when it writes and when it reads. */
function int96Micros(value: bigint): bigint {
  const days = BigInt.asIntN(32, value >> 64n) - 2440588n;
  return BigInt.asIntN(64, days * 86_400_000_000n + BigInt.asIntN(64, value) / 1000n);
}

export function leafReading(element: SchemaElement, style: Style, parsers: ParquetParsers): LeafReading {
  const { converted_type: converted, logical_type: logical, type } = element;
  const bare = { ...element, converted_type: undefined, logical_type: undefined };
  if (converted === "DECIMAL" || logical?.type === "DECIMAL") {
    const scale = logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0);
    return {
      element: bare,
      finish: (value) => (scale ? Number(`${unscaled(value)}e${-scale}`) : integer(unscaled(value), style)),
    };
  }
  if (type === "INT96") {
    // Any annotation stops hyparquet from converting the value itself.
    const raw: SchemaElement = { ...bare, converted_type: "INT_64" };
    return { element: raw, finish: (value) => parsers.timestampFromMicroseconds(int96Micros(value as bigint)) };
  }
  const isTimestamp = logical?.type === "TIMESTAMP" || converted?.startsWith("TIMESTAMP");
  const finish = (value: unknown): unknown => {
    if (typeof value === "bigint") return isTimestamp ? value : integer(value, style);
    // The rows of a page share the objects of its dictionary, and bytes are views of the whole page.
    if (typeof value !== "object") return value;
    if (value instanceof Date) return new Date(value.getTime());
    return value instanceof Uint8Array ? new Uint8Array(value) : structuredClone(value);
  };
  if (converted === "ENUM" || logical?.type === "ENUM") return { element: { ...bare, converted_type: "UTF8" }, finish };
  return { element: logical?.type === "DATE" ? { ...element, converted_type: "DATE" } : element, finish };
}
