/** Moves between instants and wall clocks in DuckDB. A zone with a fixed offset avoids DuckDB's slow calendar. */
import { bind } from "./bind.js";
import { fixedOffset } from "./datetime-text.js";
import { duckString } from "./duck.js";
import { MICROS_PER } from "./value.js";

function micros(timestamp: string, added: bigint): string {
  return added === 0n ? `epoch_us(${timestamp})` : `epoch_us(${timestamp}) + (${added})`;
}

/** A `timestamp` as the clocks of `zone` show it: a DuckDB TIMESTAMP. */
export function toWallClock(timestamp: string, zone: string): string {
  const offset = fixedOffset(zone);
  if (offset === undefined) return `timezone(${duckString(zone)}, ${timestamp})`;
  return `make_timestamp(${micros(timestamp, offset)})`;
}

/** The `timestamp` at which the clocks of `zone` show a DuckDB TIMESTAMP. */
export function fromWallClock(wallClock: string, zone: string): string {
  const offset = fixedOffset(zone);
  if (offset === undefined) return fromWallClockIn(wallClock, duckString(zone));
  return `make_timestamptz(${micros(wallClock, -offset)})`;
}

/** As `fromWallClock`, for an expression that gives the name of a region. */
export function fromWallClockIn(wallClock: string, region: string): string {
  // Where clocks go back, Spark takes the earlier instant and DuckDB the later. So try the offset of the day before.
  return bind([wallClock, region], ([clock, zone]) => {
    const dayBefore = `timezone(${zone}, ${clock} - INTERVAL 1 DAY)`;
    return preferInstant(`make_timestamptz(${micros(dayBefore, MICROS_PER.day)})`, clock, zone);
  });
}

/** Adds a DuckDB INTERVAL of months and days on the clocks of `zone`, keeping the offset wherever that is possible. */
export function shiftTimestamp(timestamp: string, interval: string, zone: string): string {
  if (fixedOffset(zone) !== undefined) return fromWallClock(`(${toWallClock(timestamp, zone)} + ${interval})`, zone);
  return bind([timestamp, interval], ([start, step]) => {
    const before = toWallClock(start, zone);
    const after = `(${before} + ${step})`;
    const sameOffset = `make_timestamptz(epoch_us(${start}) + epoch_us(${after}) - epoch_us(${before}))`;
    return preferInstant(sameOffset, after, duckString(zone));
  });
}

function preferInstant(instant: string, wallClock: string, zone: string): string {
  return bind(
    [instant, wallClock],
    ([preferred, clock]) =>
      `CASE WHEN timezone(${zone}, ${preferred}) = ${clock} THEN ${preferred} ELSE timezone(${zone}, ${clock}) END`,
  );
}
