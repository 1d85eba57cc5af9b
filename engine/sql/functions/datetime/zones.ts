/** Moving between the clocks of time zones that a query names, as constants or in a column. */
import { OFFSET_PATTERN, toInstant } from "../../types/datetime-text.js";
import {
  duckString,
  fromWallClock,
  fromWallClockIn,
  isMatch,
  MICROS_PER,
  raise,
  toWallClock,
  type Value,
} from "../../types/index.js";
import { type DuckCall, type FunctionDefinition, scalar } from "../definition.js";
import { cases, unlessNull, using } from "../text/pieces.js";

/** A zone that an argument names. */
export interface Zone {
  /** A `timestamp` as its clocks show it. */
  show(timestamp: string): string;
  /** The `timestamp` at which its clocks show a DuckDB TIMESTAMP. */
  read(wallClock: string): string;
}

/** DuckDB would also take a name in lower case. */
const REGION = String.raw`[A-Z][\w+-]*(/[A-Z][\w+-]*)*`;

function constantZone(name: string): Zone {
  return { show: (timestamp) => toWallClock(timestamp, name), read: (clock) => fromWallClock(clock, name) };
}

function computedZone(name: string): Zone {
  const part = (group: number): string => `regexp_extract(${name}, ${duckString(OFFSET_PATTERN)}, ${group})`;
  const amounts = [MICROS_PER.hour, MICROS_PER.minute, MICROS_PER.second].map(
    (unit, index) => `CAST('0' || ${part(index + 2)} AS BIGINT) * ${unit}`,
  );
  const offset = `(${amounts.join(" + ")}) * CASE WHEN ${part(1)} = '-' THEN -1 ELSE 1 END`;
  const unknown = raise("INVALID_TIMEZONE", "'{}' is neither a region such as Europe/Oslo nor an offset.", name);
  const choose = (time: string, byOffset: string, byRegion: string): string =>
    unlessNull(
      [time, name],
      cases(
        [
          [isMatch(name, OFFSET_PATTERN), cases([[`abs(${offset}) <= ${18n * MICROS_PER.hour}`, byOffset]], unknown)],
          [isMatch(name, REGION), byRegion],
        ],
        unknown,
      ),
    );
  // A constant that names no region would fail while DuckDB plans the query.
  const region = cases([[isMatch(name, REGION), name]]);
  return {
    show: (timestamp) =>
      using(timestamp, (time) =>
        choose(time, `make_timestamp(epoch_us(${time}) + ${offset})`, `timezone(${region}, ${time})`),
      ),
    read: (wallClock) =>
      using(wallClock, (time) =>
        choose(time, `make_timestamptz(epoch_us(${time}) - ${offset})`, fromWallClockIn(time, region)),
      ),
  };
}

export function zoneOf(sql: string, constant: Value | undefined): Zone {
  if (typeof constant !== "string" || /\/[a-z]/.test(constant)) return computedZone(sql);
  return toInstant(0n, constant) === undefined ? computedZone(sql) : constantZone(constant);
}

const UTC = constantZone("UTC");

function convert(args: string[], { constants, timeZone }: DuckCall): string {
  const target = args.length - 2;
  const source = target === 0 ? constantZone(timeZone) : zoneOf(args[0], constants[0]);
  return zoneOf(args[target], constants[target]).show(source.read(args[target + 1]));
}

export const ZONE_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("from_utc_timestamp", "A timestamp moved forward by a zone's offset from UTC.", {
    "timestamp, string -> timestamp": ([time, zone], { constants }) => UTC.read(zoneOf(zone, constants[1]).show(time)),
  }),
  scalar("to_utc_timestamp", "A timestamp moved back by a zone's offset from UTC.", {
    "timestamp, string -> timestamp": ([time, zone], { constants }) => zoneOf(zone, constants[1]).read(UTC.show(time)),
  }),
  scalar(
    "convert_timezone",
    "A time on the clocks of one zone, the session's by default, as those of another show it.",
    { "string, timestamp_ntz -> timestamp_ntz": convert, "string, string, timestamp_ntz -> timestamp_ntz": convert },
    { columnName: (args) => `convert_timezone(${args.length === 2 ? "current_timezone(), " : ""}${args.join(", ")})` },
  ),
];
