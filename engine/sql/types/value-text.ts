/** Values as Spark writes them. */
import { type DataType, INTERVAL_FIELDS, type IntervalType, typeSql } from "./data-type.js";
import { zoneOffset } from "./datetime-text.js";
import { decimalText } from "./decimal.js";
import { MICROS_PER, type Value } from "./value.js";

const MILLIS_PER_DAY = 86_400_000;
/** The calendar repeats after 400 years. */
const DAYS_PER_ERA = 146_097;

/** What `CAST(value AS STRING)` gives, with timestamps on the clocks of `zone`. NULL is written "null". */
export function valueText(value: Value, type: DataType, zone: string): string {
  if (value === null) return "null";
  const items = value as readonly Value[];
  switch (type.kind) {
    case "float":
    case "double":
      return floatingText(value as number, type.kind);
    case "decimal":
      return decimalText(value as bigint, type.scale);
    case "binary":
      return Buffer.from(value as Uint8Array).toString();
    case "date":
      return dateText(value as number);
    case "timestamp":
      return wallClockText((value as bigint) + zoneOffset(value as bigint, zone));
    case "timestamp_ntz":
      return wallClockText(value as bigint);
    case "year_month_interval":
    case "day_time_interval":
      return intervalText(BigInt(value as bigint | number), type);
    case "interval":
      return calendarIntervalText(value as [number, number, bigint]);
    case "array":
      return `[${items.map((item) => valueText(item, type.element, zone)).join(", ")}]`;
    case "struct":
      return `{${items.map((item, index) => valueText(item, type.fields[index].type, zone)).join(", ")}}`;
    case "map": {
      const entries = (items as Value[][]).map(
        ([key, item]) => `${valueText(key, type.key, zone)} -> ${valueText(item, type.value, zone)}`,
      );
      return `{${entries.join(", ")}}`;
    }
    default:
      return String(value);
  }
}

/** Java's text of a number: plain from 0.001 to ten million, and with an exponent outside. */
function floatingText(value: number, kind: "float" | "double"): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  // Java writes at least two digits, which shows only in the least number of each type.
  if (Math.abs(value) === Number.MIN_VALUE) return value < 0 ? "-4.9E-324" : "4.9E-324";
  const shortest = kind === "float" ? shortestFloat(value) : value;
  const withPoint = (digits: string): string => (digits.includes(".") ? digits : `${digits}.0`);
  if (Math.abs(shortest) >= 1e-3 && Math.abs(shortest) < 1e7) return withPoint(String(shortest));
  const [digits, exponent] = shortest.toExponential().split("e");
  return `${withPoint(digits)}E${Number(exponent)}`;
}

/** The number with the fewest digits that rounds to the given float. */
function shortestFloat(value: number): number {
  for (let digits = 2; ; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === Math.fround(value)) return candidate;
  }
}

function pad(value: number | bigint, width = 2): string {
  return String(value).padStart(width, "0");
}

export function dateText(days: number): string {
  // Spark's dates reach further than JavaScript's.
  const eras = Math.floor(days / DAYS_PER_ERA);
  const date = new Date((days - eras * DAYS_PER_ERA) * MILLIS_PER_DAY);
  const year = date.getUTCFullYear() + eras * 400;
  const sign = year < 0 ? "-" : year > 9999 ? "+" : "";
  return `${sign}${pad(Math.abs(year), 4)}-${pad(date.getUTCMonth() + 1)}-${pad(date.getUTCDate())}`;
}

export function wallClockText(micros: bigint): string {
  const time = ((micros % MICROS_PER.day) + MICROS_PER.day) % MICROS_PER.day;
  const date = dateText(Number((micros - time) / MICROS_PER.day));
  const seconds = pad((time / MICROS_PER.second) % 60n) + fractionText(time);
  return `${date} ${pad(time / MICROS_PER.hour)}:${pad((time / MICROS_PER.minute) % 60n)}:${seconds}`;
}

/** The part of a second, from the point to the last digit that is not zero. */
function fractionText(micros: bigint): string {
  return `.${pad(micros % MICROS_PER.second, 6)}`.replace(/\.?0*$/, "");
}

/** The fields of an interval type, each with its size in months or microseconds and the text that comes before it. */
export function intervalLayout({ start, end }: IntervalType): { field: string; unit: bigint; separator: string }[] {
  const units = { year: 12n, month: 1n, ...MICROS_PER };
  const separators = { year: "", month: "-", day: "", hour: " ", minute: ":", second: ":" };
  const fields = INTERVAL_FIELDS.slice(INTERVAL_FIELDS.indexOf(start), INTERVAL_FIELDS.indexOf(end) + 1);
  return fields.map((field) => ({ field, unit: units[field], separator: field === start ? "" : separators[field] }));
}

function intervalText(amount: bigint, type: IntervalType): string {
  let rest = amount < 0n ? -amount : amount;
  let text = amount < 0n ? "-" : "";
  for (const { field, unit, separator } of intervalLayout(type)) {
    text += separator + pad(rest / unit, field === "day" || type.kind === "year_month_interval" ? 1 : 2);
    rest %= unit;
  }
  if (type.end === "second") text += fractionText(rest);
  return typeSql(type).replace("INTERVAL", `INTERVAL '${text}'`);
}

function calendarIntervalText([months, days, micros]: [number, number, bigint]): string {
  const amounts = {
    years: Math.trunc(months / 12),
    months: months % 12,
    days,
    hours: micros / MICROS_PER.hour,
    minutes: (micros % MICROS_PER.hour) / MICROS_PER.minute,
    seconds: decimalText(micros % MICROS_PER.minute, 6).replace(/\.?0*$/, ""),
  };
  const parts = Object.entries(amounts).filter(([, amount]) => Number(amount) !== 0);
  return parts.map(([unit, amount]) => `${amount} ${unit}`).join(" ") || "0 seconds";
}

/** The size of an interval type's last field, in months or microseconds. */
export function intervalUnit(type: IntervalType): bigint {
  return intervalLayout({ ...type, start: type.end })[0].unit;
}
