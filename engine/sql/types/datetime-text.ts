/** The text that Spark reads as a date or a timestamp when it is given no pattern. */
import { unsupported } from "./errors.js";
import { MICROS_PER } from "./value.js";

/** These patterns mean the same to JavaScript and to DuckDB. The groups are the year, the month and the day. */
export const DATE_PATTERN = String.raw`^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T][\s\S]*)?)?)?$`;
/** The groups go on with the hour, the minute, the second, its fraction and the zone. */
export const TIMESTAMP_PATTERN =
  String.raw`^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)` +
  String.raw`(?:[ T](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?\s*([^\d.:\s].*)?)?)?)?)?)?$`;
/** A zone that is a fixed distance from UTC. The groups are the sign, the hours, the minutes and the seconds. */
export const OFFSET_PATTERN = String.raw`^(?:Z|UTC?|GMT|(?:UTC?|GMT)?([+-])(\d\d?)(?::?(\d\d?)(?::?(\d\d))?)?)$`;

/** What could be the name of a region to Java: one such as "Europe/Oslo", an older name, or a short one. */
export const REGION_PATTERN = [
  String.raw`[A-Z][A-Za-z]+(?:/[A-Z][\w+-]*)+`,
  "Cuba|Egypt|Eire|GB|GB-Eire|Greenwich|Hongkong|Iceland|Iran|Israel|Jamaica|Japan|Kwajalein|Libya|NZ|NZ-CHAT",
  "Navajo|PRC|Poland|Portugal|ROK|Singapore|Turkey|UCT|Universal|W-SU|Zulu|GMT0|EST5EDT|CST6CDT|MST7MDT|PST8PDT",
  "[ABCEHIJMNPSV]ST|[ABCEIMNW]ET|ACT|AGT|ART|CAT|CNT|CTT|EAT|ECT|MIT|PLT|PNT|PRT",
].join("|");

/** Words that Spark reads as dates in a literal. All but the first depend on when the query is read. */
const SPECIAL_WORDS = /^(epoch|now|today|yesterday|tomorrow)$/i;

/** Spark ignores control characters as well as spaces around a value. */
export function trimAll(text: string): string {
  const isKept = (index: number): boolean => text[index] > " " && text[index] !== "\x7f";
  let start = 0;
  let end = text.length;
  while (start < end && !isKept(start)) start++;
  while (start < end && !isKept(end - 1)) end--;
  return text.slice(start, end);
}

/** Days since 1970, or undefined if the text is no date. */
export function parseDate(text: string): number | undefined {
  const match = matchLiteral(DATE_PATTERN, text);
  return match === null ? undefined : epochDay(match);
}

/** Microseconds since 1970, or undefined. Without `sessionZone` it reads a wall clock, and ignores any zone. */
export function parseTimestamp(text: string, sessionZone: string | undefined): bigint | undefined {
  if (/^\s*(T\d|\d\d?:)/.test(text)) throw unsupported(`The time without a date '${text}'`);
  const match = matchLiteral(TIMESTAMP_PATTERN, text);
  if (match === null) return undefined;
  const days = epochDay(match);
  const [hour = "0", minute = "0", second = "0", fraction = "", zone] = match.slice(4);
  if (days === undefined || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  const wallClock =
    BigInt(days) * MICROS_PER.day + clockMicros(hour, minute, second) + BigInt(fraction.padEnd(6, "0").slice(0, 6));
  const instant = toInstant(wallClock, zone ?? sessionZone ?? "UTC");
  return instant !== undefined && sessionZone === undefined ? wallClock : instant;
}

function matchLiteral(pattern: string, text: string): RegExpExecArray | null {
  const trimmed = trimAll(text);
  if (SPECIAL_WORDS.test(trimmed)) throw unsupported(`The date '${trimmed}'`, "Use current_date or current_timestamp.");
  return new RegExp(pattern).exec(trimmed);
}

function epochDay([, year, month = "1", day = "1"]: RegExpExecArray): number | undefined {
  const date = new Date(0);
  date.setUTCFullYear(Number(year), Number(month) - 1, Number(day));
  if (Number.isNaN(date.getTime())) throw unsupported(`The year ${year}`);
  const exists = date.getUTCMonth() === Number(month) - 1 && date.getUTCDate() === Number(day);
  return exists ? date.getTime() / 86_400_000 : undefined;
}

function clockMicros(hour: string, minute: string, second: string): bigint {
  return BigInt(hour) * MICROS_PER.hour + BigInt(minute) * MICROS_PER.minute + BigInt(second) * MICROS_PER.second;
}

/** When the clocks of `zone` show `wallClock`: the earlier of two such instants. Undefined for an unknown zone. */
export function toInstant(wallClock: bigint, zone: string): bigint | undefined {
  const fixed = fixedOffset(zone);
  if (fixed !== undefined) return wallClock - fixed;
  if (!isRegion(zone)) return undefined;
  const before = zoneOffset(wallClock - MICROS_PER.day, zone);
  const after = zoneOffset(wallClock + MICROS_PER.day, zone);
  const holds = (offset: bigint): boolean => zoneOffset(wallClock - offset, zone) === offset;
  // A time that the clocks skipped counts with the offset from before the change.
  return wallClock - (holds(before) || !holds(after) ? before : after);
}

/** How many microseconds a zone such as "UTC" or "+05:30" is ahead of UTC. Undefined for any other zone. */
export function fixedOffset(zone: string): bigint | undefined {
  const match = new RegExp(OFFSET_PATTERN).exec(zone);
  if (match === null) return undefined;
  const [, sign, hours = "0", minutes = "0", seconds = "0"] = match;
  const offset = clockMicros(hours, minutes, seconds);
  if (offset > 18n * MICROS_PER.hour || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  return sign === "-" ? -offset : offset;
}

/** How many microseconds the clocks of `zone` are ahead of UTC at an instant. */
export function zoneOffset(micros: bigint, zone: string): bigint {
  const fixed = fixedOffset(zone);
  if (fixed !== undefined) return fixed;
  const format = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
  const millis = Number(micros / 1000n) - (micros % 1000n < 0n ? 1 : 0);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(.)(\d+):(\d+):?(\d+)?/.exec(format.format(millis)) ?? [];
  const offset = BigInt(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * MICROS_PER.second;
  return sign === "+" ? offset : -offset;
}

function isRegion(zone: string): boolean {
  try {
    new Intl.DateTimeFormat("en-US", { timeZone: zone });
    return new RegExp(`^(?:${REGION_PATTERN})$`).test(zone);
  } catch {
    return false;
  }
}
