/** Parses strings as Spark does. DuckDB's own casts accept much more, so each is given only text that Spark accepts. */
import { bind } from "./bind.js";
import { withoutExponent } from "./cast-number.js";
import { type CastFailure, type CastOptions, castError } from "./cast-options.js";
import { type DataType, isAnsiInterval, isFloating, isIntegral, STRING, typeSql } from "./data-type.js";
import { DATE_PATTERN, OFFSET_PATTERN, REGION_PATTERN, TIMESTAMP_PATTERN } from "./datetime-text.js";
import { duckString, duckType, isMatch, orElse, raise } from "./duck.js";
import { NOT_SUPPORTED, unsupported } from "./errors.js";
import { fromWallClock, fromWallClockIn } from "./time-zone.js";

/** Java trims up to the space. Spark's own parsers also trim DEL. */
const JAVA_BLANK = String.raw`[\x00-\x20]`;
const BLANK = String.raw`[\x00-\x20\x7f]`;
const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const ISO_DATE = String.raw`\d{4}-\d\d-\d\d`;
const ISO_TIMESTAMP = String.raw`${ISO_DATE}(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?)?`;

export function castFromString(text: string, to: DataType, options: CastOptions): string | undefined {
  if (to.kind === "binary") return `encode(${text})`;
  if (isAnsiInterval(to) || to.kind === "interval") throw unsupported(`A cast from STRING to ${typeSql(to)}`);
  const fail = castError(text, STRING, to, options);
  const parsed = parse(text, to, options.timeZone);
  if (parsed === undefined || options.orNull) return parsed;
  return orElse(parsed, text, to.kind === "decimal" ? decimalFailure(text, fail) : fail("CAST_INVALID_INPUT"));
}

/** The value, or NULL for text that is malformed. */
function parse(text: string, to: DataType, zone: string): string | undefined {
  if (isIntegral(to)) return tryCast(extract(text, String.raw`[+-]?\d+`, BLANK), to);
  if (isFloating(to)) return parseFloating(text, to);
  switch (to.kind) {
    case "decimal":
      return tryCast(withoutExponent(extract(text, NUMBER, JAVA_BLANK)), to);
    case "boolean":
      return (
        `CASE WHEN ${isMatch(text, `${BLANK}*(?i:t|true|y|yes|1)${BLANK}*`)} THEN TRUE ` +
        `WHEN ${isMatch(text, `${BLANK}*(?i:f|false|n|no|0)${BLANK}*`)} THEN FALSE END`
      );
    case "date":
      return `CASE WHEN ${isMatch(text, ISO_DATE)} THEN ${tryCast(text, to)} ELSE ${parseDate(text)} END`;
    case "timestamp":
    case "timestamp_ntz":
      return parseTimestamp(text, to.kind === "timestamp" ? zone : undefined);
    default:
      return undefined;
  }
}

function tryCast(text: string, to: DataType): string {
  return `TRY_CAST(${text} AS ${duckType(to)})`;
}

/** The text without the blanks around `pattern`, or '' if it does not match. Finding a group is the slow part. */
function extract(text: string, pattern: string, blank: string, suffix = ""): string {
  const padded = duckString(`^${blank}*(${pattern})${suffix}${blank}*$`);
  return `CASE WHEN ${isMatch(text, pattern)} THEN ${text} ELSE regexp_extract(${text}, ${padded}, 1) END`;
}

function notSupported(what: string, text: string): string {
  return raise(NOT_SUPPORTED, `${what} '{}' is not supported.`, text);
}

function parseFloating(text: string, to: DataType): string {
  const number = tryCast(extract(text, NUMBER, JAVA_BLANK, "[dDfF]?"), to);
  const word = tryCast(extract(text, "(?i:[+-]?inf(?:inity)?|nan)|[+-]NaN", JAVA_BLANK), to);
  const isHexadecimal = isMatch(text, String.raw`(?i)\s*[+-]?0x[\da-f.]+p[+-]?\d+[df]?\s*`);
  return `coalesce(${number}, ${word}, CASE WHEN ${isHexadecimal} THEN ${notSupported("The hexadecimal number", text)} END)`;
}

