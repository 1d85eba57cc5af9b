// Dates in ISO 8601, read and written with arithmetic. The built-in functions take ten times as long.

import { isDate } from "../values/dates.js";
import { DAY_MILLIS } from "./fields.js";

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_BEFORE_1970 = 719_162;
const [DASH, POINT, ZERO, COLON, SPACE, T, Z] = Array.from("-.0: TZ", (character) => character.charCodeAt(0));

/** The number that two digits spell, or a very negative one. */
function pairAt(text: string, at: number): number {
  const tens = text.charCodeAt(at) - ZERO;
  const ones = text.charCodeAt(at + 1) - ZERO;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? 10 * tens + ones : -10_000;
}

/** The days from 1970 to the YYYY-MM-DD at `at`, or NaN. */
function daysAt(text: string, at: number): number {
  if (text.charCodeAt(at + 4) !== DASH || text.charCodeAt(at + 7) !== DASH) return Number.NaN;
  const year = 100 * pairAt(text, at) + pairAt(text, at + 2);
  const month = pairAt(text, at + 5);
  const day = pairAt(text, at + 8);
  if (year < 1 || month < 1 || month > 12 || day < 1) return Number.NaN;
  const leapDay = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  if (day > DAYS_BEFORE_MONTH[month] - DAYS_BEFORE_MONTH[month - 1] + (month === 2 ? leapDay : 0)) return Number.NaN;
  const past = year - 1;
  const beforeYear = 365 * past + (past >> 2) - Math.floor(past / 100) + Math.floor(past / 400);
  return beforeYear + DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leapDay : 0) + day - 1 - DAYS_BEFORE_1970;
}

/** The milliseconds of HH:MM, HH:MM:SS or HH:MM:SS.mmm, or NaN. */
function timeAt(text: string, at: number, length: number): number {
  if ((length !== 5 && length !== 8 && length !== 12) || text.charCodeAt(at + 2) !== COLON) return Number.NaN;
  if (length > 5 && text.charCodeAt(at + 5) !== COLON) return Number.NaN;
  if (length > 8 && (text.charCodeAt(at + 8) !== POINT || pairAt(text, at + 10) < 0)) return Number.NaN;
  const hours = pairAt(text, at);
  const minutes = pairAt(text, at + 3);
  const seconds = length > 5 ? pairAt(text, at + 6) : 0;
  const millis = length > 8 ? 10 * pairAt(text, at + 9) + text.charCodeAt(at + 11) - ZERO : 0;
  if ((hours | minutes | seconds | millis) < 0 || hours > 23 || minutes > 59 || seconds > 59) return Number.NaN;
  return ((hours * 60 + minutes) * 60 + seconds) * 1000 + millis;
}

/** The instant of a day, with perhaps a time in UTC, between `start` and `end`. NaN for any other text. */
export function isoMillis(text: string, start: number, end: number): number {
  if (end - start < 10) return Number.NaN;
  const midnight = daysAt(text, start) * DAY_MILLIS;
  if (end - start === 10) return midnight;
  const gap = text.charCodeAt(start + 10);
  if (gap !== T && gap !== SPACE) return Number.NaN;
  const timeEnd = text.charCodeAt(end - 1) === Z ? end - 1 : end;
  return midnight + timeAt(text, start + 11, timeEnd - start - 11);
}

const { toJSON, toISOString } = Date.prototype;

/** The time of a Date that `toJSON` would give as ISO text, or NaN for any other value. */
export function plainTimeOf(value: unknown): number {
  const isPlain = isDate(value) && value.toJSON === toJSON && value.toISOString === toISOString;
  return isPlain ? value.getTime() : Number.NaN;
}

const MOST_KEPT_DAYS = 1 << 16;
const dayTexts = new Map<number, string>();

/** What `toISOString` gives for a day since 1970, up to its "T". */
export function isoDayText(day: number): string {
  let text = dayTexts.get(day | 0);
  if (text === undefined) {
    if (dayTexts.size === MOST_KEPT_DAYS) dayTexts.clear();
    text = new Date(day * DAY_MILLIS).toISOString().replace("00:00:00.000Z", "");
    dayTexts.set(day | 0, text);
  }
  return text;
}
