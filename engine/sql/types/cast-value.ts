/** Casts constants before the query runs, so that DuckDB sees plain literals and functions can read their values. */
import { type DataType, isIntegral, isNested, sameType } from "./data-type.js";
import { parseDate, parseTimestamp, toInstant, trimAll } from "./datetime-text.js";
import { decimalText } from "./decimal.js";
import { fitsIntegral, integralLiteral } from "./parse-literal.js";
import { MICROS_PER, type SqlSettings, type Value } from "./value.js";
import { valueText } from "./value-text.js";

/** The value after the cast. Undefined leaves the cast to the query, as for one that fails or is rare. */
export function castValue(value: Value, from: DataType, to: DataType, settings: SqlSettings): Value | undefined {
  if (value === null || sameType(from, to)) return value;
  if (from.kind === "array" && to.kind === "array") {
    const elements = (value as Value[]).map((element) => castValue(element, from.element, to.element, settings));
    return elements.includes(undefined) ? undefined : (elements as Value[]);
  }
  if (to.kind === "string") {
    return isNested(from) || from.kind === "binary" ? undefined : valueText(value, from, settings.timeZone);
  }
  if (from.kind === "string") return fromString(value as string, to, settings);
  if (isIntegral(from)) return fromExact(BigInt(value as number | bigint), 0, to);
  if (from.kind === "decimal") return fromExact(value as bigint, from.scale, to);
  if (from.kind === "float" && to.kind === "double") return value;
  if (from.kind === "date" && to.kind === "timestamp") {
    return toInstant(BigInt(value as number) * MICROS_PER.day, settings.timeZone);
  }
  return undefined;
}

function fromString(text: string, to: DataType, { timeZone }: SqlSettings): Value | undefined {
  if (to.kind === "binary") return Buffer.from(text);
  if (to.kind === "date") return parseDate(text);
  if (to.kind === "timestamp") return parseTimestamp(text, timeZone);
  if (to.kind === "timestamp_ntz") return parseTimestamp(text, undefined);
  const trimmed = trimAll(text);
  const number = /^(-?\d+)(?:\.(\d+))?$/.exec(trimmed);
  if (number === null || text.includes("\x7f")) return undefined;
  if (to.kind === "double") return Number(trimmed);
  const [, whole, fraction = ""] = number;
  return isIntegral(to) && fraction !== "" ? undefined : fromExact(BigInt(whole + fraction), fraction.length, to);
}

function fromExact(unscaled: bigint, scale: number, to: DataType): Value | undefined {
  if (to.kind === "double") return Number(decimalText(unscaled, scale));
  if (isIntegral(to)) {
    const whole = unscaled / 10n ** BigInt(scale);
    return fitsIntegral(whole, to) ? integralLiteral(whole, to).value : undefined;
  }
  if (to.kind !== "decimal" || to.scale < scale) return undefined;
  const rescaled = unscaled * 10n ** BigInt(to.scale - scale);
  return (rescaled < 0n ? -rescaled : rescaled) < 10n ** BigInt(to.precision) ? rescaled : undefined;
}
