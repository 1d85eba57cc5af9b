import type { DataType } from "./data-type.js";

/**
 * A value that is known before the query runs.
 *
 * | Type | Value |
 * |---|---|
 * | tinyint, smallint, int, float, double | number |
 * | bigint | bigint |
 * | decimal | bigint, without the point: 12.50 is 1250n |
 * | date | number of days since 1970 |
 * | timestamp, timestamp_ntz | bigint of microseconds since 1970 |
 * | year_month_interval, day_time_interval | number of months, bigint of microseconds |
 * | interval | [months, days, bigint of microseconds] |
 * | array, struct, map | array of the elements, of the fields, of [key, value] pairs |
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | readonly Value[];

export interface Literal {
  readonly type: DataType;
  readonly value: Value;
}

/** The settings of a session that the meaning of an expression depends on. */
export interface SqlSettings {
  /** "UTC", an offset such as "+05:30", or a name such as "Europe/Oslo". */
  readonly timeZone: string;
}

export const MICROS_PER = { day: 86_400_000_000n, hour: 3_600_000_000n, minute: 60_000_000n, second: 1_000_000n };
