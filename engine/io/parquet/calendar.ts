// Spark 2, and later ones in their LEGACY mode, count days before 15 October 1582 in the Julian calendar. A Date
// counts all days in the Gregorian one, so the same count is another date: 0001-01-01 would read as 0000-12-30.

import { DAY_MILLIS } from "../fields.js";

export const JULIAN_DAY_OF_1970 = 2440588;
export const DAY_MICROS = 86_400_000_000n;
const FIRST_GREGORIAN_DAY = -141427;
/** Before 1900 the old Spark also knew other offsets for every time zone but UTC. */
const MICROS_OF_1900 = -25567n * DAY_MICROS;

/** Which of a file's values are in the old calendar. */
export interface Calendar {
  readonly legacyDates: boolean;
  readonly legacyInt96: boolean;
  /** The time zone of the Spark session that wrote the file, which only Spark 3.2 and later record. */
  readonly zone: string | undefined;
}

export function calendarOf(metadata: ReadonlyMap<string, string | undefined>): Calendar {
  const zone = metadata.get("org.apache.spark.timeZone");
  // Spark has written its schema for longer than its version.
  const unversioned = metadata.has("org.apache.spark.sql.parquet.row.metadata") ? 2 : Number.POSITIVE_INFINITY;
  const version = Number.parseFloat(metadata.get("org.apache.spark.version") ?? "") || unversioned;
  return {
    legacyDates: version < 3 || metadata.has("org.apache.spark.legacyDateTime"),
    legacyInt96: version < 3.1 || metadata.has("org.apache.spark.legacyINT96"),
    zone,
  };
}

/** The Gregorian day with the year, month and day that `days` has in the old calendar. Both count from 1970. */
export function rebaseDays(days: number): number {
  if (days >= FIRST_GREGORIAN_DAY) return days;
  // Years here start in March, which puts the leap day last, and are counted from 4801 BC.
  const count = days + JULIAN_DAY_OF_1970 + 32082;
  const years = Math.floor((4 * count + 3) / 1461);
  const dayOfYear = count - Math.floor((1461 * years) / 4);
  return new Date(0).setUTCFullYear(years - 4800, 2, 1 + dayOfYear) / DAY_MILLIS;
}

export function rebaseMicros(micros: bigint, zone: string | undefined): bigint {
  if (micros >= MICROS_OF_1900) return micros;
  if (!/^(Etc\/)?(UTC|GMT|Z|\+00:00)$/.test(zone ?? "")) {
    throw new RangeError(
      `a timestamp before 1900 is in Spark's legacy calendar for ${zone ?? "an unknown time zone"}, which only ` +
        "Spark can convert. Have it write the data again with the rebase mode CORRECTED",
    );
  }
  const timeOfDay = ((micros % DAY_MICROS) + DAY_MICROS) % DAY_MICROS;
  return BigInt(rebaseDays(Number((micros - timeOfDay) / DAY_MICROS))) * DAY_MICROS + timeOfDay;
}
