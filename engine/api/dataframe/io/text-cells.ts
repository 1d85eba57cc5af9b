// What executors make of the values in CSV and JSON files. They load this file, so it imports none of the analyzer.

import { inspect } from "node:util";
import type { Chunk } from "../../../backends/rows/chunk.js";
import { decodeExactRows } from "../../../backends/rows/decode.js";
import { CellError } from "../../../io/csv/cell-error.js";
import { converterOf } from "../../../io/csv/cells.js";
import { type DateOrder, toDate } from "../../../io/csv/dates.js";
import { toNumber } from "../../../io/csv/numbers.js";
import { isStruct } from "../../../io/fields.js";
import { toJson } from "../../../io/json/stringify.js";
import { type DataType, type StructField, typeName } from "../../../sql/types/data-type.js";
import { toInstant } from "../../../sql/types/datetime-text.js";
import type { Value } from "../../../sql/types/value.js";
import { valueText, wallClockText } from "../../../sql/types/value-text.js";

export const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
export const ISO_TIMESTAMP = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0{0,3})?)?(?:Z|[+-]\d\d(?::?\d\d)?)?$/;
/** The usual spelling, on the days that every month has, which needs no further check. */
export const PLAIN_ISO =
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])(?:[T ](?:[01]\d|2[0-3])(?::[0-5]\d){2}(?:\.\d{1,3})?Z?)?$/;
const NAMES_A_ZONE = /\d:\d\d.*(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)$/i;

export interface DateStyle {
  readonly dateOrder: DateOrder | null;
  readonly firstYear: number | null;
  readonly timeZone: string;
}

/** One column of a CSV file. `key` is its name in the records of `sc.csv`, which has converted it already if it could. */
export interface CsvColumn extends StructField, DateStyle {
  readonly key: string;
}

const toBoolean = converterOf({ name: "", type: "boolean" }, { firstYear: null, nullValues: [], guardFormulas: false });

/** Gives a value that the encoder takes for this type, or one that it refuses. */
export function plainCellReader(type: DataType, dates?: DateStyle): (text: string) => unknown {
  switch (type.kind) {
    case "tinyint":
    case "smallint":
    case "int":
    case "bigint":
      return (text) => (/^[+-]?\d{1,15}$/.test(text) ? Number(text) : /^[+-]?\d+$/.test(text) ? BigInt(text) : text);
    case "float":
    case "double":
      return (text) => toNumber(text, { decimal: ".", certain: true });
    case "boolean":
      return toBoolean;
    case "binary":
      return (text) => Buffer.from(text);
    case "date":
      return (text) => (dates ? toDate(text, dates.dateOrder, dates.firstYear) : text);
    case "timestamp":
    case "timestamp_ntz":
      return (text) => (dates ? timestampOf(text, type.kind === "timestamp" ? dates.timeZone : "UTC", dates) : text);
    default:
      return (text) => text;
  }
}

function timestampOf(text: string, timeZone: string, { dateOrder, firstYear }: DateStyle): unknown {
  if (text.includes(":") && PLAIN_ISO.test(text)) {
    if (text.endsWith("Z")) return new Date(text.replace(" ", "T"));
    if (timeZone === "UTC") return new Date(`${text.replace(" ", "T")}Z`);
  }
  // The encoder reads this spelling itself, to the microsecond.
  if (ISO_TIMESTAMP.test(text)) return text;
  const date = toDate(text, dateOrder, firstYear);
  return timeZone === "UTC" || NAMES_A_ZONE.test(text) ? date : toInstant(BigInt(date.getTime()) * 1000n, timeZone);
}

/** The records of `sc.csv` as arrays of values. As in Spark, an empty cell is NULL in any column. */
export function* csvRows(
  records: Iterable<Record<string, unknown>>,
  columns: readonly CsvColumn[],
  nullValues: readonly string[],
): Generator<unknown[]> {
  const readers = columns.map((column) => plainCellReader(column.type, column));
  const keepsSpaces = columns.map(({ type }) => type.kind === "string");
  for (const record of records) {
    const row = new Array<unknown>(columns.length);
    for (let i = 0; i < row.length; i++) {
      const cell = record[columns[i].key];
      if (typeof cell !== "string") {
        row[i] = cell;
        continue;
      }
      const text = keepsSpaces[i] ? cell : cell.trim();
      try {
        row[i] = text === "" || nullValues.includes(text) ? null : readers[i](text);
      } catch (error) {
        throw error instanceof CellError ? cellProblem(text, columns[i].name, error) : error;
      }
    }
    yield row;
  }
}

export function cellProblem(text: string, column: string, error: CellError): TypeError {
  return new TypeError(`${JSON.stringify(text)} in column "${column}" ${error.message}.`);
}

/** A value of a JSON file as the encoder takes it. A string column holds any other value as its JSON. */
export function fromJson(value: unknown, type: DataType): unknown {
  if (value === null || value === undefined) return null;
  if (type.kind === "string") return typeof value === "string" ? value : toJson(value);
  if (type.kind === "array" && Array.isArray(value)) return value.map((item) => fromJson(item, type.element));
  if (type.kind === "map" && isStruct(value)) {
    const keyOf = plainCellReader(type.key);
    return new Map(Object.entries(value).map(([key, item]) => [keyOf(key), fromJson(item, type.value)]));
  }
  if (type.kind === "struct") {
    if (!isStruct(value))
      throw new TypeError(`The JSON value ${inspect(value, { depth: 0 })} is no ${typeName(type)}.`);
    return type.fields.map(({ name, type }) =>
      Object.hasOwn(value, name) ? fromJson(Reflect.get(value, name), type) : null,
    );
  }
  if (typeof value !== "string") return value;
  if (type.kind === "binary") return Buffer.from(value, "base64");
  return /^(NaN|-?Infinity)$/.test(value) ? Number(value) : value;
}

/** A chunk's rows as the records that a JSON file holds. As in Spark, a field that is NULL is left out. */
export function jsonRecords(chunk: Chunk, fields: readonly StructField[]): unknown[] {
  return decodeExactRows(chunk, fields).map((row) => asJson(row, { kind: "struct", fields }));
}

function asJson(value: Value, type: DataType): unknown {
  if (value === null) return null;
  const items = value as readonly Value[];
  switch (type.kind) {
    case "struct": {
      const entries = type.fields.map((field, i) => [field.name, asJson(items[i], field.type)]);
      return Object.fromEntries(entries.filter(([, item]) => item !== null));
    }
    case "array":
      return items.map((item) => asJson(item, type.element));
    case "map":
      return Object.fromEntries(
        (items as Value[][]).map(([key, item]) => [valueText(key, type.key, "UTC"), asJson(item, type.value)]),
      );
    case "binary":
      return Buffer.from(value as Uint8Array).toString("base64");
    case "timestamp":
    case "timestamp_ntz": {
      const [seconds, fraction = ""] = wallClockText(value as bigint)
        .replace(" ", "T")
        .split(".");
      return `${seconds}.${fraction.padEnd(fraction.length > 3 ? 6 : 3, "0")}${type.kind === "timestamp" ? "Z" : ""}`;
    }
    case "float":
      return Number(valueText(value, type, "UTC"));
    case "decimal": {
      // One that a number would change is written as a string, which a schema reads back whole.
      const text = valueText(value, type, "UTC");
      if (type.scale === 0) return value;
      return String(Number(text)) === text.replace(/\.?0*$/, "") ? Number(text) : text;
    }
    case "date":
    case "interval":
    case "year_month_interval":
    case "day_time_interval":
      return valueText(value, type, "UTC");
    default:
      return value;
  }
}
