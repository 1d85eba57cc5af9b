/** Literals in DuckDB's dialect, in Spark's, and in the names of columns. */
import { type DataType, DOUBLE, isAnsiInterval, sameType, typeDdl } from "./data-type.js";
import { decimalText } from "./decimal.js";
import { duckNull, duckString, duckStruct, duckType } from "./duck.js";
import { numberLiteral } from "./parse-literal.js";
import type { Literal, SqlSettings, Value } from "./value.js";
import { dateText, valueText, wallClockText } from "./value-text.js";

const INT_MIN = -(2 ** 31);

/** DuckDB text that has exactly the type `duckType(type)`. */
export function duckLiteral({ type, value }: Literal): string {
  if (value === null) return duckNull(type);
  const typed = (text: string): string => `CAST(${text} AS ${duckType(type)})`;
  const items = value as readonly Value[];
  switch (type.kind) {
    case "boolean":
      return value ? "TRUE" : "FALSE";
    case "int":
      if (value === INT_MIN) return typed(String(value));
      return (value as number) < 0 ? `(${value})` : String(value);
    case "float":
    case "double":
      return typed(`'${valueText(value, DOUBLE, "UTC")}'`);
    case "decimal":
      return typed(`'${decimalText(value as bigint, type.scale)}'`);
    case "string":
      return duckString(value as string);
    case "binary":
      return `unhex('${hex(value)}')`;
    case "date":
      return `(DATE '1970-01-01' + (${value}))`;
    case "timestamp":
      return `make_timestamptz(CAST(${value} AS BIGINT))`;
    case "timestamp_ntz":
      return `make_timestamp(CAST(${value} AS BIGINT))`;
    case "interval":
      return `(to_months(${items[0]}) + to_days(${items[1]}) + to_microseconds(${items[2]}))`;
    case "array":
      return typed(`[${printAll(items, type.element, duckLiteral).join(", ")}]`);
    case "struct":
      return duckStruct(
        type,
        items.map((item, index) => duckLiteral({ type: type.fields[index].type, value: item })),
      );
    case "map": {
      const column = (index: number, element: DataType): string =>
        duckLiteral({ type: { kind: "array", element }, value: (items as Value[][]).map((entry) => entry[index]) });
      return `map(${column(0, type.key)}, ${column(1, type.value)})`;
    }
    default:
      return typed(String(value));
  }
}

export function duckDouble(value: number): string {
  return duckLiteral({ type: DOUBLE, value });
}

const SPARK_SUFFIXES: Partial<Record<DataType["kind"], string>> = { tinyint: "Y", smallint: "S", bigint: "L" };

/** Spark SQL text that has exactly the literal's type, in any time zone. */
export function sparkLiteral({ type, value }: Literal): string {
  const typed = (text: string): string => `CAST(${text} AS ${typeDdl(type)})`;
  if (value === null) return type.kind === "void" ? "NULL" : typed("NULL");
  const items = value as readonly Value[];
  switch (type.kind) {
    case "float":
      return typed(`'${valueText(value, type, "UTC")}'`);
    case "double": {
      const text = valueText(value, type, "UTC");
      return /^[1-9]|^0\./.test(text) ? `${text}D` : typed(`'${text}'`);
    }
    case "decimal": {
      // A cast could give NULL as far as Spark knows, and `percentile` takes no array that may hold one.
      const text = `${valueText(value, type, "UTC")}BD`;
      return text.startsWith("-") || !sameType(numberLiteral(text).type, type) ? typed(text) : text;
    }
    case "string":
      return sparkString(value as string);
    case "binary":
      return `X'${hex(value)}'`;
    case "date":
      return `DATE '${dateText(value as number)}'`;
    case "timestamp":
      return `TIMESTAMP '${wallClockText(value as bigint)}Z'`;
    case "timestamp_ntz":
      return `TIMESTAMP_NTZ '${wallClockText(value as bigint)}'`;
    case "interval":
      return `make_interval(0, ${items[0]}, 0, ${items[1]}, 0, 0, ${decimalText(items[2] as bigint, 6)})`;
    case "array":
      return items.length === 0 ? typed("array()") : `array(${printAll(items, type.element, sparkLiteral).join(", ")})`;
    case "struct": {
      const fields = type.fields.map(
        (field, index) => `${sparkString(field.name)}, ${sparkLiteral({ type: field.type, value: items[index] })}`,
      );
      return `named_struct(${fields.join(", ")})`;
    }
    case "map": {
      const entries = (items as Value[][]).map(
        ([key, item]) =>
          `${sparkLiteral({ type: type.key, value: key })}, ${sparkLiteral({ type: type.value, value: item })}`,
      );
      return typed(`map(${entries.join(", ")})`);
    }
    default: {
      const text = valueText(value, type, "UTC") + (SPARK_SUFFIXES[type.kind] ?? "");
      return text.startsWith("-") ? `(${text})` : text;
    }
  }
}

/** A string literal for Spark, which would otherwise put a setting's value in the place of a `$` and braces. */
export function sparkString(text: string): string {
  return `'${text.replace(/[\\']/g, "\\$&").replaceAll("${", "\\u0024{")}'`;
}

/** How a literal appears in the name that Spark gives a column. */
export function literalName({ type, value }: Literal, { timeZone }: SqlSettings): string {
  if (value === null) return "NULL";
  if (type.kind === "binary") return `X'${hex(value)}'`;
  if (type.kind === "array") {
    const names = printAll(value as Value[], type.element, (element) => literalName(element, { timeZone }));
    return `ARRAY(${names.join(", ")})`;
  }
  if (type.kind === "decimal") return decimalName(value as bigint, type.scale);
  const text = valueText(value, type, timeZone);
  const hasKeyword = /^(date|timestamp|interval)/.test(type.kind) && !isAnsiInterval(type);
  return hasKeyword ? `${type.kind.toUpperCase()} '${text}'` : text;
}

/** Java writes a decimal below a millionth with an exponent. */
function decimalName(unscaled: bigint, scale: number): string {
  const places = String(unscaled).replace("-", "").length - 1;
  return scale - places > 6 ? `${decimalText(unscaled, places)}E${places - scale}` : decimalText(unscaled, scale);
}

function printAll(values: readonly Value[], type: DataType, print: (literal: Literal) => string): string[] {
  return values.map((value) => print({ type, value }));
}

function hex(bytes: Value): string {
  return Buffer.from(bytes as Uint8Array)
    .toString("hex")
    .toUpperCase();
}
