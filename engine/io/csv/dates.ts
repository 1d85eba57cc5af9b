// `Date.parse` guesses the order of day and month, rolls 31 February over, and uses the machine's time zone.

import { isoMillis } from "../iso-dates.js";
import { CellError } from "./cell-error.js";

export type DateOrder = "dmy" | "mdy" | "ymd";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const PART = "(\\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?";
const GAP = "([./-] ?|,? )";
const TIME =
  "(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)? ?([ap]m)? ?(?:z|utc|gmt)?(?:([+-]\\d\\d):?(\\d\\d)?)?";
const DATE = new RegExp(
  `^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?${PART}${GAP}${PART}${GAP}${PART}\\.?(?:(?:t|,? )${TIME})?$`,
);

function fieldsOf(text: string): RegExpExecArray | null {
  const spaced = text.toLowerCase().replace(/\s+/g, " ");
  return DATE.exec(spaced.replace(/^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|[t ])/, "$1-$2-$3"));
}

export function looksLikeDate(text: string): boolean {
  return /\d/.test(text) && fieldsOf(text) !== null;
}

/** The order that the spelling of a date leaves as the only one. */
function orderOf([, first, gap, second, , third]: RegExpExecArray): DateOrder | null {
  if (/^\d{4}$/.test(first)) return "ymd";
  if (/^[a-z]/.test(first)) return "mdy";
  if (third.length !== 4) return null;
  if (/^[a-z]/.test(second) || Number(first) > 12) return "dmy";
  // Those who write dates with dots put the day first. A date that does not puts all the others in doubt.
  if (gap.startsWith(".")) return Number(second) > 12 ? null : "dmy";
  return Number(second) > 12 ? "mdy" : null;
}

/** What one all-digit date says about its neighbours in a column. */
export function provenOrder(text: string): DateOrder | null {
  const fields = fieldsOf(text.trim());
  if (!fields || !/^\d\d?$/.test(fields[1]) || !/^\d+$/.test(fields[3]) || fields[5].length !== 4) return null;
  return Number(fields[1]) > 12 ? "dmy" : Number(fields[3]) > 12 ? "mdy" : null;
}

function chooseOrder(fields: RegExpExecArray, column: DateOrder | null): DateOrder {
  const [, first, , second, , third] = fields;
  const spelled = orderOf(fields);
  if (spelled && (spelled === "ymd" || /[a-z]/.test(first + second))) return spelled;
  // 05-Jan-24, as spreadsheets write it.
  if (/^[a-z]/.test(second)) return column === "ymd" ? "ymd" : "dmy";
  const order = column ?? spelled ?? (third.length === 4 && Number(first) === Number(second) ? "dmy" : null);
  if (order) return order;
  throw new CellError('is an ambiguous date. Pass { dateOrder: "dmy" } if the day comes first, or "mdy" or "ymd"');
}

function millisOfDay([hours = "0", minutes = "0", seconds = "0", fraction = "", half, zone, zoneMinutes = "0"]: (
  | string
  | undefined
)[]): number {
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours);
  if (Number(hours) > (half ? 12 : 23) || Math.max(Number(minutes), Number(seconds), Number(zoneMinutes)) > 59) {
    throw new CellError("has a time of day that does not exist", true);
  }
  const offset = zone ? Number(zone) * 60 + Number(zone[0] + zoneMinutes) : 0;
  return (
    ((hour * 60 + Number(minutes) - offset) * 60 + Number(seconds)) * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3))
  );
}

/** Two digits mean 1930 to 2029 to Excel, and 1969 to 2068 to POSIX. Where those differ, the user must say. */
function yearOf(digits: string, firstYear: number | null): number {
  const year = Number(digits);
  if (digits.length !== 2) return year;
  if (firstYear === null && year >= 30 && year < 69) {
    throw new CellError(
      `could be in 19${digits} or 20${digits}. Pass the first year that two digits can mean, such as { firstYear: 1930 }`,
    );
  }
  const first = firstYear ?? 1969;
  return first + ((year - (first % 100) + 100) % 100);
}

/** A date with no time is midnight, and a time with no zone is UTC, so every machine reads the same instant. */
export function toDate(text: string, column: DateOrder | null, firstYear: number | null): Date {
  const millis = isoMillis(text, 0, text.length);
  if (!Number.isNaN(millis)) return new Date(millis);
  const fields = fieldsOf(text);
  if (!fields && /^\d{5}([.,]\d+)?$/.test(text)) {
    throw new CellError(
      'looks like a spreadsheet\'s day number. Format the column as dates and save again, or read it as "number"',
    );
  }
  if (!fields) throw new CellError("is not a date", true);
  const order = chooseOrder(fields, column);
  const [day, month, year] = ["d", "m", "y"].map((letter) => fields[1 + 2 * order.indexOf(letter)]);
  const monthIndex = /^\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month));
  const date = new Date(0);
  date.setUTCFullYear(yearOf(year, firstYear), monthIndex, Number(day));
  if (year.length % 2 === 1 || date.getUTCMonth() !== monthIndex || date.getUTCDate() !== Number(day)) {
    if (column !== order) throw new CellError("is not a date", true);
    throw new CellError(`is not a date in the order "${order}". If the column has another, pass the dateOrder option`);
  }
  date.setTime(date.getTime() + millisOfDay(fields.slice(6)));
  return date;
}
