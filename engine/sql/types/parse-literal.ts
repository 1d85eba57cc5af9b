/** Reads the literals of Spark SQL that have rules of their own: numbers, dates, timestamps and intervals. */
import {
  BIGINT,
  type DataType,
  DOUBLE,
  decimalType,
  FLOAT,
  INT,
  INTEGRAL_BITS,
  INTERVAL_FIELDS,
  type IntervalField,
  type IntervalType,
  intervalType,
  isIntegral,
  MAX_PRECISION,
  SMALLINT,
  TINYINT,
  typeSql,
} from "./data-type.js";
import { parseDate, parseTimestamp } from "./datetime-text.js";
import { parseType } from "./ddl.js";
import { ParseException } from "./errors.js";
import { type Literal, MICROS_PER, type SqlSettings } from "./value.js";
import { intervalLayout } from "./value-text.js";

const SUFFIX_TYPES: Readonly<Record<string, DataType>> = { Y: TINYINT, S: SMALLINT, L: BIGINT, F: FLOAT, D: DOUBLE };

/** A number as SQL spells it, with any minus sign and suffix: `7`, `-2.50`, `1e3`, `10L`, `1.5BD`. */
export function numberLiteral(text: string): Literal {
  const [, digits, suffix] = /^(.*?)(BD|[YSLFD]?)$/.exec(text.toUpperCase()) as RegExpExecArray;
  const isWhole = /^-?\d+$/.test(digits);
  if (suffix === "" && isWhole) {
    const type = [INT, BIGINT].find((candidate) => fitsIntegral(BigInt(digits), candidate));
    return type === undefined ? decimalLiteral(digits) : integralLiteral(BigInt(digits), type);
  }
  if (suffix === "BD" || (suffix === "" && !digits.includes("E"))) return decimalLiteral(digits);
  const type = SUFFIX_TYPES[suffix] ?? DOUBLE;
  if (isIntegral(type)) {
    if (isWhole && fitsIntegral(BigInt(digits), type)) return integralLiteral(BigInt(digits), type);
  } else {
    const value = type === FLOAT ? Math.fround(Number(digits)) : Number(digits);
    if (Number.isFinite(value)) return { type, value };
  }
  throw new ParseException("INVALID_NUMERIC_LITERAL_RANGE", `${text} is outside the range of ${typeSql(type)}.`);
}

export function fitsIntegral(value: bigint, type: DataType): boolean {
  return isIntegral(type) && BigInt.asIntN(INTEGRAL_BITS[type.kind], value) === value;
}

export function integralLiteral(value: bigint, type: DataType): Literal {
  return { type, value: type.kind === "bigint" ? value : Number(value) };
}

function decimalLiteral(text: string): Literal {
  const [mantissa, exponent = "0"] = text.split("E");
  const [whole, fraction = ""] = mantissa.split(".");
  const unscaled = BigInt(whole + fraction);
  const writtenScale = fraction.length - Number(exponent);
  const scale = Math.max(writtenScale, 0);
  const zeros = scale - writtenScale;
  const precision = Math.max(String(unscaled).replace("-", "").length + zeros, scale);
  if (precision > MAX_PRECISION) {
    const detail = `Decimal precision ${precision} exceeds max precision ${MAX_PRECISION}.`;
    throw new ParseException("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", detail);
  }
  return { type: decimalType(precision, scale), value: unscaled * 10n ** BigInt(zeros) };
}

/** `DATE 'text'`, `TIMESTAMP 'text'` (also `_NTZ` and `_LTZ`), `INTERVAL 'text'` or `X 'text'`. */
export function typedLiteral(keyword: string, text: string, { timeZone }: SqlSettings): Literal {
  const name = keyword.toUpperCase();
  const invalid = (): ParseException =>
    new ParseException("INVALID_TYPED_LITERAL", `The value of the typed literal "${name}" is invalid: '${text}'.`);
  if (name === "INTERVAL") return unitsInterval(text.replace(/^\s*interval\s/i, ""), invalid);
  if (name === "X") {
    if (!/^[0-9a-f]*$/i.test(text)) throw invalid();
    return { type: { kind: "binary" }, value: Buffer.from(text.length % 2 === 0 ? text : `0${text}`, "hex") };
  }
  if (!/^(DATE|TIME|TIMESTAMP(_[NL]TZ)?)$/.test(name)) {
    throw new ParseException("UNSUPPORTED_TYPED_LITERAL", `Literals of the type "${name}" are not supported.`);
  }
  const type = parseType(name);
  const value =
    type.kind === "date" ? parseDate(text) : parseTimestamp(text, type.kind === "timestamp" ? timeZone : undefined);
  if (value === undefined) throw invalid();
  return { type, value };
}

