// What a Parquet value becomes in a record, where hyparquet's own choice would round it, share it or hide a fault.

import type { ParquetParsers, SchemaElement } from "hyparquet";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { DAY_MILLIS } from "../fields.js";
import { parseJson } from "../json/parse.js";
import type { ParquetOptions } from "../options.js";
import type { TimeUnit } from "./arrow-durations.js";
import { type Calendar, DAY_MICROS, JULIAN_DAY_OF_1970, rebaseDays, rebaseMicros } from "./calendar.js";
import type { LeafType } from "./leaves.js";

export type ValueStyle = Required<Pick<ParquetOptions, "int64" | "timestamps">> & Pick<ParquetOptions, "decimals">;

/** How to read one leaf column: the element that hyparquet decodes it as, and what then happens to each value. */
export interface LeafReading {
  readonly element: SchemaElement;
  finish(value: unknown): unknown;
}

const NANOS_PER: Record<TimeUnit, bigint> = { SECONDS: 1_000_000_000n, MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
/** Below this a number keeps four decimal places, which is what amounts of money have. */
const LARGE_DECIMAL = 1e11;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const PARSERS: ParquetParsers = { ...DEFAULT_PARSERS, stringFromBytes: (bytes) => bytes && utf8.decode(bytes) };

function thousandths(value: bigint): bigint {
  return (value < 0n ? value - 999n : value) / 1000n;
}

/** `nanos` is what the timestamp has beyond its microseconds. */
function timestamp(micros: bigint, nanos: bigint, { timestamps }: ValueStyle): Date | bigint {
  if (timestamps === "micros") return micros;
  if (timestamps === "nanos") return micros * 1000n + nanos;
  const date = new Date(Number(thousandths(micros)));
  if (!Number.isNaN(date.getTime())) return date;
  throw new RangeError('a timestamp is beyond the range of a Date. Pass { timestamps: "micros" }');
}

export function timestampOf(date: Date, style: ValueStyle): Date | bigint {
  return timestamp(BigInt(date.getTime()) * 1000n, 0n, style);
}

function timestampReader(unit: TimeUnit, style: ValueStyle, calendar: Calendar): (count: bigint) => Date | bigint {
  if (unit === "NANOS") return (nanos) => timestamp(thousandths(nanos), nanos - thousandths(nanos) * 1000n, style);
  if (unit === "MICROS" && !calendar.legacyDates) return (micros) => timestamp(micros, 0n, style);
  const micros = NANOS_PER[unit] / 1000n;
  if (!calendar.legacyDates) return (count) => timestamp(count * micros, 0n, style);
  return (count) => timestamp(rebaseMicros(count * micros, calendar.zone), 0n, style);
}

/** Nanoseconds, then a Julian day. Spark's sum wraps around for years past 287,000, when it writes as when it reads. */
function int96(bytes: Uint8Array, style: ValueStyle, calendar: Calendar): Date | bigint {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const nanos = view.getBigInt64(0, true);
  const days = BigInt(view.getInt32(8, true) - JULIAN_DAY_OF_1970);
  const micros = BigInt.asIntN(64, days * DAY_MICROS + nanos / 1000n);
  return timestamp(calendar.legacyInt96 ? rebaseMicros(micros, calendar.zone) : micros, nanos % 1000n, style);
}

function date(days: number): Date {
  const value = new Date(days * DAY_MILLIS);
  if (!Number.isNaN(value.getTime())) return value;
  throw new RangeError("a date is beyond the range of a Date, as 'infinity' is. Leave it out with the columns option");
}

export function integer(value: bigint, { int64 }: ValueStyle): number | bigint {
  if (int64 === "bigint") return value;
  const number = Number(value);
  if (Number.isSafeInteger(number)) return number;
  throw new RangeError(`${value} has more digits than a number can hold. Pass { int64: "bigint" }`);
}

/** A time of day or a duration, in microseconds. */
function microseconds(count: number | bigint, unit: TimeUnit, style: ValueStyle): number | bigint {
  const nanos = BigInt(count) * NANOS_PER[unit];
  if (nanos % 1000n === 0n) return integer(nanos / 1000n, style);
  if (style.int64 === "number") return Number(`${nanos}e-3`);
  throw new RangeError(`${nanos} nanoseconds are no whole number of microseconds. Read it without { int64: "bigint" }`);
}

function interval(bytes: Uint8Array): { months: number; days: number; micros: number } {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return { months: view.getUint32(0, true), days: view.getUint32(4, true), micros: view.getUint32(8, true) * 1000 };
}

function decimalText(digits: bigint, scale: number): string {
  if (scale === 0) return String(digits);
  const padded = String(digits < 0n ? -digits : digits).padStart(scale + 1, "0");
  return `${digits < 0n ? "-" : ""}${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
}

function decimal(value: Uint8Array | number | bigint, scale: number, style: ValueStyle): number | bigint | string {
  const digits =
    value instanceof Uint8Array
      ? BigInt.asIntN(value.length * 8, BigInt(`0x0${Buffer.from(value).toString("hex")}`))
      : BigInt(value);
  if (style.decimals === "string") return decimalText(digits, scale);
  if (scale === 0 && style.decimals !== "number") return integer(digits, style);
  const number = Number(`${digits}e${-scale}`);
  if (Math.abs(number) < LARGE_DECIMAL || style.decimals === "number") return number;
  const text = decimalText(digits, scale);
  if (String(number) === text.replace(/\.?0*$/, "")) return number;
  throw new RangeError(
    `${text} has more digits than a number can hold. Pass { decimals: "string" } to keep them, ` +
      'or { decimals: "number" } for the nearest number',
  );
}

/** The rows of a page share the objects of its dictionary, and bytes are views of the whole page. */
function ownValue(value: unknown, style: ValueStyle): unknown {
  if (typeof value === "bigint") return integer(value, style);
  if (typeof value !== "object") return value;
  return value instanceof Uint8Array ? new Uint8Array(value) : structuredClone(value);
}

export function leafReading(
  element: SchemaElement,
  type: LeafType,
  style: ValueStyle,
  calendar: Calendar,
): LeafReading {
  const bare = { ...element, converted_type: undefined, logical_type: undefined };
  const text: SchemaElement = { ...bare, converted_type: "UTF8" };
  if (element.type === "INT96") {
    const bytes: SchemaElement = { ...bare, type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 };
    return { element: bytes, finish: (value: Uint8Array) => int96(value, style, calendar) };
  }
  switch (type.kind) {
    case "decimal":
      return { element: bare, finish: (value: Uint8Array | number | bigint) => decimal(value, type.scale, style) };
    case "timestamp": {
      // Spark never wrote a time without a zone in the old calendar.
      const own = type.local ? { ...calendar, legacyDates: false } : calendar;
      return { element: bare, finish: timestampReader(type.unit, style, own) };
    }
    case "date":
      return { element: bare, finish: calendar.legacyDates ? (days: number) => date(rebaseDays(days)) : date };
    case "time":
    case "duration":
      return { element: bare, finish: (count: number | bigint) => microseconds(count, type.unit, style) };
    case "interval":
      return { element: bare, finish: interval };
    case "json":
      return { element: text, finish: parseJson };
    case "string":
      return { element: element.type === "BYTE_ARRAY" ? text : element, finish: (value) => value };
    case "binary":
      return { element: bare, finish: (value) => ownValue(value, style) };
    default:
      return { element, finish: (value) => ownValue(value, style) };
  }
}
