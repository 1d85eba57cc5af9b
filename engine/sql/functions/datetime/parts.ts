/** The parts of dates, timestamps and intervals. */
import { fromUnscaled } from "../../types/decimal-arithmetic.js";
import {
  AnalysisException,
  DATE,
  type DataType,
  DOUBLE,
  decimalType,
  duckCast,
  duckNull,
  duckType,
  INT,
  INTERVAL_FIELDS,
  type IntervalField,
  isAnsiInterval,
  MICROS_PER,
  TIMESTAMP,
  TINYINT,
  toWallClock,
  typeSql,
} from "../../types/index.js";
import { type Call, type FunctionDefinition, type Implementation, scalar } from "../definition.js";
import { asInt } from "../text/pieces.js";

const SECONDS = decimalType(8, 6);

/** Each part of a DuckDB DATE. */
const DATE_PARTS = {
  year: (date) => `year(${date})`,
  yearofweek: (date) => `isoyear(${date})`,
  quarter: (date) => `quarter(${date})`,
  month: (date) => `month(${date})`,
  week: (date) => `week(${date})`,
  day: (date) => `day(${date})`,
  dayofweek: (date) => `dayofweek(${date}) + 1`,
  dayofweek_iso: (date) => `isodow(${date})`,
  doy: (date) => `dayofyear(${date})`,
} satisfies Record<string, (date: string) => string>;

type Field = keyof typeof DATE_PARTS | IntervalField;

const SPELLINGS: Readonly<Record<Field, string>> = {
  year: "year y years yr yrs",
  yearofweek: "yearofweek",
  quarter: "quarter qtr",
  month: "month mon mons months",
  week: "week w weeks",
  day: "day d days",
  dayofweek: "dayofweek dow",
  dayofweek_iso: "dayofweek_iso dow_iso",
  doy: "doy",
  hour: "hour h hours hr hrs",
  minute: "minute m min mins minutes",
  second: "second s sec seconds secs",
};

/** A date, a timestamp or a string as a DuckDB TIMESTAMP on the session's clocks. */
export function wallClockOf(sql: string, type: DataType, call: Call): string {
  return type.kind === "timestamp_ntz" ? sql : toWallClock(duckCast(sql, type, TIMESTAMP, call), call.timeZone);
}

function isInterval(type: DataType): boolean {
  return isAnsiInterval(type) || type.kind === "interval";
}

function hasField(type: DataType, field: Field): boolean {
  if (!isInterval(type)) return true;
  const place = INTERVAL_FIELDS.indexOf(field as IntervalField);
  if (!isAnsiInterval(type)) return place >= 0;
  return place >= INTERVAL_FIELDS.indexOf(type.start) && place <= INTERVAL_FIELDS.indexOf(type.end);
}

function fieldOf({ constants: [name], types: [, source] }: Call): Field {
  const spelling = String(name).toLowerCase();
  const field = (Object.keys(SPELLINGS) as Field[]).find((key) => SPELLINGS[key].split(" ").includes(spelling));
  if (field !== undefined && hasField(source, field)) return field;
  throw new AnalysisException("INVALID_EXTRACT_FIELD", `Cannot extract \`${name}\` from ${typeSql(source)}.`);
}

function partType(call: Call): DataType {
  if (call.constants[0] === null) return DOUBLE;
  const field = fieldOf(call);
  if (field === "second") return SECONDS;
  return isInterval(call.types[1]) && field !== "year" && field !== "day" ? TINYINT : INT;
}

/** A part as a whole number. For seconds it counts microseconds. */
function wholePart(field: Field, source: string, call: Call): string {
  const type = call.types[1];
  const { day, hour, minute } = MICROS_PER;
  if (type.kind === "year_month_interval") return `${source} ${field === "year" ? "//" : "%"} 12`;
  if (type.kind === "day_time_interval") {
    const parts = { day: `// ${day}`, hour: `// ${hour} % 24`, minute: `// ${minute} % 60`, second: `% ${minute}` };
    return `${source} ${parts[field as keyof typeof parts]}`;
  }
  const duckName = field === "second" ? "microsecond" : field;
  if (type.kind === "interval" && field === "day") return `day(${source}) + hour(${source}) // 24`;
  if (type.kind === "interval") return `${duckName}(${source})${field === "hour" ? " % 24" : ""}`;
  if (field in DATE_PARTS) return DATE_PARTS[field as keyof typeof DATE_PARTS](duckCast(source, type, DATE, call));
  return `${duckName}(${wallClockOf(source, type, call)})`;
}

const EXTRACT: Implementation = {
  coerce: ({ types }) => (/^(date|timestamp|string|void)|interval$/.test(types[1].kind) ? types : undefined),
  type: partType,
  duck([, source], call) {
    if (call.constants[0] === null) return duckNull(DOUBLE);
    const field = fieldOf(call);
    const whole = `(${wholePart(field, source, call)})`;
    return `CAST(${field === "second" ? fromUnscaled(whole, SECONDS.scale) : whole} AS ${duckType(call.type)})`;
  },
};

function datePart(names: string, doc: string, part: (date: string) => string): FunctionDefinition {
  return scalar(names, doc, { "date -> int": ([date]) => asInt(part(date)) });
}

function timePart(name: string): FunctionDefinition {
  return scalar(name, `The ${name} of a timestamp.`, {
    "timestamp -> int": ([timestamp], { timeZone }) => asInt(`${name}(${toWallClock(timestamp, timeZone)})`),
    "exact timestamp_ntz -> int": asInt(`${name}($0)`),
  });
}

export const PART_FUNCTIONS: readonly FunctionDefinition[] = [
  datePart("year", "The year of a date.", DATE_PARTS.year),
  datePart("quarter", "The quarter of a date, from 1 to 4.", DATE_PARTS.quarter),
  datePart("month", "The month of a date, from 1 to 12.", DATE_PARTS.month),
  datePart("weekofyear", "The ISO week of a date.", DATE_PARTS.week),
  datePart("day|dayofmonth", "The day of the month.", DATE_PARTS.day),
  datePart("dayofyear", "The day of the year.", DATE_PARTS.doy),
  datePart("dayofweek", "The day of the week, from 1 for Sunday.", DATE_PARTS.dayofweek),
  datePart("weekday", "The day of the week, from 0 for Monday.", (date) => `isodow(${date}) - 1`),
  scalar(
    "dayname",
    "The day of the week in three letters.",
    { "date -> string": "strftime($0, '%a')" },
    { since: "4.0" },
  ),
  scalar("monthname", "The month in three letters.", { "date -> string": "strftime($0, '%b')" }, { since: "4.0" }),
  timePart("hour"),
  timePart("minute"),
  timePart("second"),
  scalar(
    "extract|date_part|datepart",
    "A field of a date, a timestamp or an interval, as in `extract(YEAR FROM d)` or `date_part('YEAR', d)`.",
    { "const string, any -> ?": EXTRACT },
    {
      columnName: ([field, source], { name }) => `${name}(${field}${name === "date_part" ? "," : " FROM"} ${source})`,
      spark: (args) => `date_part(${args.join(", ")})`,
    },
  ),
];
