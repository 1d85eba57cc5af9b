// What a Parquet value becomes in a record, where hyparquet's own choice would round it, share it or hide a fault.

import type { ParquetParsers, SchemaElement } from "hyparquet";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import type { ParquetSplit } from "../source.js";

type Style = Pick<ParquetSplit, "int64" | "timestamps">;

/** How to read one leaf column: the element that hyparquet decodes it as, and what then happens to each value. */
export interface LeafReading {
  readonly element: SchemaElement;
  finish(value: unknown): unknown;
}

const DAY_MILLIS = 86_400_000;
const JULIAN_DAY_OF_1970 = 2440588;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const PARSERS: ParquetParsers = { ...DEFAULT_PARSERS, stringFromBytes: (bytes) => bytes && utf8.decode(bytes) };

function thousandths(value: bigint): bigint {
  return (value < 0n ? value - 999n : value) / 1000n;
}

function timestamp(micros: bigint, { timestamps }: Style): Date | bigint {
  if (timestamps === "micros") return micros;
  const date = new Date(Number(thousandths(micros)));
  if (!Number.isNaN(date.getTime())) return date;
  throw new RangeError('a timestamp is beyond the range of a Date. Pass { timestamps: "micros" }');
}

function integer(value: bigint, { int64 }: Style): number | bigint {
  if (int64 === "bigint") return value;
  const number = Number(value);
  if (Number.isSafeInteger(number)) return number;
  throw new RangeError(`${value} has more digits than a number can hold. Pass { int64: "bigint" }`);
}

function decimal(value: Uint8Array | number | bigint, scale: number, style: Style): number | bigint {
  const digits =
    value instanceof Uint8Array
      ? BigInt.asIntN(value.length * 8, BigInt(`0x0${Buffer.from(value).toString("hex")}`))
      : BigInt(value);
  return scale === 0 ? integer(digits, style) : Number(`${digits}e${-scale}`);
}

/** Nanoseconds, then a Julian day. Spark's sum wraps around for years past 287,000, when it writes as when it reads. */
function int96Micros(bytes: Uint8Array): bigint {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const days = BigInt(view.getInt32(8, true) - JULIAN_DAY_OF_1970);
  return BigInt.asIntN(64, days * 86_400_000_000n + view.getBigInt64(0, true) / 1000n);
}

/** The rows of a page share the objects of its dictionary, and bytes are views of the whole page. */
function ownValue(value: unknown, style: Style): unknown {
  if (typeof value === "bigint") return integer(value, style);
  if (typeof value !== "object") return value;
  return value instanceof Uint8Array ? new Uint8Array(value) : structuredClone(value);
}

export function leafReading(element: SchemaElement, style: Style): LeafReading {
  const { converted_type: converted, logical_type: logical } = element;
  const bare = { ...element, converted_type: undefined, logical_type: undefined };
  if (element.type === "INT96") {
    const bytes: SchemaElement = { ...bare, type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 };
    return { element: bytes, finish: (value: Uint8Array) => timestamp(int96Micros(value), style) };
  }
  switch (logical?.type === "TIMESTAMP" ? `TIMESTAMP_${logical.unit}` : (logical?.type ?? converted)) {
    case "DECIMAL": {
      const scale = logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0);
      return { element: bare, finish: (value: Uint8Array | number | bigint) => decimal(value, scale, style) };
    }
    case "TIMESTAMP_MILLIS":
      return { element: bare, finish: (millis: bigint) => timestamp(millis * 1000n, style) };
    case "TIMESTAMP_MICROS":
      return { element: bare, finish: (micros: bigint) => timestamp(micros, style) };
    case "TIMESTAMP_NANOS":
      return { element: bare, finish: (nanos: bigint) => timestamp(thousandths(nanos), style) };
    case "DATE":
      return { element: bare, finish: (days: number) => new Date(days * DAY_MILLIS) };
    case "ENUM":
      return { element: { ...bare, converted_type: "UTF8" }, finish: (name) => name };
    default:
      return { element, finish: (value) => ownValue(value, style) };
  }
}