function decimalFailure(text: string, fail: CastFailure): string {
  return (
    `CASE WHEN NOT ${isMatch(text, `${JAVA_BLANK}*${NUMBER}${JAVA_BLANK}*`)} THEN ${fail("CAST_INVALID_INPUT")} ` +
    `WHEN abs(TRY_CAST(${text} AS DOUBLE)) >= 1e38 THEN ${fail("NUMERIC_OUT_OF_SUPPORTED_RANGE")} ` +
    `ELSE ${fail("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION")} END`
  );
}

/** Gives `body` the text of each group of `pattern` in the trimmed text. A group that is absent is ''. */
function withGroups(text: string, pattern: string, count: number, body: (groups: string[]) => string): string {
  const trimmed = `regexp_replace(${text}, '^${BLANK}+|${BLANK}+$', '', 'g')`;
  const names = Array.from({ length: count }, (_, index) => `'g${index}'`);
  return bind([`regexp_extract(${trimmed}, ${duckString(pattern)}, [${names.join(", ")}])`], ([groups]) =>
    body(names.map((name) => `struct_extract(${groups}, ${name})`)),
  );
}

function integerOr(group: string, absent: number): string {
  return `coalesce(TRY_CAST(${group} AS BIGINT), ${absent})`;
}

function dateOf([year, month, day]: string[]): string {
  return `try(make_date(TRY_CAST(${year} AS BIGINT), ${integerOr(month, 1)}, ${integerOr(day, 1)}))`;
}

function parseDate(text: string): string {
  return withGroups(text, DATE_PATTERN, 3, dateOf);
}

/** Without `sessionZone` it reads a wall clock, and ignores any zone in the text. */
function parseTimestamp(text: string, sessionZone: string | undefined): string {
  const inSession = (wallClock: string): string =>
    sessionZone === undefined ? wallClock : fromWallClock(wallClock, sessionZone);
  const general = withGroups(text, TIMESTAMP_PATTERN, 8, (groups) => {
    const [hour, minute, second] = groups.slice(3, 6).map((group) => integerOr(group, 0));
    const [fraction, zoneName] = groups.slice(6);
    const micros = `((${hour} * 60 + ${minute}) * 60 + ${second}) * 1000000 + ${integerOr(`rpad(${fraction}, 6, '0')`, 0)}`;
    const isTime = `${hour} < 24 AND ${minute} < 60 AND ${second} < 60`;
    const wallClock = `CASE WHEN ${isTime} THEN TRY_CAST(${dateOf(groups)} AS TIMESTAMP) + to_microseconds(${micros}) END`;
    return bind([wallClock, zoneName], ([clock, zone]) => {
      const zoned = toInstant(clock, zone);
      const result = sessionZone === undefined ? `CASE WHEN ${zoned} IS NOT NULL THEN ${clock} END` : zoned;
      return `CASE WHEN ${zone} = '' THEN ${inSession(clock)} ELSE ${result} END`;
    });
  });
  // Spark puts a time alone on today's date, so that the same query gives another answer tomorrow.
  const isTimeAlone = isMatch(text, String.raw`\s*(?:T\d\d?|T?\d\d?:\d\d?(?::\d\d?(?:\.\d*)?)?)\s*`);
  const timeAlone = sessionZone === undefined ? "NULL" : notSupported("The time without a date", text);
  return (
    `CASE WHEN ${isMatch(text, ISO_TIMESTAMP)} THEN ${inSession(`TRY_CAST(${text} AS TIMESTAMP)`)} ` +
    `WHEN ${isTimeAlone} THEN ${timeAlone} ELSE ${general} END`
  );
}

function toInstant(wallClock: string, zone: string): string {
  const offset = withGroups(zone, OFFSET_PATTERN, 4, ([sign, ...fields]) => {
    const [hours, minutes, seconds] = fields.map((group) => integerOr(group, 0));
    const total = `((${hours} * 60 + ${minutes}) * 60 + ${seconds})`;
    const isValid = `${minutes} < 60 AND ${seconds} < 60 AND ${total} <= 18 * 3600`;
    return `CASE WHEN ${isValid} THEN ${total} * CASE ${sign} WHEN '-' THEN -1000000 ELSE 1000000 END END`;
  });
  return (
    `CASE WHEN ${isMatch(zone, OFFSET_PATTERN)} THEN make_timestamptz(epoch_us(${wallClock}) - ${offset}) ` +
    `WHEN ${isMatch(zone, REGION_PATTERN)} THEN ${fromWallClockIn(wallClock, zone)} END`
  );
}