/** `INTERVAL 1 DAY 2 HOURS`, from its amounts and units: `[["1", "DAY"], ["2", "HOURS"]]`. */
export function intervalLiteral(parts: readonly (readonly [amount: string, unit: string])[]): Literal {
  const text = parts.flat().join(" ");
  return unitsInterval(text, () => new ParseException("INVALID_INTERVAL_FORMAT", `'${text}' is not an interval.`));
}

/** `INTERVAL '1 02:03' DAY TO MINUTE`. With `negated`, a minus sign stood before the string. */
export function rangeIntervalLiteral(text: string, start: string, end: string, negated = false): Literal {
  const type = parseType(`interval ${start} to ${end}`) as IntervalType;
  const layout = intervalLayout(type);
  const pattern = layout.map(({ field, separator }) => `${separator}(\\d+${field === "second" ? "(?:\\.\\d+)?" : ""})`);
  const match = new RegExp(`^([+-]?)${pattern.join("")}$`).exec(text.trim());
  const amounts = layout.map(({ unit }, index) => scaleAmount(match?.[index + 2] ?? "0", unit));
  if (match === null || amounts.some((amount, index) => index > 0 && amount >= layout[index - 1].unit)) {
    throw new ParseException("INVALID_INTERVAL_FORMAT", `'${text}' is not an ${typeSql(type)}.`);
  }
  const total = amounts.reduce((sum, amount) => sum + amount);
  return ansiInterval((match[1] === "-") !== negated ? -total : total, type);
}

const UNITS: ReadonlyMap<string, readonly [IntervalField, bigint]> = new Map([
  ["year", ["year", 12n]],
  ["month", ["month", 1n]],
  ["week", ["day", 7n * MICROS_PER.day]],
  ["day", ["day", MICROS_PER.day]],
  ["hour", ["hour", MICROS_PER.hour]],
  ["minute", ["minute", MICROS_PER.minute]],
  ["second", ["second", MICROS_PER.second]],
  ["millisecond", ["second", 1000n]],
  ["microsecond", ["second", 1n]],
]);

function unitsInterval(text: string, invalid: () => Error): Literal {
  const part = /\s*([+-]?)\s*(\d+\.?\d*|\.\d+)\s+([a-z]+?)s?(?:\s+|$)/gy;
  const lowered = text.toLowerCase();
  if (lowered === "" || lowered.replace(part, "") !== "") throw invalid();
  const totals = new Map<IntervalField, bigint>();
  for (const [, sign, amount, unitName] of lowered.matchAll(part)) {
    const unit = UNITS.get(unitName);
    if (unit === undefined || (amount.includes(".") && unitName !== "second")) throw invalid();
    const [field, size] = unit;
    totals.set(field, (totals.get(field) ?? 0n) + scaleAmount(amount, sign === "-" ? -size : size));
  }
  const fields = INTERVAL_FIELDS.filter((field) => totals.has(field));
  const type = intervalType(fields[0], fields.at(-1));
  if (type.kind !== intervalType(type.end).kind) {
    const detail = `'${text}' mixes months with days or time. Add two intervals, or use make_interval.`;
    throw new ParseException("INVALID_INTERVAL_FORMAT", detail);
  }
  return ansiInterval(
    [...totals.values()].reduce((sum, amount) => sum + amount),
    type,
  );
}

/** `amount` units, where only seconds have digits after the point. */
function scaleAmount(amount: string, unit: bigint): bigint {
  const [whole, fraction = ""] = amount.split(".");
  return (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
}

function ansiInterval(amount: bigint, type: IntervalType): Literal {
  const holder = type.kind === "year_month_interval" ? INT : BIGINT;
  if (!fitsIntegral(amount, holder)) throw new ParseException("INVALID_INTERVAL_FORMAT", "The interval is too long.");
  return { type, value: integralLiteral(amount, holder).value };
}
